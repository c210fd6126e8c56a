//! The library as a user sees it. Values are held against NumPy by the suite in `tests/numpy`.

mod algebra;
mod architecture;
mod closures;
mod devices;
mod dtypes;
mod emulation;
mod errors;
mod fusion;
mod kernels;
mod memory;
mod primitives;
mod printing;
mod random;
mod typed;

use wgarray::prelude::*;

/// A device of the test's own, so that its counters are too. No adapter is a failure.
fn device() -> Device {
    Device::new().unwrap()
}

/// `0, 1, 2, ...` in row-major order, stored.
fn counting<const N: usize>(gpu: &Device, shape: [usize; N]) -> Array<f32> {
    let values: Vec<f32> = (0..shape.iter().product()).map(|i: usize| i as f32).collect();
    gpu.array(&values, shape).unwrap()
}

#[track_caller]
fn assert_close(got: &[f32], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    for (i, (&got, &want)) in got.iter().zip(want).enumerate() {
        assert!(
            (f64::from(got) - want).abs() <= tolerance * want.abs(),
            "[{i}] is {got}, not {want}"
        );
    }
}
