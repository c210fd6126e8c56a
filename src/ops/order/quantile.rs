//! Statistics of sorted elements.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Shape, check_shape, count, length};
use crate::ops::reduce::Over;
use crate::ops::{Axes, DynArray, Sort};

/// Order statistics, which take axes as reductions do. The result is a float, and NaN if any element is NaN or if
/// there are none.
impl DynArray {
    /// The middle element, or the mean of the middle two.
    pub fn median(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        let lines = self.sorted_lines("median", axes.into())?;
        let [below, above] = [(lines.len - 1) / 2, lines.len / 2].map(|at| lines.at(at));
        lines.finish(&if lines.len % 2 == 1 { below } else { below.add(above)?.divide(2)? }, None)
    }

    /// The value that a `fraction` of the way from the smallest element to the largest reaches,
    /// counting by rank and interpolating linearly. This is NumPy's default method.
    #[doc(alias = "percentile")]
    pub fn quantile(&self, fraction: f64, axes: impl Into<Axes>) -> Result<DynArray> {
        self.quantiles(&[fraction], axes)?.squeeze(0)
    }

    /// Several [`quantile`](Self::quantile)s from one sort, along a new first axis.
    pub fn quantiles(&self, fractions: &[f64], axes: impl Into<Axes>) -> Result<DynArray> {
        let (op, dtype) = ("quantile", self.dtype());
        if dtype.kind() == Kind::Complex {
            return Err(Error::DType { op, dtype });
        }
        if let Some(fraction) = fractions.iter().find(|fraction| !(0.0..=1.0).contains(*fraction)) {
            return Err(Error::invalid(op, format!("{fraction} is not from 0 to 1")));
        }
        let lines = self.sorted_lines(op, axes.into())?;
        let each = |of: fn(f64) -> f64, dtype| {
            let values: Vec<_> = fractions.iter().map(|q| of(q * (lines.len - 1) as f64)).collect();
            Ok(DynArray::of_floats(&self.device, &values, dtype)?.with_trailing_axes(1))
        };
        let ranked = |rounded| -> Result<DynArray> {
            let shape = [fractions.len(), lines.sorted.shape()[1]];
            Ok(lines.sorted.gather(&shape, &[(0, each(rounded, DType::U32)?)]).cast(lines.float))
        };
        // From the nearer of the two, which keeps both ends exact.
        let near = ranked(f64::round)?;
        let far = ranked(|rank| if rank.round() > rank { rank.floor() } else { rank.ceil() })?;
        let share = each(|rank| (rank - rank.round()).abs(), lines.float)?;
        let between = far.subtract(&near)?.multiply(share)?.add(&near)?;
        lines.finish(&near.equal(far)?.select(near, between)?, Some(fractions.len()))
    }

    fn sorted_lines(&self, op: &'static str, axes: Axes) -> Result<Lines> {
        let over = Over::new(op, self.shape(), &axes)?;
        let (shape, dtype) = (over.result_shape(), self.dtype().at_least(Kind::Float));
        let (lines, len) = (length(op, count(&shape).into())?, length(op, over.count().into())?);
        let rows = match len {
            0 => DynArray::full(&self.device, [lines, 1], f64::NAN, dtype)?,
            _ => self.permute_dims(over.order())?.reshaped(&[lines, len]),
        };
        let sorted = rows.reorder(op, None, Sort::along(1))?.t();
        let float = if self.has_wide_integers() { DType::F64 } else { dtype.widened() };
        Ok(Lines { op, sorted, len: len.max(1), shape, dtype, float })
    }
}

struct Lines {
    op: &'static str,
    /// Each column is a line, in order.
    sorted: DynArray,
    len: usize,
    /// The shape of the result.
    shape: Shape,
    /// The dtype of the result.
    dtype: DType,
    /// The dtype to compute in.
    float: DType,
}

impl Lines {
    fn at(&self, rank: usize) -> DynArray {
        self.sorted.narrowed(0, rank, 1).cast(self.float)
    }

    /// The result, with a first axis if there are `several`.
    fn finish(&self, values: &DynArray, several: Option<usize>) -> Result<DynArray> {
        let shape: Shape = several.into_iter().chain(self.shape.iter().copied()).collect();
        check_shape(self.op, &shape)?;
        let last = self.at(self.len - 1);
        Ok(last.isnan()?.select(last, values)?.cast(self.dtype).reshaped(&shape))
    }
}
