"""The default dtypes, and promotion.

By default an integer beside a float takes that float's dtype and a plain float is `float32`,
unless an operand has 64 bits. With NumPy's dtypes switched on, every rule is NumPy's.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
from typing import Any

import numpy as np

from . import _core
from ._number import TracedNumber
from ._types import DType, DTypeLike

# NumPy knows bfloat16, the last of the core's dtypes, only from this optional package.
with contextlib.suppress(ImportError):
    importlib.import_module("ml_dtypes")

DTYPES: list[DType] = [np.dtype(name) for name in _core.DTYPES if name in np.sctypeDict]
NAMES: dict[DType, str] = dict(zip(DTYPES, _core.DTYPES, strict=False))
_KINDS = {bool: "b", int: "i", float: "f", complex: "c"}
NUMBERS = frozenset(_KINDS)
# By kind, the GPU's defaults and then NumPy's.
_DEFAULTS: list[dict[str, DType]] = [
    {np.dtype(name).kind: np.dtype(name) for name in names}
    for names in (
        ["bool", "int32", "float32", "complex64"],
        ["bool", "int64", "float64", "complex128"],
    )
]

_INT32 = range(-(2**31), 2**31)

# Dictionaries whose contents depend on the defaults, and are emptied when those change.
caches: list[dict[Any, Any]] = []
_is_numpy = False


def is_number(value: object) -> bool:
    """Whether a value is one of Python's own numbers, which take the dtype of an array."""
    return type(value) in NUMBERS or type(value) is TracedNumber


def kind_of(dtype: DType) -> str:
    """NumPy's letter for the kind of an array's dtype. To NumPy itself, bfloat16 is no float."""
    return "f" if dtype.kind == "V" else dtype.kind


def set_dtypes(defaults: str) -> str:
    """Chooses the default dtypes for the whole program, and returns the previous choice.

    "gpu" means `float32` and `int32`. "numpy" means NumPy's 64 bits and its promotion.
    """
    global _is_numpy
    if defaults not in ("gpu", "numpy"):
        raise ValueError(f'the dtypes must be "gpu" or "numpy", not {defaults!r}')
    previous = "numpy" if _is_numpy else "gpu"
    _is_numpy = defaults == "numpy"
    for cache in caches:
        cache.clear()
    return previous


def follows_numpy() -> bool:
    """Whether NumPy's dtypes are switched on."""
    return _is_numpy


def default_float() -> DType:
    """The dtype of a Python float."""
    return default_of("f")


def default_int() -> DType:
    """The dtype of a Python integer, and of indices and counts."""
    return default_of("i")


def default_of(kind: str) -> DType:
    """The default dtype of one of NumPy's kinds: "b", "i", "f" or "c"."""
    return _DEFAULTS[_is_numpy][kind]


def dtype_or_float(dtype: DTypeLike | None) -> DType:
    """The dtype that is asked for, or else the default float."""
    return default_float() if dtype is None else np.dtype(dtype)


def as_dtype(dtype: DTypeLike) -> DType:
    """`numpy.dtype(dtype)` in the machine's byte order, if arrays can have it."""
    found = np.dtype(dtype)
    if found not in NAMES:
        found = found.newbyteorder("=") if found.kind in "iufc" else found
        if found not in NAMES:
            raise TypeError(f"wgarray has no arrays of dtype {found}")
    return found


def _dtype_or_kind(operand: Any) -> DType | str:
    """The dtype of an operand, or only the kind of a Python number."""
    if type(operand) is TracedNumber:
        operand = operand.example
    if kind := _KINDS.get(type(operand)):
        return kind
    if not isinstance(operand, type) and (dtype := getattr(operand, "dtype", None)) is not None:
        return as_dtype(dtype)
    for number, kind in _KINDS.items():
        if isinstance(operand, number):
            return kind
    return as_dtype(operand)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of arithmetic on some arrays, dtypes and Python numbers.

    Python's integers alone have the default dtype, unless one of them needs 64 bits.
    """
    if not arrays_and_dtypes:
        raise ValueError("at least one array or dtype is required")
    operands = frozenset(map(_dtype_or_kind, arrays_and_dtypes))
    if operands <= {"b", "i"} and any(
        type(x) is int and x not in _INT32 for x in arrays_and_dtypes
    ):
        return np.dtype(np.int64)
    return _common(operands, _is_numpy)


@functools.cache
def _common(operands: frozenset[DType | str], is_numpy: bool) -> DType:
    dtypes = [operand for operand in operands if not isinstance(operand, str)]
    kinds = [operand for operand in operands if isinstance(operand, str)]
    kind = max(kinds, key="bifc".index, default="b")
    if not is_numpy:
        if kind in "fc" or any(kind_of(dtype) in "fc" for dtype in dtypes):
            dtypes = [dtype for dtype in dtypes if kind_of(dtype) in "fc" or dtype.itemsize == 8]
        if all(dtype.kind == "b" for dtype in dtypes):
            return default_of(kind)
    return np.result_type(*dtypes, {"b": False, "i": 0, "f": 0.0, "c": 0j}[kind])


def float_dtype(dtype: DType) -> DType:
    """The dtype of a mean of such elements."""
    return dtype if kind_of(dtype) in "fc" else result_type(dtype, 0.0)


def at_least_default(dtype: DType) -> DType:
    """The dtype of a result that in NumPy has 64 bits whatever the operands have."""
    return np.promote_types(float_dtype(dtype), default_float())


def sum_dtype(dtype: DType) -> DType:
    """The dtype of a sum or a product of such elements."""
    if kind_of(dtype) in "fc":
        return dtype
    width = max(dtype.itemsize, default_int().itemsize)
    return np.dtype(f"u{width}" if dtype.kind == "u" else f"i{width}")


_choice = os.environ.get("WGARRAY_DTYPES") or "gpu"
if _choice not in ("gpu", "numpy"):
    raise ValueError(f'WGARRAY_DTYPES must be "gpu" or "numpy", not {_choice!r}')
set_dtypes(_choice)
