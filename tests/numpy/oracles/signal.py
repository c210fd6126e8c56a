"""`scipy.signal`, computed in double precision."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import signal

from .dtypes import F32, floating, promote, real_of, widen


def double(x: Any) -> Any:
    """Floats in 64 bits, and `bool` as counts. Integers keep their dtype, and so wrap."""
    if not isinstance(x, np.ndarray):
        return x
    return x.astype({"b": "int64", "f": "float64", "c": "complex128"}.get(x.dtype.kind, x.dtype))


def of_equal_rank(function: Callable[..., Any]) -> Callable[..., np.ndarray]:
    """Every method has the same exact result."""

    def run(a: np.ndarray, v: np.ndarray, mode: str, method: str = "") -> np.ndarray:
        dtype, v = promote(a, v), v.reshape((1,) * (a.ndim - v.ndim) + v.shape)
        a, v = (double(x.astype(dtype)) for x in (a, v))
        return np.asarray(function(a, v, mode, "direct")).astype(dtype)

    return run


def of_matrices(function: Callable[..., Any]) -> Callable[..., np.ndarray]:
    def run(a: np.ndarray, v: np.ndarray, **options: Any) -> np.ndarray:
        dtype = promote(a, v)
        a, v = (double(x.astype(dtype)) for x in (a, v))
        each = np.array([function(m, v, **options) for m in a.reshape(-1, *a.shape[-2:])])
        return each.reshape(a.shape[:-2] + each.shape[1:]).astype(dtype)

    return run


def fftconvolve(a: np.ndarray, v: np.ndarray, **options: Any) -> np.ndarray:
    dtype = floating(promote(a, v))
    a, v = (double(x.astype(dtype)) for x in (a, v))
    return np.asarray(signal.fftconvolve(a, v, **options)).astype(dtype)


def get_window(window: str, nx: int, fftbins: bool = True, dtype: Any = F32) -> np.ndarray:
    return getattr(signal.windows, window)(nx, sym=not fftbins).astype(dtype)


def quietly(function: Callable[..., Any], x: np.ndarray, options: dict[str, Any]) -> np.ndarray:
    """The last result. SciPy warns of the edge rules that the cases are about."""
    with warnings.catch_warnings(action="ignore"):
        wide = double(x.astype(floating(x.dtype)))
        return function(wide, **{key: double(value) for key, value in options.items()})[-1]


def stft(x: np.ndarray, **options: Any) -> np.ndarray:
    if options.get("boundary") == "none":
        options["boundary"] = None
    return quietly(signal.stft, x, options).astype(np.result_type(floating(x.dtype), "complex64"))


def istft(z: np.ndarray, **options: Any) -> np.ndarray:
    x = quietly(signal.istft, z, options)
    return x.astype(z.dtype if x.dtype.kind == "c" else real_of(z.dtype))


def lfilter_with_state(b: Any, a: Any, x: np.ndarray, zi: np.ndarray, axis: int = -1) -> Any:
    dtype = floating(promote(x, zi))
    x, zi = (widen(part.astype(dtype)) for part in (x, zi))
    return [result.astype(dtype) for result in signal.lfilter(b, a, x, axis, zi)]


def lfilter(b: Any, a: Any, x: np.ndarray, axis: int = -1, zi: Any = None) -> np.ndarray:
    if zi is not None:
        return lfilter_with_state(b, a, x, zi, axis)[0]
    dtype = floating(x.dtype)
    return signal.lfilter(b, a, widen(x.astype(dtype)), axis).astype(dtype)


RULES = {
    "signal.convolve": of_equal_rank(signal.convolve),
    "signal.correlate": of_equal_rank(signal.correlate),
    "signal.convolve2d": of_matrices(signal.convolve2d),
    "signal.correlate2d": of_matrices(signal.correlate2d),
    "signal.fftconvolve": fftconvolve,
    "signal.get_window": get_window,
    "signal.stft": stft,
    "signal.istft": istft,
    "signal.lfilter": lfilter,
    "signal.lfilter_with_state": lfilter_with_state,
}
