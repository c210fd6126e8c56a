"""Quantiles, histograms, weighted means, covariances and interpolation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._arguments import as_index, axes_of, lengths, number, positions, refuse
from ._array import ndarray
from ._asarray import asarray, beside, cast, common, for_floats
from ._dispatch import into
from ._dtypes import default_float, float_dtype, kind_of, result_type
from ._types import Axes
from ._views import expand_dims, moveaxis

__all__ = [
    "average", "bincount", "corrcoef", "cov", "histogram", "histogram2d", "histogram_bin_edges",
    "interp", "median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile",
]  # fmt: skip

Range = Sequence[Any] | ndarray | None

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
    return into(_calls.median(for_floats(a), axis, keepdims), out)


def nanmedian(
    a: ArrayLike,
    axis: Axes = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The median of the elements that are not NaN."""
    return into(_calls.nanmedian(for_floats(a), axis, keepdims), out)


def _interpolated(
    run: Callable[..., ndarray], a: ArrayLike, q: ArrayLike, axis: Axes, keepdims: bool
) -> ndarray:
    fractions = np.asarray(q).astype(float)
    values = run(for_floats(a), fractions.ravel().tolist(), axis, keepdims)
    return values.reshape(fractions.shape + values.shape[1:])


def _ranked(x: ndarray, q: ArrayLike, axis: Axes, method: str, keepdims: bool) -> ndarray:
    """Quantiles that are elements, or lie midway between two."""
    axes, fractions = axes_of(x, axis), np.asarray(q)
    if not ((fractions >= 0) & (fractions <= 1)).all():
        raise ValueError(f"quantile: {fractions} is not between 0 and 1")
    lines = moveaxis(x, axes, range(len(axes)))
    lines = _calls.sort(lines.reshape((-1, *lines.shape[len(axes) :])), 0)
    ranks = [rounded(fractions * (len(lines) - 1)).astype(int) for rounded in _ROUNDINGS[method]]
    picks = [_calls.take(lines, positions(x, rank), 0) for rank in ranks]
    values = picks[0] if len(picks) == 1 else _calls.mean(for_floats(_calls.stack(picks)), 0)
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
        return into(_ranked(asarray(a), q, axis, method, keepdims), out)
    refuse("quantile", method=None if method == "linear" else method)
    return into(_interpolated(_calls.quantile, a, q, axis, keepdims), out)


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
    return into(_interpolated(_calls.nanquantile, a, q, axis, keepdims), out)


def percentile(a: ArrayLike, q: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(a, np.asarray(q) / 100, *args, **kwargs)


def nanpercentile(a: ArrayLike, q: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    """`nanquantile`, with `q` from 0 to 100."""
    return nanquantile(a, np.asarray(q) / 100, *args, **kwargs)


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
    x = positions(x, x)
    if x.ndim != 1:
        raise ValueError(f"bincount needs a vector, not shape {x.shape}")
    if length is None:
        least, most = _calls.stack([_calls.min(x), _calls.max(x)]).tolist() if x.size else (0, -1)
        if least < 0:
            raise ValueError(f"bincount: the element {least} is negative")
        length = max(most + 1, *lengths(minlength))
    if weights is None:
        return as_index(_calls.bincount(x, length))
    weights = asarray(weights, device=x.device)
    return _calls.bincount(x, length, cast(weights, _at_least_default(weights.dtype)))


def _at_least_default(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype of a result that in NumPy has 64 bits whatever the operands have."""
    return np.promote_types(float_dtype(dtype), default_float())


def _bins(function: str, x: ndarray, bins: Any) -> int | ndarray:
    refuse(function, bins=bins if isinstance(bins, str) else None)
    if np.ndim(bins) == 0:
        return lengths(bins)[0]
    edges = asarray(bins, device=x.device)
    return beside(x, bins) if kind_of(edges.dtype) == "f" else edges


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
        values = cast(values, _at_least_default(result_type(values, edges)))
        return values / _calls.diff(edges) / _calls.sum(values), edges
    return as_index(values) if weights is None else values, edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """How many points lie in each cell of a grid, as floats, and the edges along both axes."""
    x, y = common(x, y)
    is_pair = (
        isinstance(bins, list | tuple) and len(bins) == 2 or getattr(bins, "shape", ())[:1] == (2,)
    )
    bins = [_bins("histogram2d", x, each) for each in (bins if is_pair else (bins, bins))]
    bounds: Any = None if range is None else [_bounds(pair) for pair in range]
    weights = None if weights is None else asarray(weights, device=x.device)
    values, rows, columns = _calls.histogram2d(x, y, bins, bounds, False, weights)
    values = cast(values, _at_least_default(result_type(values, x)))
    rows, columns = _edges(x, rows, bins[0]), _edges(y, columns, bins[1])
    if density:
        values = values / _calls.outer(_calls.diff(rows), _calls.diff(columns)) / _calls.sum(values)
    return values, rows, columns


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The mean, with weights of this shape or of that of the axes, and if `returned` their sum."""
    a, weights = (asarray(a), None) if weights is None else common(a, weights)
    mean = _calls.average(for_floats(a), axis, weights, keepdims)
    if not returned:
        return mean
    weights = _calls.ones_like(a) if weights is None else weights
    total = _calls.sum(weights, axis if weights.shape == a.shape else None, dtype=mean.dtype)
    total = total.reshape(mean.shape) if weights.shape == a.shape else total
    return mean, _calls.broadcast_to(total, mean.shape)


def _variables(
    m: ArrayLike, y: ArrayLike | None, dtype: DTypeLike | None
) -> tuple[ndarray, ndarray | None]:
    arrays = common(m) if y is None else common(m, y)
    if dtype is None and default_float() == np.float64:
        dtype = _at_least_default(arrays[0].dtype)
    arrays = [for_floats(cast(x, dtype)) for x in arrays]
    return arrays[0], None if y is None else arrays[1]


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The covariances of the rows, or of the columns. By default `ddof` is 1, or with `bias` 0."""
    return _calls.cov(*_variables(m, y, dtype), rowvar, bias, ddof)


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Pearson's correlations of the rows, or of the columns."""
    return _calls.corrcoef(*_variables(x, y, dtype), rowvar)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Any = None,
    right: Any = None,
    period: float | None = None,
) -> ndarray:
    """The piecewise linear function through the points `xp` with the values `fp`, at `x`."""
    x, xp = common(x, xp)
    fp = beside(x, fp)
    fp = cast(fp, _at_least_default(result_type(x, fp)))
    return _calls.interp(x, xp, fp, *map(number, (left, right, period)))
