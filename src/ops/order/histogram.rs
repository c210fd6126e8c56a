//! Counting elements, or adding their weights, in bins.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::ops::statistics::Binned;
use crate::ops::{Bins, DynArray, common_device};
use crate::trace::NOWHERE;

/// Histograms. Weights have the shape of the elements, and are added in the dtype of their
/// [`sum`](Self::sum). The sums repeat bit for bit.
impl DynArray {
    /// How often each integer from 0 up to but without `length` occurs, as `i32`. Any other is an
    /// error when a result is read.
    pub fn bincount(&self, length: usize) -> Result<DynArray> {
        self.as_labels("bincount", length)?.count_in("bincount", length)
    }

    /// As [`bincount`](Self::bincount), but each element adds its weight.
    pub fn bincount_weighted(&self, length: usize, weights: impl AsRef<Self>) -> Result<DynArray> {
        let (op, weights) = ("bincount", weights.as_ref());
        self.check_partner(op, "weights", weights)?;
        weights.sums_by(op, &self.as_labels(op, length)?, length)
    }

    /// How many elements lie in each of `bins` equal parts of the range from `low` to `high`, as
    /// `i32`. A bin holds its lower edge, and the last one its upper edge too. The edges are those
    /// of NumPy's `linspace(low, high, bins + 1)`.
    pub fn histogram(&self, bins: usize, [low, high]: [f64; 2]) -> Result<DynArray> {
        self.histogram_with(Bins::within(bins, [low, high]))
    }

    /// How many elements lie in each of any [`Bins`], as `i32`.
    pub fn histogram_with(&self, bins: impl Into<Bins>) -> Result<DynArray> {
        Grid::line(self, bins.into())?.totals(None)
    }

    /// The sum of the weights of the elements in each bin.
    pub fn histogram_weighted(
        &self,
        bins: impl Into<Bins>,
        weights: impl AsRef<DynArray>,
    ) -> Result<DynArray> {
        Grid::line(self, bins.into())?.totals(Some(weights.as_ref()))
    }

    /// The histogram as a probability density, whose integral over the bins is 1. It has the dtype
    /// of a [`mean`](Self::mean).
    pub fn histogram_density(
        &self,
        bins: impl Into<Bins>,
        weights: Option<&DynArray>,
    ) -> Result<DynArray> {
        Grid::line(self, bins.into())?.density(weights)
    }

    /// The edges that a histogram of this array has. Those of equal bins have the dtype of float
    /// elements, and are `f64` for any others.
    pub fn histogram_bin_edges(&self, bins: impl Into<Bins>) -> Result<DynArray> {
        Ok(bins.into().of("histogram_bin_edges", self, true)?.edges)
    }

    /// How many of the points with the coordinates `self` and `y` lie in each cell of a grid, as
    /// `i32`; and the edges along both axes.
    pub fn histogram2d(
        &self,
        y: impl AsRef<DynArray>,
        bins: [impl Into<Bins>; 2],
    ) -> Result<(DynArray, DynArray, DynArray)> {
        let grid = Grid::plane(self, y.as_ref(), bins.map(Into::into))?;
        Ok(grid.beside_edges(grid.totals(None)?))
    }

    /// As [`histogram2d`](Self::histogram2d), but each point adds its weight.
    pub fn histogram2d_weighted(
        &self,
        y: impl AsRef<DynArray>,
        bins: [impl Into<Bins>; 2],
        weights: impl AsRef<DynArray>,
    ) -> Result<(DynArray, DynArray, DynArray)> {
        let grid = Grid::plane(self, y.as_ref(), bins.map(Into::into))?;
        Ok(grid.beside_edges(grid.totals(Some(weights.as_ref()))?))
    }

