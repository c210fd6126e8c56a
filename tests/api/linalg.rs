//! Factorisations and solvers through the typed API. The NumPy suite judges their accuracy.

use wgarray::prelude::*;
use wgarray::{DTypeKind, DeviceOptions, Error, Result, broadcast_shapes};

use crate::{assert_close, device, shared_device};

#[test]
fn factors_multiply_back_to_their_matrix() -> Result<()> {
    let gpu = shared_device();
    let x = gpu.rng(1).normal::<f32>([2, 6, 6]).eval()?;
    let a = (x.matmul(x.matrix_transpose()) + gpu.eye::<f32>(6)).eval()?;
    let (lower, (p, l, u), (q, r)) = (a.cholesky(), a.lu(), a.qr(Factors::Reduced));
    let ((values, vectors), (left, singular, right)) = (a.eigh(), a.svd(Factors::Complete));
    for product in [
        lower.matmul(lower.matrix_transpose()),
        p.matmul(l).matmul(u),
        q.matmul(r),
        (&vectors * values.expand_dims(-2)).matmul(vectors.matrix_transpose()),
        (left * singular.expand_dims(-2)).matmul(right),
        a.matmul(a.solve(&a)),
        lower.matmul(lower.solve_triangular(&a, Triangle::Lower)),
        a.matrix_power(2).matmul(a.pinv()),
    ] {
        let error = (product - &a).matrix_norm() / a.matrix_norm_with(MatrixNorm::Nuclear);
        assert!(error.max(..).item()? < 1e-5);
    }
    assert_eq!(a.matrix_rank().to_vec()?, [6, 6]);
    Ok(())
}

#[test]
fn results_that_are_read_one_by_one_share_their_factorisation() -> Result<()> {
    let gpu = device();
    let a = gpu.rng(1).normal::<f32>([40, 40]).eval()?;
    let eigh = || <[_; 2]>::from(a.eigh()).to_vec();
    let svd = || <[_; 3]>::from(a.svd(Factors::Reduced)).to_vec();
    let qr = || <[_; 2]>::from(a.qr(Factors::Reduced)).to_vec();
    let lu = || <[_; 3]>::from(a.lu()).to_vec();
    for factorize in [&eigh as &dyn Fn() -> Vec<Array<f32>>, &svd, &qr, &lu] {
        let mut results = factorize();
        for _ in 0..2 {
            results[0].eval()?;
            for other in &results[1..] {
                let before = gpu.stats().dispatches;
                other.eval()?;
                assert!(gpu.stats().dispatches - before <= 2, "{}", other.explain());
            }
            results = factorize().into_iter().rev().collect();
        }
    }
    let (values, positions) = a.top_k(3, 1);
    values.eval()?;
    let before = gpu.stats().dispatches;
    positions.eval()?;
    assert_eq!(gpu.stats().dispatches, before);
    Ok(())
}

#[test]
fn a_singular_matrix_is_named_and_spoils_only_its_results() -> Result<()> {
    let gpu = shared_device();
    let mut a = gpu.eye::<f32>(2).broadcast_to([2, 3, 2, 2]) * 2.0;
    a.assign(s![1, 2, 0], 0.0);
    let error = a.inv().sum(..).item().unwrap_err();
    assert!(matches!(&error, Error::Matrix { index, .. } if index == &[1, 2]), "{error}");
    assert_eq!(error.to_string(), "inv: the matrix at [1, 2] of the stack is singular");

    let (inverse, succeeded) = a.inv_with_status();
    assert_eq!(succeeded.to_vec()?, [true, true, true, true, true, false]);
    assert_eq!(inverse.nansum(..).item()?, 5.0);
    Ok(())
}

#[test]
fn a_fit_takes_64_bits_unless_its_cutoff_is_coarse() -> Result<()> {
    let gpu = shared_device();
    let years = gpu.arange::<f32>(2000.0, 2021.0, 1.0);
    let (a, b) = (stack(&[years.ones_like(), years.clone()], 1), years * 0.5 - 993.0);
    let (line, _, rank, _) = a.lstsq(&b);
    let is_wide = |x: &Array<f32>| x.explain().to_string().contains("float64");
    assert!(is_wide(&line) && is_wide(&a.pinv()));
    assert!(!is_wide(&a.lstsq_with(&b, 1e-4).0) && !is_wide(&a.pinv_with(1e-4)));
    assert_eq!((line.to_vec()?, rank.item()?), (vec![-993.0, 0.5], 2));
    Ok(())
}

#[test]
fn solvers_run_in_a_prepared_function() -> Result<()> {
    let gpu = shared_device();
    for n in [3, 70] {
        let (a, b) = (gpu.eye::<f32>(n), gpu.ones::<f32>(n));
        let solve = gpu.prepare((&a, &b), |(a, b)| (a.solve(&b), a.lstsq(&b).0, a.eigvalsh()))?;
        for scale in [2.0, 0.0, 4.0] {
            let (x, fitted, values) = solve.run((&a * scale, &b))?;
            assert_close(&values.to_vec()?, &vec![scale.into(); n], 1e-5);
            if scale == 0.0 {
                assert!(matches!(x.to_vec(), Err(Error::Matrix { .. })));
                continue;
            }
            for solution in [x, fitted] {
                assert_close(&solution.to_vec()?, &vec![1.0 / f64::from(scale); n], 1e-5);
            }
        }
    }
    Ok(())
}

