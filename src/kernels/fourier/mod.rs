//! Fourier transforms of rows: the radices of a length, the kernels, and the workgroups of the `gpu` tuning.

mod radices;
mod rows;
mod stockham;

pub(crate) use radices::{digit_reversal, radices};
pub(crate) use rows::{Fft, RealSide};
pub(crate) use stockham::Stockham;
