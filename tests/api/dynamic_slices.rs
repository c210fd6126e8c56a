//! What slices with a start at run time cost, and their use in prepared functions.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Explanation, Result, Tuning};

use crate::{counting, device, shared_device};

const SIDE: usize = 512;
/// The bytes in four rows.
const SLICE: u64 = 4 * 4 * SIDE as u64;

fn moved(launched: &Explanation) -> u64 {
    launched.kernels.iter().map(|kernel| kernel.bytes_read + kernel.bytes_written).sum()
}

#[test]
fn a_read_fuses_and_a_small_write_is_in_place() -> Result<()> {
    for tuning in [Tuning::Cpu, Tuning::Gpu] {
        let gpu = DeviceOptions::new().tuning(tuning).open()?;
        let (mut x, start) = (counting(&gpu, [SIDE, SIDE]), gpu.array(&[-6], [])?);
        let first = ((SIDE - 6) * SIDE) as f32;

        let (rows, read) = gpu.launches(|| (x.dynamic_slice(&start, 4, 0) - first).eval());
        assert!(read.kernels.len() == 1 && moved(&read) <= 3 * SLICE, "{read:#}");
        let rows = rows?;

        let before = gpu.stats();
        let (_, write) = gpu.launches(|| {
            x.dynamic_assign(&start, &rows, 0);
            x.eval()
        });
        // The values and their positions are each read and written once, and the start is read.
        assert!(write.kernels.len() <= 2 && moved(&write) <= 4 * SLICE + 4, "{write:#}");
        let after = gpu.stats();
        assert_eq!(after.copies, before.copies);
        let growth =
            after.bytes_live + after.bytes_pooled - before.bytes_live - before.bytes_pooled;
        assert!(growth <= 2 * SLICE, "{growth} bytes");

        assert_eq!(x.slice(s![-6..-2]).to_vec()?, counting(&gpu, [4, SIDE]).to_vec()?);
        assert_eq!(x.slice(s![-7, -1]).item()?, first - 1.0);
        assert_eq!(x.slice(s![-2, 0]).item()?, first + (4 * SIDE) as f32);
    }
    Ok(())
}

#[test]
fn the_start_may_be_an_argument_of_a_prepared_function() -> Result<()> {
    let gpu = device();
    let (x, mut sums) = (counting(&gpu, [6]), gpu.zeros::<f32>(4));
    let step = gpu.prepare((&sums, 0), |(mut sums, i)| {
        sums.dynamic_assign(&i, x.dynamic_slice(&i, 3, 0).sum(..), 0);
        sums
    })?;
    let compiles = gpu.stats().compiles;
    sums = gpu.array(&[0.0; 4], 4)?;
    for i in [2, 0, 3] {
        sums = step.run((sums, i))?;
    }
    assert_eq!((sums.to_vec()?, gpu.stats().compiles), (vec![3.0, 0.0, 9.0, 12.0], compiles));

    let error = step.run((sums, -2))?.to_vec().unwrap_err();
    let words = "a slice of length 3 that starts at -2 does not fit axis 0 of length 6";
    assert_eq!(error.to_string(), format!("dynamic_slice: {words}"));
    Ok(())
}

#[test]
fn the_gradients_of_slices_that_overlap_add_up() -> Result<()> {
    let gpu = shared_device();
    let starts = gpu.array(&[2, 0, 1, 2], 4)?;
    // A short array takes its updates by atomics, and a long one by a sort.
    for len in [6, SIDE * SIDE] {
        let slopes = grad(counting(&gpu, [len]), |x| {
            vmap(&starts, |start| x.dynamic_slice(start, 3, 0)).map(|slices| slices.sum(..))
        })?;
        assert_eq!(slopes.slice(s![..6]).to_vec()?, [1.0, 2.0, 4.0, 3.0, 2.0, 0.0]);
    }
    Ok(())
}
