//! Means and variances.

use super::reductions::Over;
use crate::dtype::{Constant, DType, Kind};
use crate::error::Result;
use crate::expr::Reducer;
use crate::graph::View;
use crate::ops::{Axes, DynArray};
use crate::trace::{Fold, Primitive};

/// The weight of an integer's squared deviation: 2^-40, which keeps sums of up to 2^126 within `f32`.
const INTEGER_WEIGHT: f64 = 1.0 / (1u64 << 40) as f64;

/// Moments, which take axes as reductions do.
impl DynArray {
    /// The arithmetic mean, as a float. It is NaN if there are no elements.
    pub fn mean(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let dtype = self.dtype().at_least(Kind::Float);
        self.over("mean", axes, |over| {
            let sum = match self.has_wide_integers() {
                true => self.integer_total(over)?,
                false => over.fold(Reducer::Sum, &self.cast(dtype.widened()))?,
            };
            Ok(sum.divide(over.count() as f64)?.cast(dtype))
        })
    }

    /// The variance: the mean squared deviation from the mean. It takes one pass, and its error is
    /// relative to the spread, however large the mean is.
    pub fn var(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.var_corrected(axes, 0.0)
    }

    /// The standard deviation: the square root of [`var`](Self::var).
    pub fn std(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.std_corrected(axes, 0.0)
    }

    /// The variance with `n - correction` as its divisor. A correction of 1 is Bessel's.
    #[doc(alias = "ddof")]
    pub fn var_corrected(&self, axes: impl Into<Axes>, correction: f64) -> Result<DynArray> {
        self.over("var", axes, |over| {
            Ok(self.variance(over, correction)?.cast(self.spread_dtype()))
        })
    }

    /// The square root of [`var_corrected`](Self::var_corrected).
    pub fn std_corrected(&self, axes: impl Into<Axes>, correction: f64) -> Result<DynArray> {
        self.over("std", axes, |over| {
            Ok(self.variance(over, correction)?.sqrt()?.cast(self.spread_dtype()))
        })
    }

    /// The variance of the elements that are not NaN.
    pub fn nanvar(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.nanvar_corrected(axes, 0.0)
    }

    /// The square root of [`nanvar`](Self::nanvar).
    pub fn nanstd(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        self.nanstd_corrected(axes, 0.0)
    }

    /// As [`var_corrected`](Self::var_corrected), of the elements that are not NaN. It is NaN
    /// unless there are more of them than `correction`.
    pub fn nanvar_corrected(&self, axes: impl Into<Axes>, correction: f64) -> Result<DynArray> {
        self.over("nanvar", axes, |over| {
            Ok(self.variance_of_numbers(over, correction)?.cast(self.spread_dtype()))
        })
    }

    /// The square root of [`nanvar_corrected`](Self::nanvar_corrected).
    pub fn nanstd_corrected(&self, axes: impl Into<Axes>, correction: f64) -> Result<DynArray> {
        self.over("nanstd", axes, |over| {
            Ok(self.variance_of_numbers(over, correction)?.sqrt()?.cast(self.spread_dtype()))
        })
    }

    /// Whether the elements are integers that `f32` would round.
    pub(crate) fn has_wide_integers(&self) -> bool {
        self.dtype().kind() == Kind::Integer && self.dtype().size() >= 4
    }

    fn spread_dtype(&self) -> DType {
        self.dtype().at_least(Kind::Float).real()
    }

    /// The sum of wide integers, which is exact until it is rounded to `f32`.
    fn integer_total(&self, over: &Over) -> Result<DynArray> {
        let sum = |x: &DynArray, dtype| over.fold(Reducer::Sum, &x.cast(dtype));
        // So many words could overflow an `i64`.
        if over.count() > 1 << 30 {
            return Ok(sum(self, DType::F64)?.cast(DType::F32));
        }
        if self.dtype().size() == 4 {
            return Ok(sum(self, DType::I64)?.cast(DType::F32));
        }
        let high = sum(&self.bitwise_right_shift(32)?, DType::I64)?;
        let low = sum(&self.cast(DType::U32), DType::I64)?;
        // With its last word signed, the total is two floats that cannot cancel.
        let last = low.cast(DType::I32);
        let high = high.add(low.subtract(&last)?.bitwise_right_shift(32)?)?;
        high.cast(DType::F32).multiply(2f64.powi(32))?.add(last)
    }

    fn variance(&self, over: &Over, correction: f64) -> Result<DynArray> {
        let (squares, unit) = self.squared_deviations(over, None)?;
        squares.divide((over.count() as f64 - correction).max(0.0) * unit)
    }

    fn variance_of_numbers(&self, over: &Over, correction: f64) -> Result<DynArray> {
        if self.dtype().kind() < Kind::Float {
            return self.variance(over, correction);
        }
        let is_number = self.isnan()?.logical_not()?;
        let (squares, unit) = self.squared_deviations(over, Some(&is_number))?;
        let wide = if over.count() > i32::MAX as u64 { DType::I64 } else { DType::I32 };
        let count = over.fold(Reducer::Sum, &is_number.cast(wide))?.cast(squares.dtype());
        let divisor = count.subtract(correction)?.multiply(unit)?;
        divisor.greater(0)?.select(squares.divide(divisor)?, f64::NAN)
    }

    /// The sum of the squared deviations of all elements, or of those that are `included`; and the
    /// factor by which that sum is scaled.
    fn squared_deviations(&self, over: &Over, included: Option<&DynArray>) -> Result<(Self, f64)> {
        let (float, shape) = (self.spread_dtype().widened(), over.kept_shape());
        let (x, weight, unit) = match self.has_wide_integers() {
            true => (self.clone(), INTEGER_WEIGHT, INTEGER_WEIGHT),
            // No difference of halves overflows, so a variance that does is infinite and not NaN.
            false => {
                (self.cast(self.dtype().at_least(Kind::Float)).widened().multiply(0.5)?, 4.0, 1.0)
            }
        };
        let number = |value, shape: &[usize]| {
            DynArray::of_view(&self.device, View::constant(Constant::nearest(value, float), shape))
        };
        if over.count() == 0 {
            return Ok((number(0.0, shape), unit));
        }
        let mut inputs = [x, number(weight, self.shape())];
        if let Some(included) = included {
            inputs = [included.select(&inputs[0], 0)?, included.select(&inputs[1], 0)?];
        }
        let (primitive, inputs) =
            (Primitive::Reduce(Fold::SquaredDeviations), inputs.map(|input| over.input(&input)));
        Ok((DynArray::computed(&self.device, float, shape, primitive, inputs), unit))
    }
}
