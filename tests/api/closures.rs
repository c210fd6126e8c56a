//! Reductions and scans whose operator is a Rust closure.

use wgarray::prelude::*;
use wgarray::{ElementwiseKernel, Result};

use crate::{counting, device, shared_device};

#[test]
fn a_closure_agrees_with_the_built_in_and_shares_its_kernel() -> Result<()> {
    let gpu = device();
    let x = gpu.rng(1).normal::<f32>([30, 70]).eval()?;
    let gap = (&x * 2.0).reduce(1, f32::NEG_INFINITY, |a, b| a.maximum(b)) - x.max(1) * 2.0;
    assert_eq!(gap.explain().kernels.len(), 1);
    assert_eq!(gap.to_vec()?, [0.0; 30]);
    Ok(())
}

#[test]
fn narrow_dtypes_wrap_at_each_step() -> Result<()> {
    let gpu = shared_device();
    let bytes = gpu.array(&[200u8, 100, 3, 0], 4)?;
    assert_eq!(bytes.scan(0, 0, |a, b| a + b).to_vec()?, [200, 44, 47, 47]);
    assert!(bytes.greater(0).reduce(.., false, |a, b| a ^ b).item()?);
    Ok(())
}

#[test]
fn every_form_of_scan_takes_a_closure() -> Result<()> {
    let gpu = shared_device();
    let x = gpu.array(&[4, 0, 0, 7, 0], 5)?;
    let filled = |scan: Scan| x.scan(scan, 0, |a, b| b.equal(0).select(a, &b)).to_vec();
    assert_eq!(filled(Scan::along(0).reverse(true))?, [4, 7, 7, 7, 0]);
    assert_eq!(filled(Scan::along(0).include_initial(true))?, [0, 4, 4, 4, 7, 7]);
    let starts = gpu.array(&[false, false, true, false, false], 5)?;
    assert_eq!(filled(Scan::along(0).segmented(starts).exclusive(true))?, [0, 4, 0, 0, 7]);
    Ok(())
}

#[test]
fn numbers_in_a_closure_are_parameters() -> Result<()> {
    let gpu = device();
    let x = gpu.ones::<i32>(5000).eval()?;
    let capped = |cap: i32| x.scan(0, 0, |a, b| (a + b).minimum(cap)).sum(..).item();
    assert_eq!(capped(1)?, 5000);
    let before = gpu.stats().compiles;
    assert_eq!((capped(2)?, gpu.stats().compiles), (9999, before));
    Ok(())
}

#[test]
fn a_closure_may_be_long_and_call_a_kernel() -> Result<()> {
    let gpu = shared_device();
    let body =
        "y = a; var rest = b; while rest != 0 { let next = y % rest; y = rest; rest = next; }";
    let gcd = ElementwiseKernel::new("gcd", "a: T, b: T -> y: T", body)?;
    let x = gpu.array(&[84, 36, 120], 3)?;
    let long = |a, b| (0..40).fold(gcd.call(&[&a, &b]).unwrap(), |y: Array<i32>, _| -(-y));
    assert_eq!(x.reduce(0, 0, long).item()?, 12);
    Ok(())
}

#[test]
fn a_closure_that_needs_data_is_refused() {
    let gpu = shared_device();
    let x = counting(&gpu, [3]);
    let (x, stored) = (x.as_dyn(), x.sum(..).eval().unwrap());
    for error in [
        x.reduce(0, 0, |a, _| a.add(stored.as_dyn())),
        x.reduce(0, 0, |a, _| a.add(x)),
        x.reduce(0, 0, |a, b| DynArray::stack(&[a, b], 0)?.sum(0)),
    ] {
        assert!(error.unwrap_err().to_string().contains("only apply elementwise functions"));
    }
    let error = x.reduce(0, 0, |a, _| a.to_bytes().map(|_| a)).unwrap_err();
    assert!(error.to_string().contains("cannot be read"));
}
