//! Sparse matrices. A matrix is SciPy's `data`, `indices` and `indptr`, and its shape.

use super::common::{Operand, Shape, Three};
use crate::calls::operation::operations;
use crate::device::Pending;
use crate::error::{Error, Result};
use crate::ops::{DynArray, DynCsr};

fn lengths(op: &'static str, shape: Shape) -> Result<[usize; 2]> {
    let refuse = |shape| Error::invalid(op, format!("shape {shape:?} is not that of a matrix"));
    shape.try_into().map_err(refuse)
}

fn matrix(op: &'static str, arrays: [DynArray; 3], shape: Shape) -> Result<DynCsr> {
    DynCsr::checked(op, arrays.each_ref(), lengths(op, shape)?)
}

fn arrays(matrix: DynCsr) -> Three {
    (matrix.data(), matrix.indices(), matrix.indptr())
}

operations! { |gpu|
    /// The arrays of the sparse matrix with each of `values` at its row and its column. Values at one place are added.
    csr_from_triplets(values: DynArray, rows: DynArray, columns: DynArray, shape: Shape) -> Pending<Three> {
        lengths("csr_from_triplets", shape).map(|shape| DynCsr::from_triplets(values, rows, columns, shape).map(arrays))
    }
    /// The arrays of the sparse matrix of the nonzero elements.
    csr_from_dense(x: DynArray) -> Pending<Three> { Ok(DynCsr::from_dense(x).map(arrays)) }
    /// The arrays of a sparse matrix, checked, and with `int32` indices.
    csr_from_arrays(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape) -> Three {
        matrix("csr_from_arrays", [data, indices, indptr], shape).map(arrays)
    }
    /// The product of a sparse matrix with a vector or a dense matrix.
    csr_matmul(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape, x: DynArray) {
        matrix("csr_matmul", [data, indices, indptr], shape)?.matmul(x)
    }
    /// The arrays of the transpose of a sparse matrix.
    csr_transpose(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape) -> Three {
        matrix("csr_transpose", [data, indices, indptr], shape)?.transpose().map(arrays)
    }
    /// The `k`th diagonal of a sparse matrix, as a dense vector.
    csr_diagonal(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape, k: isize = 0) {
        matrix("csr_diagonal", [data, indices, indptr], shape)?.diagonal(k)
    }
    /// The dense form of a sparse matrix.
    csr_to_dense(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape) {
        matrix("csr_to_dense", [data, indices, indptr], shape)?.to_dense()
    }
    /// The arrays of a sparse matrix times a number, or times an array of one element.
    csr_scale(data: DynArray, indices: DynArray, indptr: DynArray, shape: Shape, factor: Operand) -> Three {
        matrix("csr_scale", [data, indices, indptr], shape)?.scale(factor).map(arrays)
    }
}
