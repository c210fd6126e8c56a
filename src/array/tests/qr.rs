//! Holds QR to its barriers, bank conflicts, launches and limits.

use super::trace;
use crate::array::Array;
use crate::device::{Device, DeviceOptions};
use crate::error::{Error, Result};
use crate::ops::DynArray;
use crate::program::{Dispatch, Template, Tuning};
use crate::trace::Factors;

fn factors(gpu: &Device, shape: &[usize], factors: Factors) -> Result<(DynArray, DynArray)> {
    let a: Array<f32> = gpu.array(&vec![1.0; shape.iter().product()], shape)?;
    a.as_dyn().qr(factors)
}

fn is_panel(kernel: &&Dispatch) -> bool {
    kernel.key.template == Template::Householder
}

#[test]
fn a_reflection_takes_two_barriers_and_few_bank_conflicts() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    // Threads meet in a bank only where a warp holds several teams.
    for (shape, conflicts) in [([1, 64, 8], 1), ([5, 16, 16], 2), ([40, 12, 12], 2)] {
        let program = factors(&gpu, &shape, Factors::Reduced)?.1.program()?;
        let trace = trace::of(&gpu, program.dispatches().find(is_panel).expect("a panel"))?;
        assert_eq!(
            (trace.barriers, trace.conflicts()),
            (1 + 2 * shape[2] as u32, conflicts),
            "{shape:?}"
        );
    }
    Ok(())
}

#[test]
fn a_tall_matrix_spreads_over_workgroups_and_r_alone_takes_no_product() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let program = factors(&gpu, &[1 << 17, 8], Factors::Reduced)?.1.program()?;
    let workgroups = program.dispatches().filter(is_panel).map(|kernel| kernel.workgroups[0]);
    assert_eq!(Vec::from_iter(workgroups), [64, 1, 1]);
    assert!(program.dispatches().all(|kernel| kernel.key.template.label() != "matmul"));
    Ok(())
}

#[test]
fn only_a_reduced_and_tall_matrix_may_pass_a_binding() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(1 << 16).open()?;
    let r = Array::<f32>::try_from(factors(&gpu, &[10_000, 8], Factors::Reduced)?.1)?.to_vec()?;
    assert!(r[..8].iter().all(|x| (x.abs() - 100.0).abs() < 1e-2), "{r:?}");
    for (shape, which) in [([200, 200], Factors::Reduced), ([200, 5], Factors::Complete)] {
        assert!(matches!(factors(&gpu, &shape, which), Err(Error::Limit { .. })), "{shape:?}");
    }
    Ok(())
}
