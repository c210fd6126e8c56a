//! Convolutions and signal processing.

use crate::calls::operation::operations;
use crate::ops::{DynArray, Overlap};
use crate::trace::ConvolveMethod;

operations! { |gpu|
    /// The linear convolution of two vectors or two matrices; by default, summed directly up to 4,096 taps.
    convolve(a: DynArray, v: DynArray, mode: Overlap = Overlap::Full, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.convolve_with(v, mode, method)
    }
    /// The convolution with `v` reversed and conjugated.
    correlate(a: DynArray, v: DynArray, mode: Overlap = Overlap::Valid, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.correlate_with(v, mode, method)
    }
}
