//! Checkpoints give the same derivatives in less memory.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result, Tuning};

use super::X;
use crate::{assert_close, counting, device, shared_device};

/// A step of reaction and diffusion, whose derivative needs the state.
fn step(u: X, rate: &X) -> X {
    let around = u.roll(1, 0) + u.roll(-1, 0) + u.roll(1, 1) + u.roll(-1, 1);
    &u + 0.2 * (around - &u * 4.0) + rate * &u * (1.0 - &u)
}

/// The gradients of the total after some `blocks` of so many `steps`.
fn gradients(u: &X, rate: &X, [blocks, steps]: [usize; 2]) -> Result<(X, X)> {
    grad((u, rate), |(u, rate)| {
        let block = |u, _| checkpoint(u, |u| (0..steps).fold(u, |u, _| step(u, &rate)));
        Ok((0..blocks).try_fold(u, block)?.sum(..))
    })
}

#[test]
fn the_gradient_through_a_thousand_steps_of_128_squared_takes_8_mib() -> Result<()> {
    a_thousand_steps_fit_128_arrays(128)
}

#[test]
#[ignore = "slow; scripts/test full rust runs it"]
fn the_gradient_through_a_thousand_steps_of_512_squared_takes_128_mib() -> Result<()> {
    a_thousand_steps_fit_128_arrays(512)
}

fn a_thousand_steps_fit_128_arrays(side: usize) -> Result<()> {
    // A uniform field stays so, and each cell then follows the logistic map.
    let (mut u, mut by_start, mut by_rate) = (0.25, 1.0, 0.0);
    for _ in 0..1000 {
        let gain = 1.0 + 0.001 * (1.0 - 2.0 * u);
        (u, by_start, by_rate) =
            (u + 0.001 * u * (1.0 - u), by_start * gain, by_rate * gain + u * (1.0 - u));
    }
    for (tuning, is_prepared) in [(Tuning::Cpu, false), (Tuning::Gpu, true)] {
        let gpu = DeviceOptions::new().tuning(tuning).open()?;
        gpu.set_memory_budget(Some(128 * 4 * (side * side) as u64));
        let (u, rate) =
            (gpu.full([side, side], 0.25).eval()?, gpu.full([side, side], 0.001).eval()?);
        let (du, dr) = match is_prepared {
            true => gpu
                .prepare((&u, &rate), |(u, rate)| gradients(&u, &rate, [40, 25]))?
                .run((&u, &rate))?,
            false => gradients(&u, &rate, [40, 25])?,
        };
        gpu.eval(&[&du, &dr])?;
        assert_close(&[du.min(..).item()?, dr.max(..).item()?], &[by_start, by_rate], 1e-3);
    }
    Ok(())
}

#[test]
fn checkpoints_change_no_derivative_however_they_nest() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let twice = |x: X, k: &X| (x * k).square() + k;
    let plain = |x: X| Ok(twice(twice(x.clone(), &x), &x).sum(..));
    let nested = |x: X| {
        let inner = |y| checkpoint(y, |y| twice(y, &x));
        Ok(checkpoint(&x, |y| inner(inner(y)?))?.sum(..))
    };
    let all = |f: &dyn Fn(X) -> Result<X>| -> Result<_> {
        let results = [
            f(x.clone())?,
            grad(&x, f)?,
            jvp(&x, &x, f)?.1,
            jvp(&x, &x, |x| grad(x, f))?.1,
            grad(&x, |y| Ok(jvp(y, &x, f)?.1))?,
            grad(&x, |x| Ok(grad(x, f)?.sum(..)))?,
            vmap(&x, |x| grad(x, f))?,
            grad(&x, |x| Ok(vmap(x, f)?.sum(..)))?,
        ];
        results.iter().map(Array::to_vec).collect::<Result<Vec<_>>>()
    };
    assert_eq!(all(&nested)?, all(&plain)?);
    Ok(())
}

#[test]
fn random_draws_are_the_same_in_the_second_run() -> Result<()> {
    let gpu = shared_device();
    let mut rng = gpu.rng(3);
    let noisy = |x| checkpoint(x, |x: X| x * rng.uniform::<f32>(50));
    let (y, pullback) = vjp(gpu.ones::<f32>(50), noisy)?;
    assert_eq!(pullback.run(gpu.ones::<f32>(50))?.to_vec()?, y.to_vec()?);
    Ok(())
}

#[test]
fn a_loop_computes_again_what_depends_only_on_its_step() -> Result<()> {
    const LEN: usize = 1 << 16;
    let gpu = device();
    gpu.set_memory_budget(Some(100 * 4 * LEN as u64));
    let (u, gain) = (gpu.zeros::<f32>(LEN).eval()?, gpu.full::<f32>(LEN, 0.01).eval()?);
    let slope = grad(&gain, |gain| {
        let forced = |i: Array<i32>, u: X| u.roll(1, 0) + (&gain * i.cast::<f32>()).exp().square();
        Ok(fori_loop(144, &u, forced)?.sum(..))
    })?;
    let want: f64 = (0..144).map(|i| 2.0 * f64::from(i) * (0.02 * f64::from(i)).exp()).sum();
    assert_close(&[slope.max(..).item()?], &[want], 1e-4);
    Ok(())
}

#[test]
fn the_examples_of_a_batch_share_an_entry_of_a_loops_state() -> Result<()> {
    let gpu = device();
    gpu.set_memory_budget(Some(8 << 20));
    let (w, xs) = (gpu.eye::<f32>(256).eval()?, gpu.ones::<f32>([128, 256]).eval()?);
    let slope = grad(&w, |w| {
        let last = |x: X| Ok(fori_loop(4, (&w, x), |_, (w, x)| (w.clone(), x.matmul(w)))?.1);
        Ok(vmap(&xs, last)?.sum(..))
    })?;
    assert_eq!((slope.min(..).item()?, slope.max(..).item()?), (512.0, 512.0));
    Ok(())
}
