"""Bounds for Fourier transforms, filters and interpolation."""

import math
from collections.abc import Callable

import numpy as np
from ml_dtypes import finfo

from oracles.dtypes import F32

from .call import Call, epsilon, is_inexact, largest, magnitude, require
from .elements import copied
from .polynomials import polynomial


def fourier(call: Call) -> float:
    norm = max(float(np.linalg.norm(magnitude(x))) for x in (call.data[0], call.result))
    points = math.prod(call.kwargs.get("s") or [call.kwargs["n"]])
    call.require_in_range(norm * points / 2)
    return 16 * epsilon(call.result.dtype) * norm + 2 * points * call.error + call.tiny


def convolution(call: Call) -> float:
    if call.kwargs.get("method") != "fft" and call.name != "signal.fftconvolve":
        return polynomial(call)
    require(call.is_finite and not call.error)
    call.require_in_range(largest(call.result))
    a, v = map(magnitude, call.data)
    require(a.sum() * v.sum() * (a.size + v.size) ** 2 < float(finfo(F32).max))
    size = np.linalg.norm(a) * v.sum() + a.sum() * np.linalg.norm(v)
    return float(16 * call.inner_eps * size + call.eps * largest(call.result) + call.tiny)


def recursion_gain(call: Call) -> float:
    b, (first, second) = call.args[:2]
    return (sum(map(abs, b)) / abs(first) + len(b)) / (1 - abs(second / first))


# How much a linear map can magnify its largest element, with the options that the moves draw.
# A map that is not listed is a weighted mean, whose gain is 1.
GAINS: dict[str, Callable[[Call], float]] = {
    "gradient": lambda call: 4 / call.kwargs["spacing"],
    "trapezoid": lambda call: call.kwargs["dx"] * call.data[0].shape[call.kwargs["axis"]],
    "signal.lfilter": recursion_gain,
    "signal.lfilter_with_state": recursion_gain,
    # An odd extension can triple an element, and a product of complex numbers mixes their parts.
    "signal.stft": lambda call: 6,
    # The inverse multiplies by the window's sum, and divides by a weight of at least 0.08.
    "signal.istft": lambda call: 25 * call.kwargs["nperseg"],
}


def linear(call: Call) -> float:
    """A linear map whose weights are rounded. It may round to the result's dtype on each axis."""
    gain = GAINS[call.name](call) if call.name in GAINS else 1
    size = max(call.kwargs.get("cval", 0), *map(largest, call.data))
    eps, info = epsilon(call.result.dtype), finfo(call.result.dtype)
    require(4 * gain * size < float(info.max))
    relative = 32 * min(eps, epsilon(F32)) + max(call.result.ndim, 2) * eps
    return gain * (call.inherited + relative * size) + float(info.tiny)


def smoothed(call: Call) -> float:
    """An integer image may differ from SciPy's by 1, except under `uniform_filter`."""
    if is_inexact(call.result):
        return linear(call)
    require(call.name == "ndimage.uniform_filter")
    return 0


def resampled(call: Call) -> float:
    return selected(call) if call.kwargs["order"] == 0 else smoothed(call)


def selected(call: Call) -> float:
    """SciPy copies the elements through `float64`, and has no rule for NaN."""
    (x,) = call.data
    require(not np.isnan(x).any() and (is_inexact(x) or largest(x) < 2**53))
    return copied(call)


def interpolated(call: Call) -> float:
    points, knots, _ = call.args
    require((np.diff(knots.astype(float)) > 0).all() and not np.isnan(points).any())
    return linear(call)


def coloured(call: Call) -> float:
    """An error in an element moves it along the table, by at most the table's steepest slope."""
    (x, table), (low, high) = call.data, call.args[2]
    require(np.isfinite(table).all() and (np.isfinite(x).all() or not call.inherited))
    slope = 2 * largest(table) * len(table) / abs(high - low)
    misplaced = call.inherited + 8 * epsilon(F32) * max(abs(low), abs(high))
    return slope * misplaced + call.inherited + 8 * epsilon(F32) * largest(table)
