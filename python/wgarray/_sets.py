"""Distinct elements, and sets of them. All but `isin` wait for the size of their result."""

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _calls
from ._arguments import in_index_dtype
from ._array import ndarray
from ._asarray import as_arrays, asarray
from ._calculus import diff
from ._creation import arange
from ._dtypes import is_number, kind_of
from ._indexing import flatnonzero, take
from ._manipulation import concat
from ._precision import crowded_dtype, distinct_arrays, exact_arrays
from ._scans import cumsum
from ._sorting import lexsort
from ._views import moveaxis

__all__ = [
    "intersect1d", "isin", "setdiff1d", "setxor1d", "union1d", "unique", "unique_all",
    "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def unique_values(x: ArrayLike, /) -> ndarray:
    """The distinct elements, in order. Each NaN is a value of its own."""
    return _calls.unique_values(asarray(x))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    values, counts = _calls.unique_counts(asarray(x))
    return UniqueCountsResult(values, in_index_dtype(counts))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the position among them of each element."""
    values, inverse = _calls.unique_inverse(asarray(x))
    return UniqueInverseResult(values, in_index_dtype(inverse))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, where each first occurs, `unique_inverse`'s positions, and counts."""
    values, *others = _calls.unique_all(asarray(x))
    return UniqueAllResult(values, *map(in_index_dtype, others))


def _unique_subarrays(x: ndarray, axis: int) -> UniqueAllResult:
    rows = moveaxis(x, axis, 0)
    count = len(rows)
    rows = rows.reshape((count, x.size // max(count, 1)))
    order = lexsort(rows.T[::-1]) if x.size else arange(count, device=x.device)
    rows = rows[order]
    is_first = _calls.any(rows != _calls.roll(rows, 1, 0), 1) | (
        arange(count, device=x.device) == 0
    )
    starts = flatnonzero(is_first)
    inverse = _calls.sort_by_key(cumsum(is_first) - 1, order)
    return UniqueAllResult(
        take(x, order[starts], axis), order[starts], inverse, diff(starts, append=count)
    )


def _merge_nans(found: UniqueAllResult) -> UniqueAllResult:
    """Merges the NaNs, which sort last."""
    values, indices, inverse, counts = found
    nans = int(_calls.count_nonzero(_calls.isnan(values))) if kind_of(values.dtype) in "fc" else 0
    if nans < 2:
        return found
    last = len(values) - nans
    counts[last] = nans
    return UniqueAllResult(
        values[: last + 1], indices[: last + 1], _calls.minimum(inverse, last), counts[: last + 1]
    )


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or subarrays along an axis, in order, and what else is asked."""
    (x,) = distinct_arrays(ar)
    if axis is None or (x.ndim == 1 and axis in (0, -1)):
        found = _merge_nans(unique_all(x)) if equal_nan else unique_all(x)
    else:
        found = _unique_subarrays(x, axis)
    asked = True, return_index, return_inverse, return_counts
    results = tuple(part for part, is_asked in zip(found, asked, strict=True) if is_asked)
    return results if len(results) > 1 else found.values


def isin(
    x1: ArrayLike, x2: ArrayLike, /, assume_unique: bool = False, invert: bool = False
) -> ndarray:
    """Whether each element of `x1` equals any of `x2`, or with `invert` none."""
    if is_number(x2):
        found = exact_arrays(x1)[0] == x2
    elif is_number(x1):
        found = _calls.any(exact_arrays(x2)[0] == x1)
    else:
        elements, members = exact_arrays(x1, x2)
        found = _calls.isin(elements, members)
    return ~found if invert else found


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """The distinct elements of either array, in order."""
    either: ndarray = unique(concat(distinct_arrays(ar1, ar2), None))
    return either


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct elements of both arrays, in order, and if asked where they first occur."""
    first, second = map(unique_all, distinct_arrays(ar1, ar2))
    shared = flatnonzero(isin(first.values, second.values))
    values = first.values[shared]
    if not return_indices:
        return values
    return values, first.indices[shared], second.indices[_calls.searchsorted(second.values, values)]


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The distinct elements of `ar1` that `ar2` lacks; in order, unless `assume_unique`."""
    x = as_arrays([ar1], crowded_dtype([ar1, ar2]))[0]
    values: ndarray = _calls.flatten(x) if assume_unique else unique(x)
    return values[isin(values, ar2, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The distinct elements of just one of the arrays, in order."""
    values, counts = unique_counts(concat([unique(x) for x in distinct_arrays(ar1, ar2)]))
    return values[counts == 1]
