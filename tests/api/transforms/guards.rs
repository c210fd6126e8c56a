//! Compositions that guard against special values have the derivatives of their plain formulas.

use wgarray::prelude::*;
use wgarray::{DeviceOptions, Result};

use super::X;
use crate::{assert_close, counting, shared_device};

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
    assert_gradient(&shared_device().zeros(3), filtered, &[1.3125, 1.25, 1.0])
}

#[test]
fn interpolation_has_slopes_at_its_points_and_on_level_pieces() -> Result<()> {
    let gpu = shared_device();
    let (points, x) = (counting(&gpu, [3]), gpu.array(&[0.25f32, 1.0, 1e9], 3)?);
    assert_gradient(&gpu.zeros(3), |values| x.interp(&points, values), &[0.75, 1.25, 1.0])?;
    assert_gradient(&x, |x| x.interp(&points, points.square()), &[1.0, 3.0, 0.0])
}

#[test]
fn differences_have_derivatives_by_evenly_spaced_coordinates() -> Result<()> {
    let x = counting(&shared_device(), [3]);
    let middle = |coordinates: X| x.square().gradient(&coordinates, 0, 1).slice(s![1]);
    assert_gradient(&x, middle, &[0.0, 2.0, -2.0])
}

#[test]
fn the_gradient_of_a_norm_is_a_unit_vector_at_every_scale() -> Result<()> {
    let gpu = shared_device();
    for scale in [1e-30, 1e-10, 1.0, 1e19, 1e30] {
        let x = gpu.array(&[3.0f32 * scale, -4.0 * scale], 2)?;
        assert_gradient(&x, |x| x.vector_norm(.., 2.0), &[0.6, -0.8])?;
    }
    let (x, v) = (gpu.array(&[0.0f32, 4.0], 2)?, gpu.ones::<f32>(2));
    let (_, curvature) = jvp(x, v, |x| grad(x, |x| x.vector_norm(.., 2.0)))?;
    assert_eq!(curvature.to_vec()?, [0.25, 0.0]);
    Ok(())
}

#[test]
fn a_pseudo_inverse_has_derivatives_where_its_singular_values_are_equal() -> Result<()> {
    let x = shared_device().array(&[2.0f32, 0.0, 0.0, 2.0, 0.0, 0.0], 6)?;
    let want = [-0.25, -0.25, -0.25, -0.25, 0.25, 0.25];
    assert_gradient(&x, |x| x.reshape([3, 2]).pinv(), &want)?;
    assert_gradient(&x, |x| x.reshape([3, 2]).lstsq(x.device().ones::<f32>(3)).0, &want)
}

#[test]
fn angles_have_derivatives_at_every_scale() -> Result<()> {
    let gpu = shared_device();
    for scale in [1e-23, 1e20] {
        let (x, unit) = (gpu.array(&[3.0 * scale, 4.0 * scale], 2)?, f64::from(scale));
        let angle = |x: X| x.slice(s![0]).atan2(x.slice(s![1]));
        assert_gradient(&x, angle, &[0.16 / unit, -0.12 / unit])?;
    }
    assert_gradient(&gpu.array(&[1e20, -1e20], 2)?, |x| x.asinh(), &[1e-20; 2])
}

/// A colour map computes in `f32` whatever it is given, so the suite's differences in 64 bits cannot judge it.
#[test]
fn a_colour_has_the_slope_of_its_piece_of_the_table() -> Result<()> {
    let gpu = shared_device();
    let (x, table) = (gpu.array(&[0.5f32, 3.0, 9.0], 3)?, gpu.array(&[0.0f32, 1.0, 5.0], [3, 1])?);
    assert_gradient(&x, |x| x.colormap(&table, [0.0, 4.0]), &[0.5, 2.0, 0.0])?;
    assert_gradient(
        &table.flatten(),
        |t| x.colormap(&t.reshape([3, 1]), [0.0, 4.0]),
        &[0.75, 0.75, 1.5],
    )
}

