"""Sliding windows, by NumPy, and convolution layers, by a plain loop over their taps."""

from typing import Any

import numpy as np

from .dtypes import promote, widen


def each(given: Any, count: int) -> list[Any]:
    """One value serves for all the axes."""
    listed = list(given) if isinstance(given, list | tuple) else [given]
    return listed * count if len(listed) == 1 else listed


def pairs(padding: Any, count: int) -> list[list[int]]:
    return [each(widths, 2) for widths in each(0 if padding == "valid" else padding, count)]


def halves(total: int) -> list[int]:
    return [max(total, 0) // 2, max(total, 0) - max(total, 0) // 2]


def sliding_window_view(
    x: np.ndarray, window_shape: Any, axis: Any = None, step: Any = 1, dilation: Any = 1
) -> np.ndarray:
    sizes = each(window_shape, 1)
    axes = range(x.ndim) if axis is None else [a % x.ndim for a in each(axis, 1)]
    steps, gaps = each(step, len(sizes)), each(dilation, len(sizes))
    for size, along, every, gap in zip(sizes, axes, steps, gaps, strict=True):
        x = np.lib.stride_tricks.sliding_window_view(x, max((size - 1) * gap + 1, 0), along)
        x = x[(slice(None),) * along + (slice(None, None, every), ..., slice(None, None, gap))]
    return x


def under(tap: Any, counts: Any, strides: Any, dilations: Any) -> tuple[Any, ...]:
    """The index of the elements that one tap meets, in so many windows along each axis."""
    axes = zip(tap, counts, strides, dilations, strict=True)
    return (..., *(slice(t * d, t * d + n * s, s) for t, n, s, d in axes))


def conv(
    x: np.ndarray,
    w: np.ndarray,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> np.ndarray:
    dtype, (batch, _, *lengths), (results, channels, *taps) = promote(x, w), x.shape, w.shape
    strides, dilations = np.array(each(stride, len(taps))), np.array(each(dilation, len(taps)))
    extents = (np.array(taps) - 1) * dilations + 1
    if padding == "same":
        reached = (-(-np.array(lengths) // strides) - 1) * strides + extents
        padding = [halves(total) for total in reached - lengths]
    x = np.pad(widen(x.astype(dtype)), [[0, 0], [0, 0], *pairs(padding, len(taps))])
    counts = (x.shape[2:] - extents) // strides + 1
    x = x.reshape(batch, groups, channels, *x.shape[2:])
    w = widen(w.astype(dtype)).reshape(groups, results // groups, channels, *taps)
    sums = np.zeros((batch, groups, results // groups, *counts), x.dtype)
    for tap in np.ndindex(*taps):
        met = x[under(tap, counts, strides, dilations)]
        sums += np.einsum("goc,ngc...->ngo...", w[..., *tap], met)
    return sums.reshape(batch, results, *counts).astype(dtype)


def conv_transpose(
    x: np.ndarray,
    w: np.ndarray,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> np.ndarray:
    dtype, (batch, channels, *lengths), (_, results, *taps) = promote(x, w), x.shape, w.shape
    strides, dilations = np.array(each(stride, len(taps))), np.array(each(dilation, len(taps)))
    extents = (np.array(taps) - 1) * dilations + 1
    full = (np.array(lengths) - 1) * strides + extents
    if padding == "same":
        starts, counts = [halves(total)[0] for total in extents - strides], lengths * strides
    else:
        starts, after = np.transpose(pairs(padding, len(taps)))
        counts = full - starts - after
    counts = counts + each(output_padding, len(taps))
    x = widen(x.astype(dtype)).reshape(batch, groups, channels // groups, *lengths)
    w = widen(w.astype(dtype)).reshape(groups, channels // groups, results, *taps)
    sums = np.zeros((batch, groups, results, *np.maximum(full, starts + counts)), x.dtype)
    for tap in np.ndindex(*taps):
        products = np.einsum("gco,ngc...->ngo...", w[..., *tap], x)
        sums[under(tap, lengths, strides, dilations)] += products
    kept = sums[..., *(slice(s, s + n) for s, n in zip(starts, counts, strict=True))]
    return kept.reshape(batch, groups * results, *counts).astype(dtype)


RULES = {"sliding_window_view": sliding_window_view, "conv": conv, "conv_transpose": conv_transpose}
