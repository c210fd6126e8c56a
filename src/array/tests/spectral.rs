//! Holds Jacobi's method to its barriers, bank conflicts, launches and limits.

use super::trace;
use crate::device::{Device, DeviceOptions};
use crate::error::{Error, Result};
use crate::ops::DynArray;
use crate::program::{Dispatch, Template, Tuning};

fn eigenvalues(gpu: &Device, n: usize) -> Result<DynArray> {
    gpu.array(&vec![0.0f32; n * n], [n, n])?.as_dyn().eigvalsh()
}

fn is_jacobi(kernel: &&Dispatch) -> bool {
    kernel.key.template == Template::Jacobi
}

#[test]
fn a_turn_of_rotations_takes_two_barriers_and_few_bank_conflicts() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    // A lone pair stops after two sweeps over zeros, and a pair among several takes one round.
    // The narrower the Gram matrix, the more of its rows a warp spans, and those may share a bank.
    for (n, side, rounds, ways) in [(16, 16, 2, 3), (32, 32, 2, 2), (48, 24, 1, 3), (64, 32, 1, 2)]
    {
        let program = eigenvalues(&gpu, n)?.program()?;
        let trace = trace::of(&gpu, program.dispatches().find(is_jacobi).expect("a round"))?;
        assert_eq!(trace.barriers, rounds * (2 * side - 1) + 1, "{n}");
        assert!(trace.conflicts() <= ways, "{n}: {}", trace.conflicts());
    }
    Ok(())
}

#[test]
fn a_round_after_convergence_touches_no_row() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    let program = eigenvalues(&gpu, 64)?.program()?;
    let trace = trace::of(&gpu, program.dispatches().filter(is_jacobi).last().expect("a round"))?;
    assert_eq!((trace.barriers, trace.accesses.len()), (1, 1));
    Ok(())
}

#[test]
fn a_matrix_that_fits_a_workgroup_takes_all_its_sweeps_in_one_launch() -> Result<()> {
    let gpu = DeviceOptions::new().tuning(Tuning::Gpu).open()?;
    for (n, launches) in [(5, 1), (32, 1), (256, 540)] {
        let program = eigenvalues(&gpu, n)?.program()?;
        assert_eq!(program.dispatches().filter(is_jacobi).count(), launches, "{n}");
    }
    Ok(())
}

#[test]
fn a_matrix_whose_vectors_pass_a_binding_is_refused() -> Result<()> {
    let gpu = DeviceOptions::new().max_binding(1 << 16).open()?;
    assert!(eigenvalues(&gpu, 88).is_ok());
    assert!(matches!(eigenvalues(&gpu, 92), Err(Error::Limit { op: "eigvalsh", .. })));
    Ok(())
}
