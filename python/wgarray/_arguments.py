"""Reads the shapes, axes, indices and options that NumPy's functions take."""

import operator
from typing import Any

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from . import _calls
from ._array import ndarray
from ._asarray import asarray, cast
from ._dtypes import default_int
from ._types import Axes, Ints


def as_number(value: Any) -> Any:
    """A number, or an array of one element, as a Python number that the core can hold."""
    value = value.item() if hasattr(value, "item") else value
    return float(value) if isinstance(value, int) and abs(value) >> 127 else value


def as_int_tuple(values: Any) -> tuple[int, ...]:
    """A length or an axis, or several, as a tuple."""
    if isinstance(values, (tuple, list, range)) or getattr(values, "shape", ()) != ():
        return tuple(map(operator.index, values))
    return (operator.index(values),)


def as_shape(shape: Ints) -> tuple[int, ...]:
    """The shape of a new array."""
    shape = as_int_tuple(shape)
    if shape and min(shape) < 0:
        raise ValueError(f"the shape {shape} has a negative length")
    return shape


def axes_of(x: ndarray, axis: Axes) -> tuple[int, ...]:
    """The axes that `axis` names, counted from the front; all of them for `None`."""
    return (
        tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(as_int_tuple(axis), x.ndim)
    )


def array_and_axis(x: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    """The array and the axis to work along. With no axis, the array is flattened."""
    x = asarray(x)
    return (_calls.flatten(x), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))


def as_indices(x: ndarray, indices: ArrayLike) -> ndarray:
    """Indices into `x` as an array. Booleans count as 0 and 1, and an empty list is allowed."""
    found = indices if isinstance(indices, ndarray) else asarray(indices, device=x.device)
    return in_index_dtype(found) if found.dtype.kind == "b" or found.size == 0 else found


def in_index_dtype(x: ndarray) -> ndarray:
    """Positions or counts in the dtype that the namespace gives them."""
    return cast(x, default_int())


def refuse(function: str, **unsupported: object) -> None:
    """Raises for the first of these arguments that is not `None`."""
    for name, value in unsupported.items():
        if value is not None:
            raise NotImplementedError(f"wgarray.{function} does not support {name}={value!r}")
