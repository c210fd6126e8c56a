//! Arguments that have a value for each axis.

use std::fmt::Debug;

use crate::error::{Error, Result};

/// The value of the argument `name` for each of `count` axes. One value serves for all.
pub(super) fn per_axis<T: Copy + Debug>(
    op: &'static str,
    name: &str,
    given: &[T],
    count: usize,
) -> Result<Vec<T>> {
    match given {
        [all] => Ok(vec![*all; count]),
        _ if given.len() == count => Ok(given.to_vec()),
        _ => Err(Error::invalid(op, format!("{name} {given:?} does not match {count} axes"))),
    }
}

/// Refuses a value of the argument `name` that is negative, infinite or NaN.
pub(super) fn non_negative(op: &'static str, name: &str, value: f64) -> Result<f64> {
    match value.is_finite() && value >= 0.0 {
        true => Ok(value),
        false => Err(Error::invalid(op, format!("{name} {value} must be finite and not negative"))),
    }
}
