//! Fourier transforms, convolution and filters.

mod convolve;
mod fourier;
mod layers;
mod lfilter;
mod stft;
mod transposed;
mod window;

pub use convolve::Overlap;
pub use fourier::{Fft, Norm};
pub use layers::Conv;
pub use stft::{Extension, Stft};
pub use window::WindowFunction;
