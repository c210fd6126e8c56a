//! Scans: `passes` chooses the launches, `tiling` their shape, and `look_back` is the form of one pass.

mod look_back;
mod passes;
mod tiling;

pub(crate) use passes::Scan;
