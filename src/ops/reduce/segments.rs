//! Reductions of the elements that share an id.

use crate::dtype::{DType, Kind};
use crate::error::{Error, Result, within_limit};
use crate::expr::Reducer;
use crate::graph::View;
use crate::layout::check_shape;
use crate::ops::{DynArray, common_device};
use crate::program::Effect;
use crate::trace::{Combiner, Primitive};

/// Reductions by segment, as in JAX. The integer `ids` have the shape of this array's first axis,
/// or of several first axes, and may be in any order. In the result, one axis of `num_segments`
/// takes the place of those axes. Float results repeat bit for bit.
///
/// An id that is negative or not below `num_segments` is an error when a result is read.
impl DynArray {
    /// The sum of each segment, in the dtype of [`sum`](Self::sum) and with its check for overflow.
    pub fn segment_sum(&self, ids: impl AsRef<DynArray>, num_segments: usize) -> Result<DynArray> {
        let op = "segment_sum";
        self.sums_by(op, &self.labels(op, ids.as_ref(), num_segments)?, num_segments)
    }

    /// The product of each segment, in the dtype of [`sum`](Self::sum).
    pub fn segment_prod(&self, ids: impl AsRef<DynArray>, num_segments: usize) -> Result<DynArray> {
        self.accumulable().by_segment("segment_prod", Reducer::Product, ids.as_ref(), num_segments)
    }

    /// The smallest element of each segment. An empty one has the dtype's largest value.
    pub fn segment_min(&self, ids: impl AsRef<DynArray>, num_segments: usize) -> Result<DynArray> {
        self.by_segment("segment_min", Reducer::Min, ids.as_ref(), num_segments)
    }

    /// The largest element of each segment. An empty one has the dtype's smallest value.
    pub fn segment_max(&self, ids: impl AsRef<DynArray>, num_segments: usize) -> Result<DynArray> {
        self.by_segment("segment_max", Reducer::Max, ids.as_ref(), num_segments)
    }

    /// The mean of each segment, as a float. An empty one has NaN.
    pub fn segment_mean(&self, ids: impl AsRef<DynArray>, num_segments: usize) -> Result<DynArray> {
        self.means_by(ids.as_ref(), num_segments)
    }

    fn means_by(&self, ids: &DynArray, count: usize) -> Result<DynArray> {
        let (op, dtype) = ("segment_mean", self.dtype().at_least(Kind::Float));
        let exact = if self.has_wide_integers() { DType::F64 } else { dtype.widened() };
        let sums = self.cast(exact).by_segment(op, Reducer::Sum, ids, count)?;
        let sizes = ids.as_labels(op, count)?.count_in(op, count)?;
        Ok(sums
            .cast(dtype.widened())
            .divide(sizes.with_trailing_axes(sums.ndim() - 1))?
            .cast(dtype))
    }

    /// Reduces the subarrays that share an id, in this dtype.
    fn by_segment(
        &self,
        op: &'static str,
        reducer: Reducer,
        ids: &DynArray,
        count: usize,
    ) -> Result<DynArray> {
        self.combined_by(op, reducer, &self.labels(op, ids, count)?, count)
    }

    /// The `ids` of this array's subarrays, as checked labels.
    fn labels(&self, op: &'static str, ids: &DynArray, count: usize) -> Result<DynArray> {
        common_device(op, [self, ids])?;
        if !self.shape().starts_with(ids.shape()) {
            let (given, own) = (ids.shape(), self.shape());
            let reason =
                format!("ids of shape {given:?} do not fit the first axes of shape {own:?}");
            return Err(Error::invalid(op, reason));
        }
        ids.as_labels(op, count)
    }

    /// As [`by_segment`](Self::by_segment), for labels that are known to fit.
    pub(crate) fn combined_by(
        &self,
        op: &'static str,
        reducer: Reducer,
        labels: &DynArray,
        count: usize,
    ) -> Result<DynArray> {
        let shape = [&[count], &self.shape()[labels.ndim()..]].concat();
        check_shape(op, &shape)?;
        let neutral = View::constant(reducer.identity(self.dtype()), &shape);
        let (combiner, index) = (Combiner::Repeatable(reducer), labels.cast(DType::I32).into());
        DynArray::of_view(&self.device, neutral).scatter(
            op,
            Some(combiner),
            &[index],
            self,
            Effect::Spoils,
        )
    }

    /// These integers or booleans as `u32`, on the condition that each is from 0 up to but without
    /// `count`.
    pub(crate) fn as_labels(&self, op: &'static str, count: usize) -> Result<DynArray> {
        within_limit(op, count as u64, "bins", i32::MAX as u64)?;
        let labels = if self.dtype() == DType::Bool { self.widened() } else { self.clone() };
        let labels = labels.as_indices(op)?.cast(DType::U32);
        if count == 0 && self.size() > 0 {
            return Err(Error::invalid(op, "any index is out of range for a length of 0"));
        }
        Ok(labels.indices_below(op, 0, count))
    }

    /// How often each `u32` below `count` occurs, as `i32`.
    pub(crate) fn count_in(&self, op: &'static str, count: usize) -> Result<DynArray> {
        within_limit(op, self.size(), "elements to count in int32", i32::MAX as u64)?;
        if self.size() == 0 {
            return DynArray::full(&self.device, count, 0, DType::I32);
        }
        let inputs = [self.node.view()];
        Ok(DynArray::computed(&self.device, DType::I32, &[count], Primitive::Bincount, inputs))
    }
}
