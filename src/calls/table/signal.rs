//! Convolutions and signal processing.

use super::common::{Two, all};
use crate::calls::convert::{Boundary2d, Numbers, Spectra, Weights};
use crate::calls::operation::operations;
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result};
use crate::ops::{Axes, DynArray, Extension, Overlap, Pad, Stft, WindowFunction};
use crate::trace::ConvolveMethod;

const FILL: Boundary2d = Boundary2d(None);
const HANN: Weights = Weights::Named(WindowFunction::Hann);

fn border(Boundary2d(mode): Boundary2d, fill: Scalar) -> Pad {
    mode.unwrap_or(Pad::Constant(fill))
}

/// What `stft` and `istft` have in common.
fn frames(
    nperseg: usize,
    window: Weights,
    [noverlap, nfft]: [Option<usize>; 2],
    scaling: Spectra,
    fs: f64,
) -> Stft {
    let frames = match window {
        Weights::Named(window) => Stft::new(nperseg).window(window),
        Weights::Own(weights) => Stft::new(nperseg).weights(weights),
    };
    let frames = noverlap.into_iter().fold(frames, Stft::overlap);
    let frames = nfft.into_iter().fold(frames, Stft::fft_length);
    if matches!(scaling, Spectra::Density) { frames.psd(fs) } else { frames }
}

/// The signal of spectra whose axes of frequency and time lie anywhere. The signal's axis takes the
/// place of the time axis.
fn istft(spectra: &DynArray, [freq, time]: [usize; 2], frames: Stft) -> Result<DynArray> {
    if freq == time {
        return Err(Error::invalid("istft", "time_axis and freq_axis must differ"));
    }
    let axis = freq - usize::from(time < freq);
    let signal = spectra.moveaxis(time, -1)?.istft(frames.axis(axis))?;
    signal.moveaxis(axis, time - usize::from(freq < time))
}

operations! { |gpu|
    /// The linear convolution; floats are summed directly by default. For an `[H, W, 3]` image, `v` is `[h, w, 1]`.
    convolve(a: DynArray, v: DynArray, mode: Overlap = Overlap::Full, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.convolve_with(v, mode, method)
    }
    /// The convolution with `v` reversed and conjugated.
    correlate(a: DynArray, v: DynArray, mode: Overlap = Overlap::Valid, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.correlate_with(v, mode, method)
    }
    /// The convolution of each matrix in the last two axes with the matrix `in2`.
    convolve2d(in1: DynArray, in2: DynArray, mode: Overlap = Overlap::Full, boundary: Boundary2d = FILL, fillvalue: Scalar = 0.into()) {
        in1.convolve2d(in2, mode, border(boundary, fillvalue))
    }
    /// `convolve2d` with `in2` reversed and conjugated.
    correlate2d(in1: DynArray, in2: DynArray, mode: Overlap = Overlap::Full, boundary: Boundary2d = FILL, fillvalue: Scalar = 0.into()) {
        in1.correlate2d(in2, mode, border(boundary, fillvalue))
    }
    /// The convolution along some axes, by Fourier transforms. The other axes broadcast.
    fftconvolve(in1: DynArray, in2: DynArray, mode: Overlap = Overlap::Full, axes: Axes = all()) {
        in1.fftconvolve(in2, mode, axes)
    }
    /// A window of `nx` samples: periodic with `fftbins`, or else symmetric.
    get_window(window: WindowFunction, nx: usize, fftbins: bool = true, dtype: DType = DType::F32) {
        DynArray::get_window(gpu, window, nx, fftbins, dtype)
    }
    /// The spectrum of each frame of `nperseg` samples (by default 256, or the window's): SciPy's `Zxx` alone.
    stft(
        x: DynArray, fs: f64 = 1.0, window: Weights = HANN, nperseg: Option<usize> = None,
        noverlap: Option<usize> = None, nfft: Option<usize> = None, return_onesided: bool = true,
        boundary: Extension = Extension::Zeros, padded: bool = true, axis: isize = -1,
        scaling: Spectra = Spectra::Amplitude
    ) {
        let own = if let Weights::Own(weights) = &window { weights.size() as usize } else { 256 };
        let frames = frames(nperseg.unwrap_or(own), window, [noverlap, nfft], scaling, fs);
        x.stft(frames.onesided(return_onesided).boundary(boundary).padded(padded).axis(axis))
    }
    /// Undoes `stft`, and returns the signal alone.
    istft(
        zxx: DynArray, fs: f64 = 1.0, window: Weights = HANN, nperseg: Option<usize> = None,
        noverlap: Option<usize> = None, nfft: Option<usize> = None, input_onesided: bool = true,
        boundary: bool = true, time_axis: isize = -1, freq_axis: isize = -2,
        scaling: Spectra = Spectra::Amplitude
    ) {
        let axes = [zxx.axis("istft", freq_axis)?, zxx.axis("istft", time_axis)?];
        let bins = zxx.shape()[axes[0]];
        let own = if input_onesided { 2 * bins.saturating_sub(1) } else { bins };
        let frames = frames(nperseg.unwrap_or(own), window, [noverlap, nfft], scaling, fs);
        let boundary = if boundary { Extension::Zeros } else { Extension::None };
        istft(&zxx, axes, frames.onesided(input_onesided).boundary(boundary))
    }
    /// The output of a linear filter with one or two coefficients in `a`, from rest or from the state `zi`.
    lfilter(b: Numbers, a: Numbers, x: DynArray, axis: isize = -1, zi: Option<DynArray> = None) {
        match zi {
            Some(zi) => x.lfilter_with_state(b.listed(), a.listed(), axis, zi).map(|(y, _)| y),
            None => x.lfilter(b.listed(), a.listed(), axis),
        }
    }
    /// The output of `lfilter` from the state `zi`, and the final state.
    lfilter_with_state(b: Numbers, a: Numbers, x: DynArray, zi: DynArray, axis: isize = -1) -> Two {
        x.lfilter_with_state(b.listed(), a.listed(), axis, zi)
    }
}
