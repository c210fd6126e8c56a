//! Selection: the elements of some ranks, without the order of all the others.

use crate::dtype::{DType, Kind};
use crate::error::{Culprit, Error, Result, within_limit};
use crate::layout::{Layout, Shape, count};
use crate::ops::{DynArray, IntoAxis, Ints, Sort};
use crate::trace::{Primitive, Type};

/// Selection along an axis. NaN is the largest element, as in a [`Sort`].
impl DynArray {
    /// The `k` largest elements along an axis, from the largest down, and their `i32` positions.
    /// Equal elements keep their order.
    pub fn top_k(&self, k: usize, axis: impl IntoAxis) -> Result<(DynArray, DynArray)> {
        self.largest(k, self.axis("top_k", axis)?)
    }

    /// The elements of each line, with the one of each rank in `kth` where a sort would put it. None
    /// before that place is larger, and none after it is smaller. A negative rank counts from the end.
    pub fn partition(&self, kth: impl Into<Ints>, axis: impl IntoAxis) -> Result<DynArray> {
        let (op, axis) = ("partition", self.axis("partition", axis)?);
        let classes = self.classes(op, &kth.into(), axis)?;
        let (keys, values) = classes.as_ref().map_or((self, None), |classes| (classes, Some(self)));
        keys.reorder(op, values, Sort::along(axis))
    }

    /// The `i32` positions along an axis that would [`partition`](Self::partition) each line.
    pub fn argpartition(&self, kth: impl Into<Ints>, axis: impl IntoAxis) -> Result<DynArray> {
        let (op, axis) = ("argpartition", self.axis("argpartition", axis)?);
        self.classes(op, &kth.into(), axis)?.as_ref().unwrap_or(self).order(op, Sort::along(axis))
    }

    fn largest(&self, k: usize, axis: usize) -> Result<(DynArray, DynArray)> {
        let (op, mut shape) = ("top_k", Shape::from_slice(self.shape()));
        let len = std::mem::replace(&mut shape[axis], k);
        if k > len {
            let reason = format!("cannot take {k} elements from axis {axis} of length {len}");
            return Err(Error::invalid(op, reason));
        }
        within_limit(op, len as u64, "elements along one axis", i32::MAX as u64)?;
        let dtypes = vec![self.dtype(), DType::I32];
        let mut both = self.selection(Primitive::TopK { axis }, &[], dtypes, &shape)?;
        Ok((both.remove(0), both.remove(0)))
    }

    /// Bytes that say between or at which of the elements of ranks `kth` each element lies, and
    /// so sort in one pass. There are none where sorting the elements themselves is as quick.
    fn classes(&self, op: &'static str, kth: &Ints, axis: usize) -> Result<Option<DynArray>> {
        if self.size() == 0 {
            return Ok(None);
        }
        let (len, profile) = (self.shape()[axis], self.device.capabilities().profile());
        let rank = |&given: &i64| {
            let reason = || format!("kth {given} is out of range for axis {axis} of length {len}");
            let rank = usize::try_from(if given < 0 { given + len as i64 } else { given }).ok();
            rank.filter(|&rank| rank < len).ok_or_else(|| Error::invalid(op, reason()))
        };
        let ranks = kth.0.iter().map(rank).collect::<Result<Vec<_>>>()?;
        if self.dtype().kind() == Kind::Complex
            || self.dtype().size() < 4
            || !(1..=profile.partition_ranks).contains(&ranks.len())
            || !profile.suits_radix_selection(len as u64, ranks.len())
        {
            return Ok(None);
        }
        let lines = self.moveaxis(axis, -1)?;
        let ranks = Vec::from_iter(ranks.into_iter().map(|rank| lines.fixed_rank(rank, 1)));
        let (mut classes, is_nan) =
            (DynArray::full(&self.device, [], 0, DType::U8)?, self.isnan()?);
        for bound in lines.of_ranks(op, &ranks)? {
            let bound = bound.expand_dims(axis)?;
            let reaches = self.greater_equal(&bound)?.logical_or(&is_nan)?;
            let passes = self.less_equal(&bound)?.logical_or(bound.isnan()?)?.logical_not()?;
            classes = classes.add(reaches.cast(DType::U8))?.add(passes.cast(DType::U8))?;
        }
        Ok(Some(classes))
    }

    /// The element of a rank among the last so many axes, which have more elements than that rank.
    pub(crate) fn of_rank(
        &self,
        op: &'static str,
        rank: usize,
        trailing_axes: usize,
    ) -> Result<DynArray> {
        Ok(self.of_ranks(op, &[self.fixed_rank(rank, trailing_axes)])?.remove(0))
    }

    /// One rank for all lines of the last so many axes, in the form whose value `lower` may use.
    pub(super) fn fixed_rank(&self, rank: usize, trailing_axes: usize) -> DynArray {
        let lines = Layout::uniform(&self.shape()[..self.ndim() - trailing_axes]);
        DynArray::iota(&self.device, Layout { offset: rank as i64, ..lines })
    }

    /// For each of some `u32` arrays with this array's first axes, the elements of those ranks among
    /// the other axes.
    pub(super) fn of_ranks(&self, op: &'static str, ranks: &[DynArray]) -> Result<Vec<DynArray>> {
        let (shape, len) = (ranks[0].shape(), count(&self.shape()[ranks[0].ndim()..]));
        within_limit(op, len, "elements along one axis", i32::MAX as u64)?;
        self.selection(Primitive::Select, ranks, vec![self.dtype(); ranks.len()], shape)
    }

    /// The outputs of a primitive of this array and `others`, unless it would pass a limit.
    fn selection(
        &self,
        primitive: Primitive,
        others: &[DynArray],
        dtypes: Vec<DType>,
        shape: &[usize],
    ) -> Result<Vec<DynArray>> {
        let outputs = Vec::from_iter(dtypes.into_iter().map(|dtype| Type::new(dtype, shape)));
        let inputs = Vec::from_iter([self].into_iter().chain(others));
        DynArray::several_within_limits(&outputs, primitive, &inputs, true)
            .map_err(|error| error.about(Culprit::new(self.dtype(), self.shape())))
    }
}
