"""Turns the arguments of `_calls` into what the extension takes: handles and plain values."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import _array, _asarray
from ._core import Stream
from ._dtypes import NAMES, NUMBERS, as_dtype
from ._number import TracedNumber

_PLAIN = NUMBERS | {str, type(None)}


def array(x: Any) -> Any:
    """The handle of anything that `asarray` takes."""
    if type(x) is _array.ndarray:
        return x._value
    return None if x is None else _asarray.asarray(x)._value


def arrays(xs: Any) -> Any:
    """A list of handles."""
    return None if xs is None else [x._value for x in _asarray.as_arrays(list(xs))]


def operand(x: Any, *others: Any) -> Any:
    """A Python number, or else a handle. The `others` give a traced or huge number its dtype."""
    if type(x) is TracedNumber:
        x = _asarray.as_operands([x, *(other for other in others if other is not None)])[0]
    elif type(x) is int and abs(x) >> 127:
        # The core's integers have 128 bits, but a float array can take a larger one.
        kinds = {y.dtype.kind for y in others if type(y) is _array.ndarray}
        return float(x) if kinds & {"f", "c"} else x
    return x if type(x) in NUMBERS else array(x)


def operands(xs: Any) -> Any:
    """A list of Python numbers and handles."""
    return None if xs is None else list(map(operand, _asarray.as_operands(list(xs))))


def word_or_array(x: Any) -> Any:
    """A string, or else a handle."""
    return x if isinstance(x, str) else array(x)


def plain(value: Any) -> Any:
    """A value as Python's numbers and lists. An array on a device is read."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray | _array.ndarray):
        return value.tolist()
    return operator.index(value) if hasattr(value, "__index__") else value


def integers(value: Any) -> Any:
    """As `plain`, but a float is refused even when it is whole."""
    if value is None or type(value) is int or type(value) is Stream:
        return value
    if type(value) is not tuple:
        value = plain(value)
    return [*map(operator.index, value)] if type(value) in (tuple, list) else operator.index(value)


def flag(value: Any) -> bool | None:
    """The truth of a value."""
    return None if value is None else bool(value)


def dtype_name(dtype: Any) -> str | None:
    """The core's name for a dtype."""
    return None if dtype is None else NAMES[as_dtype(dtype)]


def index(parts: Any) -> list[Any]:
    """The parts of an index, from a tuple or a list of them, or from one alone."""
    return list(map(_part, parts if isinstance(parts, tuple | list) else [parts]))


def _part(part: Any) -> Any:
    if part is ...:
        return "..."
    if isinstance(part, slice):
        limit = 1 << 62
        bounds = part.start, part.stop, part.step
        return ":".join(
            "" if n is None else str(max(-limit, min(operator.index(n), limit))) for n in bounds
        )
    return plain(part) if type(part) in _PLAIN or isinstance(part, np.generic) else array(part)
