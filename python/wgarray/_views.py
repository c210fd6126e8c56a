"""The functions whose results share their elements with the argument, as NumPy's do."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import as_int_tuple, as_shape, axes_of
from ._array import ndarray
from ._asarray import asarray
from ._types import Axes, HostArray, Ints

__all__ = [
    "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to",
    "diagonal", "dsplit", "expand_dims", "flip", "fliplr", "flipud", "hsplit", "matrix_transpose",
    "may_share_memory", "moveaxis", "permute_dims", "ravel", "reshape", "rollaxis", "rot90",
    "shares_memory", "sliding_window_view", "split", "squeeze", "swapaxes", "transpose", "unstack",
    "vsplit",
]  # fmt: skip


def _view(x: ArrayLike, function: Callable[..., Any], *arguments: Any) -> ndarray:
    return asarray(x)._view(lambda layout: function(layout, *arguments))


def reshape(x: ArrayLike, /, shape: Ints, order: str = "C", *, copy: bool | None = None) -> ndarray:
    """The same elements under another shape, as a view where one can be. One length may be -1."""
    return asarray(x).reshape(shape, order=order, copy=copy)


def ravel(a: ArrayLike, order: str = "C") -> ndarray:
    """All the elements along one axis: a view if they are contiguous, or else a copy."""
    return asarray(a).ravel(order)


def permute_dims(x: ArrayLike, /, axes: Sequence[int] | None = None) -> ndarray:
    """Reorders the axes; by default, reverses them."""
    return _view(x, np.transpose, axes)


transpose = permute_dims


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Swaps the last two axes."""
    return _view(x, np.matrix_transpose)


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> ndarray:
    """Swaps two axes."""
    return _view(a, np.swapaxes, axis1, axis2)


def moveaxis(x: ArrayLike, /, source: Ints, destination: Ints) -> ndarray:
    """Moves axes to other places. The rest keep their order."""
    return _view(x, np.moveaxis, source, destination)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    """Moves an axis to lie before the axis `start`."""
    return _view(a, np.rollaxis, axis, start)


def expand_dims(x: ArrayLike, /, axis: Ints = 0) -> ndarray:
    """Inserts axes of length 1, at these places of the result."""
    return _view(x, np.expand_dims, axis)


def squeeze(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    """Removes axes of length 1; by default, all of them."""
    return _view(x, np.squeeze, axis)


def flip(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    """Reverses the elements along some axes; by default, along all."""
    x = asarray(x)
    axes = axes_of(x, axis)
    return x[tuple(slice(None, None, -1 if n in axes else 1) for n in range(x.ndim))]


def flipud(m: ArrayLike) -> ndarray:
    """Reverses the first axis."""
    return flip(m, 0)


def fliplr(m: ArrayLike) -> ndarray:
    """Reverses the second axis."""
    return flip(m, 1)


def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> ndarray:
    """Turns by `k` right angles, from the first of the axes towards the second."""
    return _view(m, np.rot90, k, axes)


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """The diagonals in two axes, as a last axis. The view is read-only."""
    return _view(a, np.diagonal, offset, axis1, axis2)


def broadcast_to(x: ArrayLike, /, shape: Ints) -> ndarray:
    """Repeats the elements along new leading axes and axes of length 1. The view is read-only."""
    return _view(x, np.broadcast_to, as_shape(shape))


def broadcast_arrays(*arrays: ArrayLike) -> tuple[ndarray, ...]:
    """The arrays, broadcast to their common shape."""
    given = [asarray(x) for x in arrays]
    shape = np.broadcast_shapes(*(x.shape for x in given))
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in given)


def _each(function: Callable[..., Any], arrays: Sequence[ArrayLike]) -> Any:
    views = tuple(_view(x, function) for x in arrays)
    return views[0] if len(views) == 1 else views


def atleast_1d(*arrays: ArrayLike) -> Any:
    """Each array with at least one axis; several give a tuple."""
    return _each(np.atleast_1d, arrays)


def atleast_2d(*arrays: ArrayLike) -> Any:
    """Each array with at least two axes; a vector becomes a row."""
    return _each(np.atleast_2d, arrays)


def atleast_3d(*arrays: ArrayLike) -> Any:
    """Each array with at least three axes; a matrix gets a last one."""
    return _each(np.atleast_3d, arrays)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """The subarrays along an axis. Those of a vector are scalars, which see no later write."""
    return tuple(moveaxis(x, axis, 0))


def _cut(x: ArrayLike, cuts: Any, axis: int, must_be_equal: bool) -> list[ndarray]:
    x = asarray(x)
    (axis,) = axes_of(x, axis)
    if np.ndim(cuts):
        bounds = [0, *as_int_tuple(cuts), x.shape[axis]]
    elif (count := int(cuts)) < 1 or (must_be_equal and x.shape[axis] % count):
        raise ValueError(f"cannot split {x.shape[axis]} elements into {count} equal parts")
    else:
        length, longer = divmod(x.shape[axis], count)
        bounds = [0, *accumulate(length + (part < longer) for part in range(count))]
    return [x[(slice(None),) * axis + (slice(*pair),)] for pair in pairwise(bounds)]


def split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    """Cuts an axis at some positions, or into a number of equal parts."""
    return _cut(ary, indices_or_sections, axis, must_be_equal=True)


def array_split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    """`split`, where the first parts may be longer by one."""
    return _cut(ary, indices_or_sections, axis, must_be_equal=False)


def vsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """`split` along the first axis."""
    return split(ary, indices_or_sections, 0)


def hsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """`split` along the second axis, or along a vector."""
    ary = asarray(ary)
    return split(ary, indices_or_sections, int(ary.ndim > 1))


def dsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def sliding_window_view(x: ArrayLike, window_shape: Ints, axis: Axes = None) -> ndarray:
    """Every window that fits, with the window's own axes last. The view is read-only."""
    return _view(x, np.lib.stride_tricks.sliding_window_view, window_shape, axis)


def _addresses(x: ndarray) -> HostArray:
    """A NumPy array of bytes at the positions of `x` in its base. Nothing may read it."""
    layout = x._own_layout
    interface = {**layout.__array_interface__, "strides": layout.strides, "typestr": "|u1"}
    del interface["descr"]
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _overlap(test: Callable[..., bool], a: object, b: object) -> bool:
    if not (isinstance(a, ndarray) and isinstance(b, ndarray) and a._owner is b._owner):
        return False
    # The positions of a view in another dtype cannot be compared.
    is_plain = all(x._layout is None or x._base is x._owner for x in (a, b))
    return test(_addresses(a), _addresses(b)) if is_plain else True


def may_share_memory(a: object, b: object, /) -> bool:
    """Whether two arrays are views of one whose bounds overlap."""
    return _overlap(np.may_share_memory, a, b)


def shares_memory(a: object, b: object, /) -> bool:
    """Whether two arrays have an element in common. Views in another dtype always count."""
    return _overlap(np.shares_memory, a, b)
