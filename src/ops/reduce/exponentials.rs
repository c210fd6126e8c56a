//! Softmax and its relatives, which subtract the maximum so that no exponential overflows.

use crate::error::Result;
use crate::ops::{Axes, DynArray, keep};

impl DynArray {
    /// The exponentials, each divided by their sum along the axes. Large elements do not overflow.
    pub fn softmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.below_max("softmax", axes.into(), |x, axes| {
            let weights = x.exp()?;
            weights.divide(weights.sum(axes)?)
        })
    }

    /// The logarithm of [`softmax`](Self::softmax), with no underflow on the way.
    pub fn log_softmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.below_max("log_softmax", axes.into(), |x, axes| x.subtract(x.exp()?.sum(axes)?.log()?))
    }

    /// The logarithm of the sum of the exponentials. Large elements do not overflow.
    pub fn logsumexp(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let (axes, (x, dtype)) = (self.known_axes("logsumexp", axes)?, self.as_real("logsumexp")?);
        if self.size() == 0 {
            return Ok(x.sum(axes)?.log()?.cast(dtype));
        }
        let most = x.max(keep(axes.clone()))?.stop_gradient();
        let shift = most.isfinite()?.select(most, 0)?;
        let log = x.subtract(&shift)?.exp()?.sum(axes)?.log()?;
        Ok(log.add(shift.reshaped(log.shape()))?.cast(dtype))
    }

    /// A function that no shift changes, of the elements less their maximum along the axes.
    fn below_max(
        &self,
        op: &'static str,
        axes: Axes,
        function: impl FnOnce(DynArray, Axes) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let (axes, (x, dtype)) = (keep(self.known_axes(op, axes)?), self.as_real(op)?);
        if self.size() == 0 {
            return Ok(x.cast(dtype));
        }
        let shifted = match self.dtype().unsigned().filter(|_| self.has_wide_integers()) {
            // Integers are subtracted before they are rounded, and their distance fits an unsigned one.
            Some(unsigned) => {
                self.max(axes.clone())?.subtract(self)?.cast(unsigned).cast(dtype).negative()?
            }
            // The shift cancels, and so would its derivative.
            None => x.subtract(x.max(axes.clone())?.stop_gradient())?,
        };
        Ok(function(shifted, axes)?.cast(dtype))
    }
}
