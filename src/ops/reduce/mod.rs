//! Reductions and scans.

mod closure;
mod reductions;
mod scan;
mod statistics;

pub(crate) use reductions::Over;
pub use scan::Scan;
