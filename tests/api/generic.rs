//! Code over `T: Float` needs no other bound. All values here are exact in `f16`.

use wgarray::prelude::*;
use wgarray::{Float, ReductionKernel, Result};

use crate::shared_device;

fn values<T: Float>(x: Array<T>) -> Result<Vec<f64>> {
    Ok(x.to_vec()?.into_iter().map(T::to_f64).collect())
}

fn arithmetic<T: Float>(x: &Array<T>) -> Result<()> {
    let [half, one, two] = [0.5, 1.0, 2.0].map(T::from_f64);
    assert_eq!(values(one - two * x + x / two)?, [-0.5, -2.0, -3.5, -5.0]);
    let mut y = (one + two) * two / x.maximum(two) % two;
    y *= -half;
    assert_eq!(values(y)?, [-0.5, -0.5, 0.0, -0.75]);
    assert_eq!(values(x.greater(two).select(x.square(), half))?, [0.5, 0.5, 9.0, 16.0]);
    let step = x.device().prepare((x, one), |(x, k)| x * k)?;
    assert_eq!(values(step.run((x, two))?)?, [2.0, 4.0, 6.0, 8.0]);
    Ok(())
}

fn folds<T: Float>(x: &Array<T>) -> Result<()> {
    assert_eq!(values((x - x.mean(..)).abs() * x.var(..))?, [1.875, 0.625, 0.625, 1.875]);
    assert_eq!(values(x.cumulative_sum(0) + x.median(0))?, [3.5, 5.5, 8.5, 12.5]);
    let matrix = x.reshape([2, 2]);
    assert_eq!(values(matrix.matmul(&matrix) - x.vector_norm(0, 1.0))?, [-3.0, 0.0, 5.0, 12.0]);
    let dot = ReductionKernel::new("dot", "x: T, y: T -> z: T", "x * y", "a + b", "0")?;
    assert_eq!(values(dot.call::<Array<T>>(&[x, &T::from_f64(2.0)], ..)?)?, [20.0]);
    Ok(())
}

fn spectra<T: Float>(x: &Array<T>) -> Result<()> {
    let spectrum = x.fft(0);
    assert_eq!(values((&spectrum * spectrum.conj()).real().round())?, [100.0, 8.0, 4.0, 8.0]);
    assert_eq!(values((spectrum.ifft(0) + x.complex(x)).abs().floor())?, [2.0, 4.0, 6.0, 8.0]);
    assert_eq!(values(x.rfft(0).irfft(0).round().cast::<T>() + x)?, [2.0, 4.0, 6.0, 8.0]);
    Ok(())
}

fn everything<T: Float>(gpu: &Device) -> Result<()> {
    let [zero, one, four] = [T::default(), T::from_f64(1.0), T::from_f64(4.0)];
    let x = gpu.linspace(one, four, 4).eval()?;
    assert_eq!(format!("{x} {}", x.max(..).item()?), "[1. 2. 3. 4.] 4");
    let draws = gpu.rng(7).uniform::<T>(100).to_vec()?;
    assert!(draws.iter().all(|draw| (zero..one).contains(draw)));
    arithmetic(&x)?;
    folds(&x)?;
    spectra(&x)
}

#[test]
fn one_bound_serves_every_float() -> Result<()> {
    let gpu = shared_device();
    everything::<f16>(&gpu)?;
    everything::<f32>(&gpu)?;
    everything::<f64>(&gpu)
}
