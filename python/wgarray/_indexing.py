"""Finds, picks and writes elements by position or by condition."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _order
from ._arguments import array_and_axis, as_indices, as_shape, in_index_dtype
from ._array import ndarray, writing
from ._asarray import as_operands, asarray, cast, common_arrays, promote
from ._creation import arange, meshgrid, tri, zeros, zeros_like
from ._dtypes import default_int, is_number, result_type
from ._layout import dense_strides
from ._manipulation import resize, stack
from ._outputs import check_outputs, write_out
from ._types import Ints
from ._views import broadcast_arrays, ravel

__all__ = [
    "argwhere", "choose", "compress", "copyto", "diag_indices", "diag_indices_from", "extract",
    "fill_diagonal", "flatnonzero", "ix_", "ndenumerate", "nonzero", "piecewise", "place", "put",
    "put_along_axis", "putmask", "ravel_multi_index", "select", "take", "take_along_axis",
    "tril_indices", "tril_indices_from", "trim_zeros", "triu_indices", "triu_indices_from",
    "unravel_index", "where",
]  # fmt: skip


def _bring_into_range(indices: ndarray, length: int, mode: str) -> ndarray:
    """Indices brought into range as `mode` says. Under "raise", the read reports a wrong one."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise":
        return indices
    indices = indices if indices.itemsize >= 4 else in_index_dtype(indices)
    return indices % length if mode == "wrap" else _calls.clip(indices, 0, length - 1)


def take(
    x: ArrayLike,
    /,
    indices: ArrayLike,
    axis: int | None = None,
    out: ndarray | None = None,
    mode: str = "raise",
) -> ndarray:
    """The subarrays at `indices` along an axis; by default, of the flattened array."""
    x, axis = array_and_axis(x, axis)
    return write_out(
        _calls.take(x, _bring_into_range(as_indices(x, indices), x.shape[axis], mode), axis), out
    )


def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """From each line along an axis, the elements that the same line of `indices` names."""
    x, axis = array_and_axis(x, axis)
    return _calls.take_along_axis(x, as_indices(x, indices), axis)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int) -> None:
    """Writes to the elements that `take_along_axis` reads."""
    check_outputs(arr)
    indices = as_indices(arr, indices)
    if indices.ndim != arr.ndim:
        raise ValueError(f"put_along_axis: the indices need {arr.ndim} axes, not {indices.ndim}")
    index = list(ix_(*(arange(length, device=arr.device) for length in arr.shape)))
    index[array_and_axis(arr, axis)[1]] = indices
    arr[tuple(index)] = values


def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Writes values, repeated as need be, at positions of the flattened array."""
    check_outputs(a)
    places = ravel(_bring_into_range(as_indices(a, ind), a.size, mode))
    a.flat[places] = asarray(v, dtype=a.dtype, device=a.device)


def copyto(
    dst: ndarray, src: ArrayLike, casting: Any = "same_kind", where: ArrayLike = True
) -> None:
    """Writes `src`, broadcast, to the elements of `dst` where a condition holds."""
    check_outputs(dst)
    dtype = result_type(dst, src) if is_number(src) else asarray(src).dtype
    if not np.can_cast(dtype, dst.dtype, casting):
        raise TypeError(f"cannot cast {dtype} to {dst.dtype} under the rule {casting!r}")
    src = asarray(src, dtype=dst.dtype, device=dst.device)
    with writing():
        dst[...] = src if where is True else _calls.where(asarray(where), src, dst)


def putmask(a: ndarray, mask: ArrayLike, values: ArrayLike) -> None:
    """Writes, where a mask holds, the values that are repeated to the shape of `a`."""
    check_outputs(a)
    values, mask = asarray(values, dtype=a.dtype, device=a.device), asarray(mask).reshape(a.shape)
    if values.size:
        copyto(a, resize(values, a.shape), where=mask)


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Writes values, repeated as need be, one after another where a mask holds."""
    check_outputs(arr)
    mask = asarray(mask, device=arr.device)
    if mask.size != arr.size:
        raise ValueError(f"place: the mask has {mask.size} elements, and the array {arr.size}")
    places = flatnonzero(mask)
    vals = asarray(vals, dtype=arr.dtype, device=arr.device)
    if places.size and vals.size == 0:
        raise ValueError("place: there are no values to write")
    put(arr, places, vals)


def fill_diagonal(a: ndarray, val: ArrayLike) -> None:
    """Writes values, repeated as need be, to the main diagonal."""
    check_outputs(a)
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"fill_diagonal needs a matrix or equal lengths, not shape {a.shape}")
    places = arange(min(a.shape), device=a.device)
    values = asarray(val, dtype=a.dtype, device=a.device)
    if values.size:
        a[(places,) * a.ndim] = resize(values, places.size)


@overload
def where(condition: ArrayLike, /) -> tuple[ndarray, ...]: ...
@overload
def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> ndarray: ...
def where(condition: ArrayLike, x1: Any = None, x2: Any = None, /) -> Any:
    """Elements of `x1` where the condition holds and of `x2` elsewhere; alone, `nonzero`."""
    if x1 is None and x2 is None:
        return nonzero(condition)
    if x1 is None or x2 is None:
        raise ValueError("where needs both of x1 and x2, or neither")
    condition = asarray(condition)
    if is_number(x1) and is_number(x2):
        x1 = asarray(x1, dtype=result_type(x1, x2), device=condition.device)
    x1, x2 = promote(x1, x2) if is_number(x1) or is_number(x2) else common_arrays(x1, x2)
    return _order.elementwise(_calls.where(condition, x1, x2), condition, x1, x2)


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> ndarray:
    """For each element, the choice of the first condition that holds."""
    choices = list(as_operands([*choicelist, default]))
    dtype = result_type(*choices)
    result = asarray(choices.pop(), dtype=dtype)
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        result = where(condition, choice, result)
    return result.copy()


