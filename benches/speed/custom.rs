//! Sums written by a user, against the built-in one.

use wgarray::prelude::*;
use wgarray::{ReductionKernel, Result};

use crate::timing::{Race, finish};

pub fn run(x: &Array<f32>, filter: &str) -> Result<()> {
    let ordered = ReductionKernel::new("sum", "x: T -> y: T", "x", "a + b", "0")?;
    let commutative = ordered.clone().commutative();
    let sums: [(_, &dyn Fn() -> Result<DynArray>); 3] = [
        ("custom sum, commutative", &|| commutative.call(&[x], ..)),
        ("custom sum, in order", &|| ordered.call(&[x], ..)),
        ("custom sum, a closure", &|| x.as_dyn().reduce(.., 0, |a, b| a.add(b))),
    ];
    println!("\n| {:24} |    ms | built-in ms | ratio |", "work");
    println!("| {:-<24} | ----: | ----------: | ----: |", "");
    for (name, sum) in sums.into_iter().filter(|sum| sum.0.contains(filter)) {
        let (got, want) = (Array::<f32>::try_from(sum()?)?.item()?, x.sum(..).item()?);
        assert!((got - want).abs() <= 1e-5 * want, "{name} is {got}, not {want}");
        let Race { first, second, ratio } =
            Race::of(|| finish(sum()), || finish(x.as_dyn().sum(..)));
        println!("| {name:24} | {first:5.2} | {second:11.2} | {ratio:5.2} |");
    }
    Ok(())
}
