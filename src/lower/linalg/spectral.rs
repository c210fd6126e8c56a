//! Eigenvalues and singular values: each matrix is scaled, [`Jacobi`] rotates its rows, and the values
//! and vectors are read from those rows in order.

use super::matrix::{
    adjoint, conj, coordinates, diagonal, exponents, folded, largest_part, real, times_power_of_two,
};
use super::qr::qr;
use crate::error::Result;
use crate::expr::Function;
use crate::ir::{Kernel, Tensor};
use crate::kernels::linalg::{Jacobi, Spectrum};
use crate::layout::{Axis, Layout};
use crate::lower::contract::contract;
use crate::lower::gather::take_along;
use crate::lower::sort::sort;
use crate::trace::{AxisGroup, Factors, Fold};

pub(super) fn eigh<'a>(a: &Tensor<'a>, has_vectors: bool) -> Result<Vec<Tensor<'a>>> {
    let stack = a.rank() - 2;
    let [row, column] = coordinates(a);
    let mirrored = row.less(&column).select(&adjoint(a), real(a).cast(a.dtype));
    let scaled = Scaled::new(&column.less(&row).select(a, mirrored), stack);
    let [w, v] = rotated_rows(&scaled.elements, Spectrum::Eigen)?;
    let values = folded(Fold::Sum, &real(&w.multiply(conj(&v))), stack + 1);
    let order = Order::new(&values, false)?;
    let mut outputs = scaled.spectrum(&order.apply(&values));
    outputs.extend(has_vectors.then(|| adjoint(&order.apply(&v))));
    Ok(outputs)
}

pub(super) fn svd<'a>(a: &Tensor<'a>, factors: Option<Factors>) -> Result<Vec<Tensor<'a>>> {
    let (stack, last) = (a.rank() - 2, a.rank() - 1);
    let (rows, n) = (a.len(stack), a.len(last));
    if rows < n {
        let mut outputs = svd(&adjoint(a), factors)?;
        let vectors = outputs.split_off(2);
        outputs.extend(vectors.iter().rev().map(adjoint));
        return Ok(outputs);
    }
    let scaled = Scaled::new(a, stack);
    // A square matrix gains too: the rows of R need up to four times fewer sweeps.
    let (q, square) = if rows > n.min(a.builder.device.profile().svd_unreduced_side) {
        let [q, r] = qr(&scaled.elements, factors.unwrap_or(Factors::Reduced))?;
        (Some(q), r.narrow(stack, 0, n))
    } else {
        (None, scaled.elements.clone())
    };
    let [w, v] = rotated_rows(&square, Spectrum::Singular { has_vectors: factors.is_some() })?;
    let values = row_lengths(&w);
    let order = Order::new(&values, true)?;
    let mut outputs = scaled.spectrum(&order.apply(&values));
    if factors.is_some() {
        let left = adjoint(&order.apply(&v));
        outputs.push(q.map_or(left.clone(), |q| with_first_columns_times(&q, &left)));
        outputs.push(orthonormal_rows(&order.apply(&w))?);
    }
    Ok(outputs)
}

/// Parts of a tensor, each divided by the power of two that brings its largest element near 1.
struct Scaled<'a> {
    elements: Tensor<'a>,
    /// The largest real or imaginary size in each part, before scaling.
    largest: Tensor<'a>,
}

impl<'a> Scaled<'a> {
    /// Scales each part of `x`. A part has the axes after the first `kept`.
    fn new(x: &Tensor<'a>, kept: usize) -> Scaled<'a> {
        let largest = largest_part(x, kept);
        Scaled { elements: times_power_of_two(x, &exponents(&largest).negative()), largest }
    }

    /// Sizes that were found from the scaled parts, in the units of the tensor.
    fn restored(&self, sizes: &Tensor<'a>) -> Tensor<'a> {
        times_power_of_two(sizes, &exponents(&self.largest))
    }

    /// The restored values of each matrix, and whether the matrix has failed.
    fn spectrum(&self, values: &Tensor<'a>) -> Vec<Tensor<'a>> {
        let total = folded(Fold::Sum, values, values.rank() - 1);
        let is_sound = total.isfinite().logical_and(self.largest.isfinite());
        vec![self.restored(values), is_sound.apply(Function::LogicalNot, &[])]
    }
}

/// The positions that sort the values of each matrix.
struct Order<'a>(Tensor<'a>);

impl<'a> Order<'a> {
    fn new(values: &Tensor<'a>, descending: bool) -> Result<Order<'a>> {
        let axis = values.rank() - 1;
        sort(values, Some(&values.indices_along(axis)), axis, descending).map(Order)
    }

    /// The values or the rows of each matrix in this order.
    fn apply(&self, x: &Tensor<'a>) -> Tensor<'a> {
        let positions = self.0.with_trailing_axes(x.rank() - self.0.rank());
        take_along(x, &[self.0.rank() - 1], &[positions], &x.shape())
    }
}

/// The two halves of [`Jacobi`]'s result. A result with only one half gives that half twice.
fn rotated_rows<'a>(a: &Tensor<'a>, spectrum: Spectrum) -> Result<[Tensor<'a>; 2]> {
    let (builder, last) = (a.builder, a.rank() - 1);
    let n = a.len(last);
    let jacobi = Jacobi::new(spectrum, n, a.dtype, builder.device)?;
    let (width, shape) = (jacobi.width(), a.shape_with(last, jacobi.columns()));
    let [row, column] = [last - 1, last].map(|axis| builder.iota(Layout::coordinate(&shape, axis)));
    let identity = row.add(width).equal(column).cast(a.dtype);
    let rows = builder.run(Kernel::new(jacobi, None), &[identity, a.clone()])(0, a.dtype, &shape);
    Ok([0, shape[last] - width].map(|start| rows.narrow(last, start, n)))
}

/// The Euclidean length of each row, however small.
fn row_lengths<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let rows = Scaled::new(x, x.rank() - 1);
    let squares = real(&rows.elements.multiply(conj(&rows.elements)));
    rows.restored(&folded(Fold::Sum, &squares, x.rank() - 1).apply(Function::Sqrt, &[]))
}

/// The directions of orthogonal rows that come longest first. Unlike a division by their lengths, QR
/// also gives directions to rows that are zero or all rounding.
fn orthonormal_rows<'a>(x: &Tensor<'a>) -> Result<Tensor<'a>> {
    let [q, r] = qr(&adjoint(x), Factors::Reduced)?;
    let rows = adjoint(&q);
    Ok(real(&diagonal(&r)).with_trailing_axes(1).less(0.0).select(&rows.negative(), rows))
}

/// `q` with its first columns multiplied by `square`, and its other columns unchanged.
fn with_first_columns_times<'a>(q: &Tensor<'a>, square: &Tensor<'a>) -> Tensor<'a> {
    let (stack, last) = (q.rank() - 2, q.rank() - 1);
    let n = square.len(last);
    let spread = |x: Tensor<'a>, axis| x.restride(|layout| layout.axes.insert(axis, Axis::UNIT));
    let mut groups = vec![AxisGroup::Batch; stack];
    groups.extend([AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed]);
    let right = spread(square.move_axis(last, stack), stack);
    let product = contract(&spread(q.narrow(last, 0, n), last), &right, &groups, false);
    match q.len(last) - n {
        0 => product,
        others => q.builder.concat(&[product, q.narrow(last, n, others)], last),
    }
}
