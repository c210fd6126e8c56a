//! Reductions and scans.

mod closure;
mod exponentials;
mod moments;
mod nan;
mod reductions;
mod scan;
mod segments;
mod sums;

#[cfg(feature = "_calls")]
pub use closure::TracedFold;
pub(crate) use reductions::Over;
pub use scan::Scan;
