"""Combines values at an index into a new array. `ufunc.at` does the same in place."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _subscript
from ._array import ndarray
from ._asarray import array_for, asarray, asarray_like, cast
from ._dtypes import holding, is_number, kind_of, result_type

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


def at(x: ndarray, name: str, index: Any, values: Any) -> ndarray:
    """What `x` holds after `ufunc.at`. The operation runs in a dtype that holds both operands."""
    if is_number(values) and kind_of(x.dtype) in "fc":
        values = asarray(values, dtype=result_type(x, values), device=x.device)
    values = array_for(values, x.dtype, x.device)
    # A sum of integers wraps to the same result in any width.
    wraps = name in ("add", "subtract") and x.dtype.kind in "iu" and values.dtype.kind in "biu"
    dtype = x.dtype if wraps else holding(x.dtype, values.dtype)
    index, values = _subscript.advanced_index(x, index), cast(values, dtype)
    if name in ("maximum", "minimum"):
        call = _calls.scatter_max if name == "maximum" else _calls.scatter_min
        return call(cast(x, dtype), index, values)
    if kind_of(x.dtype) in "biu" and kind_of(dtype) in "fc":
        _refuse_repeated_fractions(x, name, index, values)
    return _calls.scatter_add(cast(x, dtype), index, -values if name == "subtract" else values)


def _refuse_repeated_fractions(x: ndarray, name: str, index: Any, values: ndarray) -> None:
    """NumPy truncates after each update, which only a sequential loop could repeat."""
    none = _calls.zeros_like(x, np.int32)
    is_fraction = cast(_calls.trunc(values.real) != values.real, np.int32)
    counts, fractions = (_calls.scatter_add(none, index, each) for each in (1, is_fraction))
    if _calls.any((counts > 1) & (fractions > 0)):
        raise TypeError(
            f"{name}.at: cannot apply several fractions to one element of {x.dtype}; "
            "cast the array or the values first"
        )
