//! Fourier transforms, convolution and filters.

mod convolve;
mod fourier;
mod lfilter;
mod stft;
mod window;

pub use convolve::Overlap;
pub use fourier::{Fft, Norm};
pub use stft::{Extension, Stft};
pub use window::WindowFunction;
