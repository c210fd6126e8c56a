//! Costly work behind a held array runs once, however the array is read.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use crate::{counting, device};

fn dispatches<T>(gpu: &Device, work: impl FnOnce() -> Result<T>) -> Result<u64> {
    let before = gpu.stats().dispatches;
    work().map(|_| gpu.stats().dispatches - before)
}

/// Lazy results of several kernels, whose last step is cheap.
fn costly(gpu: &Device) -> Result<Vec<(&'static str, Array<f32>)>> {
    let (x, square) = (counting(gpu, [30_000]), counting(gpu, [64, 64]));
    Ok(vec![
        (
            "convolution by transforms",
            x.convolve_with(x.slice(s![..300]), Overlap::Full, ConvolveMethod::Fft),
        ),
        ("direct convolution", x.convolve(x.slice(s![..3]), Overlap::Full).slice(s![..9])),
        ("long real transform", x.slice(s![..16_385]).cast::<Complex<f32>>().irfft(0)),
        ("element of a sort", x.sort(0).slice(s![..1])),
        ("median", x.median(0)),
        ("rows of a product", square.matmul(&square).slice(s![..8]).take(gpu.array(&[3], 1)?, 0)),
    ])
}

#[test]
fn a_second_evaluation_launches_only_its_own_kernel() -> Result<()> {
    let gpu = device();
    for (name, held) in costly(&gpu)? {
        (&held * 2.0).eval()?;
        assert_eq!(dispatches(&gpu, || (&held * 3.0).eval())?, 1, "{name}");
    }
    Ok(())
}

#[test]
fn a_sort_across_bindings_is_kept() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(8192).open()?;
    let x = counting(&gpu, [5000]);
    let sorted = x.sort(Sort::along(0).descending(true));
    (&sorted * 2.0).eval()?;
    assert_eq!(
        dispatches(&gpu, || (&sorted * 3.0).eval())?,
        dispatches(&gpu, || (&x * 3.0).eval())?
    );
    Ok(())
}

#[test]
fn prepared_functions_share_the_work_behind_what_they_capture() -> Result<()> {
    let gpu = device();
    for (name, held) in costly(&gpu)? {
        let prepare = || gpu.prepare(1.0f32, |k| &held * k);
        prepare()?;
        assert_eq!(dispatches(&gpu, prepare)?, 0, "{name}");
    }
    Ok(())
}

#[test]
fn a_roll_by_nothing_is_a_roll_and_a_pad_by_nothing_is_free() -> Result<()> {
    let gpu = device();
    let x = counting(&gpu, [3]);
    let rolled: Vec<_> = (0..4).map(|shift| x.roll(shift, 0).to_vec()).collect::<Result<_>>()?;
    assert_eq!(rolled, [[0.0, 1.0, 2.0], [2.0, 0.0, 1.0], [1.0, 2.0, 0.0], [0.0, 1.0, 2.0]]);
    assert_eq!(x.roll(0, 0).explain().kernels[0].name, x.roll(1, 0).explain().kernels[0].name);
    assert_eq!(dispatches(&gpu, || x.pad(&[[0, 0]], Pad::Edge).eval())?, 0);
    Ok(())
}
