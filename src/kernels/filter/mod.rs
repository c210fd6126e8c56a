//! Filters: sums of sliding windows times taps, in which neighbouring results share their loads.

mod sides;
mod tiling;
mod windows;

pub(crate) use sides::MAX_WINDOWS;
pub(crate) use windows::{Filter, Window};
