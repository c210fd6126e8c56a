//! The distinct elements of an array. Every NaN is distinct, as in the Array API standard.

use crate::device::Pending;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Layout;
use crate::ops::{DynArray, Side, Sort, common_device, numberable};

/// What `unique_all` gives, under the standard's names.
#[derive(Clone, Debug)]
pub struct UniqueAll<V = DynArray, I = DynArray> {
    /// The distinct elements, in order.
    pub values: V,
    /// The flat position at which each first occurs.
    pub indices: I,
    /// For each element of the array, its position among the values.
    pub inverse_indices: I,
    /// How often each value occurs.
    pub counts: I,
}

impl DynArray {
    /// The distinct elements, in order.
    #[doc(alias = "unique")]
    pub fn unique_values(&self) -> Pending<DynArray> {
        self.unique(false).map(|[values, ..]| values)
    }

    /// The distinct elements, and how often each occurs.
    pub fn unique_counts(&self) -> Pending<(DynArray, DynArray)> {
        self.unique(false).map(|[values, .., counts]| (values, counts))
    }

    /// The distinct elements, and the position among them of each element of this array.
    pub fn unique_inverse(&self) -> Pending<(DynArray, DynArray)> {
        self.unique(true).map(|[values, _, inverse, _]| (values, inverse))
    }

    /// The distinct elements, with their first positions, the inverse and the counts.
    pub fn unique_all(&self) -> Pending<UniqueAll> {
        self.unique(true).map(|[values, indices, inverse_indices, counts]| UniqueAll {
            values,
            indices,
            inverse_indices,
            counts,
        })
    }

    /// Whether each element equals any of `set`.
    pub fn isin(&self, set: impl AsRef<DynArray>) -> Result<DynArray> {
        common_device("isin", [self, set.as_ref()])?;
        let set = set.as_ref().flatten()?.reorder("isin", None, Sort::along(0))?;
        numberable("isin", set.size())?;
        // A cast keeps each element that the set could have, and the last comparison is exact.
        let dtype = set.dtype().exact_common(self.dtype()).unwrap_or(set.dtype().widened());
        let places = set.cast(dtype).places(&self.cast(dtype), Side::Left)?;
        if set.size() == 0 {
            return Ok(places.cast(DType::Bool));
        }
        set.at(&places.cast(DType::U32)).equal(self)
    }

    /// The four fields of a [`UniqueAll`]. They are lazy, so those that are dropped cost nothing. If
    /// no `positions` are wanted, the elements are sorted without them.
    fn unique(&self, positions: bool) -> Pending<[DynArray; 4]> {
        let (op, shape) = ("unique", self.node.shape.clone());
        Pending::counting(&self.device, || {
            let flat = self.flatten()?;
            let order = flat.order(op, Sort::along(0))?.cast(DType::U32);
            let sorted = if positions { flat.at(&order) } else { flat.sort(0)? };
            let (starts, len) = (sorted.differs_from_neighbour(1)?, flat.shape()[0]);
            Ok((vec![starts.count(op)?], move |counts: &[usize]| {
                let firsts = starts.true_positions(counts[0])?;
                let next = firsts.roll(-1, 0)?;
                let counts = next.equal(0)?.select(len, next)?.subtract(&firsts)?;
                let inverse =
                    starts.cumulative_sum_as(0, DType::I32)?.subtract(1)?.placed(&order, len);
                let [indices, counts] = [order.at(&firsts), counts].map(|x| x.cast(DType::I32));
                Ok([sorted.at(&firsts), indices, inverse.reshaped(&shape), counts])
            }))
        })
    }

    /// Whether each element of a vector differs from the one before it, or with a `shift` of -1
    /// from the one after it. One that has no such neighbour does.
    pub(crate) fn differs_from_neighbour(&self, shift: isize) -> Result<DynArray> {
        let end = if shift > 0 { 0 } else { self.size().saturating_sub(1) };
        let is_end = DynArray::iota(&self.device, Layout::dense(self.shape())).equal(end)?;
        self.not_equal(self.roll(shift, 0)?)?.logical_or(is_end)
    }
}