def piecewise(
    x: ArrayLike, condlist: Sequence[ArrayLike], funclist: Sequence[Any], *args: Any, **kw: Any
) -> ndarray:
    """Applies each function, or number, where its condition holds; one more, where none does."""
    x = asarray(x)
    masks = [asarray(condition, dtype=bool, device=x.device) for condition in condlist]
    if len(funclist) == len(masks) + 1:
        masks.append(~_calls.any(stack(masks), 0))
    result = zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        result[mask] = piece(x[mask], *args, **kw) if callable(piece) else piece
    return result


def choose(a: ArrayLike, choices: Any, out: ndarray | None = None, mode: str = "raise") -> ndarray:
    """At each position, the element of the choice that `a` names there."""
    a, *choices = broadcast_arrays(a, *common_arrays(*choices))
    picks = _bring_into_range(as_indices(a, a), len(choices), mode)
    return write_out(take_along_axis(stack(choices), picks[None], 0)[0, ...], out)


def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the nonzero elements. Waits for their count."""
    x = asarray(x)
    if x.ndim == 0:
        raise ValueError("nonzero needs an array with at least one axis")
    return tuple(map(in_index_dtype, _calls.nonzero(x)))


def flatnonzero(a: ArrayLike) -> ndarray:
    """The positions of the nonzero elements in the flattened array."""
    return nonzero(ravel(a))[0]


def argwhere(a: ArrayLike) -> ndarray:
    """The coordinates of the nonzero elements, one row for each."""
    a = asarray(a)
    return stack(nonzero(a)).T if a.ndim else zeros((int(bool(a)), 0), default_int())


def compress(
    condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    """The subarrays along an axis for which a vector is nonzero."""
    condition = asarray(condition)
    if condition.ndim != 1:
        raise ValueError(
            f"compress: the condition must be a vector, not of shape {condition.shape}"
        )
    return take(a, flatnonzero(condition), axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """The elements for which a condition holds, as a vector."""
    return compress(ravel(condition), arr)


def trim_zeros(filt: ArrayLike, trim: str = "fb") -> ndarray:
    """A view of a vector without the zeros at its front, its back or both."""
    x = asarray(filt)
    (kept,) = nonzero(x)
    if kept.size == 0:
        return x[:0]
    first, last = stack([kept[0], kept[-1]]).tolist()
    return x[first if "f" in trim.lower() else 0 : last + 1 if "b" in trim.lower() else None]


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    """Each index, with its element."""
    x = asarray(arr)
    return ((index, x[index]) for index in np.ndindex(x.shape))


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """Vectors of positions, or masks, shaped so that they index their whole block."""
    vectors = [flatnonzero(x) if x.dtype == bool else as_indices(x, x) for x in map(asarray, args)]
    return meshgrid(*vectors, indexing="ij", sparse=True, copy=False)


def _strides(shape: tuple[int, ...], order: str) -> tuple[int, ...]:
    """The row-major or column-major step of each axis, in elements."""
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return dense_strides(shape) if order == "C" else dense_strides(shape[::-1])[::-1]


def _check_range(function: str, indices: ndarray, length: int) -> None:
    if _calls.any((indices < 0) | (indices >= length)):
        raise ValueError(f"{function}: an index is out of range for a length of {length}")


def unravel_index(indices: ArrayLike, shape: Ints, order: str = "C") -> tuple[ndarray, ...]:
    """The coordinates of positions in a flattened array. Waits to check their range."""
    flat, shape = asarray(indices), as_shape(shape)
    _check_range("unravel_index", flat, math.prod(shape))
    flat = flat if flat.dtype == np.int64 else in_index_dtype(flat)
    return tuple(flat // step % n for step, n in zip(_strides(shape, order), shape, strict=True))


def ravel_multi_index(
    multi_index: Sequence[ArrayLike], dims: Ints, mode: str = "raise", order: str = "C"
) -> ndarray:
    """The positions of coordinates in a flattened array. "raise" waits to check their range."""
    shape = as_shape(dims)
    coordinates = common_arrays(*multi_index)
    is_wide = math.prod(shape) >> 31 or coordinates[0].itemsize == 8
    flat = zeros((), np.int64 if is_wide else default_int(), device=coordinates[0].device)
    for x, length, step in zip(coordinates, shape, _strides(shape, order), strict=True):
        if mode == "raise":
            _check_range("ravel_multi_index", x, length)
        flat = flat + cast(_bring_into_range(x, length, mode), flat.dtype) * step
    return flat


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The index of the main diagonal."""
    return (arange(n),) * ndim


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The rows and columns on and below the `k`th diagonal."""
    return nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """The rows and columns on and above the `k`th diagonal."""
    return nonzero(~tri(n, m, k - 1, bool))


def diag_indices_from(arr: ndarray) -> tuple[ndarray, ...]:
    """`diag_indices` for an array whose lengths are equal."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ValueError(f"diag_indices_from needs equal lengths, not shape {arr.shape}")
    return diag_indices(len(arr), arr.ndim)


def tril_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    """`tril_indices` for the shape of a matrix."""
    rows, columns = arr.shape
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: ndarray, k: int = 0) -> tuple[ndarray, ...]:
    """`triu_indices` for the shape of a matrix."""
    rows, columns = arr.shape
    return triu_indices(rows, k, columns)
