//! A training step by `grad` costs about what the hand-derived one does, in both tunings.

#[path = "../../benches/speed/classifier.rs"]
mod classifier;

use classifier::{Gradient, by_grad, by_hand, step};
use wgarray::{DeviceOptions, Explanation, Result, Tuning};

const BATCH: usize = 256;
const WIDTHS: [usize; 3] = [784, 256, 10];

struct Training {
    /// How far the steps moved the weights and the bias of each layer.
    changes: Vec<Vec<f32>>,
    last_step: Explanation,
    /// The most bytes held, besides the data.
    peak: u64,
}

fn train(tuning: Tuning, gradient: Gradient) -> Result<Training> {
    let gpu = DeviceOptions::new().tuning(tuning).open()?;
    // The pool keeps what has been dropped, so this is at least the peak so far.
    let held = || gpu.stats().bytes_live + gpu.stats().bytes_pooled;
    let ([features, width, classes], mut rng) = (WIDTHS, fastrand::Rng::with_seed(1));
    let mut noise = |len, scale: f32| Vec::from_iter((0..len).map(|_| (rng.f32() - 0.5) * scale));

    let one_hot = |i: usize| f32::from(i / classes % classes == i % classes);
    let labels = gpu.array(&Vec::from_iter((0..BATCH * classes).map(one_hot)), [BATCH, classes])?;
    let x = gpu.array(&noise(BATCH * features, 1.0), [BATCH, features])?;
    let data = held();
    let shapes: [&[usize]; 4] = [&[features, width], &[width], &[width, classes], &[classes]];
    let start = shapes.map(|shape| noise(shape.iter().product(), 0.125));
    let mut network = std::array::from_fn(|k| gpu.array(&start[k], shapes[k]).unwrap());

    let mut run = || step(&mut network, gradient, [&x, &labels], 0.5);
    run()?;
    let compiles = gpu.stats().compiles;
    run()?;
    let (ran, last_step) = gpu.launches(run);
    ran?;
    assert_eq!(gpu.stats().compiles, compiles, "after the first step");

    let (peak, mut changes) = (held() - data, Vec::new());
    for (now, before) in network.iter().zip(start) {
        changes.push(now.to_vec()?.iter().zip(before).map(|(now, before)| now - before).collect());
    }
    Ok(Training { changes, last_step, peak })
}

#[test]
fn a_step_by_grad_moves_and_holds_little_more_than_one_derived_by_hand() -> Result<()> {
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let (auto, hand) = (train(tuning, by_grad)?, train(tuning, by_hand)?);
        for (got, want) in auto.changes.iter().zip(&hand.changes) {
            let error: f32 = got.iter().zip(want).map(|(got, want)| (got - want).powi(2)).sum();
            let size: f32 = want.iter().map(|want| want * want).sum();
            assert!(error.sqrt() < 1e-4 * size.sqrt(), "{tuning:?}: {error} of {size}");
        }

        let moved = |training: &Training| -> u64 {
            training.last_step.kernels.iter().map(|k| k.bytes_read + k.bytes_written).sum()
        };
        let steps =
            format!("{tuning:?}, by grad:\n{:#}\nby hand:\n{:#}", auto.last_step, hand.last_step);
        assert!(5 * moved(&auto) <= 6 * moved(&hand), "{steps}");
        assert!(5 * auto.peak <= 6 * hand.peak, "{} and {} bytes; {steps}", auto.peak, hand.peak);
    }
    Ok(())
}
