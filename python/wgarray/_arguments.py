"""Turns the arguments of NumPy's functions into those of the table's calls, and results back."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._array import as_arrays, asarray, ndarray
from ._dtypes import NUMBERS, default_float, default_int, index_dtype, result_type
from ._number import TracedNumber
from ._types import HostArray, Ints

Axes: TypeAlias = int | Sequence[int] | None
Arrays: TypeAlias = Iterable[ArrayLike]


def is_number(value: object) -> bool:
    """Whether a value is one of Python's own numbers, which take the dtype of an array."""
    return type(value) in NUMBERS or type(value) is TracedNumber


def number(value: Any) -> Any:
    """A number, or an array of one element, as a Python number that the core can hold."""
    value = value.item() if hasattr(value, "item") else value
    return float(value) if isinstance(value, int) and abs(value) >> 127 else value


def on_host(values: Any) -> HostArray:
    """Parameters that the core takes as plain numbers, such as widths and quantiles."""
    return np.asarray(values)


def integers(values: Any) -> tuple[int, ...]:
    """A length or an axis, or several, as a tuple."""
    if isinstance(values, (tuple, list, range)) or getattr(values, "shape", ()) != ():
        return tuple(map(operator.index, values))
    return (operator.index(values),)


def lengths(shape: Ints) -> tuple[int, ...]:
    """The shape of a new array."""
    shape = integers(shape)
    if shape and min(shape) < 0:
        raise ValueError(f"the shape {shape} has a negative length")
    return shape


def axes_of(x: ndarray, axis: Axes) -> tuple[int, ...]:
    """The axes that `axis` names, counted from the front; all of them for `None`."""
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(integers(axis), x.ndim)


def along(x: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    """The array and the axis to work along. With no axis, the array is flattened."""
    x = asarray(x)
    return (_calls.flatten(x), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))


def cast(x: ndarray, dtype: DTypeLike | None) -> ndarray:
    """The array in a dtype, if one is given. It is the array itself if nothing changes."""
    return x if dtype is None or x.dtype == dtype else _calls.astype(x, dtype)


def common(*operands: ArrayLike) -> list[ndarray]:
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


def beside(x: ndarray, other: ArrayLike) -> ndarray:
    """An array on the device of `x`. Python's numbers are read as precisely as `x` holds them."""
    if isinstance(other, ndarray):
        return other
    return asarray(other, device=x.device) if hasattr(other, "dtype") else common(x, other)[1]


def float_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype of a mean of such elements."""
    if dtype.kind in "fc":
        return dtype
    return np.dtype(np.float64 if dtype.itemsize == 8 else default_float())


def sum_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype of a sum or a product of such elements."""
    if dtype.kind in "fc":
        return dtype
    width = max(dtype.itemsize, default_int().itemsize)
    return np.dtype(f"u{width}" if dtype.kind == "u" else f"i{width}")


def for_floats(x: ArrayLike) -> ndarray:
    """The operand of a call that gives `float32` for integers, cast where `float64` is due.

    Other integers stay, since the core adds and subtracts them before it rounds.
    """
    x = asarray(x)
    dtype = x.dtype
    return x if dtype.kind in "fc" or float_dtype(dtype).itemsize == 4 else cast(x, np.float64)


def positions(x: ndarray, indices: ArrayLike) -> ndarray:
    """Indices into `x` as an array. Booleans count as 0 and 1, and an empty list is allowed."""
    found = indices if isinstance(indices, ndarray) else asarray(indices, device=x.device)
    return as_index(found) if found.dtype.kind == "b" or found.size == 0 else found


def as_index(x: ndarray) -> ndarray:
    """Positions or counts in the dtype that the namespace gives them."""
    return cast(x, index_dtype())


def refuse(function: str, **unsupported: object) -> None:
    """Raises for the first of these arguments that is not `None`."""
    for name, value in unsupported.items():
        if value is not None:
            raise NotImplementedError(f"wgarray.{function} does not support {name}={value!r}")
