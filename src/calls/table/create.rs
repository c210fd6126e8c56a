//! Operations that make arrays.

use super::common::{Many, Shape};
use crate::calls::operation::operations;
use crate::dtype::{DType, Scalar};
use crate::ops::{DynArray, Indexing};

operations! { |gpu|
    /// An array with one value everywhere.
    full(shape: Shape, fill_value: Scalar, dtype: DType = DType::F32) { DynArray::full(gpu, shape, fill_value, dtype) }
    /// An array of zeros.
    zeros(shape: Shape, dtype: DType = DType::F32) { DynArray::full(gpu, shape, 0, dtype) }
    /// An array of ones.
    ones(shape: Shape, dtype: DType = DType::F32) { DynArray::full(gpu, shape, 1, dtype) }
    /// An array whose elements are yet to be assigned. They are zeros, which cost no more.
    empty(shape: Shape, dtype: DType = DType::F32) { DynArray::full(gpu, shape, 0, dtype) }
    /// `empty` in the shape of an array.
    empty_like(x: DynArray, dtype: Option<DType> = None) { DynArray::full(gpu, x.shape(), 0, dtype.unwrap_or(x.dtype())) }
    /// Zeros in the shape of an array.
    zeros_like(x: DynArray, dtype: Option<DType> = None) { DynArray::full(gpu, x.shape(), 0, dtype.unwrap_or(x.dtype())) }
    /// Ones in the shape of an array.
    ones_like(x: DynArray, dtype: Option<DType> = None) { DynArray::full(gpu, x.shape(), 1, dtype.unwrap_or(x.dtype())) }
    /// One value in the shape of an array.
    full_like(x: DynArray, fill_value: Scalar, dtype: Option<DType> = None) {
        DynArray::full(gpu, x.shape(), fill_value, dtype.unwrap_or(x.dtype()))
    }
    /// Counts from `start` up to but without `stop`; with one bound, from 0. Whole numbers give int32.
    arange(start: Scalar, stop: Option<Scalar> = None, step: Scalar = 1.into(), dtype: Option<DType> = None) {
        let (start, stop) = stop.map_or((0.into(), start), |stop| (start, stop));
        let whole = [start, stop, step].iter().all(|bound| matches!(bound, Scalar::Int(_)));
        DynArray::arange(gpu, start, stop, step, dtype.unwrap_or(if whole { DType::I32 } else { DType::F32 }))
    }
    /// `num` evenly spaced values from `start` to `stop`: by default `float32`, or `complex64` if a bound is complex.
    linspace(start: Scalar, stop: Scalar, num: usize, endpoint: bool = true, dtype: Option<DType> = None) {
        let plain = DType::F32.at_least(start.kind().max(stop.kind()));
        DynArray::spaced(gpu, [start, stop], num, endpoint, dtype.unwrap_or(plain))
    }
    /// A matrix with ones on its `k`th diagonal.
    eye(n_rows: usize, n_cols: Option<usize> = None, k: isize = 0, dtype: DType = DType::F32) {
        DynArray::eye(gpu, n_rows, n_cols.unwrap_or(n_rows), k, dtype)
    }
    /// For each vector, its value at every point of the grid that they span.
    meshgrid(arrays: Many, indexing: Indexing = Indexing::Xy) -> Many { DynArray::meshgrid(&arrays, indexing) }
}
