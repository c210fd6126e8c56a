//! Arrays to and from other libraries' types and files. Each has a cargo feature.

#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;

#[cfg(feature = "npy")]
pub use npy::{NpzReader, NpzWriter};
