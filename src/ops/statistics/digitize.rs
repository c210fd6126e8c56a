//! The place of each element among edges that increase or decrease.

use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::ops::{DynArray, Side, common_device};

impl DynArray {
    /// For each element, the `i32` number of the edges in `bins` that come before it. A bin holds
    /// its lower edge, or with `right` its upper edge. The edges may increase or decrease; any that
    /// do both are an error when a result is read.
    pub fn digitize(&self, bins: impl AsRef<DynArray>, right: bool) -> Result<DynArray> {
        self.digitized(bins.as_ref(), if right { Side::Left } else { Side::Right })
    }

    fn digitized(&self, bins: &DynArray, side: Side) -> Result<DynArray> {
        let op = "digitize";
        common_device(op, [self, bins])?;
        bins.check_points(op, "bins", 0)?;
        if self.dtype().kind() == Kind::Complex {
            return Err(Error::DType { op, dtype: self.dtype() });
        }
        let len = bins.shape()[0];
        if len < 2 {
            return bins.searchsorted(self, side);
        }
        let [first, last] = [0, len - 1].map(|n| bins.narrowed(0, n, 1).reshaped(&[]));
        let (falls, before) = (last.less(first)?, bins.predecessors()?);
        let is_in_order = falls.select(before.greater_equal(bins)?, before.less_equal(bins)?)?;
        let reason = |n| format!("bins must be monotonic, but element {n} is out of order");
        let rising = falls.select(bins.flip(0)?, bins)?;
        let places =
            rising.unless(op, &is_in_order.logical_not()?, reason)?.searchsorted(self, side)?;
        falls.select(places.negative()?.add(len)?, places)
    }
}
