//! What dtypes and accuracy cost: wgarray against itself, turn and turn about.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use crate::rows::{LEN, math_chain};
use crate::timing::{Race, finish};

type Formula = fn(&DynArray, &DynArray) -> Result<DynArray>;

pub fn run(gpu: &Device, values: &[f32], filter: &str) -> Result<()> {
    let fast = DeviceOptions::new().fast_math(true).open()?;
    let bare = DeviceOptions::new().webgpu_limits(true).open()?;
    let add: Formula = |a, b| a.add(b);
    let fused: Formula = |a, b| a.multiply(b)?.add(a);
    let divide: Formula = |a, b| a.divide(b.add(1)?);
    let sum: Formula = |a, _| a.sum(..);
    let chain: Formula = |a, _| math_chain(a);
    use DType::{F16, F32, F64, U8};
    let contests = [
        ("a+b: u8 to f32", add, LEN, [(gpu, U8), (gpu, F32)]),
        ("a+b: f16 to f32", add, LEN, [(gpu, F16), (gpu, F32)]),
        ("math: accurate to fast", chain, LEN, [(gpu, F32), (&fast, F32)]),
        ("f64 a*b+a: emulated to native", fused, LEN / 4, [(&bare, F64), (gpu, F64)]),
        ("f64 a/(b+1): emulated to native", divide, LEN / 4, [(&bare, F64), (gpu, F64)]),
        ("f64 sum: emulated to native", sum, LEN / 4, [(&bare, F64), (gpu, F64)]),
        ("f64 math: emulated to native", chain, LEN / 64, [(&bare, F64), (gpu, F64)]),
    ];

    println!("\n| {:32} | elements | first ms | second ms | ratio |", "work");
    println!("| {:-<32} | -------: | -------: | --------: | ----: |", "");
    for (name, formula, len, sides) in contests.into_iter().filter(|row| row.0.contains(filter)) {
        if name.contains("native") && gpu.emulates(F64) {
            println!("| {name:32} | this adapter has no native f64 | | | |");
            continue;
        }
        let inputs = |(device, dtype): (&Device, DType)| {
            // Whole numbers, which every dtype holds.
            let x = (device.array(&values[..len], len)? * 4.0).floor();
            Ok([x.as_dyn().cast(dtype).eval()?, x.flip(0).as_dyn().cast(dtype).eval()?])
        };
        let [first, second]: [Result<[DynArray; 2]>; 2] = sides.map(inputs);
        let ([a, b], [c, d]) = (first?, second?);
        assert_agree(name, &formula(&a, &b)?, &formula(&c, &d)?)?;
        let race = Race::of(|| finish(formula(&a, &b)), || finish(formula(&c, &d)));
        let Race { first, second, ratio } = race;
        println!(
            "| {name:32} | {:>8} | {first:8.2} | {second:9.2} | {ratio:5.2} |",
            format!("2^{}", len.ilog2())
        );
    }
    Ok(())
}

fn assert_agree(name: &str, first: &DynArray, second: &DynArray) -> Result<()> {
    let read = |x: &DynArray| Array::<f32>::try_from(x.cast(DType::F32))?.to_vec();
    for (a, b) in read(first)?.into_iter().zip(read(second)?) {
        assert!((a - b).abs() <= 1e-3 * b.abs().max(1.0), "{name}: {a} is not {b}");
    }
    Ok(())
}
