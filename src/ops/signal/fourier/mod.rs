//! Fourier transforms of any length.

mod plan;
mod tables;
mod transforms;

pub(super) use plan::smooth_length;
pub use transforms::{Fft, Norm};
