"""Running sums, products and extremes."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._arguments import array_and_axis
from ._array import ndarray
from ._asarray import asarray, cast
from ._dtypes import sum_dtype
from ._outputs import write_out
from ._reductions import replace_nan

__all__ = [
    "cumprod", "cumsum", "cumulative_max", "cumulative_min", "cumulative_prod", "cumulative_sum",
    "nancumprod", "nancumsum",
]  # fmt: skip


def _scan(
    run: Callable[..., ndarray],
    x: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    *options: Any,
) -> ndarray:
    x = asarray(x)
    x = x if x.ndim else x[None]
    if axis is None and x.ndim > 1:
        raise ValueError(f"{run.__name__} needs an axis for an array of shape {x.shape}")
    dtype = sum_dtype(x.dtype) if dtype is None else dtype
    return cast(run(cast(x, dtype), axis, *options), dtype)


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
    return write_out(_scan(_calls.cumulative_sum, x, axis, dtype, *options), out)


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
    return write_out(_scan(_calls.cumulative_prod, x, axis, dtype, *options), out)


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
    return write_out(_scan(_calls.cumulative_max, x, axis, x.dtype, *options), out)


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
    return write_out(_scan(_calls.cumulative_min, x, axis, x.dtype, *options), out)


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running sum along an axis; by default, of the flattened array."""
    return write_out(_scan(_calls.cumulative_sum, *array_and_axis(a, axis), dtype), out)


def cumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The running product along an axis; by default, of the flattened array."""
    return write_out(_scan(_calls.cumulative_prod, *array_and_axis(a, axis), dtype), out)


def nancumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumsum`, with NaN counted as 0."""
    return cumsum(replace_nan(a, 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """`cumprod`, with NaN counted as 1."""
    return cumprod(replace_nan(a, 1), axis, dtype, out)
