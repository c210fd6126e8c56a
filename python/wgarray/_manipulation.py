"""Joins, repeats, shifts and pads arrays. The results are new arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import array_and_axis, as_indices, as_int_tuple, as_shape, axes_of, refuse
from ._array import ndarray
from ._asarray import asarray, cast_by_rule, common_arrays
from ._creation import arange, array, full_like, ones
from ._outputs import check_outputs, write_out
from ._types import Arrays, Axes, Ints
from ._views import atleast_1d, atleast_2d, atleast_3d, broadcast_to, moveaxis, ravel

__all__ = [
    "append", "apply_along_axis", "block", "column_stack", "concat", "concatenate", "delete",
    "dstack", "hstack", "insert", "pad", "repeat", "resize", "roll", "stack", "tile", "vstack",
]  # fmt: skip


def _parts(
    arrays: Arrays, dtype: DTypeLike | None = None, casting: Any = "same_kind"
) -> list[ndarray]:
    given = list(arrays)
    if not given:
        raise ValueError("there are no arrays to join")
    if dtype is None and casting == "same_kind":
        return common_arrays(*given)
    return cast_by_rule(given, dtype, casting)


def _joined_dtype(out: ndarray | None, dtype: DTypeLike | None) -> DTypeLike | None:
    if out is None:
        return dtype
    if dtype is not None:
        raise TypeError("out and dtype cannot both be given")
    check_outputs(out)
    return out.dtype


def concat(
    arrays: Arrays,
    /,
    axis: int | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Joins arrays along an axis that they have; with `axis=None`, flattened."""
    parts = _parts(arrays, _joined_dtype(out, dtype), casting)
    if axis is None:
        parts, axis = [_calls.flatten(x) for x in parts], 0
    joined = _calls.concat(parts, axis)
    return write_out(_order.ordered_by(lambda *xs: np.concat(xs, axis), joined, *parts), out)


concatenate = concat


