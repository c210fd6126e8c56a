//! Barriers, reads and launches of row reductions in the `gpu` tuning, and of maps that use them.

use std::collections::HashSet;

use super::trace;
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::Result;
use crate::ops::keep;
use crate::program::{Command, Dispatch, ReduceStrategy, Template, Tuning};

type Formula = fn(&Array<f32>) -> Array<f32>;

const FORMULAS: [(&str, Formula); 4] = [
    ("softmax", |x| x.softmax(1)),
    ("softmax by hand", |x| {
        let e = (x - x.max(keep(1))).exp();
        &e / e.sum(keep(1))
    }),
    ("layer norm", |x| (x - x.mean(keep(1))) / (x.var(keep(1)) + 1e-5).sqrt() * 2.0 + 1.0),
    ("layer norm by hand", |x| {
        let centred = x - x.mean(keep(1));
        &centred / (centred.square().mean(keep(1)) + 1e-5).sqrt() * 2.0 + 1.0
    }),
];

fn device() -> Result<Device> {
    DeviceOptions::new().tuning(Tuning::Gpu).open()
}

/// A matrix of stored zeros, cut from `zeros`.
fn matrix(zeros: &Array<f32>, [rows, len]: [usize; 2]) -> Array<f32> {
    zeros.slice(crate::s![..rows * len]).reshape([rows, len])
}

fn zeros(gpu: &Device, len: usize) -> Result<Array<f32>> {
    gpu.array(&vec![0.0; len], len)
}

fn kernels(x: &Array<f32>) -> Result<Vec<Dispatch>> {
    let kernel =
        |command| if let Command::Dispatch(kernel) = command { Some(*kernel) } else { None };
    Ok(x.as_dyn().program()?.commands.into_iter().filter_map(kernel).collect())
}

#[test]
fn a_row_reduction_passes_at_most_one_barrier_with_subgroups_and_two_without() -> Result<()> {
    let bare = DeviceOptions::new().tuning(Tuning::Gpu).webgpu_limits(true).open()?;
    for gpu in [device()?, bare] {
        let zeros = zeros(&gpu, 64 * 4096)?;
        for (len, team) in [(16, 4), (256, 16), (1024, 64), (4096, 256)] {
            let kernel = &kernels(&matrix(&zeros, [64, len]).sum(1))?[0];
            let (strategy, barriers) = match gpu.capabilities().subgroups {
                Some([least, _]) => (ReduceStrategy::Subgroups, u32::from(team > least)),
                None => (ReduceStrategy::Tree, 1 + u32::from(team > 16)),
            };
            let trace = trace::of(&gpu, kernel)?;
            assert_eq!(kernel.key.template, Template::Reduce(strategy), "{len}");
            assert_eq!((trace.barriers, trace.conflicts()), (barriers, 1), "{len}");
        }
    }
    Ok(())
}

#[test]
fn a_row_is_read_once_if_it_fits_registers_and_otherwise_twice() -> Result<()> {
    let zeros = zeros(&device()?, 1 << 23)?;
    for (shape, reads, launches) in [
        ([4096, 8], 1, 1),
        ([999, 301], 1, 1),
        ([1, 4096], 1, 1),
        ([256, 8192], 1, 1),
        ([256, 16_384], 1, 1),
        ([256, 32_768], 2, 1),
        ([9, 4097], 2, 2),
        ([32, 32_768], 2, 2),
        ([1, 1 << 23], 2, 2),
    ] {
        for (name, formula) in FORMULAS {
            let kernels = kernels(&formula(&matrix(&zeros, shape)))?;
            let bytes: u64 = kernels.iter().map(|kernel| kernel.bytes_read).sum();
            let found = bytes as f64 / (4 * shape[0] * shape[1]) as f64;
            assert!(
                (found - f64::from(reads)).abs() < 0.01,
                "{name} of {shape:?} reads {found} times"
            );
            assert_eq!(kernels.len(), launches, "{name} of {shape:?}");
        }
    }
    Ok(())
}

#[test]
fn a_softmax_of_columns_reads_them_twice() -> Result<()> {
    let x = matrix(&zeros(&device()?, 1 << 20)?, [1024, 1024]);
    let bytes: u64 = kernels(&x.softmax(0))?.iter().map(|kernel| kernel.bytes_read).sum();
    assert_eq!(bytes / (4 << 20), 2);
    Ok(())
}

#[test]
fn the_loads_of_a_softmax_are_those_that_it_reports() -> Result<()> {
    let gpu = device()?;
    let zeros = zeros(&gpu, 1 << 20)?;
    for (shape, phases) in [([64, 1024], 2), ([32, 32_768], 1)] {
        for kernel in kernels(&matrix(&zeros, shape).softmax(1))? {
            let trace = trace::of(&gpu, &kernel)?;
            let in_memory = trace.accesses.iter().filter(|access| !access.site.in_workgroup);
            let moved: usize = in_memory.map(|x| x.starts.len() * x.site.bytes as usize).sum();
            let reported =
                (kernel.bytes_read + kernel.bytes_written) / u64::from(kernel.workgroups[0]);
            assert!((moved as f64 / reported as f64 - 1.0).abs() < 0.03, "{moved} for {reported}");
            let each = if gpu.capabilities().subgroups.is_some() { 1 } else { 3 };
            assert!(trace.barriers <= each * phases, "{} barriers", trace.barriers);
            assert_eq!(trace.conflicts(), 1, "{shape:?}");
        }
    }
    Ok(())
}

#[test]
fn few_pipelines_serve_all_row_lengths() -> Result<()> {
    let (zeros, mut keys) = (zeros(&device()?, 1 << 23)?, HashSet::new());
    for len in (2..30).map(|n| 4 * 1.36f64.powi(n).ceil() as usize) {
        keys.extend(kernels(&matrix(&zeros, [256, len]).softmax(1))?.into_iter().map(|x| x.key));
    }
    assert_eq!(keys.len(), 8);
    Ok(())
}
