//! Reductions and scans.

mod closure;
mod moments;
mod reductions;
mod scan;
mod segments;
mod statistics;

#[cfg(feature = "_calls")]
pub use closure::Traced as TracedFold;
pub(crate) use reductions::Over;
pub use scan::Scan;
