//! [`Csr<T>`]: a typed shell over [`DynCsr`].

use std::fmt;
use std::marker::PhantomData;

use super::{Array, Operand, or_panic};
use crate::device::{Device, Pending};
use crate::dtype::Number;
use crate::error::{Error, Result};
use crate::ops::{DynArray, DynCsr, Private};

/// A sparse matrix of `T` in compressed rows, as SciPy's `csr_array`.
///
/// The time of a product follows the number of entries, however they are spread over the rows.
///
/// ```
/// use wgarray::prelude::*;
///
/// let gpu = Device::new()?;
/// let values = gpu.array(&[1.0f32, 2.0, 3.0, 4.0], 4)?;
/// let (rows, columns) = (gpu.array(&[2, 0, 2, 0], 4)?, gpu.array(&[1, 0, 1, 1], 4)?);
/// let a = Csr::from_triplets(&values, &rows, &columns, [3, 2]).wait()?; // or `.await?`
/// assert_eq!(a.to_dense().to_vec()?, [2.0, 4.0, 0.0, 0.0, 0.0, 4.0]);
/// assert_eq!(a.matmul(gpu.array(&[1.0, 10.0], 2)?).to_vec()?, [42.0, 0.0, 40.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone)]
pub struct Csr<T> {
    inner: DynCsr,
    element: PhantomData<T>,
}

/// Constructors. Indices may have any integer dtype, and none may be negative.
impl<T: Number> Csr<T> {
    fn new(inner: DynCsr) -> Csr<T> {
        debug_assert_eq!(inner.dtype(), T::DTYPE);
        Csr { inner, element: PhantomData }
    }

    /// The matrix with each of `values` at its row and its column. Values at one place are added, to
    /// the same bits on each run. Each row's entries are in the order of their columns.
    ///
    /// The result waits for the number of entries. An index out of range is an error there.
    #[doc(alias = "from_coo")]
    pub fn from_triplets(
        values: impl AsRef<Array<T>>,
        rows: impl AsRef<DynArray>,
        columns: impl AsRef<DynArray>,
        shape: [usize; 2],
    ) -> Pending<Csr<T>> {
        DynCsr::from_triplets(values.as_ref(), rows, columns, shape).map(Csr::new)
    }

    /// The nonzero elements of a matrix. The result waits for their number.
    pub fn from_dense(x: impl AsRef<Array<T>>) -> Pending<Csr<T>> {
        DynCsr::from_dense(x.as_ref()).map(Csr::new)
    }

    /// The matrix of SciPy's [`data`](Self::data), [`indices`](Self::indices) and
    /// [`indptr`](Self::indptr). A row's columns may be in any order, and may repeat.
    ///
    /// Nothing waits. A column out of range, or row pointers that do not rise from 0 to the number of
    /// entries, are an error when a result is read.
    ///
    /// # Errors
    /// When the lengths or the dtypes of the arrays do not fit.
    pub fn from_arrays(
        data: impl AsRef<Array<T>>,
        indices: impl AsRef<DynArray>,
        indptr: impl AsRef<DynArray>,
        shape: [usize; 2],
    ) -> Result<Csr<T>> {
        DynCsr::from_arrays(data.as_ref(), indices, indptr, shape).map(Csr::new)
    }
}

/// Properties and operations. None of them waits, so all work in [`prepare`](Device::prepare).
impl<T: Number> Csr<T> {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.inner.shape()
    }

    /// The number of stored entries, of which some may be zero.
    pub fn nnz(&self) -> usize {
        self.inner.nnz()
    }

    /// The device that the matrix lives on.
    pub fn device(&self) -> &Device {
        self.inner.device()
    }

    /// The value of each entry, row after row.
    pub fn data(&self) -> Array<T> {
        Array::new(self.inner.data())
    }

    /// The column of each entry.
    pub fn indices(&self) -> Array<i32> {
        Array::new(self.inner.indices())
    }

    /// The position of each row's first entry, and then the number of entries.
    pub fn indptr(&self) -> Array<i32> {
        Array::new(self.inner.indptr())
    }

    /// The same matrix with a run-time dtype, whose methods return errors instead of panicking.
    pub fn as_dyn(&self) -> &DynCsr {
        &self.inner
    }

    /// The product with a vector or a dense matrix. Integers wrap, and `f16` is added in `f32`.
    ///
    /// # Panics
    /// When `x` has neither one axis nor two, or the inner lengths differ.
    #[doc(alias = "dot", alias = "spmv", alias = "spmm")]
    #[track_caller]
    #[must_use]
    pub fn matmul(&self, x: impl AsRef<Array<T>>) -> Array<T> {
        Array::or_panic(self.inner.matmul(x.as_ref()))
    }

    /// The transpose, with each row's entries in the order of their columns. It takes a sort.
    ///
    /// # Panics
    /// When there are 2^30 columns or more.
    #[track_caller]
    #[must_use]
    pub fn transpose(&self) -> Csr<T> {
        Csr::new(or_panic(self.inner.transpose()))
    }

    /// The `k`th diagonal as a dense vector. The main one is 0, and those above it are positive.
    #[track_caller]
    #[must_use]
    pub fn diagonal(&self, k: isize) -> Array<T> {
        Array::or_panic(self.inner.diagonal(k))
    }

    /// The dense matrix.
    ///
    /// # Panics
    /// When it is too large for the device.
    #[doc(alias = "toarray")]
    #[track_caller]
    #[must_use]
    pub fn to_dense(&self) -> Array<T> {
        Array::or_panic(self.inner.to_dense())
    }

    /// The matrix with each entry times a number, or times an array of one element.
    ///
    /// # Panics
    /// When the array has any other number of elements.
    #[track_caller]
    #[must_use]
    pub fn scale(&self, factor: impl Operand<T>) -> Csr<T> {
        Csr::new(or_panic(self.inner.scale(factor.erased(Private))))
    }
}

impl<T> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl<T> From<Csr<T>> for DynCsr {
    fn from(matrix: Csr<T>) -> DynCsr {
        matrix.inner
    }
}

/// Fails unless the dtype is exactly `T`.
impl<T: Number> TryFrom<DynCsr> for Csr<T> {
    type Error = Error;

    fn try_from(matrix: DynCsr) -> Result<Csr<T>> {
        Array::<T>::try_from(matrix.data()).map(|_| Csr::new(matrix))
    }
}
