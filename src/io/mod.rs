//! Arrays to and from other libraries' types and files. Each has a cargo feature.

#[cfg(any(feature = "npy", feature = "safetensors"))]
mod failure;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
#[cfg(all(any(feature = "npy", feature = "safetensors"), not(target_family = "wasm")))]
pub(crate) mod replace;
#[cfg(feature = "safetensors")]
mod safetensors;

#[cfg(feature = "npy")]
pub use npy::{NpzReader, NpzWriter};
#[cfg(feature = "safetensors")]
pub use safetensors::{SafetensorsReader, SafetensorsWriter};
