//! Loops go unbounded only where they are known to end.

use crate::array::Array;
use crate::custom::{ElementwiseKernel, RawKernel, ReductionKernel};
use crate::device::Device;
use crate::error::Result;
use crate::ops::Side;

fn is_bounded(x: Array<i32>) -> Result<bool> {
    Ok(x.as_dyn().program()?.dispatches().any(|kernel| kernel.key.has_user_code()))
}

#[test]
fn only_kernels_with_a_users_wgsl_have_bounded_loops() -> Result<()> {
    let x = Device::new()?.array(&[1; 64], 64)?;
    assert!(!is_bounded(x.sort(0).searchsorted(&x, Side::Left).cumulative_sum(0).sum(..))?);

    let twice = ElementwiseKernel::new("twice", "x: T -> y: T", "y = x + x;")?;
    assert!(is_bounded(twice.call::<Array<i32>>(&[&x])?)?);
    assert!(is_bounded(twice.call::<Array<i32>>(&[&x])?.sum(..))?);
    let total = ReductionKernel::new("total", "x: T -> y: T", "x", "a + b", "0")?;
    assert!(is_bounded(total.call(&[&x], ..)?)?);
    let body = "@compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) i: u32) { store_y(i, load_x(i)); }";
    let copy = RawKernel::new("copy", "x[n]: T -> y[n]: T", body)?;
    assert!(is_bounded(copy.call(&[&x], [1, 1, 1])?)?);
    Ok(())
}
