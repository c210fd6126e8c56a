//! Sparse matrices: what the NumPy suite cannot show.

use wgarray::prelude::*;
use wgarray::{DynCsr, Error, Result};

use crate::{device, shared_device};

/// A square matrix of random triplets, with about `each` in a row.
fn random(gpu: &Device, side: usize, each: usize) -> Csr<f32> {
    let mut rng = gpu.rng(1);
    let [rows, columns] = [(); 2].map(|()| rng.integers(0..side as i32, side * each));
    Csr::from_triplets(rng.normal::<f32>(side * each), rows, columns, [side; 2]).wait().unwrap()
}

#[test]
fn typed_methods() -> Result<()> {
    let gpu = device();
    let a = Csr::from_dense(gpu.array(&[0, 2, 0, 3, 0, 4], [2, 3])?).wait()?;
    assert_eq!(format!("{a:?}"), "Csr(int32, [2, 3], 3 entries)");
    assert_eq!((a.indices().to_vec()?, a.indptr().to_vec()?), (vec![1, 0, 2], vec![0, 1, 3]));
    assert_eq!(a.diagonal(1).to_vec()?, [2, 4]);
    assert_eq!(a.diagonal(isize::MIN).shape(), [0]);
    assert_eq!(a.scale(2).transpose().to_dense().to_vec()?, [0, 6, 4, 0, 0, 8]);

    let same = Csr::from_arrays(a.data(), a.indices(), a.indptr(), a.shape())?;
    assert_eq!(same.matmul(gpu.array(&[1, 10, 100], 3)?).to_vec()?, [20, 403]);
    assert!(a.as_dyn().matmul(device().ones::<i32>(3)).is_err());
    assert!(Csr::<f32>::try_from(DynCsr::from(same)).is_err());
    assert_eq!(Csr::<i32>::try_from(DynCsr::from(a))?.nnz(), 3);
    Ok(())
}

#[test]
fn a_prepared_product_is_only_zeros_and_a_scan() -> Result<()> {
    let gpu = device();
    // The transpose is lazy, and must not be sorted again in each run.
    let a = Csr::from_dense(gpu.array(&[1.0f32, 0.0, 2.0, 3.0, 0.0, 4.0], [2, 3])?).wait()?;
    let (a, x) = (a.transpose(), gpu.array(&[1.0, 10.0], 2)?);
    let product = gpu.prepare((&x, 0.0f32), |(x, factor)| a.scale(factor).matmul(x))?;
    for factor in [1.0, -0.5] {
        let before = gpu.stats().dispatches;
        assert_eq!(product.run((&x, factor))?.to_vec()?, [31.0 * factor, 0.0, 42.0 * factor]);
        assert!(gpu.stats().dispatches - before <= 2);
    }
    Ok(())
}

#[test]
fn a_wrong_column_spoils_every_product() -> Result<()> {
    let gpu = shared_device();
    let (x, indptr) = (gpu.ones::<f32>(2), gpu.array(&[0, 2], 2)?);
    let a = Csr::from_arrays(&x, gpu.array(&[0, 2], 2)?, indptr, [1, 2])?;
    let prepared = gpu.prepare(&x, |x| a.matmul(x))?;
    for _ in 0..3 {
        for product in [prepared.run(&x)?, a.matmul(&x)] {
            assert!(matches!(product.to_vec(), Err(Error::Index { index: 2, axis: 1, .. })));
        }
    }
    Ok(())
}

#[test]
fn products_with_a_matrix_store_nothing_for_each_entry_and_column() -> Result<()> {
    const SIDE: usize = 256;
    const COLUMNS: usize = 64;
    let gpu = device();
    let (a, mut x) = (random(&gpu, SIDE, 64), gpu.ones::<f32>([SIDE, COLUMNS]).eval()?);
    a.matmul(&x).eval()?;
    gpu.sync()?;
    let terms_bytes = (4 * a.nnz() * COLUMNS) as u64;
    gpu.set_memory_budget(Some(gpu.stats().bytes_live + terms_bytes / 4));
    for _ in 0..12 {
        x = a.matmul(&x) / 8.0;
    }
    assert!(x.isfinite().all(..).item()?);
    Ok(())
}

#[test]
fn results_repeat_bit_for_bit() -> Result<()> {
    let gpu = shared_device();
    let bits = || {
        let a = random(&gpu, 100, 300);
        a.matmul(gpu.rng(2).normal::<f32>(100)).as_dyn().to_bytes()
    };
    assert_eq!(bits()?, bits()?);
    Ok(())
}

#[test]
fn a_dense_form_that_cannot_fit_is_an_error() -> Result<()> {
    let gpu = device();
    let place = gpu.array(&[99_999], 1)?;
    let a = Csr::from_triplets(gpu.ones::<f32>(1), &place, &place, [100_000; 2]).wait()?;
    let stored = a.as_dyn().to_dense().and_then(|dense| dense.eval());
    assert!(matches!(stored, Err(Error::Limit { .. })), "{stored:?}");
    Ok(())
}
