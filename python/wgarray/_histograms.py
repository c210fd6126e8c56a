"""Counts of integers, and histograms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls
from ._arguments import as_indices, as_shape, in_index_dtype, refuse
from ._array import ndarray
from ._asarray import asarray, asarray_like, cast, common_arrays
from ._dtypes import at_least_default, float_dtype, kind_of, result_type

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


def _bins(function: str, x: ndarray, bins: Any) -> int | ndarray:
    refuse(function, bins=bins if isinstance(bins, str) else None)
    if np.ndim(bins) == 0:
        return as_shape(bins)[0]
    edges = asarray(bins, device=x.device)
    return asarray_like(x, bins) if kind_of(edges.dtype) == "f" else edges


def _edges(x: ndarray, edges: ndarray, bins: int | ndarray) -> ndarray:
    """The edges to return: a copy of the given ones, or else in the dtype of a mean."""
    return _calls.copy(bins) if isinstance(bins, ndarray) else cast(edges, float_dtype(x.dtype))


def _bounds(range: Range) -> list[float] | None:
    return None if range is None else [float(bound) for bound in range]


def histogram_bin_edges(a: ArrayLike, bins: Any = 10, range: Range = None) -> ndarray:
    """The edges of the bins that `histogram` has for the same arguments."""
    a = asarray(a)
    bins = _bins("histogram", a, bins)
    return _edges(a, _calls.histogram_bin_edges(a, bins, _bounds(range)), bins)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """How many elements lie in each bin, and the edges. `bins` is a count or the edges."""
    a = asarray(a)
    bins = _bins("histogram", a, bins)
    weights = None if weights is None else asarray(weights, device=a.device)
    values = _calls.histogram(a, bins, _bounds(range), False, weights)
    edges = histogram_bin_edges(a, bins, range)
    if density:
        values = cast(values, at_least_default(result_type(values, edges)))
        return values / _calls.diff(edges) / _calls.sum(values), edges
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
    x, y = common_arrays(x, y)
    is_pair = (
        isinstance(bins, list | tuple) and len(bins) == 2 or getattr(bins, "shape", ())[:1] == (2,)
    )
    bins = [_bins("histogram2d", x, each) for each in (bins if is_pair else (bins, bins))]
    bounds: Any = None if range is None else [_bounds(pair) for pair in range]
    weights = None if weights is None else asarray(weights, device=x.device)
    values, rows, columns = _calls.histogram2d(x, y, bins, bounds, False, weights)
    values = cast(values, at_least_default(result_type(values, x)))
    rows, columns = _edges(x, rows, bins[0]), _edges(y, columns, bins[1])
    if density:
        values = values / _calls.outer(_calls.diff(rows), _calls.diff(columns)) / _calls.sum(values)
    return values, rows, columns
