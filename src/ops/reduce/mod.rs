//! Reductions and scans.

mod closure;
mod moments;
mod reductions;
mod scan;
mod segments;
mod statistics;

pub(crate) use reductions::Over;
pub use scan::Scan;
