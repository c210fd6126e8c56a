//! Scaling to a mean square of 1.

use crate::error::Result;
use crate::ops::{Axes, DynArray, keep};

/// Normalisations of real numbers. Multiply the result by a gain and add a bias: they fuse.
impl DynArray {
    /// `(x - mean) / sqrt(variance + eps)`, with the mean and the variance along the axes.
    pub fn layer_norm(&self, axes: impl Into<Axes>, eps: f64) -> Result<DynArray> {
        let op = "layer_norm";
        let (axes, (x, dtype)) = (keep(self.known_axes(op, axes)?), self.as_real(op)?);
        Ok(x.subtract(x.mean(axes.clone())?)?.over_root_mean_square(axes, eps)?.cast(dtype))
    }

    /// `x / sqrt(mean(x²) + eps)`, with the mean along the axes.
    pub fn rms_norm(&self, axes: impl Into<Axes>, eps: f64) -> Result<DynArray> {
        let op = "rms_norm";
        let (axes, (x, dtype)) = (keep(self.known_axes(op, axes)?), self.as_real(op)?);
        Ok(x.over_root_mean_square(axes, eps)?.cast(dtype))
    }

    fn over_root_mean_square(&self, axes: Axes, eps: f64) -> Result<DynArray> {
        self.divide(self.square()?.mean(axes)?.add(eps)?.sqrt()?)
    }
}
