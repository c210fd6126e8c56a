"""Counts of integers, and histograms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls
from ._arguments import as_indices, as_shape, in_index_dtype, refuse
from ._array import ndarray
from ._asarray import as_arrays, asarray, cast, device_among
from ._device import on
from ._dtypes import at_least_default, float_dtype, holding, result_type
from ._precision import exact_arrays, table_arrays
from ._types import DType

__all__ = ["bincount", "histogram", "histogram2d", "histogram_bin_edges"]


Range = Sequence[Any] | ndarray | None


def bincount(
    x: ArrayLike,
    /,
    weights: ArrayLike | None = None,
    minlength: int = 0,
    *,
    length: int | None = None,
) -> ndarray:
    """How often each integer from 0 on occurs, or the sum of its weights.

    Waits for the largest integer, unless `length` gives the size of the result, as in JAX.
    """
    x = asarray(x)
    x = as_indices(x, x)
    if x.ndim != 1:
        raise ValueError(f"bincount needs a vector, not shape {x.shape}")
    if length is None:
        least, most = _calls.stack([_calls.min(x), _calls.max(x)]).tolist() if x.size else (0, -1)
        if least < 0:
            raise ValueError(f"bincount: the element {least} is negative")
        length = max(most + 1, *as_shape(minlength))
    if weights is None:
        return in_index_dtype(_calls.bincount(x, length))
    weights = asarray(weights, device=x.device)
    return _calls.bincount(x, length, cast(weights, at_least_default(weights.dtype)))


def _with_bins(function: str, a: ArrayLike, bins: Any) -> tuple[ndarray, int | ndarray]:
    """The elements and the count or the edges of their bins, as they are compared."""
    refuse(function, bins=bins if isinstance(bins, str) else None)
    if np.ndim(bins) == 0:
        return exact_arrays(a)[0], as_shape(bins)[0]
    x, edges = table_arrays(a, bins)
    return x, edges


def _edges(dtype: DType, edges: ndarray, bins: int | ndarray) -> ndarray:
    """The edges to return: a copy of the given ones, or else in the dtype of a mean.

    The edges for integers that such a dtype would round, such as times, stay `float64`.
    """
    if isinstance(bins, ndarray):
        return _calls.copy(bins)
    return cast(edges, holding(float_dtype(dtype), dtype))


def _bounds(range: Range) -> list[float] | None:
    return None if range is None else [float(bound) for bound in range]


def histogram_bin_edges(a: ArrayLike, bins: Any = 10, range: Range = None) -> ndarray:
    """The edges of the bins that `histogram` has for the same arguments."""
    a, bins = _with_bins("histogram", a, bins)
    return _edges(a.dtype, _calls.histogram_bin_edges(a, bins, _bounds(range)), bins)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """How many elements lie in each bin, and the edges. `bins` is a count or the edges."""
    a, bins = _with_bins("histogram", a, bins)
    weights = None if weights is None else as_arrays([a, weights])[1]
    values = _calls.histogram(a, bins, _bounds(range), False, weights)
    edges = histogram_bin_edges(a, bins, range)
    if density:
        values = cast(values, at_least_default(result_type(values, float_dtype(a.dtype))))
        return values / cast(_calls.diff(edges), values.dtype) / _calls.sum(values), edges
    return in_index_dtype(values) if weights is None else values, edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """How many points lie in each cell of a grid, as floats, and the edges along both axes."""
    is_pair = (
        isinstance(bins, list | tuple) and len(bins) == 2 or getattr(bins, "shape", ())[:1] == (2,)
    )
    with on(device_among([x, y])):
        pairs = zip((x, y), bins if is_pair else (bins, bins), strict=True)
        (x, y), bins = zip(*(_with_bins("histogram2d", *pair) for pair in pairs), strict=True)
    bounds: Any = None if range is None else [_bounds(pair) for pair in range]
    dtype = holding(x.dtype, y.dtype)
    weights = None if weights is None else as_arrays([x, weights])[1]
    values, rows, columns = _calls.histogram2d(x, y, bins, bounds, False, weights)
    values = cast(values, at_least_default(result_type(values, x, y, 0.0)))
    rows, columns = _edges(dtype, rows, bins[0]), _edges(dtype, columns, bins[1])
    if density:
        areas = _calls.outer(*(cast(_calls.diff(edges), values.dtype) for edges in (rows, columns)))
        values = values / areas / _calls.sum(values)
    return values, rows, columns
