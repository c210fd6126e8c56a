//! Compositions that guard against special values have the derivatives of their plain formulas.

use wgarray::Result;
use wgarray::prelude::*;

use super::X;
use crate::{assert_close, counting, device};

/// Checks the gradient of the sum of `f`, by reverse mode and by forward mode along each axis.
#[track_caller]
fn assert_gradient(x: &X, f: impl Fn(X) -> X, want: &[f64]) -> Result<()> {
    let total = |x| f(x).sum(..);
    let forward = vmap(x.device().eye::<f32>(want.len()), |t| Ok(jvp(x, t, total)?.1))?;
    assert_close(&grad(x, total)?.to_vec()?, want, 1e-5);
    assert_close(&forward.to_vec()?, want, 1e-5);
    Ok(())
}

#[test]
fn a_filter_passes_on_changes_of_a_silent_signal() -> Result<()> {
    let filtered = |x: X| x.lfilter(&[1.0], &[1.0, -0.25], 0);
    assert_gradient(&device().zeros(3), filtered, &[1.3125, 1.25, 1.0])
}

#[test]
fn interpolation_has_slopes_at_its_points_and_on_level_pieces() -> Result<()> {
    let gpu = device();
    let (points, x) = (counting(&gpu, [3]), gpu.array(&[0.25f32, 1.0, 1e9], 3)?);
    assert_gradient(&gpu.zeros(3), |values| x.interp(&points, values), &[0.75, 1.25, 1.0])?;
    assert_gradient(&x, |x| x.interp(&points, points.square()), &[1.0, 3.0, 0.0])
}

#[test]
fn differences_have_derivatives_by_evenly_spaced_coordinates() -> Result<()> {
    let x = counting(&device(), [3]);
    let middle = |coordinates: X| x.square().gradient(&coordinates, 0, 1).slice(s![1]);
    assert_gradient(&x, middle, &[0.0, 2.0, -2.0])
}

#[test]
fn the_gradient_of_a_norm_is_a_unit_vector_at_every_scale() -> Result<()> {
    let gpu = device();
    for scale in [1e-30, 1e-10, 1.0, 1e19, 1e30] {
        let x = gpu.array(&[3.0f32 * scale, -4.0 * scale], 2)?;
        assert_gradient(&x, |x| x.vector_norm(.., 2.0), &[0.6, -0.8])?;
    }
    let (x, v) = (gpu.array(&[0.0f32, 4.0], 2)?, gpu.ones::<f32>(2));
    let (_, curvature) = jvp(x, v, |x| grad(x, |x| x.vector_norm(.., 2.0)))?;
    assert_eq!(curvature.to_vec()?, [0.25, 0.0]);
    Ok(())
}
