"""Fourier transforms, convolutions, image filters and interpolation."""

from typing import Any

import numpy as np

from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import (
    cropped,
    filled,
    flat,
    inexact,
    kind,
    matrices,
    matrix,
    moves,
    numbers,
    or_harsh,
    ranked,
    real,
)

BORDERS = "reflect constant nearest mirror wrap"
NORMS = "backward ortho forward"


def fourier_input(d: Draw, x: Var, name: str) -> Var:
    if name in ("fft.rfft", "fft.rfftn", "fft.ihfft"):
        return real(d, x)
    if name in ("fft.irfft", "fft.irfftn", "fft.hfft", "signal.istft") and kind(x) != "c":
        return d.op("astype", x, "complex64")
    return x


@moves(0.9, "fft ifft rfft irfft hfft ihfft", "fft.")
def transform(d: Draw, x: Var, name: str) -> Var:
    x = fourier_input(d, ranked(d, x), name)
    axis = d.axis(x)
    # Each length is a kernel of its own, so the formula chooses it.
    n = d.form.choice([1, 2, 3, 4, 6, 8, 15, 16, 37])
    if x.value.shape[axis] > 500:
        n = d.form.choice([1000, 1031, 2048, 8192])
    return d.op(name, x, n=n, axis=axis, norm=d.pick(NORMS))


@moves(0.5, "fftn ifftn rfftn irfftn", "fft.")
def transform_axes(d: Draw, x: Var, name: str) -> Var:
    x = fourier_input(d, or_harsh(d, ranked(d, x, 2)), name)
    axes = d.axes(x, d.form.choice([2, 2, 3]))
    lengths = tuple(d.form.choice([2, 3, 4, 6, 8, 15]) for _ in axes)
    return d.op(name, x, s=lengths, axes=axes, norm=d.pick(NORMS))


@moves(0.3, "signal.stft")
def short_time(d: Draw, x: Var, name: str) -> Var:
    x, n = filled(d, x), d.form.choice([4, 6, 8])
    axis = int(np.argmax(x.value.shape))
    require(x.value.shape[axis] >= n)
    options = {"window": d.pick("hann hamming"), "boundary": d.pick("zeros even odd constant none")}
    return d.op(name, x, nperseg=n, noverlap=d.size.randrange(n), axis=axis, **options)


@moves(0.3, "signal.istft")
def short_time_inverse(d: Draw, x: Var, name: str) -> Var:
    x = fourier_input(d, cropped(d, matrices(d, x), 5, 300), name)
    bins, frames = x.value.shape[-2:]
    require(bins > 1 and frames > 1)
    n = 2 * (bins - 1)
    options = {"window": d.pick("boxcar hamming"), "boundary": d.chance(0.5)}
    return d.op(name, x, nperseg=n, noverlap=d.size.randrange(n), **options)


def overlap(d: Draw, first: tuple[int, ...], second: tuple[int, ...]) -> str:
    """The mode of a convolution. For `valid`, one operand must fit inside the other."""
    mode, gaps = d.pick("full same valid"), np.subtract(first, second)
    require(all(first) and all(second) and (mode != "valid" or gaps.min() >= 0 or gaps.max() <= 0))
    return mode


@moves(1.3, "convolve convolve correlate correlate signal.fftconvolve")
def convolve(d: Draw, x: Var, name: str) -> Var:
    x = or_harsh(d, numbers(d, x if x.value.ndim == 2 else flat(d, x)))
    require(x.value.size < 10_000)
    is_long = x.value.ndim == 1 and d.chance(0.3)
    shape = (d.size.randint(100, 300),) if is_long else d.shape(x.value.ndim, False)
    options = {"mode": overlap(d, x.value.shape, shape)}
    if name != "signal.fftconvolve":
        options["method"] = d.pick("auto auto direct fft" if kind(x) in "fc" else "auto")
    return d.op(name, x, or_harsh(d, d.like(x, shape)), **options)


@moves(0.5, "signal.convolve2d signal.correlate2d")
def convolve_matrices(d: Draw, x: Var, name: str) -> Var:
    x, shape = numbers(d, matrices(d, x)), (d.size.randint(1, 4), d.size.randint(1, 4))
    # The library refuses a stack whose last axis is short enough to be an image's channels.
    x = matrix(d, x) if x.value.shape[-1] <= 4 else x
    mode, boundary = overlap(d, x.value.shape[-2:], shape), d.pick("fill wrap symm")
    return d.op(name, x, d.like(x, shape), mode=mode, boundary=boundary, fillvalue=3)


