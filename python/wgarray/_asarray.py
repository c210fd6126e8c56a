"""`asarray`, and its forms that bring the operands of a call to one device and one dtype."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _calls, _interop, _order
from ._array import ndarray, wrap
from ._core import Operation
from ._device import Device, check_device, current_device, current_gpu, on
from ._dtypes import (
    NAMES,
    NUMBERS,
    as_dtype,
    caches,
    default_of,
    float_dtype,
    is_number,
    kind_of,
    result_type,
)
from ._number import TracedNumber
from ._state import state
from ._types import ArrayLike, DType, DTypeLike, HostArray
from ._weak import WeakArray

_astype = Operation("astype", current_gpu)
_ON_DEVICE = ndarray, WeakArray, TracedNumber


def leaf_types(obj: Any, depth: int = 0) -> set[type]:
    """The types of whatever lies within nested lists and tuples."""
    if not isinstance(obj, list | tuple) or depth > 64:
        return {int if isinstance(obj, range) else type(obj)}
    types = set(map(type, obj))
    if any(issubclass(each, list | tuple | range) for each in types):
        return set().union(*(leaf_types(item, depth + 1) for item in obj))
    return types


def holds_arrays(obj: Any) -> bool:
    """Whether nested lists and tuples hold a wgarray array or a traced number."""
    return not leaf_types(obj).isdisjoint(_ON_DEVICE)


def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
) -> ndarray:
    """An array on the device, from an array, a number, nested lists or a buffer.

    Arrays keep their dtype, and Python numbers get the defaults. A wgarray array is returned
    as it is, unless `copy`, `dtype`, `order` or `device` asks for another.
    """
    if order is not None:
        x = asarray(obj, dtype, device=device, copy=False if copy is False else None)
        is_kept = (
            order in ("K", "A")
            or x.flags["F_CONTIGUOUS" if x._is_fortran(order) else "C_CONTIGUOUS"]
        )
        if copy is False and not is_kept:
            raise ValueError("a change of order needs a copy")
        return x if is_kept and not copy else x.copy(order)._as_array()
    if isinstance(obj, ndarray):
        x = obj
        if device is not None and check_device(device) is not x.device:
            x = asarray(x.get(), device=device, copy=copy)
        if dtype is not None:
            x = x.astype(dtype, copy=False)
        if copy is False and x is not obj:
            raise ValueError("a change of dtype needs a copy")
        return x.copy("K")._as_array() if copy else x
    if copy is False:
        raise ValueError("an array cannot move to the device without a copy")
    if device is not None:
        with on(device):
            return asarray(obj, dtype)
    dtype = None if dtype is None else as_dtype(dtype)
    if type(obj) is float and dtype is None:
        return _calls.full((), obj, default_of("f"))
    types = leaf_types(obj)
    if isinstance(obj, TracedNumber):
        return obj.to_array(result_type(obj) if dtype is None else dtype)
    if not types.isdisjoint(_ON_DEVICE):
        return _stacked(obj, dtype)
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("wgarray has no masked arrays; pass x.filled() or x.data")
    if state.captures is not None and isinstance(obj, np.ndarray):
        state.captures.note_host(obj)
    if isinstance(obj, np.ndarray) and dtype is not None and obj.dtype != dtype:
        current_gpu().expect_room(obj.shape, NAMES[dtype])
    host = np.asarray(obj, dtype)
    if dtype is None and types <= NUMBERS:
        host = in_default_dtype(host)
    if host.ndim == 0:
        # A constant takes no buffer, and fuses.
        return _calls.full((), host.item(), as_dtype(host.dtype))
    x = wrap(_interop.upload(host))._as_array()
    return x if host.flags.c_contiguous else _order.in_order_of(x, host)


def in_default_dtype(host: HostArray) -> HostArray:
    """NumPy's array of Python numbers, in the default dtype unless an integer needs more."""
    if host.dtype.kind == "O":
        raise OverflowError("a Python integer is too large for any dtype")
    if host.dtype.kind == "u":
        return host
    with np.errstate(over="ignore"):
        narrow = host.astype(default_of(host.dtype.kind), copy=False)
    return host if host.dtype.kind == "i" and (narrow != host).any() else narrow


def _stacked(items: Sequence[Any], dtype: DType | None) -> ndarray:
    """The array of a list that holds arrays, which stay on their device."""
    if dtype is None:
        items = as_operands(items)
        dtype = result_type(*items)
    device = device_among(items)
    return _calls.stack([asarray(x, dtype, device=device) for x in items])


def device_among(items: Sequence[Any]) -> Device:
    """The device of the first array among the items, or else the current one."""
    return next((x.device for x in items if isinstance(x, ndarray)), None) or current_device()


def _unrounded(obj: Any, device: Device | None) -> ndarray:
    """As `asarray`, but Python's floats keep 64 bits, unless their default dtype holds them all."""
    if leaf_types(obj) <= NUMBERS:
        host = np.asarray(obj)
        narrow = in_default_dtype(host)
        obj = narrow if narrow is host or np.array_equal(narrow, host, equal_nan=True) else host
    return asarray(obj, device=device)


