//! Views and small formulas of a stack of matrices, which the rules of all factorisations share.

use crate::dtype::{DType, Kind};
use crate::expr::Function;
use crate::ir::Tensor;
use crate::layout::{Axis, Layout};
use crate::lower::fold::reduce;
use crate::trace::Fold;

/// The rows and the columns of each matrix.
pub(super) fn sides(x: &Tensor<'_>) -> [usize; 2] {
    [x.len(x.rank() - 2), x.len(x.rank() - 1)]
}

/// The row and the column of each element within its matrix.
pub(super) fn coordinates<'a>(x: &Tensor<'a>) -> [Tensor<'a>; 2] {
    [0, 1].map(|axis| x.builder.iota(Layout::coordinate(&sides(x), axis)).broadcast(&x.shape()))
}

/// The diagonal of each square matrix.
pub(super) fn diagonal<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    x.restride(|layout| {
        let [rows, columns] = [0; 2].map(|_| layout.axes.remove(x.rank() - 2));
        layout.axes.push(Axis::new(rows.size, rows.stride + columns.stride));
    })
}

/// The fold of the axes after the first `kept`.
pub(super) fn folded<'a>(fold: Fold, x: &Tensor<'a>, kept: usize) -> Tensor<'a> {
    reduce(&fold, std::slice::from_ref(x), kept, false).remove(0)
}

/// The size of each element's larger part, real or imaginary. A magnitude could overflow.
pub(super) fn part_sizes<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let size = |part: &Tensor<'a>| part.apply(Function::Abs, &[]);
    if is_complex(x) { size(&x.real()).maximum(size(&x.imag())) } else { size(x) }
}

/// The largest of the [`part_sizes`] along the axes after the first `kept`.
pub(super) fn largest_part<'a>(x: &Tensor<'a>, kept: usize) -> Tensor<'a> {
    folded(Fold::Max, &part_sizes(x), kept)
}

/// The `i32` power of two in each number.
pub(super) fn exponents<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    x.convert(Function::Logb, DType::I32)
}

/// `x` times two to the `exponents`, which have the first axes of `x`.
pub(super) fn times_power_of_two<'a>(x: &Tensor<'a>, exponents: &Tensor<'a>) -> Tensor<'a> {
    let exponents = exponents.with_trailing_axes(x.rank() - exponents.rank());
    exponents.apply(Function::Scalb, std::slice::from_ref(x))
}

fn is_complex(x: &Tensor<'_>) -> bool {
    x.dtype.kind() == Kind::Complex
}

pub(super) fn real<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    if is_complex(x) { x.real() } else { x.clone() }
}

pub(super) fn conj<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    if is_complex(x) { x.conj() } else { x.clone() }
}

pub(super) fn adjoint<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    conj(x).move_axis(x.rank() - 1, x.rank() - 2)
}
