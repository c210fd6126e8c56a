//! Times wgarray against hand-written WGSL, turn and turn about, and checks its results.
//!
//! `cargo bench -- sum` runs the rows whose names contain `sum`.

mod algebra;
mod custom;
mod dtypes;
mod frames;
mod hand;
mod large;
mod primitives;
mod rows;
mod timing;

use rows::{LEN, ROWS, Row, SIDE};
use timing::{ROUNDS, Race, finish};
use wgarray::prelude::*;

fn main() -> wgarray::Result<()> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let gpu = Device::new()?;
    if std::env::args().any(|arg| arg == algebra::FIRST_PRODUCT) {
        return algebra::first_product(&gpu);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let host: [Vec<f32>; 3] = [0; 3].map(|_| (0..LEN).map(|_| rng.f32()).collect());
    let upload = |k: usize| gpu.array(&host[k], [SIDE, SIDE]);
    let inputs = [upload(0)?, upload(1)?, upload(2)?];
    let yardsticks = hand::Yardsticks::new(&gpu, &inputs)?;

    println!("{gpu}; {:?} tuning; {SIDE}×{SIDE} f32; medians of {ROUNDS} rounds\n", gpu.tuning());
    println!("| {:20} | wgarray ms |   GB/s | hand ms | ratio |", "work");
    println!("| {:-<20} | ---------: | -----: | ------: | ----: |", "");
    for row in ROWS.iter().filter(|row| row.name.contains(&filter)) {
        check(row, &inputs, &host)?;
        let ours = || finish(Ok((row.build)(&inputs)));
        let Race { first: time, second: hand, ratio } =
            match yardsticks.compile(row.hand.0, row.hand.1) {
                Some(hand) => Race::of(ours, hand),
                None => Race { second: f64::NAN, ratio: f64::NAN, ..Race::of(ours, || ()) },
            };
        let rate = (row.traffic * LEN * 4) as f64 / time / 1e6;
        println!("| {:20} | {time:10.2} | {rate:6.1} | {hand:7.2} | {ratio:5.2} |", row.name);
    }
    let copy = yardsticks.compile(include_str!("hand/copy.wgsl"), [1024, 16]);
    primitives::run(&gpu, &host[0], copy.expect("a copy needs no feature"), &filter)?;
    algebra::products(&gpu, &host[0], &yardsticks, &filter)?;
    algebra::transforms(&gpu, &host[0], &yardsticks, &filter)?;
    custom::run(&inputs[0], &filter)?;
    frames::run(&gpu, &filter)?;
    large::run(&filter)?;
    dtypes::run(&gpu, &host[0], &filter)
}

/// Compares elements from all over the result with the host's.
fn check(row: &Row, inputs: &[Array<f32>; 3], host: &[Vec<f32>; 3]) -> wgarray::Result<()> {
    let result = Array::<f32>::try_from((row.build)(inputs).cast(DType::F32))?.to_vec()?;
    for i in (0..result.len()).rev().step_by((result.len() / 200) | 1) {
        let (got, want) = (f64::from(result[i]), (row.expected)(host, i));
        assert!(
            (got - want).abs() <= row.tolerance * want.abs(),
            "{}[{i}] is {got}, not {want}",
            row.name
        );
    }
    Ok(())
}