def array_for(obj: Any, dtype: DTypeLike | None, device: Device | None = None) -> ndarray:
    """`asarray` of an operand that will be cast to `dtype`, and so must not be rounded further."""
    if isinstance(obj, ndarray):
        return obj
    if dtype is None or np.can_cast(dtype, np.complex64):
        return asarray(obj, device=device)
    return _unrounded(obj, device)


def widest_float(items: Sequence[Any]) -> DType | None:
    """The dtype of the most precise array of floats or complex numbers among the items."""
    dtypes = (x.dtype for x in items if isinstance(x, ndarray | np.ndarray | np.generic))
    floats = [dtype for dtype in dtypes if kind_of(dtype) in "fc"]
    return result_type(*floats) if floats else None


def as_arrays(items: Sequence[Any], dtype: DTypeLike | None = None) -> list[ndarray]:
    """The items as arrays. Those from the host go to the device of the others.

    Python's floats keep the precision of the other items, or of a `dtype` that they will take.
    """
    if all(isinstance(x, ndarray) for x in items):
        return list(items)
    if dtype is None and not all(hasattr(x, "dtype") for x in items):
        dtype = widest_float(items)
    device = device_among(items)
    return [array_for(x, dtype, device) for x in items]


def as_operands(items: Sequence[Any], dtype: DTypeLike | None = None) -> tuple[Any, ...]:
    """As `as_arrays`, but Python numbers stay, and traced ones take the common dtype."""
    arrays = iter(as_arrays([x for x in items if not is_number(x)], dtype))
    operands = [x if is_number(x) else next(arrays) for x in items]
    if TracedNumber not in map(type, operands):
        return tuple(operands)
    common = result_type(*operands)
    if dtype == np.float64 and kind_of(common) == "f":
        common = np.dtype(np.float64)
    return tuple(x.to_array(common) if type(x) is TracedNumber else x for x in operands)


def cast(x: ndarray, dtype: DTypeLike | None) -> ndarray:
    """The array in a dtype, if one is given. It is the array itself if nothing changes."""
    if dtype is None or x.dtype == dtype:
        return x
    converted = _calls.astype(x, dtype)
    if (
        type(x) is WeakArray
        and x.dtype.kind == "i"
        and not np.can_cast(x.dtype, dtype)
        and converted.dtype.kind in "iu"
    ):
        # As a Python integer must, this one must fit the array beside it.
        reason = f"a number in a loop is out of range for {converted.dtype}"
        return wrap(_astype.unless(converted._value, (converted != x)._value, reason))
    return _order.elementwise(converted, x)


# The dtypes of arrays and the types of numbers that `promote` has found to need no cast.
_promoted: dict[tuple[Any, ...], None] = {}
caches.append(_promoted)


def promote(*given: Any) -> tuple[Any, ...]:
    """The operands as arrays of their common dtype. Python numbers are left as they are."""
    kinds = tuple([x.dtype.num if type(x) is ndarray else type(x) for x in given])
    if kinds in _promoted:
        return given
    operands = as_operands(given)
    dtype = result_type(*operands)
    operands = tuple(x if type(x) in NUMBERS else cast(x, dtype) for x in operands)
    if all(map(operator.is_, operands, given)) and WeakArray not in kinds:
        _promoted[kinds] = None
    return operands


def as_float(x: Any) -> ndarray:
    """`x` as an array of floats or complex numbers."""
    array = asarray(x)
    return cast(array, float_dtype(array.dtype))


def common_arrays(*operands: ArrayLike) -> list[ndarray]:
    """The operands as arrays of one dtype, on the device of the first that has one."""
    arrays = as_arrays(operands)
    if len({x.dtype for x in arrays}) < 2:
        return arrays
    dtype = result_type(*arrays)
    return [cast(x, dtype) for x in arrays]


def cast_by_rule(operands: Sequence[Any], dtype: DTypeLike | None, casting: Any) -> list[ndarray]:
    """The operands in `dtype`, or else in their common one, if the rule `casting` allows that."""
    arrays = as_arrays(operands, dtype)
    target = result_type(*arrays) if dtype is None else as_dtype(dtype)
    for x in arrays:
        # NumPy does not know that bfloat16 is of the same kind as the other floats.
        is_same_kind = casting == "same_kind" and kind_of(x.dtype) == kind_of(target)
        if not (is_same_kind or np.can_cast(x.dtype, target, casting)):
            raise TypeError(f"cannot cast {x.dtype} to {target} by the rule {casting!r}")
    return [cast(x, target) for x in arrays]


def asarray_like(x: ndarray, other: ArrayLike) -> ndarray:
    """`other` as an array on the device of `x`. Python's numbers get the precision of `x`."""
    return as_arrays([x, other])[1] if hasattr(other, "dtype") else common_arrays(x, other)[1]


def float_operand(x: ArrayLike) -> ndarray:
    """The operand of a call that gives `float32` for integers, cast if the default is `float64`.

    Otherwise integers stay, since the core adds and subtracts them before it rounds.
    """
    x = asarray(x)
    dtype = x.dtype
    return x if kind_of(dtype) in "fc" or float_dtype(dtype).itemsize == 4 else cast(x, np.float64)
