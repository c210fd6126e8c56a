//! Holds Cholesky's and LU factorisations to their barriers, banks, launches, pipelines and limits.

use super::trace::{self, Trace};
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ops::DynArray;
use crate::program::{Template, Tuning};

fn open() -> Result<Device> {
    DeviceOptions::new().tuning(Tuning::Gpu).open()
}

fn zeros(gpu: &Device, shape: [usize; 3]) -> Result<Array<f32>> {
    gpu.array(&vec![0.0; shape.iter().product()], shape)
}

/// The trace of the first launch of a template.
fn traced(result: &Array<f32>, template: Template) -> Result<Trace> {
    let program = result.as_dyn().program()?;
    let kernel = program.dispatches().find(|kernel| kernel.key.template == template);
    trace::of(result.device(), kernel.expect("the template is launched"))
}

#[test]
fn a_column_passes_few_barriers_and_at_most_two_threads_meet_in_a_bank() -> Result<()> {
    let gpu = open()?;
    for n in [6, 8, 16] {
        let (a, b) = (zeros(&gpu, [9, n, n])?, zeros(&gpu, [9, n, 1])?);
        // A team of more than 16 threads finds a pivot in two rounds.
        let pivoting = if n > 8 { 4 } else { 3 };
        for (result, template, each) in [
            (a.cholesky(), Template::Cholesky, 2),
            (a.det(), Template::Lu, pivoting),
            (a.solve(&b), Template::Lu, pivoting + 2),
        ] {
            let trace = traced(&result, template)?;
            assert_eq!(trace.barriers as usize, 1 + each * n, "{template:?} of {n}");
            assert!(trace.conflicts() <= 2, "{template:?} of {n}: {}", trace.conflicts());
        }
    }
    Ok(())
}

#[test]
fn the_threads_of_a_panel_share_cache_lines() -> Result<()> {
    let trace = traced(&zeros(&open()?, [1, 256, 256])?.det(), Template::LuPanel)?;
    let in_buffers = trace.accesses.iter().filter(|access| !access.site.in_workgroup);
    let [touched, needed] =
        in_buffers.fold([0; 2], |sums, access| [0, 1].map(|n| sums[n] + access.lines()[n]));
    // Only the transposition strays. In the matrix itself, each thread would have a line of its own.
    assert!(touched <= 4 * needed, "{touched} lines for {needed}");
    assert_eq!(trace.conflicts(), 1);
    Ok(())
}

#[test]
fn a_panel_takes_a_few_launches_and_all_sizes_share_their_pipelines() -> Result<()> {
    let (gpu, mut keys) = (open()?, foldhash::HashSet::default());
    for n in [200, 256, 333, 512, 801, 1000, 1024] {
        let a = zeros(&gpu, [1, n, n])?;
        for (result, each) in [(a.cholesky(), 3), (a.lu().2, 4)] {
            let program = result.as_dyn().program()?;
            let launches = program.commands.len();
            assert!(launches <= each * n.div_ceil(32) + 4, "{launches} launches for {n}");
            keys.extend(program.dispatches().map(|kernel| kernel.key.clone()));
        }
    }
    assert!(keys.len() <= 30, "{} pipelines", keys.len());
    Ok(())
}

#[test]
fn a_matrix_that_is_too_large_is_refused_at_the_call() -> Result<()> {
    let gpu = DeviceOptions::new().webgpu_limits(true).open()?;
    let ones = |shape: [usize; 2]| DynArray::full(&gpu, shape, 1, DType::F32);
    let limit_of = |result: Result<_>| match result {
        Err(Error::Limit { op, what, .. }) => format!("{op}: {what}"),
        other => format!("{other:?}"),
    };
    let (square, tall) = (ones([6000, 6000])?, ones([1 << 21, 4])?);
    assert_eq!(limit_of(square.det().map(drop)), "det: bytes in one matrix with its padding");
    assert_eq!(limit_of(tall.lu().map(drop)), "lu: rows in one matrix");
    Ok(())
}
