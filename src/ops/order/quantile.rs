//! Statistics of the elements of some ranks.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result};
use crate::layout::{Shape, check_shape, count, length};
use crate::ops::reduce::Over;
use crate::ops::{Axes, DynArray, Sort};

/// Order statistics, which take axes as reductions do. The result is a float, and NaN if any element is NaN or if
/// there are none. Those whose names start with `nan` leave NaN out.
impl DynArray {
    /// The middle element, or the mean of the middle two.
    pub fn median(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        Lines::new("median", self, axes.into())?.median()
    }

    /// The [`median`](Self::median) of the elements that are not NaN.
    pub fn nanmedian(&self, axes: impl Into<Axes>) -> Result<DynArray> {
        Lines::new("nanmedian", self, axes.into())?.nanmedian()
    }

    /// The value that a `fraction` of the way from the smallest element to the largest reaches,
    /// counting by rank and interpolating linearly. This is NumPy's default method.
    #[doc(alias = "percentile")]
    pub fn quantile(&self, fraction: f64, axes: impl Into<Axes>) -> Result<DynArray> {
        self.quantiles(&[fraction], axes)?.squeeze(0)
    }

    /// Several [`quantile`](Self::quantile)s, which share their work, along a new first axis.
    pub fn quantiles(&self, fractions: &[f64], axes: impl Into<Axes>) -> Result<DynArray> {
        self.check_fractions("quantile", fractions)?;
        Lines::new("quantile", self, axes.into())?.quantiles(fractions)
    }

    /// The [`quantile`](Self::quantile) of the elements that are not NaN.
    #[doc(alias = "nanpercentile")]
    pub fn nanquantile(&self, fraction: f64, axes: impl Into<Axes>) -> Result<DynArray> {
        self.nanquantiles(&[fraction], axes)?.squeeze(0)
    }

    /// Several [`nanquantile`](Self::nanquantile)s, which share their work, along a new first axis.
    pub fn nanquantiles(&self, fractions: &[f64], axes: impl Into<Axes>) -> Result<DynArray> {
        self.check_fractions("nanquantile", fractions)?;
        Lines::new("nanquantile", self, axes.into())?.nanquantiles(fractions)
    }

    fn check_fractions(&self, op: &'static str, fractions: &[f64]) -> Result<()> {
        if self.dtype().kind() == Kind::Complex {
            return Err(Error::DType { op, dtype: self.dtype() });
        }
        match fractions.iter().find(|fraction| !(0.0..=1.0).contains(*fraction)) {
            Some(fraction) => Err(Error::invalid(op, format!("{fraction} is not from 0 to 1"))),
            None => Ok(()),
        }
    }
}

/// The lines of an array whose order statistics are asked for.
struct Lines {
    op: &'static str,
    /// The array, with the axes that number the lines first.
    elements: DynArray,
    /// How many axes number the lines.
    kept: usize,
    len: usize,
    /// The shape of the result.
    shape: Shape,
    /// The dtype of the result.
    dtype: DType,
    /// The dtype to compute in.
    float: DType,
}

impl Lines {
    fn new(op: &'static str, x: &DynArray, axes: Axes) -> Result<Lines> {
        let over = Over::new(op, x.shape(), &axes)?;
        let (shape, dtype) = (over.result_shape(), x.dtype().at_least(Kind::Float));
        let (lines, len) = (length(op, count(&shape).into())?, length(op, over.count().into())?);
        let (elements, kept) = match len {
            0 => (DynArray::full(&x.device, [lines, 1], f64::NAN, dtype)?, 1),
            _ => (x.permute_dims(over.order())?, x.ndim() - axes.resolve(op, x.ndim())?.len()),
        };
        let float = if x.has_wide_integers() { DType::F64 } else { dtype.widened() };
        Ok(Lines { op, elements, kept, len: len.max(1), shape, dtype, float })
    }

    fn median(&self) -> Result<DynArray> {
        let middle = (self.len - 1) / 2..=self.len / 2;
        let ranks = Vec::from_iter(middle.map(|rank| self.fixed(rank)).chain(self.last_rank()));
        let mut found = self.at(&ranks)?;
        let last = found.pop_if(|_| self.may_have_nan());
        match &found[..] {
            [below, above] => self.finish(below.add(above)?.divide(2)?, last, None),
            _ => self.finish(found.remove(0), last, None),
        }
    }

    fn nanmedian(&self) -> Result<DynArray> {
        if !self.may_have_nan() {
            return self.median();
        }
        let last = self.last_number()?;
        let ranks = [last.bitwise_right_shift(1)?, last.add(1)?.bitwise_right_shift(1)?];
        let found = self.at(&ranks)?;
        let mean = found[0].add(&found[1])?.divide(2)?;
        self.finish(ranks[0].equal(&ranks[1])?.select(&found[0], mean)?, None, None)
    }

    fn quantiles(&self, fractions: &[f64]) -> Result<DynArray> {
        let each = |of: fn(f64) -> f64, dtype| {
            let values: Vec<_> = fractions.iter().map(|q| of(q * (self.len - 1) as f64)).collect();
            self.table(&values, dtype)
        };
        let near = each(f64::round, DType::U32)?;
        let far = |rank: f64| if rank.round() > rank { rank.floor() } else { rank.ceil() };
        let share = each(|rank| (rank - rank.round()).abs(), self.float)?;
        self.interpolated([near, each(far, DType::U32)?], share, self.last_rank())
    }

