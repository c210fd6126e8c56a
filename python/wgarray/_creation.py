"""Makes arrays: constants, ranges and simple matrices."""

import operator
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import as_number, as_shape
from ._array import ndarray
from ._asarray import as_arrays, asarray, cast, common_arrays
from ._device import Device, on
from ._dtypes import NUMBERS, dtype_or_float, float_dtype, holding, is_number, result_type
from ._types import Ints
from ._views import broadcast_to, diagonal, moveaxis, ravel

__all__ = [
    "arange", "array", "asanyarray", "ascontiguousarray", "asfortranarray", "copy", "diag",
    "diagflat", "empty", "empty_like", "eye", "frombuffer", "fromfunction", "fromiter", "full",
    "full_like", "geomspace", "identity", "indices", "linspace", "logspace", "meshgrid", "ones",
    "ones_like", "tri", "tril", "triu", "vander", "zeros", "zeros_like",
]  # fmt: skip


def _constant(
    shape: Ints, value: Any, dtype: DTypeLike, order: str | None, device: Device | None
) -> ndarray:
    with on(device):
        x = _calls.full(as_shape(shape), value, dtype)
    return x if order == "C" else asarray(x, order=order)


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    ndmin: int = 0,
    device: Device | None = None,
) -> ndarray:
    """`asarray` that copies by default, and adds leading axes up to `ndmin`."""
    x = asarray(object, dtype, order, device=device, copy=copy)
    return x[(None,) * (ndmin - x.ndim)] if x.ndim < ndmin else x


# There are no subclasses to keep.
asanyarray = asarray


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """The array in row-major order with at least one axis, copied only if it is not so."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Any, dtype: DTypeLike | None = None) -> ndarray:
    """The array in column-major order with at least one axis, copied only if it is not so."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def copy(a: ArrayLike, order: str | None = "K") -> ndarray:
    """An array that no write to `a` changes. No data moves until one of them is written."""
    return array(a, order=order)


def full(
    shape: Ints,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: Device | None = None,
) -> ndarray:
    """An array with one value everywhere, or with an array broadcast."""
    if not (type(fill_value) in NUMBERS or isinstance(fill_value, np.generic)):
        values = asarray(fill_value, dtype=dtype, device=device)
        return copy(broadcast_to(values, as_shape(shape)), order)
    dtype = result_type(fill_value) if dtype is None else np.dtype(dtype)
    return _constant(shape, np.array(fill_value, dtype).item(), dtype, order, device)


def zeros(
    shape: Ints,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: Device | None = None,
) -> ndarray:
    """An array of zeros."""
    return _constant(shape, 0, dtype_or_float(dtype), order, device)


def ones(
    shape: Ints,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: Device | None = None,
) -> ndarray:
    """An array of ones."""
    return _constant(shape, 1, dtype_or_float(dtype), order, device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    *,
    shape: Ints | None = None,
    device: Device | None = None,
) -> ndarray:
    """One value in the shape and dtype of an array, and on its device."""
    x = asarray(x)
    if type(fill_value) is int and fill_value in (0, 1) and shape is None and device is None:
        return _order.copied(_calls.full_like(x, fill_value, dtype), x, order)
    shape, dtype = x.shape if shape is None else shape, x.dtype if dtype is None else dtype
    result = full(shape, fill_value, dtype, device=x.device if device is None else device)
    return _order.copied(result, x, order)


def zeros_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    *,
    shape: Ints | None = None,
    device: Device | None = None,
) -> ndarray:
    """Zeros in the shape and dtype of an array."""
    return full_like(x, 0, dtype, order, shape=shape, device=device)


def ones_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    *,
    shape: Ints | None = None,
    device: Device | None = None,
) -> ndarray:
    """Ones in the shape and dtype of an array."""
    return full_like(x, 1, dtype, order, shape=shape, device=device)


# Zeros are a formula, so they cost no more than memory that is not initialised.
empty = zeros
empty_like = zeros_like


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """Counts from `start` up to but without `stop`; with one bound, from 0."""
    if stop is None:
        start, stop = 0, start
    if stop is None:
        raise TypeError("arange needs a stop")
    bounds = 0 if start is None else start, stop, 1 if step is None else step
    dtype = result_type(*bounds) if dtype is None else np.dtype(dtype)
    start, stop, step = map(as_number, bounds)
    if step == 0:
        raise ZeroDivisionError("arange: the step is zero")
    with on(device):
        return _calls.arange(start, stop, step, dtype)


def linspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Any:
    """`num` evenly spaced values, and with `retstep` their spacing. The bounds may be arrays."""
    (num,) = as_shape(operator.index(num))
    gaps = num - bool(endpoint)
    if all(is_number(bound) or isinstance(bound, np.generic) for bound in (start, stop)):
        dtype = float_dtype(result_type(start, stop)) if dtype is None else np.dtype(dtype)
        with on(device):
            values = _calls.linspace(as_number(start), as_number(stop), num, endpoint, dtype)
    else:
        start, stop = common_arrays(*as_arrays([start, stop], dtype))
        dtype = float_dtype(start.dtype) if dtype is None else np.dtype(dtype)
        precise = holding(start.dtype, np.float64)
        first, last = _calls.broadcast_arrays([cast(start, precise), cast(stop, precise)])
        index = arange(num, device=first.device).reshape((num,) + (1,) * first.ndim)
        values = index * ((last - first) / max(gaps, 1)) + first
        values = _calls.where(index == max(gaps, 1), last, values)
        values = _calls.floor(values) if dtype.kind in "iu" else values
        values = asarray(values, dtype=dtype, device=device)
    values = moveaxis(values, 0, axis) if axis else values
    return (values, (stop - start) / gaps if gaps > 0 else np.nan) if retstep else values


def logspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> ndarray:
    """`base` to the power of evenly spaced values."""
    bounds = common_arrays(start, stop)[0].dtype
    exponents = linspace(start, stop, num, endpoint, False, holding(bounds, np.float64), axis)
    return cast(base**exponents, float_dtype(bounds) if dtype is None else dtype)


def geomspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A geometric progression between two numbers."""
    dtype = float_dtype(result_type(start, stop)) if dtype is None else dtype
    start, stop = as_number(start), as_number(stop)
    if start == 0 or stop == 0:
        raise ValueError("geomspace: a geometric progression cannot include zero")
    fractions = linspace(0, 1, num, endpoint, dtype=np.float64)
    return cast(_calls.where(fractions == 1, stop, start * (stop / start) ** fractions), dtype)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> ndarray:
    """A matrix of `N` rows and `M` columns with ones on its `k`th diagonal."""
    rows, columns = as_shape((N, N if M is None else M))
    with on(device):
        return _calls.eye(rows, columns, max(-rows, min(k, columns)), dtype_or_float(dtype))


def identity(n: SupportsIndex, dtype: DTypeLike | None = None) -> ndarray:
    """The square matrix with ones on its diagonal."""
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """A matrix with ones on and below its `k`th diagonal."""
    return tril(ones((N, N if M is None else M), dtype), k)


def _triangle(call: Callable[..., ndarray], x: ArrayLike, k: int) -> ndarray:
    x = asarray(x)
    x = broadcast_to(x, x.shape * 2) if x.ndim == 1 else x
    return _order.ordered_by(np.tril, call(x, k), x)


def tril(x: ArrayLike, /, k: int = 0) -> ndarray:
    """Zeroes the elements of each matrix above its `k`th diagonal."""
    return _triangle(_calls.tril, x, k)


def triu(x: ArrayLike, /, k: int = 0) -> ndarray:
    """Zeroes the elements of each matrix below its `k`th diagonal."""
    return _triangle(_calls.triu, x, k)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """A view of the `k`th diagonal of a matrix, or the matrix that has a vector there."""
    v = asarray(v)
    if v.ndim not in (1, 2):
        raise ValueError(f"diag needs a vector or a matrix, not shape {v.shape}")
    return diagonal(v, k) if v.ndim == 2 else diagflat(v, k)


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    """The matrix with the flattened array on its `k`th diagonal."""
    columns = _calls.pad(ravel(v), [[max(k, 0), max(-k, 0)]])
    return _calls.where(eye(columns.size, None, k, bool, device=columns.device), columns, False)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    """The matrix whose columns are `N` powers of a vector."""
    x = asarray(x)
    if x.ndim != 1:
        raise ValueError(f"vander needs a vector, not shape {x.shape}")
    dtype = result_type(x, result_type(0))
    powers = cast(x, dtype)[:, None] ** arange(len(x) if N is None else N, dtype=dtype)
    return powers if increasing else _calls.flip(powers, 1)


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> ndarray:
    """The vector of an iterator's items, or of the first `count`."""
    items = list(iter if count < 0 else islice(iter, count))
    if len(items) < count:
        raise ValueError(f"fromiter: the iterator has {len(items)} items, not {count}")
    return asarray(items, dtype=dtype)


def frombuffer(
    buffer: Any, dtype: DTypeLike | None = None, count: int = -1, offset: int = 0
) -> ndarray:
    """A copy of the bytes of a buffer, as a vector."""
    return asarray(np.frombuffer(buffer, dtype_or_float(dtype), count, offset))


def indices(dimensions: Ints, dtype: DTypeLike | None = None, sparse: bool = False) -> Any:
    """For each axis of a shape, every element's position along it."""
    grids = meshgrid(
        *(arange(n, dtype=dtype) for n in as_shape(dimensions)), indexing="ij", sparse=sparse
    )
    return grids if sparse else _calls.stack(grids)


def fromfunction(
    function: Callable[..., Any], shape: Ints, *, dtype: DTypeLike | None = None, **kwargs: Any
) -> Any:
    """Calls a function with the coordinates of every element."""
    return function(*indices(shape, dtype_or_float(dtype)), **kwargs)


def meshgrid(
    *arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True
) -> tuple[ndarray, ...]:
    """For each vector, its value at every point of the grid that they span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = [
        asarray(x).reshape([-1 if other == axis else 1 for other in range(len(axes))])
        for x, axis in zip(arrays, axes, strict=True)
    ]
    if not sparse:
        shape = np.broadcast_shapes(*(grid.shape for grid in grids))
        grids = [broadcast_to(grid, shape) for grid in grids]
    return tuple(map(_calls.copy, grids) if copy else grids)
