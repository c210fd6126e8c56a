//! Parts of an array that may reach outside it, where they are zero. The transposes of pads, scans
//! and convolutions take such parts.

use crate::error::Result;
use crate::ops::{DynArray, Pad};

/// The part of `x` of this `shape` that begins at `starts`, with zeros wherever that lies outside `x`.
pub(super) fn cropped(x: &DynArray, starts: &[i64], shape: &[usize]) -> Result<DynArray> {
    let (mut inside, mut widths) = (x.clone(), Vec::new());
    for (axis, (&start, &len)) in starts.iter().zip(shape).enumerate() {
        let [from, to] = [start, start + len as i64].map(|at| at.clamp(0, x.shape()[axis] as i64));
        let (before, kept) = ((from - start).clamp(0, len as i64) as usize, (to - from) as usize);
        inside = inside.narrowed(axis, from as usize, kept);
        widths.push([before, len - before - kept]);
    }
    inside.pad(&widths, Pad::Constant(false.into()))
}

/// `x` with each element taken from `by` places further along an axis, and with zeros past the end.
pub(super) fn shifted(x: &DynArray, axis: usize, by: i64) -> Result<DynArray> {
    let mut starts = vec![0; x.ndim()];
    starts[axis] = by;
    cropped(x, &starts, x.shape())
}
