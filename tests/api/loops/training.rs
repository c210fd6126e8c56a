//! A loop whose steps feed products of the next one compiles what it would with an `eval` in each step.

use wgarray::Result;
use wgarray::prelude::*;

use super::devices;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    EvalsEachStep,
    NeverEvals,
    ReadsEachLoss,
}

/// Trains a perceptron with momentum. Returns the losses, and the compiles after three steps and in all.
fn train(gpu: &Device, widths: &[usize], habit: Habit) -> Result<(Vec<f32>, [u64; 2])> {
    let mut rng = gpu.rng(1);
    let x = rng.normal::<f32>([32, widths[0]]).eval()?;
    let y = x.slice(s![.., ..widths[widths.len() - 1]]).tanh().eval()?;
    let layer = |pair: &[usize]| (rng.normal::<f32>(pair) * 0.2).eval();
    let mut weights = widths.windows(2).map(layer).collect::<Result<Vec<_>>>()?;
    let mut momenta: Vec<_> = weights.iter().map(|w| gpu.zeros::<f32>(w.shape())).collect();
    let (start, mut early, mut losses) = (gpu.stats().compiles, 0, Vec::new());
    for step in 1..=30 {
        let mut layers = vec![x.clone()];
        for w in &weights {
            layers.push(layers[layers.len() - 1].matmul(w).tanh());
        }
        let mut error = &layers[weights.len()] - &y;
        let loss = error.square().mean(..);
        for n in (0..weights.len()).rev() {
            let slope = &error * (1.0 - layers[n + 1].square());
            error = slope.matmul(weights[n].t());
            momenta[n] = &momenta[n] * 0.9 + layers[n].t().matmul(&slope);
            weights[n] -= &momenta[n] * (0.01 / step as f32);
        }
        if habit == Habit::EvalsEachStep {
            let state = weights.iter().chain(&momenta).chain([&loss]);
            gpu.eval(&state.map(|x| x as _).collect::<Vec<_>>())?;
        } else if habit == Habit::ReadsEachLoss {
            loss.item()?;
        }
        losses.push(loss);
        if step == 3 {
            early = gpu.stats().compiles - start;
        }
    }
    let losses = losses.iter().map(Array::item).collect::<Result<_>>()?;
    if habit != Habit::ReadsEachLoss {
        weights.iter().try_for_each(|w| w.to_vec().map(drop))?;
    }
    Ok((losses, [early, gpu.stats().compiles - start]))
}

#[test]
fn a_training_loop_compiles_nothing_after_its_third_step() -> Result<()> {
    for widths in [&[8, 4][..], &[16, 24, 8], &[8, 8, 8, 8, 8]] {
        for tuning in 0..2 {
            let run = |habit| train(&devices()[tuning], widths, habit);
            let (want, [_, fewest]) = run(Habit::EvalsEachStep)?;
            assert!(want[29] < want[0] * 0.7, "{want:?}");
            // The second read comes before the loop can be told, and cuts the program elsewhere.
            for (habit, most) in [(Habit::NeverEvals, fewest), (Habit::ReadsEachLoss, fewest + 2)] {
                let (losses, [early, all]) = run(habit)?;
                let want: Vec<_> = want.iter().map(|&loss| f64::from(loss)).collect();
                crate::assert_close(&losses, &want, 1e-3);
                let counts = format!("{widths:?}, {habit:?}: {early} and then {all}, for {fewest}");
                assert!(early == all && all <= most, "{counts}");
            }
        }
    }
    Ok(())
}
