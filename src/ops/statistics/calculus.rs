//! Derivatives and integrals of functions that are known at sample points.

use super::common::inexact_dtype;
use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::ops::{DynArray, DynOperand, IntoAxis, promote};

/// `spacing` is the distance between the samples along the axis, as a number or an array with no
/// axes. Or it is a vector of their coordinates.
impl DynArray {
    /// The derivative along an axis: by central differences within, and at both ends by one-sided
    /// differences of `edge_order` 1 or 2.
    pub fn gradient<'a>(
        &self,
        spacing: impl Into<DynOperand<'a>>,
        axis: impl IntoAxis,
        edge_order: usize,
    ) -> Result<DynArray> {
        self.derivative(spacing.into(), self.axis("gradient", axis)?, edge_order)
    }

    /// The integral along an axis, by the trapezoidal rule. Coordinates may also have as many axes
    /// as this array, and differ from line to line.
    #[doc(alias = "trapz")]
    pub fn trapezoid<'a>(
        &self,
        spacing: impl Into<DynOperand<'a>>,
        axis: impl IntoAxis,
    ) -> Result<DynArray> {
        self.integral(spacing.into(), self.axis("trapezoid", axis)?)
    }

    fn derivative(&self, spacing: DynOperand<'_>, axis: usize, order: usize) -> Result<DynArray> {
        let (op, len) = ("gradient", self.shape()[axis]);
        if !(1..=2).contains(&order) {
            return Err(Error::invalid(op, format!("edge_order must be 1 or 2, not {order}")));
        }
        if len <= order {
            let reason = format!("axis {axis} of length {len} is too short for edge_order {order}");
            return Err(Error::invalid(op, reason));
        }
        let is_even = spacing.array().is_none_or(|x| x.ndim() == 0);
        if let Some(coordinates) = spacing.array().filter(|_| !is_even) {
            coordinates.check_points(op, "the coordinates", 0)?;
        }
        let (steps, dtype) = self.steps(op, spacing, axis)?;
        let slopes = self.rises(axis, 1, dtype.widened())?.divide(&steps)?;
        let part = |x: &DynArray, start, count| x.narrowed(axis, start, count);

        let [before, after] = [0, 1].map(|start| part(&steps, start, len - 2));
        let mut inner = self.rises(axis, 2, dtype.widened())?.multiply(0.5)?.divide(&before)?;
        if !is_even {
            let span = before.add(&after)?;
            let [left, right] = [0, 1].map(|start| part(&slopes, start, len - 2));
            let weighted = left.multiply(&after)?.add(right.multiply(&before)?)?.divide(span)?;
            // As with a plain spacing, a NaN between equal steps does not reach its own place.
            inner = before.equal(after)?.select(inner, &weighted)?.with_derivatives_of(&weighted);
        }
        let end = |outer: usize, next: usize| {
            let (slope, step) = (part(&slopes, outer, 1), part(&steps, outer, 1));
            if order == 1 {
                return Ok(slope);
            }
            let share: DynOperand<'_> = match is_even {
                true => 0.5.into(),
                false => step.divide(step.add(part(&steps, next, 1))?)?.into(),
            };
            slope.add(slope.subtract(part(&slopes, next, 1))?.multiply(share)?)
        };
        let pieces = [end(0, 1)?, inner, end(len - 2, len.saturating_sub(3))?];
        DynArray::concat(&pieces.map(|piece| piece.cast(dtype)), axis)
    }

    fn integral(&self, spacing: DynOperand<'_>, axis: usize) -> Result<DynArray> {
        let (steps, dtype) = self.steps("trapezoid", spacing, axis)?;
        let [left, right] = self.cast(dtype.widened()).pairs(axis, 1);
        Ok(left.add(right)?.multiply(0.5)?.multiply(steps)?.sum(axis)?.cast(dtype))
    }

    /// The distances between neighbouring samples, with as many axes as this array, and the dtype
    /// of the result.
    fn steps(
        &self,
        op: &'static str,
        spacing: DynOperand<'_>,
        axis: usize,
    ) -> Result<(DynArray, DType)> {
        let dtype = inexact_dtype(op, &[self.into(), spacing.clone()])?;
        let is_complex = promote(op, std::slice::from_ref(&spacing))?.kind() == Kind::Complex;
        let float = if is_complex { dtype } else { dtype.real() }.widened();
        let (spacing, len) = (spacing.into_array(&self.device, float)?, self.shape()[axis]);
        let mut line = vec![1; self.ndim()];
        line[axis] = len;
        let fits = |(&given, &own): (&usize, &usize)| given == own || given == 1 || own == 1;
        let coordinates = match spacing.shape() {
            [] => {
                line[axis] = len.saturating_sub(1);
                return Ok((spacing.cast(float).broadcast_for(op, &line)?, dtype));
            }
            &[given] if given == len => spacing.reshaped(&line),
            given
                if given.len() == line.len()
                    && given[axis] == len
                    && given.iter().zip(self.shape()).all(fits) =>
            {
                spacing.clone()
            }
            given => {
                let own = self.shape();
                let reason = format!(
                    "coordinates of shape {given:?} do not fit axis {axis} of shape {own:?}"
                );
                return Err(Error::invalid(op, reason));
            }
        };
        Ok((coordinates.rises(axis, 1, float)?, dtype))
    }

    /// The differences, as `float`, of the elements that are `lag` apart along an axis.
    pub(crate) fn rises(&self, axis: usize, lag: usize, float: DType) -> Result<DynArray> {
        let [earlier, later] = self.pairs(axis, lag);
        later.minus(&earlier, float)
    }

    /// The earlier and the later of the elements that are `lag` apart along an axis.
    fn pairs(&self, axis: usize, lag: usize) -> [DynArray; 2] {
        let len = self.shape()[axis];
        [0, lag.min(len)].map(|start| self.narrowed(axis, start, len.saturating_sub(lag)))
    }
}
