"""The memory order of results, which decides whether `ravel` and `reshape` of them give a view.

NumPy stores most results in the order of their operands, so `a.T + 1` is column-major. Here the
order is only a label on the array. NumPy itself chooses it, by running on tiny samples of the
operands.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _array, _layout
from ._types import HostArray


def sample(x: _array.ndarray) -> HostArray:
    """A NumPy array of bytes whose strides rank as those of `x` do, with no axis longer than 2."""
    layout = x._own_layout
    steps = sorted({0, *map(abs, layout.strides)})
    strides = [steps.index(abs(stride)) for stride in layout.strides]
    shape = [min(length, 2) for length in layout.shape]
    return np.ndarray(shape, np.uint8, bytes(sum(strides) + 1), strides=strides)


def in_order_of(result: _array.ndarray, example: HostArray) -> _array.ndarray:
    """A new array, labelled with the memory order of a NumPy array that has as many axes."""
    if result.ndim > 1 and result.size:
        return labelled(result, tuple(_layout.memory_order(example)))
    return result


def order_of(x: Any) -> tuple[int, ...] | None:
    """The axes of any array from the largest stride down, unless they are in row-major order."""
    if isinstance(x, _array.ndarray):
        return tuple(_layout.memory_order(x._own_layout)) if x._is_permuted else None
    is_plain = not isinstance(x, np.ndarray) or x.flags.c_contiguous
    return None if is_plain else tuple(_layout.memory_order(x))


def labelled(result: _array.ndarray, order: tuple[int, ...] | None) -> _array.ndarray:
    """A new array, labelled with such an order."""
    if order is not None and result.size:
        is_permuted = _layout.whole(result.shape, order).is_permuted
        result._order, result._is_permuted = order if is_permuted else None, is_permuted
    return result


def ordered_by(
    function: Callable[..., Any], result: _array.ndarray, *operands: Any
) -> _array.ndarray:
    """A new array, in the order that a function of NumPy gives to such operands."""
    for x in operands:
        if getattr(x, "_is_permuted", False) and result.ndim > 1 and result.size:
            samples = (sample(x) for x in operands if isinstance(x, _array.ndarray))
            return in_order_of(result, function(*samples))
    return result


def elementwise(result: _array.ndarray, *operands: Any) -> _array.ndarray:
    """A new array, in the order of a ufunc's result."""
    return ordered_by(_allocated, result, *operands)


def _allocated(*samples: HostArray) -> HostArray:
    return np.nditer([*samples, None]).operands[-1]


def copied(result: _array.ndarray, x: _array.ndarray, order: str | None = "K") -> _array.ndarray:
    """A new array, in the order of a copy of `x`."""
    if order == "K":
        return ordered_by(np.empty_like, result, x) if result.ndim == x.ndim else result
    if order not in (None, "C", "F", "A"):
        raise ValueError(f'order must be "C", "F", "A" or "K", not {order!r}')
    return (
        in_order_of(result, _layout.dense(result.shape[::-1]).T) if x._is_fortran(order) else result
    )


def reduced(result: _array.ndarray, x: _array.ndarray, axis: Any, keepdims: bool) -> _array.ndarray:
    """A new array, in the order of a reduction of `x`."""
    return ordered_by(lambda x: x.sum(axis, keepdims=keepdims), result, x)
