"""Convolutions, short-time transforms and filters, under the names of `scipy.signal`."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _calls
from ._arguments import refuse
from ._array import ndarray
from ._asarray import as_float, asarray, asarray_like, common_arrays
from ._device import Device, on
from ._dtypes import default_float

__all__ = [
    "convolve", "convolve2d", "correlate", "correlate2d", "fftconvolve", "get_window", "istft",
    "lfilter", "medfilt", "oaconvolve", "stft",
]  # fmt: skip


def _pair(in1: ArrayLike, in2: ArrayLike, ndim: int | None = None) -> tuple[ndarray, ndarray]:
    """The operands of a convolution, which SciPy does not broadcast."""
    first, second = common_arrays(in1, in2)
    if first.ndim != second.ndim:
        raise ValueError("in1 and in2 should have the same dimensionality")
    if ndim not in (None, first.ndim):
        raise ValueError(f"in1 and in2 must have {ndim} axes")
    return first, second


def _slide(call: Callable[..., ndarray], in1: ArrayLike, in2: ArrayLike, *how: Any) -> ndarray:
    first, second = _pair(in1, in2)
    # For two vectors the core follows NumPy, whose "same" is the longer one's length.
    if first.ndim == 1 and first.size < second.size:
        return call(first[None], second[None], *how)[0]
    return call(first, second, *how)


def convolve(in1: ArrayLike, in2: ArrayLike, mode: Any = "full", method: Any = "auto") -> ndarray:
    """The linear convolution of two arrays with as many axes."""
    return _slide(_calls.convolve, in1, in2, mode, method)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: Any = "full", method: Any = "auto") -> ndarray:
    """The convolution with `in2` reversed and conjugated."""
    return _slide(_calls.correlate, in1, in2, mode, method)


def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: Any = "full", axes: int | Sequence[int] | None = None
) -> ndarray:
    """The convolution along `axes`, by Fourier transforms. The other axes broadcast."""
    first, second = map(as_float, _pair(in1, in2))
    return _calls.fftconvolve(first, second, mode, axes)


oaconvolve = fftconvolve


def convolve2d(
    in1: ArrayLike, in2: ArrayLike, mode: Any = "full", boundary: Any = "fill", fillvalue: Any = 0
) -> ndarray:
    """The convolution of two matrices, with `in1` extended by "fill", "wrap" or "symm"."""
    first, second = _pair(in1, in2, 2)
    return _calls.convolve2d(first, second, mode, boundary, fillvalue)


def correlate2d(
    in1: ArrayLike, in2: ArrayLike, mode: Any = "full", boundary: Any = "fill", fillvalue: Any = 0
) -> ndarray:
    """`convolve2d` with `in2` reversed and conjugated."""
    first, second = _pair(in1, in2, 2)
    return _calls.correlate2d(first, second, mode, boundary, fillvalue)


def medfilt(volume: ArrayLike, kernel_size: int | Sequence[int] | None = None) -> ndarray:
    """The median of the window around each element, with zeros beyond the edges."""
    size = 3 if kernel_size is None else kernel_size
    if np.any(np.remainder(size, 2) != 1):
        raise ValueError("each element of kernel_size should be odd")
    return _calls.median_filter(asarray(volume), size, "constant")


def get_window(
    window: Any, Nx: int, fftbins: bool = True, *, device: Device | None = None
) -> ndarray:
    """A window of `Nx` samples that has no parameters: periodic with `fftbins`, or symmetric."""
    refuse("signal.get_window", window=None if isinstance(window, str) else window)
    with on(device):
        return _calls.get_window(window, Nx, fftbins, default_float())


def _window(function: str, window: Any, x: ndarray) -> Any:
    refuse(f"signal.{function}", window=window if isinstance(window, tuple) else None)
    if isinstance(window, str):
        return window.removesuffix("_periodic")
    return asarray_like(x.real, window)


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: bool = False,
    return_onesided: bool = True,
    boundary: Any = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Any = "spectrum",
) -> tuple[ndarray, ndarray, ndarray]:
    """The frequencies, the times and the spectra of overlapping frames of `x`."""
    refuse("signal.stft", detrend=detrend or None)
    signal = as_float(x)
    weights = _window("stft", window, signal)
    if nperseg is None:
        nperseg = 256 if isinstance(weights, str) else len(weights)
    length = signal.shape[np.lib.array_utils.normalize_axis_index(axis, signal.ndim)]
    if isinstance(weights, str) and nperseg > length:
        warnings.warn(f"nperseg is cut from {nperseg} to the signal's {length}", stacklevel=2)
        nperseg = length
    step = nperseg - (nperseg // 2 if noverlap is None else noverlap)
    onesided = return_onesided and signal.dtype.kind != "c"
    extension = boundary or "none"
    spectra = _calls.stft(
        signal, fs, weights, nperseg, noverlap, nfft, onesided, extension, padded, axis, scaling
    )
    frequencies = _calls.rfftfreq if onesided else _calls.fftfreq
    with on(spectra.device):
        f = frequencies(nfft or nperseg, 1 / fs, dtype=spectra.real.dtype)
    return f, _times(spectra, -1, 0 if boundary else nperseg / 2, step, fs), spectra


def istft(
    Zxx: ArrayLike,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Any = "spectrum",
) -> tuple[ndarray, ndarray]:
    """The times and the signal whose `stft` is `Zxx`."""
    spectra = as_float(Zxx)
    frames = _window("istft", window, spectra), nperseg, noverlap, nfft
    signal = _calls.istft(
        spectra, fs, *frames, input_onesided, bool(boundary), time_axis, freq_axis, scaling
    )
    time, frequency = time_axis % spectra.ndim, freq_axis % spectra.ndim
    return _times(signal, time - (frequency < time), 0, 1, fs), signal


def _times(x: ndarray, axis: int, first: float, step: int, fs: float) -> ndarray:
    """The time of each position along an axis of `x`, given in samples."""
    with on(x.device):
        positions = _calls.arange(0, x.shape[axis], 1, dtype=x.real.dtype)
    return (positions * step + first) / fs


@overload
def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: None = None
) -> ndarray: ...
@overload
def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, *, zi: ArrayLike
) -> tuple[ndarray, ndarray]: ...
def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None
) -> ndarray | tuple[ndarray, ndarray]:
    """The output of a linear filter, and with the initial state `zi` also its final state.

    Only the first two of `a` may be nonzero. Both `a` and `b` are real, and are read on the host.
    """
    signal = as_float(x)
    numerator, denominator = (np.atleast_1d(np.asarray(c)).tolist() for c in (b, a))
    refuse("signal.lfilter", a=denominator if any(denominator[2:]) else None)
    if zi is None:
        return _calls.lfilter(numerator, denominator, signal, axis)
    return _calls.lfilter_with_state(numerator, denominator, signal, asarray_like(signal, zi), axis)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
