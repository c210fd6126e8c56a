//! Deferred checks for the functions that a binding composes by itself.

use super::Operation;
use crate::error::Result;
use crate::ops::DynArray;

/// A sampler's `parameter`, on the condition that `is_valid` is all true. Otherwise a read of anything
/// made from the result gives `rule`, and the first position that breaks it.
pub fn provided(parameter: &DynArray, is_valid: &DynArray, rule: String) -> Result<DynArray> {
    is_valid.broadcast_view("random", parameter.shape())?;
    parameter.each_provided(is_valid, "random", rule)
}

impl Operation {
    /// `x`, on the condition that no flag of `faults` is set. Otherwise a read of anything made from
    /// the result is this operation's error, with that `reason`.
    pub fn unless(&self, x: &DynArray, faults: &DynArray, reason: String) -> Result<DynArray> {
        x.unless(self.name, faults, move |_| reason.clone())
    }
}
