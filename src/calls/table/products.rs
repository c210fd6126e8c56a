//! Products and norms.

use super::common::{Many, all, over};
use crate::calls::convert::Contracted;
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::ops::{Axes, DynArray, MatrixNorm};

operations! { |gpu|
    /// The matrix product over the last two axes, with the others broadcast.
    matmul(x1: DynArray, x2: DynArray) { x1.matmul(x2) }
    /// The dot product along an axis, with `x1` conjugated.
    vecdot(x1: DynArray, x2: DynArray, axis: isize = -1) { x1.vecdot(x2, axis) }
    /// Sums the products over so many axes at the end of `x1` and the start of `x2`, or over two lists of axes.
    tensordot(x1: DynArray, x2: DynArray, axes: Contracted = Contracted::last(2)) { x1.tensordot(x2, axes.0, axes.1) }
    /// Sums products as subscripts such as "ij,jk->ik" say.
    einsum(subscripts: String, operands: Many) { DynArray::einsum(&subscripts, &operands) }
    /// The matrix of each element of one vector times each of another.
    outer(x1: DynArray, x2: DynArray) { x1.outer(x2) }
    /// The cross product of the 3-vectors along an axis.
    cross(x1: DynArray, x2: DynArray, axis: isize = -1) { x1.cross(x2, axis) }
    /// The diagonal of each matrix in the last two axes, `offset` above the main one.
    diagonal(x: DynArray, offset: isize = 0) { x.diagonal(offset) }
    /// The sum of each diagonal.
    trace(x: DynArray, offset: isize = 0, dtype: Option<DType> = None) {
        dtype.map_or_else(|| x.trace(offset), |dtype| x.diagonal(offset)?.sum_as(-1, dtype))
    }
    /// The `ord`-norm over some axes; by default, the Euclidean length of all.
    vector_norm(x: DynArray, axis: Axes = all(), keepdims: bool = false, ord: f64 = 2.0) { x.vector_norm(over(axis, keepdims), ord) }
    /// A norm of each matrix in the last two axes; by default, Frobenius's.
    matrix_norm(x: DynArray, keepdims: bool = false, ord: MatrixNorm = MatrixNorm::Frobenius) {
        let norm = x.matrix_norm_with(ord);
        if keepdims { norm.and_then(|norm| norm.expand_dims(-1)?.expand_dims(-1)) } else { norm }
    }
}
