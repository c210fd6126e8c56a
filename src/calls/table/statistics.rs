//! Histograms and other statistics.

use super::common::{Many, Operand, all, over};
use crate::calls::operation::operations;
use crate::dtype::Scalar;
use crate::error::{Error, Result};
use crate::ops::args::per_axis;
use crate::ops::{Axes, Bins, DynArray, Form, Interp};

type Range = Option<[f64; 2]>;

/// The bins that NumPy's `bins` and `range` mean. Edges need no range.
fn bins_of(op: &'static str, bins: Operand, range: Range) -> Result<Bins> {
    let count = match bins.0 {
        Form::Array(edges) => return Ok(Bins::edges(&*edges)),
        Form::Scalar(Scalar::Int(count)) => usize::try_from(count).ok(),
        Form::Scalar(_) => None,
    };
    let count =
        count.ok_or_else(|| Error::invalid(op, "bins must be a count or an array of edges"))?;
    Ok(range.map_or(Bins::spanning(count), |range| Bins::within(count, range)))
}

operations! { |gpu|
    /// How often each integer from 0 up to but without `length` occurs, or the sum of its `weights`.
    bincount(x: DynArray, length: usize, weights: Option<DynArray> = None) {
        weights.map_or_else(|| x.bincount(length), |weights| x.bincount_weighted(length, weights))
    }
    /// How many elements lie in each bin. `bins` is their edges, or a count of equal parts of `range`.
    histogram(x: DynArray, bins: Operand = 10.into(), range: Range = None, density: bool = false,
        weights: Option<DynArray> = None) {
        let bins = bins_of("histogram", bins, range)?;
        match weights {
            _ if density => x.histogram_density(bins, weights.as_ref()),
            Some(weights) => x.histogram_weighted(bins, weights),
            None => x.histogram_with(bins),
        }
    }
    /// The edges of the bins that `histogram` has for the same arguments.
    histogram_bin_edges(x: DynArray, bins: Operand = 10.into(), range: Range = None) {
        x.histogram_bin_edges(bins_of("histogram_bin_edges", bins, range)?)
    }
    /// How many points lie in each cell of a grid, and the edges along both axes.
    histogram2d(x: DynArray, y: DynArray, bins: Vec<Operand> = vec![10.into()], range: Option<[[f64; 2]; 2]> = None,
        density: bool = false, weights: Option<DynArray> = None) -> (DynArray, DynArray, DynArray) {
        let bins = per_axis("histogram2d", "bins", &bins, 2)?;
        let along = |axis: usize| bins_of("histogram2d", bins[axis].clone(), range.map(|both| both[axis]));
        let bins = [along(0)?, along(1)?];
        match weights {
            _ if density => x.histogram2d_density(y, bins, weights.as_ref()),
            Some(weights) => x.histogram2d_weighted(y, bins, weights),
            None => x.histogram2d(y, bins),
        }
    }
    /// The bin of each element, among edges that increase or decrease.
    digitize(x: DynArray, bins: DynArray, right: bool = false) { x.digitize(bins, right) }

    /// The mean, with `weights` of this shape or of that of the axes.
    average(x: DynArray, axis: Axes = all(), weights: Option<DynArray> = None, keepdims: bool = false) {
        let axes = over(axis, keepdims);
        weights.map_or_else(|| x.mean(axes.clone()), |weights| x.average(axes.clone(), weights))
    }
    /// The covariances of the rows, or of the columns. By default `ddof` is 1, or with `bias` 0.
    cov(x: DynArray, y: Option<DynArray> = None, rowvar: bool = true, bias: bool = false, ddof: Option<f64> = None) {
        x.cov(y.as_ref(), rowvar, ddof.unwrap_or(if bias { 0.0 } else { 1.0 }))
    }
    /// Pearson's correlations of the rows, or of the columns.
    corrcoef(x: DynArray, y: Option<DynArray> = None, rowvar: bool = true) { x.corrcoef(y.as_ref(), rowvar) }

    /// The piecewise linear function through the points `xp` with the values `fp`, at each element.
    interp(x: DynArray, xp: DynArray, fp: DynArray, left: Option<Scalar> = None, right: Option<Scalar> = None,
        period: Option<f64> = None) {
        let options = left.into_iter().fold(Interp::default(), Interp::left);
        let options = right.into_iter().fold(options, Interp::right);
        x.interp_with(xp, fp, period.into_iter().fold(options, Interp::period))
    }
    /// The derivative along each axis. `spacing` has a distance or coordinates for all axes, or for each.
    gradient(f: DynArray, spacing: Vec<Operand> = vec![1.into()], axis: Axes = all(), edge_order: usize = 1) -> Many {
        let axes = axis.resolve("gradient", f.ndim())?;
        let spacing = per_axis("gradient", "spacing", &spacing, axes.len())?;
        spacing.into_iter().zip(axes).map(|(spacing, axis)| f.gradient(spacing, axis, edge_order)).collect()
    }
    /// The integral by the trapezoidal rule, of samples at the coordinates `x` or else `dx` apart.
    trapezoid(y: DynArray, x: Option<DynArray> = None, dx: f64 = 1.0, axis: isize = -1) {
        y.trapezoid(x.map_or(dx.into(), Operand::from), axis)
    }

    /// The Kronecker product.
    kron(a: DynArray, b: DynArray) { a.kron(b) }
    /// The positions that sort by the last key, then among equals by the one before, and so on.
    lexsort(keys: Many, axis: isize = -1) { DynArray::lexsort(&keys, axis) }
}
