//! The typed statistics, whose values the NumPy suite judges in full.

use wgarray::prelude::*;
use wgarray::{Bins, DeviceOptions, Result, lexsort};

use crate::shared_device;

#[test]
fn ids_group_reductions_scans_and_sorts() -> Result<()> {
    let gpu = shared_device();
    let (goals, teams) = (gpu.array(&[3u8, 1, 0, 2], 4)?, gpu.array(&[1, 0, 1, 0], 4)?);
    assert_eq!(goals.segment_sum(&teams, 3).to_vec()?, [3u32, 3, 0]);
    assert_eq!(goals.segment_min(&teams, 3).to_vec()?, [1u8, 0, 255]);
    assert_eq!(goals.segment_mean(&teams, 2).to_vec()?, [1.5f32, 1.5]);
    assert_eq!(teams.bincount_weighted(2, &goals).to_vec()?, [3u32, 3]);
    assert_eq!(goals.cumulative_sum(Scan::along(0).segment_ids(&teams)).to_vec()?, [3, 1, 3, 3]);
    assert_eq!(lexsort(&[&goals, &teams], 0).to_vec()?, [1, 3, 2, 0]);
    Ok(())
}

#[test]
fn integer_samples_give_floats() -> Result<()> {
    let x = shared_device().array(&[0i32, 1, 4, 3], 4)?;
    assert_eq!(x.gradient(0.5, 0, 1).to_vec()?, [2.0f32, 4.0, 2.0, -2.0]);
    assert_eq!(x.trapezoid(2.0, 0).item()?, 13f32);
    assert_eq!(x.average(.., &x).item()?, 3.25f32);
    assert_eq!(x.cov(None, true, 0.0).item()?, 2.5f32);
    assert_eq!(x.histogram_density(2, None).to_vec()?, [0.25f32, 0.25]);
    let (counts, rows, columns) =
        x.histogram2d(&x, [Bins::spanning(2), Bins::within(1, [0.0, 3.0])]);
    assert_eq!(counts.to_vec()?, [2, 1]);
    assert_eq!((rows.to_vec()?, columns.to_vec()?), (vec![0f32, 2.0, 4.0], vec![0f32, 3.0]));
    Ok(())
}

#[test]
fn a_prepared_histogram_infers_its_range_at_each_run() -> Result<()> {
    let gpu = shared_device();
    let (near, far) = (gpu.array(&[0f32, 1.0, 4.0], 3)?, gpu.array(&[10f32, 80.0, 90.0], 3)?);
    let counts = gpu.prepare(&near, |x: Array<f32>| x.histogram_with(2))?;
    assert_eq!(counts.run(&near)?.to_vec()?, [2, 1]);
    assert_eq!(counts.run(&far)?.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
fn interpolating_beyond_the_ends_makes_no_nan_on_the_way() -> Result<()> {
    let gpu = DeviceOptions::new().debug_floats(true).open()?;
    let (x, points) = (gpu.array(&[-1f32, 1.0, 2.0, 3.0], 4)?, gpu.array(&[0f32, 2.0], 2)?);
    assert_eq!(x.interp(&points, &points).to_vec()?, [0.0, 1.0, 2.0, 2.0]);
    Ok(())
}
