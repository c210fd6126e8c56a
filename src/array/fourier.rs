//! The typed forms of Fourier transforms.

use super::methods::forward;
use super::{Array, ComplexFloat, Float};
use crate::device::Device;
use crate::dtype::{Element, Inexact};
use crate::ops::{Axes, DynArray, Fft};

/// Fourier transforms, of any length. They take an axis, axes or an [`Fft`].
impl<T: Inexact<Part: Float>> Array<T> {
    forward! {
        /// The discrete Fourier transform along one axis.
        fn fft(fft: impl Into<Fft>) -> <T::Part as Float>::Complex;
        /// Undoes [`fft`](Self::fft).
        fn ifft(fft: impl Into<Fft>) -> <T::Part as Float>::Complex;
        /// The discrete Fourier transform along several axes.
        #[doc(alias = "fft2")]
        fn fftn(fft: impl Into<Fft>) -> <T::Part as Float>::Complex;
        /// Undoes [`fftn`](Self::fftn).
        fn ifftn(fft: impl Into<Fft>) -> <T::Part as Float>::Complex;
    }
}

impl<T: Float> Array<T> {
    forward! {
        /// The first `n / 2 + 1` elements of the transform, which decide the rest.
        fn rfft(fft: impl Into<Fft>) -> T::Complex;
        /// [`rfft`](Self::rfft) along the last of the axes, and [`fft`](Self::fft) along the others.
        fn rfftn(fft: impl Into<Fft>) -> T::Complex;
        /// Undoes [`hfft`](Array::hfft).
        fn ihfft(fft: impl Into<Fft>) -> T::Complex;
    }
}

impl<T: ComplexFloat> Array<T> {
    forward! {
        /// Undoes [`rfft`](Array::rfft). By default the result has an even length.
        fn irfft(fft: impl Into<Fft>) -> T::Part;
        /// Undoes [`rfftn`](Array::rfftn).
        fn irfftn(fft: impl Into<Fft>) -> T::Part;
        /// The real transform of a signal with Hermitian symmetry, from its first half.
        fn hfft(fft: impl Into<Fft>) -> T::Part;
    }
}

impl<T: Element> Array<T> {
    forward! {
        /// Moves the zero frequency to the middle of each axis.
        fn fftshift(axes: impl Into<Axes>) -> T;
        /// Undoes [`fftshift`](Self::fftshift).
        fn ifftshift(axes: impl Into<Axes>) -> T;
    }
}

/// The frequencies of a transform of `len` samples that are `spacing` apart.
///
/// # Panics
/// When there are no samples, or 2^31 or more.
impl Device {
    /// The frequency of each element that [`fft`](Array::fft) gives.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let hertz = gpu.fftfreq::<f32>(4, 0.125);
    /// assert_eq!(hertz.fftshift(0).to_vec()?, [-4.0, -2.0, 0.0, 2.0]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn fftfreq<T: Float>(&self, len: usize, spacing: f64) -> Array<T> {
        Array::or_panic(DynArray::fftfreq(self, len, spacing, T::DTYPE))
    }

    /// The frequency of each element that [`rfft`](Array::rfft) gives.
    #[track_caller]
    #[must_use]
    pub fn rfftfreq<T: Float>(&self, len: usize, spacing: f64) -> Array<T> {
        Array::or_panic(DynArray::rfftfreq(self, len, spacing, T::DTYPE))
    }
}
