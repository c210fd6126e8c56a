//! Fourier transforms.

use super::common::all;
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::{Axes, DynArray, Fft, Norm};

type Transform = fn(&DynArray, Fft) -> Result<DynArray>;

/// Runs a Fourier transform. With `lengths` and no `axes`, the last axes are transformed.
fn fft(
    run: Transform,
    x: DynArray,
    lengths: Option<Vec<i64>>,
    axes: Option<Axes>,
    norm: Norm,
) -> Result<DynArray> {
    let last = |lengths: &Vec<i64>| Vec::from_iter(-(lengths.len() as i64)..0).into();
    let fft = Fft::along(axes.or(lengths.as_ref().map(last)).unwrap_or(all())).norm(norm);
    run(&x, lengths.into_iter().fold(fft, Fft::lengths))
}

fn fft1(
    run: Transform,
    x: DynArray,
    len: Option<usize>,
    axis: isize,
    norm: Norm,
) -> Result<DynArray> {
    fft(run, x, len.map(|len| vec![len as i64]), Some(axis.into()), norm)
}

operations! { |gpu|
    /// The discrete Fourier transform of length `n` along an axis.
    fft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::fft, x, n, axis, norm) }
    /// Undoes `fft`.
    ifft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::ifft, x, n, axis, norm) }
    /// The first `n / 2 + 1` elements of the transform of a real array.
    rfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::rfft, x, n, axis, norm) }
    /// Undoes `rfft`, to a real array of length `n`.
    irfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::irfft, x, n, axis, norm) }
    /// The real transform of a signal with Hermitian symmetry, from its first half.
    hfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::hfft, x, n, axis, norm) }
    /// Undoes `hfft`.
    ihfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::ihfft, x, n, axis, norm) }
    /// The discrete Fourier transform of lengths `s` along several axes.
    fftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::fftn, x, s, axes, norm) }
    /// Undoes `fftn`.
    ifftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::ifftn, x, s, axes, norm) }
    /// `rfft` along the last of the axes, and `fft` along the others.
    rfftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::rfftn, x, s, axes, norm) }
    /// Undoes `rfftn`.
    irfftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::irfftn, x, s, axes, norm) }
    /// The frequency of each element of a transform of `n` samples that are `d` apart.
    fftfreq(n: usize, d: f64 = 1.0, dtype: DType = DType::F32) { DynArray::fftfreq(gpu, n, d, dtype) }
    /// As `fftfreq`, for the elements that `rfft` gives.
    rfftfreq(n: usize, d: f64 = 1.0, dtype: DType = DType::F32) { DynArray::rfftfreq(gpu, n, d, dtype) }
    /// Moves the zero frequency to the middle of each axis.
    fftshift(x: DynArray, axes: Axes = all()) { x.fftshift(axes) }
    /// Undoes `fftshift`.
    ifftshift(x: DynArray, axes: Axes = all()) { x.ifftshift(axes) }
}
