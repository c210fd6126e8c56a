"""Layouts: NumPy arrays whose elements have no bytes, and whose addresses number positions.

NumPy's views of a layout supply the rules of indexing and reshaping. Since an element is empty,
nothing is ever read at those addresses.
"""

import functools
import math
from types import SimpleNamespace

import numpy as np

from . import _core
from ._types import HostArray

# The address of position 0. No memory lies there, so a copy of a layout is told from a view.
ORIGIN = 1 << 62


def dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The strides of row-major order, in elements."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@functools.lru_cache(maxsize=1024)
def dense(shape: tuple[int, ...], order: tuple[int, ...] | None = None) -> HostArray:
    """The layout of a whole array. `order` lists its axes from the largest stride down."""
    if order is not None:
        return dense(tuple(shape[axis] for axis in order)).transpose(np.argsort(order))
    interface = {
        "version": 3,
        "shape": shape,
        "strides": dense_strides(shape),
        "typestr": "|V0",
        "descr": [],
        "data": (ORIGIN, False),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


@functools.lru_cache(maxsize=1024)
def whole(shape: tuple[int, ...], order: tuple[int, ...] | None = None) -> _core.Positions:
    """The positions of a whole array."""
    return _core.Positions(dense(shape, order), ORIGIN)


def is_dense(layout: HostArray) -> bool:
    """Whether the elements follow one another in row-major order."""
    axes = zip(layout.shape, layout.strides, dense_strides(layout.shape), strict=True)
    return layout.size == 0 or all(length == 1 or own == step for length, own, step in axes)


def memory_order(layout: HostArray) -> list[int]:
    """The axes from the largest stride to the smallest, as NumPy's order "K" visits them."""
    axes = zip(layout.shape, layout.strides, strict=True)
    steps = [abs(stride) if length > 1 else 0 for length, stride in axes]
    order: list[int] = []
    # This is NumPy's insertion sort, in which a broadcast axis is compared with no other.
    for axis in reversed(range(layout.ndim)):
        place = 0
        for n, other in enumerate(order):
            if steps[axis] and steps[other]:
                if steps[other] <= steps[axis]:
                    break
                place = n + 1
        order.insert(place, axis)
    return order


def is_writeable(layout: HostArray) -> bool:
    """Whether NumPy lets the view be written, and it is not broadcast."""
    if 0 in layout.strides and layout.size:
        axes = zip(layout.shape, layout.strides, strict=True)
        if any(stride == 0 and length > 1 for length, stride in axes):
            return False
    return layout.flags.writeable
