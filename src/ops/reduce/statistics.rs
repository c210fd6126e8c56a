//! Reductions that are made of others: those that skip NaN, and those of exponentials.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::expr::Reducer;
use crate::ops::{Axes, DynArray, keep};

impl DynArray {
    /// The sum, with NaN counted as zero.
    /// See [`Array::nanmean`](crate::Array::nanmean) for an example.
    pub fn nansum(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.isnan()?.select(false, self)?.sum(self.known_axes("nansum", axes)?)
    }

    /// The mean of the elements that are not NaN, or NaN if there are none.
    /// See [`Array::nanmean`](crate::Array::nanmean) for an example.
    pub fn nanmean(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let (axes, dtype) = (self.known_axes("nanmean", axes)?, self.dtype());
        if dtype.kind() < Kind::Float {
            return self.mean(axes);
        }
        let count = self.isnan()?.logical_not()?.count_along(axes.clone())?;
        Ok(self.cast(dtype.widened()).nansum(axes)?.divide(count)?.cast(dtype))
    }

    /// How many elements of this mask are true, in an integer that is wide enough.
    pub(crate) fn count_along(&self, axes: Axes) -> Result<DynArray> {
        self.sum_as(axes, if self.size() > i32::MAX as u64 { DType::I64 } else { DType::I32 })
    }

    /// The smallest element that is not NaN, or NaN if there is none.
    /// See [`Array::nanmean`](crate::Array::nanmean) for an example.
    pub fn nanmin(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme_number("nanmin", Reducer::Min, axes.into())
    }

    /// The largest element that is not NaN, or NaN if there is none.
    /// See [`Array::nanmean`](crate::Array::nanmean) for an example.
    pub fn nanmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.extreme_number("nanmax", Reducer::Max, axes.into())
    }

    /// The exponentials, each divided by their sum along the axes. Large elements do not overflow.
    /// See [`Array::softmax`](crate::Array::softmax) for an example.
    pub fn softmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.below_max("softmax", axes.into(), |x, axes| {
            let weights = x.exp()?;
            weights.divide(weights.sum(axes)?)
        })
    }

    /// The logarithm of [`softmax`](Self::softmax), with no underflow on the way.
    /// See [`Array::softmax`](crate::Array::softmax) for an example.
    pub fn log_softmax(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.below_max("log_softmax", axes.into(), |x, axes| x.subtract(x.exp()?.sum(axes)?.log()?))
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

    /// The logarithm of the sum of the exponentials. Large elements do not overflow.
    /// See [`Array::softmax`](crate::Array::softmax) for an example.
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

    fn extreme_number(&self, op: &'static str, reducer: Reducer, axes: Axes) -> Result<DynArray> {
        if self.dtype().kind() < Kind::Float {
            return self.extreme(op, reducer, axes);
        }
        let numbers = self.isnan()?.select(reducer.identity(self.dtype()).to_scalar(), self)?;
        let extreme = numbers.extreme(op, reducer, axes.clone())?;
        self.isnan()?.all(axes)?.select(f64::NAN, extreme)
    }

    /// The elements as the floats to compute in, and the dtype of the result.
    pub(crate) fn as_real(&self, op: &'static str) -> Result<(DynArray, DType)> {
        match self.dtype().at_least(Kind::Float) {
            dtype if dtype.kind() == Kind::Complex => Err(Error::DType { op, dtype }),
            dtype => Ok((self.cast(dtype.widened()), dtype)),
        }
    }

    /// Finds a bad axis under the name that the user called.
    pub(crate) fn known_axes(&self, op: &'static str, axes: impl Into<Axes>) -> Result<Axes> {
        let axes = axes.into();
        axes.resolve(op, self.ndim()).map(|_| axes)
    }
}
