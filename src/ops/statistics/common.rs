//! The checks and the arithmetic that several statistics share.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::ops::{DynArray, DynOperand, common_device, promote};

/// The float or complex dtype of a result that is made from operands on one device.
pub(super) fn inexact_dtype(op: &'static str, operands: &[DynOperand<'_>]) -> Result<DType> {
    common_device(op, operands.iter().filter_map(DynOperand::array))?;
    let is_inexact =
        |x: &&DynOperand<'_>| x.array().is_none_or(|x| x.dtype().kind() >= Kind::Float);
    let inexact: Vec<_> = operands.iter().filter(is_inexact).cloned().collect();
    Ok(promote(op, &inexact)?.at_least(Kind::Float))
}

impl DynArray {
    /// Refuses the argument `name` unless it is a real vector of at least `least` elements.
    pub(super) fn check_points(&self, op: &'static str, name: &str, least: usize) -> Result<()> {
        let reason = match *self.shape() {
            _ if self.dtype().kind() == Kind::Complex => format!("real, not {}", self.dtype()),
            [len] if len >= least => return crate::ops::numberable(op, self.size()),
            [len] => format!("of length {least} or more, not {len}"),
            _ => format!("a vector, not of shape {:?}", self.shape()),
        };
        Err(Error::invalid(op, format!("{name} must be {reason}")))
    }

    /// This vector, on the condition that it never falls and has no NaN.
    pub(super) fn increasing(&self, op: &'static str, name: &'static str) -> Result<DynArray> {
        let faults = self.predecessors()?.less_equal(self)?.logical_not()?;
        self.unless(op, &faults, move |n| {
            format!("{name} must increase monotonically, but element {n} is out of order")
        })
    }

    /// `self - other` as `float`. Wide integers, such as times, are subtracted before they are
    /// rounded, and do not wrap. Both arrays have one dtype.
    pub(super) fn minus(&self, other: &DynArray, float: DType) -> Result<DynArray> {
        let Some(unsigned) = self.dtype().unsigned().filter(|_| self.has_wide_integers()) else {
            return self.cast(float).subtract(other.cast(float));
        };
        let size = self.maximum(other)?.subtract(self.minimum(other)?)?.cast(unsigned).cast(float);
        self.less(other)?.select(size.negative()?, size)
    }
}
