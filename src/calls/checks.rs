//! Deferred checks for the samplers that a binding composes by itself.

use crate::error::Result;
use crate::ops::DynArray;

/// A sampler's `parameter`, on the condition that `is_valid` is all true. Otherwise a read of anything
/// made from the result gives `rule`, and the first position that breaks it.
pub fn provided(parameter: &DynArray, is_valid: &DynArray, rule: String) -> Result<DynArray> {
    is_valid.broadcast_view("random", parameter.shape())?;
    parameter.each_provided(is_valid, "random", rule)
}
