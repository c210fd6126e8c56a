//! A map and a sum over 1 GiB, against the same over 64 MiB.

use wgarray::prelude::*;

use crate::timing::{Race, finish};

const SIZES: [usize; 2] = [1 << 28, 1 << 24];

pub fn run(filter: &str) -> wgarray::Result<()> {
    type Job = fn(&Array<f32>) -> Array<f32>;
    // Each with its operands, and its result where all the elements are 1.
    let jobs: [(_, Job, _, _); 2] = [
        ("large map, x*2+1", |x| x * 2.0 + 1.0, 2.0, 3.0),
        ("large sum", |x| x.sum(..), 1.0, SIZES[0] as f32),
    ];
    println!(
        "\n| {:16} | 1 GiB, ms | 64 MiB, ms | ratio for each element | memory to operands |",
        "work"
    );
    println!(
        "| {:-<16} | --------: | ---------: | ---------------------: | -----------------: |",
        ""
    );
    for (name, job, operands, want) in jobs.into_iter().filter(|job| job.0.contains(filter)) {
        // A device for each size, so that its counters are its own.
        let ones = |len| Device::new()?.ones::<f32>(len).eval();
        let (large, small) = match (ones(SIZES[0]), ones(SIZES[1])) {
            (Err(refusal @ wgarray::Error::Limit { .. }), _) => {
                println!("| {name:16} | not on this device: {refusal} |");
                continue;
            }
            (large, small) => (large?, small?),
        };
        let result = job(&large).eval()?;
        assert_eq!((result.min(..).item()?, result.max(..).item()?), (want, want));
        drop(result);
        let [first, second] = [&large, &small].map(|x| move || finish(Ok(job(x).into())));
        let Race { first, second, ratio } = Race::of(first, second);
        let held = large.device().stats().bytes_live + large.device().stats().bytes_pooled;
        let (each, memory) = (ratio / 16.0, held as f64 / (operands * 4.0 * SIZES[0] as f64));
        println!("| {name:16} | {first:9.1} | {second:10.2} | {each:22.2} | {memory:18.3} |");
    }
    Ok(())
}
