"""Medians, quantiles and percentiles."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _order
from ._arguments import as_indices, axes_of, refuse
from ._array import ndarray
from ._asarray import asarray, float_operand
from ._outputs import write_out
from ._types import Axes
from ._views import expand_dims, moveaxis

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]


_ROUNDINGS: dict[str, tuple[Callable[..., Any], ...]] = {
    "lower": (np.floor,),
    "higher": (np.ceil,),
    "nearest": (np.rint,),
    "midpoint": (np.floor, np.ceil),
}


def median(
    a: ArrayLike,
    axis: Axes = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The middle element, or the mean of the middle two. The input is never overwritten."""
    a = float_operand(a)
    return write_out(_order.reduced(_calls.median(a, axis, keepdims), a, axis, keepdims), out)


def nanmedian(
    a: ArrayLike,
    axis: Axes = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The median of the elements that are not NaN."""
    return write_out(_calls.nanmedian(float_operand(a), axis, keepdims), out)


def _interpolated(
    run: Callable[..., ndarray], a: ArrayLike, q: ArrayLike, axis: Axes, keepdims: bool
) -> ndarray:
    fractions = np.asarray(q).astype(float)
    values = run(float_operand(a), fractions.ravel().tolist(), axis, keepdims)
    return values.reshape(fractions.shape + values.shape[1:])


def _ranked(x: ndarray, q: ArrayLike, axis: Axes, method: str, keepdims: bool) -> ndarray:
    """Quantiles that are elements, or lie midway between two."""
    axes, fractions = axes_of(x, axis), np.asarray(q)
    if not ((fractions >= 0) & (fractions <= 1)).all():
        raise ValueError(f"quantile: {fractions} is not between 0 and 1")
    lines = moveaxis(x, axes, range(len(axes)))
    lines = _calls.sort(lines.reshape((-1, *lines.shape[len(axes) :])), 0)
    ranks = [rounded(fractions * (len(lines) - 1)).astype(int) for rounded in _ROUNDINGS[method]]
    picks = [_calls.take(lines, as_indices(x, rank), 0) for rank in ranks]
    values = picks[0] if len(picks) == 1 else _calls.mean(float_operand(_calls.stack(picks)), 0)
    values = _calls.where(_calls.isnan(lines[-1]), lines[-1], values)
    return expand_dims(values, [fractions.ndim + n for n in axes]) if keepdims else values


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> ndarray:
    """The quantiles `q`, from 0 to 1: `linear`, `lower`, `higher`, `nearest` or `midpoint`."""
    if method in _ROUNDINGS:
        return write_out(_ranked(asarray(a), q, axis, method, keepdims), out)
    refuse("quantile", method=None if method == "linear" else method)
    return write_out(_interpolated(_calls.quantile, a, q, axis, keepdims), out)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> ndarray:
    """The linearly interpolated quantiles of the elements that are not NaN."""
    refuse("nanquantile", method=None if method == "linear" else method)
    return write_out(_interpolated(_calls.nanquantile, a, q, axis, keepdims), out)


def percentile(a: ArrayLike, q: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(a, np.asarray(q) / 100, *args, **kwargs)


def nanpercentile(a: ArrayLike, q: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    """`nanquantile`, with `q` from 0 to 100."""
    return nanquantile(a, np.asarray(q) / 100, *args, **kwargs)