#[test]
#[cfg(feature = "eig")]
fn general_matrices_have_complex_eigenpairs() -> Result<()> {
    let gpu = device();
    let turn = gpu.eye::<f32>(5).roll(1, 0);
    let a =
        stack(&[turn, gpu.rng(2).normal([5, 5]), gpu.zeros([5, 5]), gpu.ones([5, 5]).triu(0)], 0);
    let (values, vectors) = a.eig().wait()?;
    let residual = a.cast::<Complex<f32>>().matmul(&vectors) - &vectors * values.expand_dims(-2);
    assert!(residual.abs().max(..).item()? < 1e-5);
    assert_close(&vectors.vector_norm(-2, 2.0).to_vec()?, &[1.0; 20], 1e-6);
    assert_close(&a.eigvals().wait()?.slice(s![0]).abs().to_vec()?, &[1.0; 5], 1e-6);
    assert_eq!(gpu.zeros::<f32>([2, 0, 0]).eig().wait()?.1.shape(), [2, 0, 0]);

    let error = (&a / a.sum([1, 2]).reshape([4, 1, 1])).eigvals().wait().unwrap_err();
    assert!(matches!(&error, Error::Matrix { index, .. } if index == &[2]), "{error}");
    Ok(())
}

#[test]
#[cfg(feature = "eig")]
fn defective_and_badly_scaled_matrices_have_small_eigenpair_residuals() -> Result<()> {
    let gpu = device();
    let jordan = gpu.eye::<f64>(40) + gpu.eye::<f64>(40).roll(1, 1).triu(1);
    let mut lopsided = gpu.ones::<f64>([5, 5]) * -47.5;
    lopsided.assign(s![4, 3], 8.1e33);
    let random = gpu.rng(3).normal::<f64>([5, 5]);
    for (a, scale) in [(jordan, 1.0), (lopsided, 1.0), (random.clone(), 1e290), (random, 1e-290)] {
        let (values, vectors) = (&a * scale).eig().wait()?;
        let image = a.cast::<Complex<f64>>().matmul(&vectors);
        let residual = image - &vectors * (values * Complex::from(scale.recip()));
        assert!((residual.matrix_norm() / a.matrix_norm()).item()? < 1e-13);
        assert!((vectors.vector_norm(0, 2.0) - 1.0).abs().max(..).item()? < 1e-14);
    }
    Ok(())
}

#[test]
#[cfg(feature = "eig")]
fn companion_matrices_of_large_and_small_roots_keep_them_real() -> Result<()> {
    let gpu = shared_device();
    for unit in [1e-6f64, 1e4, 1e6] {
        // The polynomial whose roots are 1 to 5 units.
        let first_row = [15.0, -85.0, 225.0, -274.0, 120.0].into_iter().zip(1..);
        let first_row = Vec::from_iter(first_row.map(|(c, power)| c * unit.powi(power)));
        let a = concat(&[gpu.array(&first_row, [1, 5])?, gpu.eye(5).slice(s![..4])], 0);
        let (values, vectors) = a.eig().wait()?;
        for values in [&values, &a.eigvals().wait()?] {
            assert_eq!(values.imag().to_vec()?, [0.0; 5]);
            let roots = (values.real().sort(0) / unit).cast::<f32>();
            assert_close(&roots.to_vec()?, &[1.0, 2.0, 3.0, 4.0, 5.0], 1e-6);
        }
        // Each element of a vector is its root times the next.
        let ratios = vectors.slice(s![..4]) / vectors.slice(s![1..]) / values;
        assert!((ratios - Complex::from(1.0)).abs().max(..).item()? < 1e-8);
    }
    Ok(())
}

#[test]
fn a_matrix_past_a_limit_is_refused_in_the_name_of_the_call() {
    let huge = shared_device().ones::<f32>([1 << 16, 1 << 16]);
    let a = huge.as_dyn();
    for (name, result) in [("inv", a.inv()), ("pinv", a.pinv()), ("svdvals", a.svdvals())] {
        assert!(matches!(result, Err(Error::Limit { op, .. }) if op == name), "{name}");
    }
}

#[test]
fn debugging_floats_blames_a_factorisation_only_for_what_it_made() -> Result<()> {
    let gpu = DeviceOptions::new().debug_floats(true).open()?;
    for n in [2, 6] {
        let a = gpu.eye::<f32>(n);
        let error = (&a * 1e30).det().item().unwrap_err();
        assert!(error.to_string().starts_with("det made an infinity"), "{error}");
        let error = (&a * 1e-30).solve(&a * 1e30).to_vec().unwrap_err();
        assert!(error.to_string().starts_with("solve made"), "{error}");

        assert!(matches!(a.zeros_like().inv().to_vec(), Err(Error::Matrix { .. })));
        assert!(a.zeros_like().inv_with_status().0.isnan().all(..).item()?);
    }
    Ok(())
}

#[test]
fn the_standard_has_its_small_functions() -> Result<()> {
    let gpu = shared_device();
    assert_eq!(gpu.empty::<u8>([2, 3]).empty_like().shape(), [2, 3]);
    assert_eq!(broadcast_shapes(&[&[2, 1], &[3], &[]])?, [2, 3]);
    assert!(broadcast_shapes(&[&[2], &[3]]).is_err());
    let count = |kind| DType::ALL.iter().filter(|dtype| dtype.isdtype(kind)).count();
    use DTypeKind::*;
    let kinds =
        [Bool, SignedInteger, UnsignedInteger, Integral, RealFloating, ComplexFloating, Numeric];
    assert_eq!(kinds.map(count), [1, 4, 4, 8, 3, 2, 13]);
    Ok(())
}