@moves(0.5, "signal.lfilter signal.lfilter_with_state")
def recursive(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x)
    axis, shape = d.axis(x), list(x.value.shape)
    b = [1.0, -0.5, 2.0][: d.form.randint(1, 3)]
    a = [2.0, d.size.choice([-1.5, -1.0, 0.5, 1.5])]
    shape[axis] = max(len(b), len(a)) - 1
    state = [] if name == "signal.lfilter" else [d.like(x, tuple(shape))]
    return d.op(name, b, a, x, *state, axis=axis)


@moves(0.5, "gradient trapezoid")
def calculus(d: Draw, x: Var, name: str) -> Var:
    x, spacing = numbers(d, filled(d, x)), d.size.choice([0.5, 1.0, 3.0])
    if name == "trapezoid":
        return d.op(name, x, dx=spacing, axis=d.axis(x))
    axes = d.axes(x, d.form.randint(1, 2))
    return d.op(name, x, spacing=spacing, axis=axes, edge_order=d.form.randint(1, 2))


@moves(0.4, "interp")
def interpolate(d: Draw, x: Var, name: str) -> Var:
    """`x` is the points to evaluate at, or the values at the knots."""
    if d.chance(0.5):
        points, values = real(d, x), d.input((d.side() + 1,), "float32")
    else:
        points, values = d.input(d.shape(2, False), "float32"), flat(d, filled(d, x))
    knots = np.cumsum(d.rng.integers(1, 4, values.value.size)) - values.value.size
    return d.op(name, points, d.trace.variable(knots.astype("float32")), values)


@moves(0.3, "colormap")
def colormap(d: Draw, x: Var, name: str) -> Var:
    table = d.input((d.size.randint(2, 6), d.size.randint(3, 4)), "float32")
    return d.op(name, real(d, x), table, d.size.choice([(-8.0, 8.0), (9.0, -2.5)]))


def border(d: Draw) -> dict[str, Any]:
    return {"mode": d.pick(BORDERS), "cval": 3.0}


@moves(
    1.4, "correlate convolve uniform_filter median_filter minimum_filter maximum_filter", "ndimage."
)
def window_filter(d: Draw, x: Var, name: str) -> Var:
    x = numbers(d, filled(d, x))
    axes = tuple(sorted(d.axes(x, d.form.randint(1, 2))))
    sizes = tuple(d.size.randint(1, 4) for _ in axes)
    options = {"origin": tuple(d.size.randint(-(n // 2), (n - 1) // 2) for n in sizes), **border(d)}
    if name in ("ndimage.correlate", "ndimage.convolve"):
        return d.op(name, x, d.like(x, sizes), axes=axes, **options)
    return d.op(name, x if "uniform" in name else real(d, x), sizes, axes=axes, **options)


@moves(0.7, "gaussian_filter sobel laplace", "ndimage.")
def fixed_filter(d: Draw, x: Var, name: str) -> Var:
    x = numbers(d, filled(d, x))
    axes = tuple(sorted(d.axes(x, d.form.randint(1, 2))))
    if name == "ndimage.gaussian_filter":
        return d.op(name, inexact(d, x), d.size.choice([0.5, 1.2]), axes=axes, **border(d))
    axis = [d.size.choice(axes)] if name == "ndimage.sobel" else []
    return d.op(name, x, *axis, axes=axes, **border(d))


@moves(0.8, "map_coordinates affine_transform zoom", "ndimage.")
def resample(d: Draw, x: Var, name: str) -> Var:
    order, x = d.form.randint(0, 1), numbers(d, filled(d, x))
    x, rank = inexact(d, x) if order else x, x.value.ndim
    require(rank <= 3)
    options = {"order": order, "mode": d.pick(f"{BORDERS} grid-constant grid-wrap"), "cval": 3.0}
    if name == "ndimage.zoom":
        return d.op(name, x, [d.size.choice([0.7, 1.0, 1.5, 2.0]) for _ in range(rank)], **options)
    if name == "ndimage.affine_transform":
        rows = [[d.size.randint(-4, 6) / 4 for _ in range(rank)] for _ in range(rank)]
        return d.op(name, x, rows, offset=d.size.randint(-4, 8) / 4, **options)
    quarters = d.rng.integers(-8, 4 * min(max(x.value.shape), 500) + 8, (rank, d.side()))
    coordinates = d.op("multiply", d.trace.variable(quarters.astype("float32")), 0.25)
    return d.op(name, x, coordinates, **options)