    /// As [`histogram2d`](Self::histogram2d), but as a probability density.
    pub fn histogram2d_density(
        &self,
        y: impl AsRef<DynArray>,
        bins: [impl Into<Bins>; 2],
        weights: Option<&DynArray>,
    ) -> Result<(DynArray, DynArray, DynArray)> {
        let grid = Grid::plane(self, y.as_ref(), bins.map(Into::into))?;
        Ok(grid.beside_edges(grid.density(weights)?))
    }

    /// Refuses the argument `name` unless it has this device and this shape.
    fn check_partner(&self, op: &'static str, name: &str, other: &DynArray) -> Result<()> {
        common_device(op, [self, other])?;
        let (own, given) = (self.shape(), other.shape());
        if own == given {
            return Ok(());
        }
        Err(Error::invalid(op, format!("{name} must have shape {own:?}, not {given:?}")))
    }
}

/// Elements that have been given their cells in a grid of bins.
struct Grid {
    op: &'static str,
    /// The edges along each axis.
    edges: Vec<DynArray>,
    /// The row-major `u32` cell of each element, or [`NOWHERE`].
    cell: DynArray,
    /// The dtype of a density.
    float: DType,
}

impl Grid {
    fn line(x: &DynArray, bins: Bins) -> Result<Grid> {
        let op = "histogram";
        let Binned { edges, bin } = bins.of(op, x, true)?;
        Ok(Grid { op, edges: vec![edges], cell: bin, float: x.dtype().at_least(Kind::Float) })
    }

    fn plane(x: &DynArray, y: &DynArray, bins: [Bins; 2]) -> Result<Grid> {
        let op = "histogram2d";
        x.check_partner(op, "y", y)?;
        // NumPy finds the edges of both axes in one dtype.
        let common = x.dtype().exact_common(y.dtype()).unwrap_or(DType::F64);
        let (rows, columns) =
            (bins[0].of(op, &x.cast(common), false)?, bins[1].of(op, &y.cast(common), false)?);
        let [height, width] = [&rows, &columns].map(|axis| axis.edges.size() - 1);
        within_limit(op, height * width, "bins", i32::MAX as u64)?;
        let is_outside = rows.bin.maximum(&columns.bin)?.equal(NOWHERE)?;
        let cell = is_outside.select(NOWHERE, rows.bin.multiply(width)?.add(columns.bin)?)?;
        let float = common.at_least(Kind::Float);
        Ok(Grid { op, edges: vec![rows.edges, columns.edges], cell, float })
    }

    fn totals(&self, weights: Option<&DynArray>) -> Result<DynArray> {
        let shape: Vec<_> = self.edges.iter().map(|edges| edges.shape()[0] - 1).collect();
        let cells = shape.iter().product();
        let Some(weights) = weights else {
            return Ok(self.cell.count_in(self.op, cells)?.reshaped(&shape));
        };
        self.cell.check_partner(self.op, "weights", weights)?;
        // An element outside adds zero to the last cell.
        let weights = self.cell.equal(NOWHERE)?.select(false, weights)?;
        Ok(weights.sums_by(self.op, &self.cell.minimum(cells - 1)?, cells)?.reshaped(&shape))
    }

    fn density(&self, weights: Option<&DynArray>) -> Result<DynArray> {
        if weights.is_some_and(|weights| weights.dtype().kind() == Kind::Complex) {
            return Err(Error::invalid(self.op, "a density needs real weights"));
        }
        let float = self.float.widened();
        let totals = self.totals(weights.map(|weights| weights.cast(float)).as_ref())?.cast(float);
        let mut density = totals.divide(totals.sum(..)?)?;
        for (later_axes, edges) in self.edges.iter().rev().enumerate() {
            let exact = if edges.dtype() == DType::F64 { DType::F64 } else { float };
            let widths = edges.rises(0, 1, exact)?.cast(float);
            density = density.divide(widths.with_trailing_axes(later_axes))?;
        }
        Ok(density.cast(self.float))
    }

    fn beside_edges(&self, values: DynArray) -> (DynArray, DynArray, DynArray) {
        (values, self.edges[0].clone(), self.edges[1].clone())
    }
}
