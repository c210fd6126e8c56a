"""Running sums, products and extremes."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import array_and_axis
from ._array import ndarray
from ._asarray import array_for, asarray, cast
from ._outputs import write_out
from ._reductions import checked_terms, replace_nan, total_operand

__all__ = [
    "cumprod", "cumsum", "cumulative_max", "cumulative_min", "cumulative_prod", "cumulative_sum",
    "nancumprod", "nancumsum",
]  # fmt: skip


def _scan(
    run: Callable[..., ndarray], x: ndarray, axis: int | None, *options: Any, **named: Any
) -> ndarray:
    x = x if x.ndim else x[None]
    if axis is None and x.ndim > 1:
        raise ValueError(f"{run.__name__} needs an axis for an array of shape {x.shape}")
    return _order.elementwise(run(x, axis, *options, **named), x)


def _sums(
    x: ArrayLike, axis: int | None, dtype: DTypeLike | None, out: ndarray | None, *options: Any
) -> ndarray:
    terms, named = checked_terms(*total_operand(x, dtype, out), dtype)
    return write_out(
        _scan(_calls.cumulative_sum, terms, axis, *options, dtype=named), out, "unsafe"
    )


def _products(
    x: ArrayLike, axis: int | None, dtype: DTypeLike | None, out: ndarray | None, *options: Any
) -> ndarray:
    factors, wide = total_operand(x, dtype, out)
    products = _scan(_calls.cumulative_prod, cast(factors, wide), axis, *options)
    return write_out(cast(products, wide), out, "unsafe")


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
    segments: ndarray | None = None,
    segment_ids: ndarray | None = None,
) -> ndarray:
    """The running sum. It restarts where `segments` is nonzero, or runs separately for
    each of `segment_ids`."""
    options = include_initial, exclusive, reverse, segments, segment_ids
    return _sums(x, axis, dtype, out, *options)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
    segments: ndarray | None = None,
    segment_ids: ndarray | None = None,
) -> ndarray:
    """The running product. It restarts where `segments` is nonzero, or runs separately for
    each of `segment_ids`."""
    options = include_initial, exclusive, reverse, segments, segment_ids
    return _products(x, axis, dtype, out, *options)


def cumulative_max(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
    segments: ndarray | None = None,
    segment_ids: ndarray | None = None,
) -> ndarray:
    """The largest element so far, with the options of `cumulative_sum`."""
    x, options = asarray(x), (include_initial, exclusive, reverse, segments, segment_ids)
    return write_out(_scan(_calls.cumulative_max, x, axis, *options), out)


def cumulative_min(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
    segments: ndarray | None = None,
    segment_ids: ndarray | None = None,
) -> ndarray:
    """The smallest element so far, with the options of `cumulative_sum`."""
    x, options = asarray(x), (include_initial, exclusive, reverse, segments, segment_ids)
    return write_out(_scan(_calls.cumulative_min, x, axis, *options), out)


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running sum along an axis; by default, of the flattened array."""
    return _sums(*array_and_axis(total_operand(a, dtype, out)[0], axis), dtype, out)


def cumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running product along an axis; by default, of the flattened array."""
    return _products(*array_and_axis(total_operand(a, dtype, out)[0], axis), dtype, out)


def nancumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumsum`, with NaN counted as 0."""
    return cumsum(replace_nan(array_for(a, dtype), 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumprod`, with NaN counted as 1."""
    return cumprod(replace_nan(array_for(a, dtype), 1), axis, dtype, out)
