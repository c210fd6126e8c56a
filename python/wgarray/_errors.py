"""Chooses NumPy's exception for each error of the core. The extension calls it."""

import re

from numpy.exceptions import AxisError
from numpy.linalg import LinAlgError

_BY_KIND: dict[str, type[Exception]] = {
    "Broadcast": ValueError,
    "Device": RuntimeError,
    "DType": TypeError,
    "Index": IndexError,
    "Invalid": ValueError,
    "Kernel": ValueError,
    "Limit": ValueError,
    "Matrix": LinAlgError,
    "NotFinite": FloatingPointError,
    "OutOfMemory": MemoryError,
    "Overflow": OverflowError,
}

# Where NumPy has several exceptions for one kind of error, the message tells them apart.
_BY_MESSAGE: list[tuple[str, str, type[Exception]]] = [
    ("Invalid", r"is out of range for (u?int\d+|bool)$", OverflowError),
    ("Invalid", r"index .*is out of range|indices are too many|one ellipsis", IndexError),
    ("Invalid", r"a mask of shape|indices of shape", IndexError),
    ("Invalid", r"needs an array of integers|no dtype holds both", TypeError),
    ("Broadcast", r"^(slice|get):", IndexError),
    ("Limit", r"\d bytes", MemoryError),
]


def exception(kind: str, message: str) -> Exception:
    """The exception for a variant of the core's `Error`."""
    message = message.replace("`prepare`, or of the closure of `reduce` or `scan`", "`jit`")
    if message.startswith("while_loop:") and "operations to unroll" in message:
        message += "; pass a small max_steps"
    for general, pattern, special in _BY_MESSAGE:
        if kind == general and re.search(pattern, message):
            return special(message)
    return _BY_KIND[kind](message)


def wrong_axis(op: str, axis: int, ndim: int) -> Exception:
    """The exception for an axis that the array lacks."""
    return AxisError(axis, ndim, op)


def wrong_argument(parameter: tuple[str, str, str, str], given: str) -> Exception:
    """The exception for an argument that the table of calls refuses, such as a negative length."""
    op, name, kind, expected = parameter
    is_word = kind.startswith(("Choice", "ArrayOr", "MatrixNorm", "Padding")) and given[0] == '"'
    is_whole = re.fullmatch(r"[-\d\[\], ]+", given) and kind not in ("Bool", "Text", "DType")
    error = ValueError if is_word or is_whole else TypeError
    return error(f"{op}: {name} must be {expected}, not {given}".replace("null", "None"))
