//! Sorting by several keys.

use crate::error::{Error, Result};
use crate::ops::{DynArray, IntoAxis, Private, common_device};

impl DynArray {
    /// The `i32` positions along an axis that sort by the last of `keys`, then among equals by the
    /// one before, and so on. The keys have one shape and any dtypes. The sort is stable.
    pub fn lexsort(keys: &[impl AsRef<DynArray>], axis: impl IntoAxis) -> Result<DynArray> {
        lexsort(&Vec::from_iter(keys.iter().map(AsRef::as_ref)), axis.signed(Private))
    }
}

fn lexsort(keys: &[&DynArray], axis: isize) -> Result<DynArray> {
    let op = "lexsort";
    common_device(op, keys.iter().copied())?;
    let (axis, shape) = (keys[0].axis(op, axis)?, keys[0].shape());
    if let Some(other) = keys.iter().find(|key| key.shape() != shape) {
        let reason = format!("keys of shapes {shape:?} and {:?} differ", other.shape());
        return Err(Error::invalid(op, reason));
    }
    keys[1..].iter().try_fold(keys[0].argsort(axis)?, |order, key| {
        order.sort_by_key(key.take_along_axis(&order, axis)?, axis)
    })
}
