//! Weighted means.

use super::common::inexact_dtype;
use crate::error::{Error, Result};
use crate::layout::sorted_by_key;
use crate::ops::{Axes, DynArray};

impl DynArray {
    /// The weighted mean. `weights` has this shape, or else that of the axes in the order given,
    /// such as a vector along one axis. Weights that sum to zero are an error when a result is read.
    pub fn average(&self, axes: impl Into<Axes>, weights: impl AsRef<DynArray>) -> Result<Self> {
        self.weighted_mean(axes.into(), weights.as_ref())
    }

    fn weighted_mean(&self, axes: Axes, weights: &DynArray) -> Result<DynArray> {
        let op = "average";
        let dtype = inexact_dtype(op, &[self.into(), weights.into()])?;
        let listed = axes.resolve(op, self.ndim())?;
        let lengths: Vec<_> = listed.iter().map(|&axis| self.shape()[axis]).collect();
        let weights = if weights.shape() == self.shape() {
            weights.clone()
        } else if weights.shape() == lengths {
            let mut shape = vec![1; self.ndim()];
            listed.iter().for_each(|&axis| shape[axis] = self.shape()[axis]);
            let order = sorted_by_key(0..listed.len(), |n| listed[n] as _);
            weights.permute_dims(&order[..])?.reshaped(&shape)
        } else {
            let (given, own) = (weights.shape(), self.shape());
            let reason = format!(
                "weights of shape {given:?} fit neither shape {own:?} nor its axes {listed:?}"
            );
            return Err(Error::invalid(op, reason));
        };
        let weights = weights.cast(dtype.widened());
        let total = weights.sum(axes.clone())?;
        let total = total.unless(op, &total.equal(0)?, |_| "the weights sum to zero".into())?;
        Ok(self.cast(dtype.widened()).multiply(weights)?.sum(axes)?.divide(total)?.cast(dtype))
    }
}