#[test]
fn a_query_that_sees_no_key_spoils_no_gradient() -> Result<()> {
    for debug_floats in [false, true] {
        let gpu = DeviceOptions::new().debug_floats(debug_floats).open()?;
        let x = gpu.array(&[1.0f32, 2.0, 3.0, 4.0], [2, 2])?;
        let mask = gpu.array(&[true, false, false, false], [2, 2])?;
        let (dq, dk, dv) = grad((&x, &x, &x), |(q, k, v)| {
            q.attention(&k, &v, Attention::new().mask(&mask)).sum(..)
        })?;
        assert_eq!([dq.to_vec()?, dk.to_vec()?], [[0.0; 4]; 2]);
        assert_eq!(dv.to_vec()?, [1.0, 1.0, 0.0, 0.0]);
        let attend = |x: X| x.attention(&x, &x, Attention::new().mask(&mask));
        assert_eq!(attend(x.clone()).to_vec()?, [1.0, 2.0, 0.0, 0.0]);
        assert_eq!(jvp(&x, &x, attend)?.1.to_vec()?, [1.0, 2.0, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn the_slope_of_singular_vectors_shrinks_as_the_matrix_grows() -> Result<()> {
    let a = shared_device().array(&[2.0f32, 1.0, 1.0, 1.0, 3.0, 1.0, 1.0, 1.0, 5.0], [3, 3])?;
    let slope = |scale: f32| {
        let corner = |a: Array<f32>| a.svd(Factors::Reduced).0.slice(s![0, 0]).square();
        grad(&a * scale, corner).map(|slope| slope * scale)
    };
    for scale in [1e18, 1e30, 1e-30] {
        assert!((slope(scale)? - slope(1.0)?).abs().max(..).item()? < 1e-5, "{scale}");
    }
    Ok(())
}

#[test]
fn a_weight_of_zero_has_a_slope_and_hides_a_nan_from_the_others() -> Result<()> {
    let gpu = shared_device();
    let (x, weights) = (counting(&gpu, [4]), gpu.array(&[1.0f32, 0.0, 2.0], 3)?);
    assert_gradient(&weights, |w| x.ndimage_correlate(&w, ..), &[3.0, 6.0, 9.0])?;
    assert_gradient(&gpu.zeros(1), |w| x.ndimage_correlate(&w, ..), &[6.0])?;
    let holed = gpu.array(&[1.0, f32::NAN, 3.0], 3)?;
    let middle = |x: X| x.ndimage_correlate(&weights, ..).slice(s![1]).square();
    assert_gradient(&holed, middle, &[14.0, 0.0, 28.0])
}

/// The signed minors, by Laplace's expansion.
fn cofactors(a: &[f64]) -> Vec<f64> {
    let n = a.len().isqrt();
    let cofactor = |at: usize| {
        let others = (0..n * n).filter(|k| k / n != at / n && k % n != at % n);
        let minor = Vec::from_iter(others.map(|k| a[k]));
        let det = minor.iter().zip(cofactors(&minor)).take(n - 1).map(|(x, y)| x * y).sum();
        (if n == 1 { 1.0 } else { det }) * (-1f64).powi((at / n + at % n) as i32)
    };
    (0..n * n).map(cofactor).collect()
}

#[test]
fn the_gradient_of_a_determinant_is_its_cofactors_at_every_rank_and_scale() -> Result<()> {
    let gpu = shared_device();
    for n in [2, 3, 4, 6] {
        let diagonal = |values: [f32; 6]| gpu.eye::<f32>(n) * gpu.array(&values[..n], n).unwrap();
        let scales = gpu.array(&[1e-20f32, 1e20].repeat(3)[..n], [n, 1])?;
        let special = [
            diagonal([0.0, 1e3, 1e-3, 1e10, 1e-10, 2.0]),
            diagonal([0.0, 0.0, 1e4, 1e4, 1e4, 1e4]),
            // Every pivot is zero, and yet the rank is n - 1.
            gpu.eye::<f32>(n).roll(1, 1).triu(1) * 3.0,
            gpu.ones([n, n]),
        ];
        let sparse =
            gpu.rng(0).integers(-2..=2, [40, n, n]) * gpu.rng(1).integers(0..2, [40, n, n]);
        let a = concat(&[stack(&special, 0), sparse.cast()], 0);
        let regular = gpu.ones::<f32>([n, n]) + gpu.eye::<f32>(n);
        // The slopes of each row, times that row's scale, are all of one size.
        let scaled = (n % 2 == 0).then(|| ((regular * &scales).expand_dims(0), scales));
        for (a, scales) in [(a, gpu.ones([n, 1]))].into_iter().chain(scaled) {
            let slopes = (grad(&a, |a| a.det().sum(..))? * &scales).to_vec()?;
            let (a, scales) = (a.cast::<f64>().to_vec()?, scales.to_vec()?);
            for (got, a) in slopes.chunks(n * n).zip(a.chunks(n * n)) {
                for (k, (&got, want)) in got.iter().zip(cofactors(a)).enumerate() {
                    let want = want * f64::from(scales[k / n]);
                    assert!((f64::from(got) - want).abs() <= 1e-5 * want.abs().max(2.0), "{a:?}");
                }
            }
        }
    }
    Ok(())
}

#[test]
fn the_curvature_of_a_singular_determinant_is_right_or_nan() -> Result<()> {
    let gpu = shared_device();
    let curvature = |diagonal: &[f32]| {
        let identity = gpu.eye::<f32>(diagonal.len());
        let a = &identity * gpu.array(diagonal, diagonal.len())?;
        jvp(a, identity, |a| grad(a, |a| a.det()))?.1.diagonal(0).to_vec()
    };
    assert_eq!(curvature(&[0.0, 0.0, 2.0])?, [2.0, 2.0, 0.0]);
    assert_close(&curvature(&[1.0, 1.0, 1.0, 2.0, 0.0])?, &[2.0, 2.0, 2.0, 1.0, 7.0], 1e-6);
    assert!(curvature(&[1.0, 0.0, 1.0, 2.0, 0.0])?.iter().all(|x| x.is_nan()));
    Ok(())
}