    fn nanquantiles(&self, fractions: &[f64]) -> Result<DynArray> {
        if !self.may_have_nan() {
            return self.quantiles(fractions);
        }
        // An `f32` would have no digits left for the share in a long line.
        let rank =
            self.table(fractions, DType::F64)?.multiply(self.last_number()?.cast(DType::F64))?;
        let below = rank.cast(DType::U32);
        let share = rank.subtract(below.cast(DType::F64))?;
        let above = below.add(share.greater(0)?.cast(DType::U32))?;
        let is_low = share.less(0.5)?;
        let ranks = [is_low.select(&below, &above)?, is_low.select(&above, &below)?];
        let share = is_low.select(&share, share.negative()?.add(1)?)?;
        self.interpolated(ranks, share.cast(self.float), None)
    }

    /// The values a `share` of the way from the elements of the first `ranks` to those of the second.
    /// Starting from the nearer of the two keeps both ends exact.
    fn interpolated(
        &self,
        ranks: [DynArray; 2],
        share: DynArray,
        last_rank: Option<DynArray>,
    ) -> Result<DynArray> {
        let ([near, far], last) = self.at_each(ranks, last_rank)?;
        let between = far.subtract(&near)?.multiply(&share)?.add(&near)?;
        self.finish(near.equal(far)?.select(near, between)?, last, Some(share.shape()[0]))
    }

    /// The elements of `ranks`, which have a first axis for the quantiles, and of `last_rank`.
    fn at_each(
        &self,
        ranks: [DynArray; 2],
        last_rank: Option<DynArray>,
    ) -> Result<([DynArray; 2], Option<DynArray>)> {
        let (several, lines) = (ranks[0].shape()[0], &self.elements.shape()[..self.kept]);
        let with_first = |len: usize| Shape::from_iter([len].into_iter().chain(lines.to_vec()));
        let (shape, profile) = (with_first(several), self.elements.device.capabilities().profile());
        check_shape(self.op, &shape)?;
        let [near, far] = ranks.map(|ranks| ranks.broadcast_for(self.op, &shape));
        let ranks = [near?, far?];
        if !(1..=profile.selected_quantiles).contains(&several) {
            let rows = self.elements.reshaped(&[lines, &[self.len]].concat());
            let sorted = rows.reorder(self.op, None, Sort::along(-1))?.moveaxis(-1, 0)?;
            let last = last_rank.map(|_| sorted.narrowed(0, self.len - 1, 1).cast(self.float));
            return Ok((ranks.map(|at| sorted.gather(&shape, &[(0, at)]).cast(self.float)), last));
        }
        let mut all = [ranks[0].unstack(0)?, ranks[1].unstack(0)?].concat();
        all.extend(last_rank);
        let found = self.at(&all)?;
        let stacked = |found: &[DynArray]| match found {
            [only] => only.expand_dims(0),
            _ => DynArray::stack(found, 0),
        };
        let both = [stacked(&found[..several])?, stacked(&found[several..2 * several])?];
        Ok((both, found.get(2 * several).cloned()))
    }

    fn at(&self, ranks: &[DynArray]) -> Result<Vec<DynArray>> {
        Ok(self.elements.of_ranks(self.op, ranks)?.iter().map(|x| x.cast(self.float)).collect())
    }

    fn fixed(&self, rank: usize) -> DynArray {
        self.elements.fixed_rank(rank, self.elements.ndim() - self.kept)
    }

    fn may_have_nan(&self) -> bool {
        self.elements.dtype().kind() >= Kind::Float
    }

    /// The rank that shows whether a line has a NaN, if it can have one.
    fn last_rank(&self) -> Option<DynArray> {
        self.may_have_nan().then(|| self.fixed(self.len - 1))
    }

    /// The rank of each line's largest element that is not NaN, or else 0.
    fn last_number(&self) -> Result<DynArray> {
        let axes = Vec::from_iter(self.kept..self.elements.ndim());
        let numbers = self.elements.isnan()?.logical_not()?.sum_as(axes, DType::U32)?;
        numbers.maximum(1)?.subtract(1)
    }

    /// A number for each quantile, along an axis before those of the lines.
    fn table(&self, values: &[f64], dtype: DType) -> Result<DynArray> {
        Ok(DynArray::of_floats(&self.elements.device, values, dtype)?.with_trailing_axes(self.kept))
    }

    /// The result, with a first axis if there are `several`. It is NaN wherever `last` is.
    fn finish(
        &self,
        mut values: DynArray,
        last: Option<DynArray>,
        several: Option<usize>,
    ) -> Result<DynArray> {
        let shape: Shape = several.into_iter().chain(self.shape.iter().copied()).collect();
        check_shape(self.op, &shape)?;
        if let Some(last) = last {
            values = last.isnan()?.select(last, values)?;
        }
        Ok(values.cast(self.dtype).reshaped(&shape))
    }
}
