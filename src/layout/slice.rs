//! Basic indexing, with Python's meaning: `ops` passes a layout and some [`Slice`]s, and gets the
//! layout of the view.

use std::ops::{Range, RangeFrom, RangeFull, RangeTo};

use super::lmad::{Axis, AxisList, Layout};
use crate::error::{Error, Result};

/// A part of an [`Index`](crate::Index) that is no array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slice {
    /// Picks one position and removes the axis. A negative one counts from the end.
    At(i64),
    /// Python's `start:stop:step`.
    Range {
        /// The first position; by default, the end from which `step` leads inward.
        start: Option<i64>,
        /// The position before which to stop; by default, past the other end.
        stop: Option<i64>,
        /// The distance between positions, negative to go backward.
        step: i64,
    },
    /// Inserts an axis of length 1.
    NewAxis,
    /// Python's `...`: all the axes that the other parts leave over.
    Ellipsis,
}

fn range(start: Option<i64>, stop: Option<i64>, step: i64) -> Slice {
    Slice::Range { start, stop, step }
}

fn position(index: impl TryInto<i64>) -> i64 {
    index.try_into().unwrap_or(i64::MAX)
}

/// Converts a kind of range to a slice, both alone and paired with a step.
macro_rules! ranges {
    ($($type:ty, |$range:pat_param| $start:expr, $stop:expr;)*) => {$(
        impl From<($type, i64)> for Slice {
            fn from(($range, step): ($type, i64)) -> Slice {
                range($start, $stop, step)
            }
        }
        impl From<$type> for Slice {
            fn from(range: $type) -> Slice {
                (range, 1).into()
            }
        }
    )*};
}

macro_rules! positions {
    ($($int:ty),*) => {$(
        impl From<$int> for Slice {
            fn from(index: $int) -> Slice {
                Slice::At(position(index))
            }
        }
        ranges! {
            Range<$int>, |r| Some(position(r.start)), Some(position(r.end));
            RangeFrom<$int>, |r| Some(position(r.start)), None;
            RangeTo<$int>, |r| None, Some(position(r.end));
        }
    )*};
}

positions!(i32, i64, isize, usize);
ranges!(RangeFull, |_| None, None;);

impl Layout {
    pub fn slice(&self, op: &'static str, index: &[Slice]) -> Result<Layout> {
        let takes_axis = |part: &&Slice| matches!(part, Slice::At(_) | Slice::Range { .. });
        let taken = index.iter().filter(takes_axis).count();
        let Some(left_over) = self.rank().checked_sub(taken) else {
            let reason = format!("{taken} indices are too many for shape {:?}", self.shape());
            return Err(Error::invalid(op, reason));
        };
        if index.iter().filter(|&&part| part == Slice::Ellipsis).count() > 1 {
            return Err(Error::invalid(op, "an index can have only one ellipsis"));
        }

        let (mut offset, mut axes, mut axis) = (self.offset, AxisList::new(), 0);
        for &part in index {
            match part {
                Slice::NewAxis => axes.push(Axis::UNIT),
                Slice::Ellipsis => {
                    axes.extend_from_slice(&self.axes[axis..axis + left_over]);
                    axis += left_over;
                }
                Slice::At(index) => {
                    let Axis { size: len, stride } = self.axes[axis];
                    if !(-(len as i64)..len as i64).contains(&index) {
                        return Err(Error::Index { op, index, axis, len });
                    }
                    offset += index.rem_euclid(len as i64) * stride;
                    axis += 1;
                }
                Slice::Range { step: 0, .. } => {
                    return Err(Error::invalid(op, format!("the step along axis {axis} is zero")));
                }
                Slice::Range { start, stop, step } => {
                    let Axis { size: len, stride } = self.axes[axis];
                    let (first, size) = resolve(start, stop, step, len as i64);
                    offset += first * stride;
                    // A step that overflows reaches no second element.
                    axes.push(Axis::new(size, stride.wrapping_mul(step)));
                    axis += 1;
                }
            }
        }
        axes.extend_from_slice(&self.axes[axis..]);
        Ok(Layout { offset, axes })
    }
}

/// The first position of a range along an axis of length `len`, and how many it has.
fn resolve(start: Option<i64>, stop: Option<i64>, step: i64, len: i64) -> (i64, usize) {
    let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
    let (from, to) = if step > 0 { (low, high) } else { (high, low) };
    let clamp = |bound: i64| (if bound < 0 { bound + len } else { bound }).clamp(low, high);
    let (first, end) = (start.map_or(from, clamp), stop.map_or(to, clamp));
    let distance = ((end - first) * step.signum()).max(0) as u64;
    (first.max(0), distance.div_ceil(step.unsigned_abs()) as usize)
}
