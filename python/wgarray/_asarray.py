"""`asarray`, and its forms that bring the operands of a call to one device and one dtype."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _calls, _interop
from ._array import ndarray, wrap
from ._device import Device, check_device, current_device, on
from ._dtypes import (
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
from ._types import ArrayLike, DType, DTypeLike, HostArray


def _leaf_types(obj: Any, depth: int = 0) -> set[type]:
    """The types of whatever lies within nested lists and tuples."""
    if not isinstance(obj, list | tuple) or depth > 64:
        return {int if isinstance(obj, range) else type(obj)}
    types = set(map(type, obj))
    if any(issubclass(each, list | tuple | range) for each in types):
        return set().union(*(_leaf_types(item, depth + 1) for item in obj))
    return types


def holds_arrays(obj: Any) -> bool:
    """Whether nested lists and tuples hold a wgarray array or a traced number."""
    return not _leaf_types(obj).isdisjoint((ndarray, TracedNumber))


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
        x = asarray(obj, dtype, device=device, copy=copy)
        if (
            order in ("K", "A")
            or x.flags["F_CONTIGUOUS" if x._is_fortran(order) else "C_CONTIGUOUS"]
        ):
            return x
        if copy is False:
            raise ValueError("a change of order needs a copy")
        return x.copy(order)
    if isinstance(obj, ndarray):
        x = obj
        if device is not None and check_device(device) is not x.device:
            x = asarray(x.get(), device=device, copy=copy)
        if dtype is not None:
            x = x.astype(dtype, copy=False)
        if copy is False and x is not obj:
            raise ValueError("a change of dtype needs a copy")
        return x.copy()._as_array() if copy else x
    if copy is False:
        raise ValueError("an array cannot move to the device without a copy")
    if device is not None:
        with on(device):
            return asarray(obj, dtype)
    dtype = None if dtype is None else as_dtype(dtype)
    if type(obj) is float and dtype is None:
        return _calls.full((), obj, default_of("f"))
    types = _leaf_types(obj)
    if isinstance(obj, TracedNumber):
        return obj.to_array(result_type(obj) if dtype is None else dtype)
    if ndarray in types or TracedNumber in types:
        return _stacked(obj, dtype)
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("wgarray has no masked arrays; pass x.filled() or x.data")
    host = np.asarray(obj, dtype)
    if dtype is None and types <= NUMBERS:
        host = _in_default_dtype(host)
    if host.ndim == 0:
        # A constant takes no buffer, and fuses.
        return _calls.full((), host.item(), as_dtype(host.dtype))
    return wrap(_interop.upload(host))._as_array()


def _in_default_dtype(host: HostArray) -> HostArray:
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


def as_arrays(items: Sequence[Any]) -> list[ndarray]:
    """The items as arrays. Those from the host go to the device of the others."""
    return [x if isinstance(x, ndarray) else asarray(x, device=device_among(items)) for x in items]


def as_operands(items: Sequence[Any]) -> tuple[Any, ...]:
    """As `as_arrays`, but Python numbers stay, and traced ones take the common dtype."""
    operands = [
        x if isinstance(x, ndarray) or is_number(x) else asarray(x, device=device_among(items))
        for x in items
    ]
    if TracedNumber not in map(type, operands):
        return tuple(operands)
    dtype = result_type(*operands)
    return tuple(x.to_array(dtype) if type(x) is TracedNumber else x for x in operands)


def cast(x: ndarray, dtype: DTypeLike | None) -> ndarray:
    """The array in a dtype, if one is given. It is the array itself if nothing changes."""
    return x if dtype is None or x.dtype == dtype else _calls.astype(x, dtype)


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
    if all(map(operator.is_, operands, given)):
        _promoted[kinds] = None
    return operands


def as_float(x: Any) -> ndarray:
    """`x` as an array of floats or complex numbers: `float64` for integers of 64 bits."""
    array = asarray(x)
    return cast(array, float_dtype(array.dtype))


def common_arrays(*operands: ArrayLike) -> list[ndarray]:
    """The operands as arrays of one dtype, on the device of the first that has one."""
    arrays = as_arrays(operands)
    if len({x.dtype for x in arrays}) < 2:
        return arrays
    dtype = result_type(*arrays)
    # Lists are read again, because the default dtype may have rounded them.
    return [
        x if x.dtype == dtype else asarray(given, dtype=dtype, device=x.device)
        for x, given in zip(arrays, operands, strict=True)
    ]


def cast_by_rule(operands: Sequence[Any], dtype: DTypeLike | None, casting: Any) -> list[ndarray]:
    """The operands in `dtype`, or else in their common one, if the rule `casting` allows that."""
    arrays = as_arrays(operands)
    target = result_type(*arrays) if dtype is None else as_dtype(dtype)
    for x in arrays:
        # NumPy does not know that bfloat16 is of the same kind as the other floats.
        is_same_kind = casting == "same_kind" and kind_of(x.dtype) == kind_of(target)
        if not (is_same_kind or np.can_cast(x.dtype, target, casting)):
            raise TypeError(f"cannot cast {x.dtype} to {target} by the rule {casting!r}")
    # Lists are read again, because the default dtype may have rounded them.
    return [
        asarray(
            x if x.dtype == target or hasattr(given, "dtype") else given, target, device=x.device
        )
        for x, given in zip(arrays, operands, strict=True)
    ]


def asarray_like(x: ndarray, other: ArrayLike) -> ndarray:
    """`other` as an array on the device of `x`. Python's numbers get the precision of `x`."""
    if isinstance(other, ndarray):
        return other
    return (
        asarray(other, device=x.device) if hasattr(other, "dtype") else common_arrays(x, other)[1]
    )


def float_operand(x: ArrayLike) -> ndarray:
    """The operand of a call that gives `float32` for integers, cast where `float64` is due.

    Other integers stay, since the core adds and subtracts them before it rounds.
    """
    x = asarray(x)
    dtype = x.dtype
    return x if kind_of(dtype) in "fc" or float_dtype(dtype).itemsize == 4 else cast(x, np.float64)
