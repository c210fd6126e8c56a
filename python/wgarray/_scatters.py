"""Combines values at an index into a new array. `ufunc.at` does the same in place."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from . import _calls, _subscript
from ._array import ndarray
from ._asarray import asarray, asarray_like
from ._dtypes import is_number

__all__ = ["scatter_add", "scatter_add_unordered", "scatter_max", "scatter_min"]


def _scatter(call: Callable[..., ndarray], x: ArrayLike, index: Any, values: ArrayLike) -> ndarray:
    x = asarray(x)
    return call(
        x,
        _subscript.advanced_index(x, index),
        values if is_number(values) else asarray_like(x, values),
    )


def scatter_add(x: ArrayLike, /, index: Any, values: ArrayLike) -> ndarray:
    """A new array with `values` added at `x[index]`. A repeated position gets them all."""
    return _scatter(_calls.scatter_add, x, index, values)


def scatter_add_unordered(x: ArrayLike, /, index: Any, values: ArrayLike) -> ndarray:
    """As `scatter_add`, but faster for large arrays of floats. The last bits may vary by run."""
    return _scatter(_calls.scatter_add_unordered, x, index, values)


def scatter_max(x: ArrayLike, /, index: Any, values: ArrayLike) -> ndarray:
    """A new array in which `x[index]` is raised to `values`."""
    return _scatter(_calls.scatter_max, x, index, values)


def scatter_min(x: ArrayLike, /, index: Any, values: ArrayLike) -> ndarray:
    """A new array in which `x[index]` is lowered to `values`."""
    return _scatter(_calls.scatter_min, x, index, values)
