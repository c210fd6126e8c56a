//! The typed forms of convolutions, short-time transforms and filters.

use super::algebra::on_pairs;
use super::methods::forward;
use super::{Array, ComplexFloat, Float, or_panic};
use crate::device::Device;
use crate::dtype::{Element, Inexact, Number};
use crate::ops::{Axes, DynArray, IntoAxis, Overlap, Pad, Stft, WindowFunction};
use crate::trace::ConvolveMethod;

/// Convolutions; see [`DynArray::convolve`]. Integers are exact, and wrap.
impl<T: Number> Array<T> {
    on_pairs! {
        /// The linear convolution. A filter with fewer axes works on the last axes of a batch, and
        /// one of shape `[h, w, 1]` on each channel of an `[H, W, 3]` image.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let (x, taps) = (gpu.array(&[1, 2, 3], 3)?, gpu.array(&[1, 10], 2)?);
        /// assert_eq!(x.convolve(&taps, Overlap::Full).to_vec()?, [1, 12, 23, 30]);
        /// assert_eq!(x.correlate(&taps, Overlap::Valid).to_vec()?, [21, 32]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn convolve(overlap: Overlap);
        /// The convolution with `other` reversed and conjugated.
        fn correlate(overlap: Overlap);
        /// [`convolve`](Self::convolve) by a method of your choice. Integers refuse transforms.
        fn convolve_with(overlap: Overlap, method: ConvolveMethod);
        /// [`correlate`](Self::correlate) by a method of your choice. Integers refuse transforms.
        fn correlate_with(overlap: Overlap, method: ConvolveMethod);
    }

    /// The convolution of each matrix in the last two axes with the matrix `filter`. `boundary` says
    /// what lies beyond the edges.
    ///
    /// # Panics
    /// When the shapes do not fit together.
    #[track_caller]
    #[must_use]
    pub fn convolve2d(
        &self,
        filter: impl AsRef<Array<T>>,
        overlap: Overlap,
        boundary: Pad<T>,
    ) -> Array<T> {
        Array::or_panic(self.inner.convolve2d(filter.as_ref(), overlap, boundary.map(Into::into)))
    }

    /// [`convolve2d`](Self::convolve2d) with `filter` reversed and conjugated.
    ///
    /// # Panics
    /// When the shapes do not fit together.
    #[track_caller]
    #[must_use]
    pub fn correlate2d(
        &self,
        filter: impl AsRef<Array<T>>,
        overlap: Overlap,
        boundary: Pad<T>,
    ) -> Array<T> {
        Array::or_panic(self.inner.correlate2d(filter.as_ref(), overlap, boundary.map(Into::into)))
    }
}

impl<T: Inexact> Array<T> {
    on_pairs! {
        /// The convolution along some axes, by Fourier transforms. The other axes broadcast.
        fn fftconvolve(overlap: Overlap, axes: impl Into<Axes>);
    }

    forward! {
        /// The filter `a[0] y[n] = b[0] x[n] + b[1] x[n-1] + ... - a[1] y[n-1]` along an axis, from
        /// rest. `a` has one or two coefficients.
        ///
        /// ```
        /// # let gpu = wgarray::Device::new()?;
        /// let average = gpu.full(3, 8f32).lfilter(&[0.5], &[1.0, -0.5], 0);
        /// assert_eq!(average.to_vec()?, [4.0, 6.0, 7.0]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn lfilter(b: &[f64], a: &[f64], axis: impl IntoAxis) -> T;
    }

    /// [`lfilter`](Self::lfilter) from the state `zi`, and the final state; see
    /// [`DynArray::lfilter_with_state`].
    ///
    /// # Panics
    /// When the coefficients are not of such a filter, or the axis or the state does not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn lfilter_with_state(
        &self,
        b: &[f64],
        a: &[f64],
        axis: impl IntoAxis,
        zi: impl AsRef<Array<T>>,
    ) -> (Array<T>, Array<T>) {
        let (y, state) = or_panic(self.inner.lfilter_with_state(b, a, axis, zi.as_ref()));
        (Array::new(y), Array::new(state))
    }
}

impl<T: Inexact<Part: Float>> Array<T> {
    forward! {
        /// The spectrum of each frame of a signal; see [`Stft`]. The frequencies take the place of the
        /// signal's axis, and the frames are a new last axis.
        #[doc(alias = "spectrogram")]
        fn stft(frames: impl Into<Stft>) -> <T::Part as Float>::Complex;
    }
}

impl<T: ComplexFloat> Array<T> {
    /// Undoes the [`stft`](Array::stft) of a real signal.
    ///
    /// # Panics
    /// When the frames do not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn istft(&self, frames: impl Into<Stft>) -> Array<<T as Element>::Part> {
        Array::or_panic(self.inner.istft(frames).and_then(|signal| signal.real()))
    }

    /// Undoes the [`stft`](Array::stft) of a complex signal, whose spectra have both sides.
    ///
    /// # Panics
    /// When the frames do not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn istft_complex(&self, frames: impl Into<Stft>) -> Array<T> {
        Array::or_panic(self.inner.istft(frames.into().onesided(false)))
    }
}

impl Device {
    /// A window of `len` samples: `periodic` for spectra, or else symmetric, for designing filters.
    ///
    /// # Panics
    /// When there are more than 2^26 samples.
    #[track_caller]
    #[must_use]
    pub fn get_window<T: Float>(
        &self,
        window: WindowFunction,
        len: usize,
        periodic: bool,
    ) -> Array<T> {
        Array::or_panic(DynArray::get_window(self, window, len, periodic, T::DTYPE))
    }
}
