//! The operations that are not elementwise, under the names and keywords of the Python Array API
//! standard, or NumPy's where the standard has none.
//!
//! Each file has the rows of one topic. A row gives the parameters and defaults, and hands the
//! arguments to `DynArray`. `lookup` reads the rows, so each becomes a function in every binding.

mod common;
pub(super) mod create;
#[cfg(feature = "eig")]
pub(super) mod eig;
pub(super) mod elements;
pub(super) mod fourier;
pub(super) mod index;
pub(super) mod linalg;
pub(super) mod ndimage;
pub(super) mod nn;
pub(super) mod order;
pub(super) mod products;
pub(super) mod random;
pub(super) mod reduce;
pub(super) mod scan;
pub(super) mod shape;
pub(super) mod signal;
pub(super) mod sparse;
pub(super) mod statistics;
pub(super) mod windows;
