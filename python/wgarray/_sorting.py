"""Sorts, selects and searches."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _calls, _order
from ._arguments import array_and_axis, as_indices, as_int_tuple, in_index_dtype
from ._array import ndarray
from ._asarray import as_operands, asarray
from ._calls import sort_by_key
from ._dtypes import is_number
from ._precision import distinct_arrays, exact_dtype, table_arrays
from ._types import Arrays, Ints

__all__ = [
    "argpartition", "argsort", "digitize", "lexsort", "partition", "searchsorted", "sort",
    "sort_by_key", "top_k",
]  # fmt: skip

_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable", "introselect")


class TopKResult(NamedTuple):
    values: ndarray
    indices: ndarray


def _lines(x: ArrayLike, axis: int | None, kind: str | None) -> tuple[ndarray, int]:
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {_KINDS}, not {kind!r}")
    return array_and_axis(x, axis)


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> ndarray:
    """Each line along an axis in order, with NaN as the largest. Every kind of sort is stable."""
    x, axis = _lines(x, axis, kind)
    return _order.copied(_calls.sort(x, axis, descending), x)


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> ndarray:
    """The positions that would put each line in order. Equal elements keep their order."""
    return in_index_dtype(_calls.argsort(*_lines(distinct_arrays(x)[0], axis, kind), descending))


def lexsort(keys: Arrays, axis: int = -1) -> ndarray:
    """The positions that sort by the last key, then among equals by the one before, and so on."""
    return in_index_dtype(_calls.lexsort([distinct_arrays(key)[0] for key in keys], axis))


def partition(a: ArrayLike, kth: Ints, axis: int | None = -1, kind: str = "introselect") -> ndarray:
    """Each line, with the ranks `kth` in place, no larger element before and no smaller after."""
    a, axis = _lines(a, axis, kind)
    return _order.copied(_calls.partition(a, as_int_tuple(kth), axis), a)


def argpartition(
    a: ArrayLike, kth: Ints, axis: int | None = -1, kind: str = "introselect"
) -> ndarray:
    """The positions that would partition each line."""
    a, axis = _lines(distinct_arrays(a)[0], axis, kind)
    return in_index_dtype(_calls.argpartition(a, as_int_tuple(kth), axis))


def top_k(x: ArrayLike, /, k: int, axis: int = -1) -> TopKResult:
    """The `k` largest elements along an axis, from the largest down, and their positions."""
    values, indices = _calls.top_k(asarray(x), k, axis)
    return TopKResult(values, in_index_dtype(indices))


def searchsorted(
    x1: ArrayLike, /, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None
) -> ndarray:
    """For each of `v`, its place in the vector `x1`, which is sorted, or which `sorter` sorts."""
    x1, v = as_operands([x1, v], exact_dtype([x1])) if is_number(v) else table_arrays(x1, v)
    if sorter is not None:
        order = asarray(sorter, device=x1.device)
        if order.ndim != 1 or (order.size and order.dtype.kind not in "iu"):
            raise TypeError("searchsorted: sorter must be a vector of integers")
        if order.size != x1.size:
            raise ValueError(f"searchsorted: sorter has {order.size} elements, not {x1.size}")
        x1 = _calls.take(x1, as_indices(x1, order), 0)
    return in_index_dtype(_calls.searchsorted(x1, v, side))


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """The bin of each element, among edges that increase or decrease."""
    x, bins = table_arrays(x, bins)
    return in_index_dtype(_calls.digitize(x, bins, right))
