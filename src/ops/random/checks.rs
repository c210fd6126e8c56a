//! Checks the parameters of a draw: numbers at the call, and arrays by deferred errors.

use std::ops::RangeInclusive;

use super::generator::Draw;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::ops::operand::Form;
use crate::ops::{DynArray, DynOperand};

impl Draw<'_> {
    /// A parameter within `range`, in `dtype`. An array must broadcast to the draw's shape.
    pub fn parameter(
        &self,
        name: &'static str,
        value: &DynOperand<'_>,
        range: RangeInclusive<f64>,
        dtype: DType,
    ) -> Result<DynArray> {
        let (op, low, high) = (self.op, *range.start(), *range.end());
        let what = if dtype.kind() == Kind::Integer { "an integer" } else { "a number" };
        let bounds = [low, high].map(|end| match end.abs() {
            0.0 | 1.0..1e10 => end.to_string(),
            _ => format!("{end:.1e}"),
        });
        let rule = format!("{name} must be {what} from {} to {}", bounds[0], bounds[1]);
        match &value.0 {
            Form::Scalar(x) if x.kind() <= dtype.kind() && range.contains(&x.to_f64()) => {
                DynArray::full(self.device(), [], *x, dtype)
            }
            Form::Scalar(x) => Err(Error::invalid(op, format!("{rule}, not {x}"))),
            Form::Array(x) if x.dtype().kind() > dtype.kind() => {
                Err(Error::invalid(op, format!("{rule}, not an array of {}", x.dtype())))
            }
            Form::Array(x) => {
                self.expect_own(x)?;
                x.broadcast_view(op, &self.shape)?;
                // In fewer bits than `dtype` has, a bound might round to 0 or to infinity.
                let x = if dtype == DType::F64 { x.cast(dtype) } else { x.widened() };
                let is_valid = x.greater_equal(low)?.logical_and(x.less_equal(high)?)?;
                Ok(x.each_provided(&is_valid, op, rule)?.cast(dtype))
            }
        }
    }

    /// Refuses an array from another device than the generator's.
    pub fn expect_own(&self, array: &DynArray) -> Result<()> {
        match array.device() == self.device() {
            true => Ok(()),
            false => Err(Error::invalid(self.op, "the arrays are on different devices")),
        }
    }

    /// Real numbers of any dtype, as `f32` or `f64`.
    pub fn floats(&self, array: &DynArray) -> Result<DynArray> {
        self.expect_own(array)?;
        Ok(array.as_real(self.op)?.0)
    }
}

impl DynArray {
    /// This array, on the condition that `is_valid` is all true. Otherwise a read gives `rule`, and the
    /// first position that breaks the rule.
    pub(crate) fn each_provided(
        &self,
        is_valid: &DynArray,
        op: &'static str,
        rule: String,
    ) -> Result<DynArray> {
        let is_single = is_valid.ndim() == 0;
        self.unless(op, &is_valid.logical_not()?, move |position| match is_single {
            true => rule.clone(),
            false => format!("{rule}, which fails at position {position}"),
        })
    }
}
