//! Fourier transforms and convolution.

mod convolve;
mod fourier;

pub use convolve::Overlap;
pub use fourier::{Fft, Norm};
