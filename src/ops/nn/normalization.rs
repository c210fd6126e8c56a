//! Scaling to a mean square of 1.

use crate::dtype::DType;
use crate::error::Result;
use crate::ops::{Axes, DynArray, keep};

/// Normalisations of real numbers. Multiply the result by a gain and add a bias: they fuse.
impl DynArray {
    /// `(x - mean) / sqrt(variance + eps)`, with the mean and the variance along the axes.
    pub fn layer_norm(&self, axes: impl Into<Axes>, eps: f64) -> Result<DynArray> {
        let op = "layer_norm";
        let (axes, (x, dtype)) = (keep(self.known_axes(op, axes)?), self.as_real(op)?);
        // The rounding of a mean is relative to the mean, and may dwarf the spread. Moving each row to
        // its first element changes no result, and makes that rounding relative to the spread.
        let folded = axes.resolve(op, x.ndim())?;
        let first = folded.iter().fold(x.clone(), |x, &k| x.narrowed(k, 0, x.shape()[k].min(1)));
        let x = x.subtract(first.stop_gradient())?;
        Ok(x.subtract(x.mean(axes.clone())?)?.over_root_mean_square(axes, eps)?.cast(dtype))
    }

    /// `x / sqrt(mean(x²) + eps)`, with the mean along the axes.
    pub fn rms_norm(&self, axes: impl Into<Axes>, eps: f64) -> Result<DynArray> {
        let op = "rms_norm";
        let (axes, (x, dtype)) = (keep(self.known_axes(op, axes)?), self.as_real(op)?);
        if x.size() == 0 {
            return Ok(x.cast(dtype));
        }
        // A row whose squares could overflow is scaled down until its largest element is `limit`.
        // That changes no result, since `eps` is lost beside such squares.
        let limit = 2f64.powi(if x.dtype() == DType::F64 { 480 } else { 46 });
        let most = x.dtype().finfo().expect("a float").max;
        let largest = x.abs()?.max(axes.clone())?.clip(limit, most)?.stop_gradient();
        let scaled = x.multiply(largest.divide(limit)?.reciprocal()?)?;
        Ok(scaled.over_root_mean_square(axes, eps)?.cast(dtype))
    }

    fn over_root_mean_square(&self, axes: Axes, eps: f64) -> Result<DynArray> {
        self.divide(self.square()?.mean(axes)?.add(eps)?.sqrt()?)
    }
}
