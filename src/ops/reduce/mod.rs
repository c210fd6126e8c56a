//! Reductions and scans.

mod closure;
mod reductions;
mod scan;
mod statistics;

pub(crate) use closure::{is_tracing, undisturbed};
pub(crate) use reductions::Over;
pub use scan::Scan;
