//! What a forward rule is given, and the errors and sums that the rules share.

use crate::error::{Error, Result};
use crate::ops::DynArray;
use crate::transform::program::Step;

/// A step with its operands and its outputs.
pub(in crate::transform) struct Application<'a> {
    /// The transformation that the user called.
    pub op: &'static str,
    pub step: &'a Step,
    pub operands: &'a [DynArray],
    pub outputs: &'a [DynArray],
    /// For each output, whether its tangent is of any use.
    pub is_wanted: &'a [bool],
}

/// The tangent or the cotangent of each of some arrays, unless that is zero. Zeros at the end may be left out.
pub(super) type Changes = Vec<Option<DynArray>>;

pub(super) fn no_rule(op: &'static str, name: &str) -> Error {
    let advice = "give it one with `custom_jvp` or `custom_vjp`, or use `stop_gradient`";
    Error::invalid(op, format!("`{name}` has no derivative; {advice}"))
}

pub(super) fn not_linear(op: &'static str, name: &str) -> Error {
    let reason = format!(
        "a custom rule must be linear to serve the other mode too, but applies `{name}` to a tangent or a \
         cotangent; `custom_jvp` needs that only for `grad` and `vjp`, and `custom_vjp` only for `jvp`"
    );
    Error::invalid(op, reason)
}

/// The sum of some terms, in which `None` stands for zero.
pub(super) fn total(
    terms: impl IntoIterator<Item = Option<Result<DynArray>>>,
) -> Result<Option<DynArray>> {
    terms.into_iter().flatten().reduce(|sum, term| sum?.add(term?)).transpose()
}
