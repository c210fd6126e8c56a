//! Holds atomic scatters to their launches, their bytes and their use of workgroup memory.

use num_complex::Complex;

use super::trace;
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::ops::DynArray;
use crate::program::{Program, Tuning};
use crate::s;

const UPDATES: usize = 1 << 18;

fn gpu() -> Result<Device> {
    DeviceOptions::new().tuning(Tuning::Gpu).open()
}

fn stored<T: Element>(gpu: &Device, shape: &[usize]) -> Result<Array<T>> {
    gpu.array(&vec![T::default(); shape.iter().product()], shape)
}

/// The labels of a result's launches.
fn labels(program: &Program) -> Vec<&'static str> {
    program.dispatches().map(|kernel| kernel.key.template.label()).collect()
}

/// The bytes that a program's commands read and write.
fn moved(program: &Program) -> usize {
    program.commands.iter().map(|command| command.traffic()).map(|t| (t.0 + t.1) as usize).sum()
}

fn sums<T: Element>(gpu: &Device, bins: usize, row: &[usize]) -> Result<DynArray> {
    let [x, values] = [bins, UPDATES].map(|len| stored::<T>(gpu, &[&[len], row].concat()));
    x?.as_dyn().scatter_add(s![stored::<i32>(gpu, &[UPDATES])?], values?.as_dyn())
}

#[test]
fn floats_are_summed_in_two_launches_that_read_the_updates_once() -> Result<()> {
    let gpu = gpu()?;
    for (bins, row) in [(1, 1), (4096, 1), (16, 3)] {
        let program = sums::<f32>(&gpu, bins, &[row])?.program()?;
        assert_eq!(labels(&program), ["exact_scatter", "map"]);
        let least = 4 * UPDATES * (1 + row);
        // One more bin takes the indices that are out of range.
        let most = least + 100 * (bins * row + 1);
        assert!((least..most).contains(&moved(&program)), "{bins} bins");
    }
    let others = [
        sums::<half::f16>(&gpu, 4096, &[])?,
        sums::<f64>(&gpu, 4096, &[])?,
        sums::<Complex<f32>>(&gpu, 4096, &[])?,
        sums::<Complex<f64>>(&gpu, 4096, &[])?,
    ];
    for result in others {
        let labels = labels(&result.program()?);
        let most = if result.dtype().real() == result.dtype() { 2 } else { 4 };
        assert!(labels.len() <= most, "{}: {labels:?}", result.dtype());
    }
    Ok(())
}

#[test]
fn an_unordered_sum_into_many_bins_does_not_sort() -> Result<()> {
    let gpu = gpu()?;
    let (x, at) = (stored::<f32>(&gpu, &[UPDATES])?, stored::<i32>(&gpu, &[UPDATES])?);
    let program = x.scatter_add_unordered(s![&at], &x).as_dyn().program()?;
    assert_eq!(labels(&program), ["atomic_scatter", "map"]);
    // The indices and the values; clearing and reading the sums and their spare bin; the array,
    // before and after.
    assert_eq!(moved(&program), 6 * 4 * UPDATES + 2 * 4);
    Ok(())
}

#[test]
fn neighbouring_bins_lie_in_different_banks_and_a_run_is_merged_once() -> Result<()> {
    let gpu = gpu()?;
    for dtype in [DType::I32, DType::F32] {
        let x = stored::<i32>(&gpu, &[256])?.as_dyn().cast(dtype);
        let program = x.scatter_add(s![stored::<i32>(&gpu, &[UPDATES])?], 3)?.program()?;
        let kernel = program.dispatches().next().expect("a scatter is a kernel");
        // Each thread finds its own number in all its packs, which is one run.
        let trace = trace::on_words(&gpu, kernel, |_, position| (position / 4 % 256) as u32)?;
        assert_eq!((trace.barriers, trace.conflicts()), (2, 1), "{dtype}");
        let local = trace.accesses.iter().filter(|access| access.site.in_workgroup);
        // A word is cleared and read once. A run of these whole numbers adds to one word.
        // Threads on integers also merge the empty run that they start with, unless their bin is 0.
        // Only for floats does the workgroup's copy have the spare bin.
        let expected = if dtype == DType::F32 { 257 * 2 * 11 + 256 } else { 256 * (2 + 1) + 255 };
        assert_eq!(local.map(|access| access.starts.len()).sum::<usize>(), expected, "{dtype}");
    }
    Ok(())
}
