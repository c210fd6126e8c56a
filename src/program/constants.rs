//! Names for the constant arrays that Fourier transforms read. A plan asks for them by name, and
//! the device keeps them between evaluations.

use crate::dtype::DType;

/// The longest spectrum of a chirp that the host computes, which saves compiling kernels for it.
const HOST_SPECTRUM: usize = 1 << 15;

/// A constant vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constants {
    pub formula: Formula,
    pub dtype: DType,
    pub len: usize,
}

impl Constants {
    /// Whether kernels compute the vector, and not the host.
    pub fn needs_device(self) -> bool {
        matches!(self.formula, Formula::ChirpSpectrum { .. }) && self.len > HOST_SPECTRUM
    }
}

/// What element `k` of some [`Constants`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    /// e^(-2πi·k·step/order).
    Roots { order: usize, step: usize },
    /// Where the stages of a transform leave result `k`: at `k` with its digits reversed.
    DigitReversal,
    /// e^(-πi·k²/len).
    Chirp,
    /// The transform, divided by its length, of the conjugate of a shorter chirp on both sides of 0.
    ChirpSpectrum { chirp_len: usize },
}
