"""Reductions of the subarrays that share an id, with JAX's signatures."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from . import _calls
from ._arguments import as_indices
from ._array import ndarray
from ._asarray import asarray, cast, float_operand
from ._dtypes import sum_dtype
from ._reductions import checked_terms

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_prod", "segment_sum"]


def _by_segment(
    reduce: Callable[..., ndarray], data: ndarray, ids: ArrayLike, count: int | None
) -> ndarray:
    ids = as_indices(data, ids)
    return reduce(data, ids, int(_calls.max(ids)) + 1 if count is None and ids.size else count or 0)


def segment_sum(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> ndarray:
    """The sum of the subarrays that share each id. With no count, waits for the largest id."""
    data = asarray(data)
    terms = cast(*checked_terms(data, sum_dtype(data.dtype), None))
    return _by_segment(_calls.segment_sum, terms, segment_ids, num_segments)


def segment_prod(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> ndarray:
    """The product of the subarrays that share each id."""
    data = asarray(data)
    return _by_segment(
        _calls.segment_prod, cast(data, sum_dtype(data.dtype)), segment_ids, num_segments
    )


def segment_min(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> ndarray:
    """The minimum of the subarrays that share each id."""
    return _by_segment(_calls.segment_min, asarray(data), segment_ids, num_segments)


def segment_max(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> ndarray:
    """The maximum of the subarrays that share each id."""
    return _by_segment(_calls.segment_max, asarray(data), segment_ids, num_segments)


def segment_mean(
    data: ArrayLike, segment_ids: ArrayLike, num_segments: int | None = None
) -> ndarray:
    """The mean of the subarrays that share each id."""
    return _by_segment(_calls.segment_mean, float_operand(data), segment_ids, num_segments)
