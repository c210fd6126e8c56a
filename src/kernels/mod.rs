//! A file or a folder for each [`Algorithm`]. An algorithm takes a [`Job`] that fits one launch,
//! chooses a kernel shape for the device, and appends commands to a program. `split` calls them.

mod algorithm;
mod atomic_scatter;
mod attention;
mod bind;
mod builder;
mod filter;
mod flat;
mod fold;
mod fourier;
mod launch;
pub(crate) mod linalg;
mod map;
mod product;
mod raw;
mod reduce;
mod rowwise;
mod scan;
mod select;
mod sort;
mod stage;
#[cfg(test)]
mod tests;
mod transpose;
mod vectors;
mod work;

pub(crate) use algorithm::{Algorithm, Job, Pattern, Traits};
pub(crate) use atomic_scatter::AtomicScatter;
pub(crate) use attention::Attention;
pub(crate) use builder::Builder;
pub(crate) use filter::{Filter, MAX_WINDOWS, Window};
pub(crate) use fourier::{Fft, RealSide, Stockham, digit_reversal, radices};
pub(crate) use launch::MAX_GRID_SIDE;
pub(crate) use map::Map;
pub(crate) use product::Product;
pub(crate) use raw::Raw;
pub(crate) use reduce::Reduce;
pub(crate) use rowwise::Rowwise;
pub(crate) use scan::Scan;
pub(crate) use select::{Rank, Tally, Top};
pub(crate) use sort::Sort;
pub(crate) use stage::{Operand, Stage};