def stack(
    arrays: Arrays,
    /,
    axis: int = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Joins arrays of one shape along a new axis."""
    parts = _parts(arrays, _joined_dtype(out, dtype), casting)
    joined = _calls.stack(parts, axis)
    return write_out(_order.ordered_by(lambda *xs: np.stack(xs, axis), joined, *parts), out)


def vstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """Joins along the first axis, with vectors as rows."""
    return concat(map(atleast_2d, _parts(tup, dtype, casting)))


def hstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """Joins along the second axis, or vectors end to end."""
    parts = [atleast_1d(x) for x in _parts(tup, dtype, casting)]
    return concat(parts, int(parts[0].ndim > 1))


def dstack(tup: Arrays) -> ndarray:
    """Joins along the third axis."""
    return concat(map(atleast_3d, _parts(tup)), 2)


def column_stack(tup: Arrays) -> ndarray:
    """Joins along the second axis, with vectors as columns."""
    return concat((x.reshape((-1, 1)) if x.ndim < 2 else x for x in _parts(tup)), 1)


def block(arrays: Any) -> ndarray:
    """Joins nested lists of blocks, the innermost along the last axis."""

    def depth(blocks: Any) -> int:
        return 1 + max(map(depth, blocks)) if isinstance(blocks, list) else 0

    def join(blocks: Any, axis: int) -> ndarray:
        if isinstance(blocks, list) != (axis < 0):
            raise ValueError("block: the lists are nested to different depths")
        if axis == 0:
            return array(blocks)
        parts = [join(part, axis + 1) for part in blocks]
        ndim = max(-axis, *(x.ndim for x in parts))
        return concat([array(x, copy=None, ndmin=ndim) for x in parts], axis)

    return join(arrays, -depth(arrays))


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    """Joins two arrays; by default, flattened."""
    return concat((arr, values), axis)


def _named_positions(x: ndarray, axis: int, where: Any) -> ndarray:
    """The positions along an axis that a slice, a mask, or one or more integers name."""
    if isinstance(where, slice):
        return arange(*where.indices(x.shape[axis]), device=x.device)
    where = asarray(where, device=x.device)
    if where.dtype != bool:
        return as_indices(x, where)
    if where.ndim != 1:
        raise ValueError(f"a mask of positions must be a vector, not of shape {where.shape}")
    return _calls.nonzero(where)[0]


def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: int | None = None) -> ndarray:
    """The array without the subarrays at some positions along an axis."""
    x, axis = array_and_axis(arr, axis)
    if not isinstance(obj, slice):
        obj = asarray(obj, device=x.device)
        if obj.dtype == bool and obj.shape != (x.shape[axis],):
            raise ValueError(
                f"delete: a mask of shape {obj.shape} does not fit a length of {x.shape[axis]}"
            )
    keep = ones(x.shape[axis], bool, device=x.device)
    keep[_named_positions(x, axis, obj)] = False
    kept = x[(slice(None),) * axis + (keep,)]
    # NumPy takes this path only for several listed positions.
    return kept if getattr(obj, "size", 1) != 1 else _order.copied(kept.copy(), x, "A")


def insert(
    arr: ArrayLike, obj: ArrayLike | slice, values: ArrayLike, axis: int | None = None
) -> ndarray:
    """The array with values put before some positions along an axis."""
    x, axis = array_and_axis(arr, axis)
    length, places = x.shape[axis], np.asarray(_named_positions(x, axis, obj))
    if ((places < -length) | (places > length)).any():
        raise IndexError(f"insert: {places} is out of range for an axis of length {length}")
    new = array(values, x.dtype, copy=None, ndmin=x.ndim, device=x.device)
    new = moveaxis(new, 0, axis) if places.ndim == 0 else new
    count = new.shape[axis] if places.size == 1 else places.size
    new = broadcast_to(new, (*x.shape[:axis], count, *x.shape[axis + 1 :]))
    places = np.broadcast_to(np.where(places < 0, places + length, places), count)
    # A stable sort puts each new subarray before the old one that has its position.
    order = _calls.argsort(concat([places, arange(length, device=x.device)]))
    return _order.copied(_calls.take(concat([new, x], axis), order, axis), x, "A")


def tile(x: ArrayLike, /, reps: Ints) -> ndarray:
    """Repeats the whole array along each axis."""
    return _calls.tile(asarray(x), as_int_tuple(reps))


def resize(a: ArrayLike, new_shape: Ints) -> ndarray:
    """Fills a shape with the flattened array, repeated as often as it takes."""
    a, shape = ravel(a), as_shape(new_shape)
    if a.size == 0:
        return full_like(a, 0, shape=shape)
    size = math.prod(shape)
    return tile(a, -(-size // a.size))[:size].reshape(shape)


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> ndarray:
    """Repeats each element along an axis. An array of counts waits for their sum."""
    x, axis = array_and_axis(x, axis)
    if isinstance(repeats, int | np.integer):
        return _calls.repeat(x, as_shape(repeats)[0], axis)
    return _calls.repeat_by(x, broadcast_to(as_indices(x, repeats), x.shape[axis]), axis)


def roll(x: ArrayLike, /, shift: Ints, axis: Axes = None) -> ndarray:
    """Shifts elements along axes; those that leave at one end come back at the other."""
    x = asarray(x)
    rolled = _calls.roll(x, as_int_tuple(shift), axis)
    return rolled if axis is None else _order.copied(rolled, x)


def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: str = "constant",
    *,
    constant_values: ArrayLike = 0,
    reflect_type: str = "even",
) -> ndarray:
    """Adds elements around each axis: `constant`, `edge`, `wrap`, `reflect` or `symmetric`."""
    x = asarray(array)
    if mode in ("linear_ramp", "maximum", "mean", "median", "minimum", "empty") or callable(mode):
        refuse("pad", mode=mode)
    refuse("pad", reflect_type=None if reflect_type == "even" else reflect_type)
    widths = [as_shape(pair) for pair in np.broadcast_to(np.asarray(pad_width), (x.ndim, 2))]
    values = np.asarray(constant_values).astype(x.dtype)
    if mode != "constant" or values.size == 1:
        return _order.copied(_calls.pad(x, widths, mode, values.item()), x, "A")
    for axis, pair in enumerate(np.broadcast_to(values, (x.ndim, 2))):
        before, after = (
            full_like(x, value, shape=(*x.shape[:axis], width, *x.shape[axis + 1 :]))
            for width, value in zip(widths[axis], pair, strict=True)
        )
        x = concat([before, x, after], axis)
    return x


def apply_along_axis(func1d: Any, axis: int, arr: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
    """Calls a function on each line along an axis, one by one, and joins the results."""
    x = asarray(arr)
    (axis,) = axes_of(x, axis)
    lines = moveaxis(x, axis, -1)
    outer = lines.shape[:-1]
    results = stack([func1d(lines[at], *args, **kwargs) for at in np.ndindex(outer)])
    inner = range(results.ndim - 1)
    results = results.reshape(outer + results.shape[1:])
    return moveaxis(results, [len(outer) + n for n in inner], [axis + n for n in inner])
