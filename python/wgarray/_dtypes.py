"""The default dtypes, and promotion.

By default an integer beside a float takes that float's dtype and a plain float is `float32`,
unless an operand has 64 bits. With NumPy's dtypes switched on, every rule is NumPy's.
"""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np

from . import _core
from ._number import TracedNumber
from ._types import DType, DTypeLike

DTYPES: list[DType] = [np.dtype(name) for name in _core.DTYPES]
NAMES: dict[DType, str] = dict(zip(DTYPES, _core.DTYPES, strict=True))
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

# Dictionaries whose contents depend on the defaults, and are emptied when those change.
caches: list[dict[Any, Any]] = []
_is_numpy = False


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
    """The dtype of a Python integer."""
    return default_of("i")


def default_complex() -> DType:
    """The dtype of a Python complex number."""
    return default_of("c")


def index_dtype() -> DType:
    """The dtype of indices and counts."""
    return default_int()


def default_of(kind: str) -> DType:
    """The default dtype of one of NumPy's kinds: "b", "i", "f" or "c"."""
    return _DEFAULTS[_is_numpy][kind]


def as_dtype(dtype: DTypeLike) -> DType:
    """`numpy.dtype(dtype)` in the machine's byte order, if arrays can have it."""
    found = np.dtype(dtype)
    if found not in NAMES:
        found = found.newbyteorder("=") if found.kind in "iufc" else found
        if found not in NAMES:
            raise TypeError(f"wgarray has no arrays of dtype {found}")
    return found


def _strength(operand: Any) -> DType | str:
    """The dtype of an operand, or only the kind of a Python number."""
    if type(operand) is _array.ndarray:
        return operand.dtype
    if type(operand) is TracedNumber:
        operand = operand.example
    if hasattr(operand, "dtype") and not isinstance(operand, type):
        return as_dtype(operand.dtype)
    for number, kind in _KINDS.items():
        if isinstance(operand, number):
            return kind
    return as_dtype(operand)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of arithmetic on some arrays, dtypes and Python numbers."""
    if not arrays_and_dtypes:
        raise ValueError("at least one array or dtype is required")
    return _common(frozenset(map(_strength, arrays_and_dtypes)), _is_numpy)


@functools.cache
def _common(operands: frozenset[DType | str], is_numpy: bool) -> DType:
    dtypes = [operand for operand in operands if not isinstance(operand, str)]
    kinds = [operand for operand in operands if isinstance(operand, str)]
    kind = max(kinds, key="bifc".index, default="b")
    if not is_numpy:
        if kind in "fc" or any(dtype.kind in "fc" for dtype in dtypes):
            dtypes = [dtype for dtype in dtypes if dtype.kind in "fc" or dtype.itemsize == 8]
        if all(dtype.kind == "b" for dtype in dtypes):
            return default_of(kind)
    return np.result_type(*dtypes, {"b": False, "i": 0, "f": 0.0, "c": 0j}[kind])


def promote(*operands: Any) -> tuple[Any, ...]:
    """The operands as arrays of their common dtype. Python numbers are left as they are."""
    operands = _array.as_operands(operands)
    dtype = result_type(*operands)
    return tuple(x if type(x) in NUMBERS else x._cast(dtype) for x in operands)


def as_float(x: Any) -> _array.ndarray:
    """`x` as an array of floats or complex numbers: `float64` for integers of 64 bits."""
    array = _array.asarray(x)
    return array._cast(result_type(array.dtype, 0.0))


_choice = os.environ.get("WGARRAY_DTYPES") or "gpu"
if _choice not in ("gpu", "numpy"):
    raise ValueError(f'WGARRAY_DTYPES must be "gpu" or "numpy", not {_choice!r}')
set_dtypes(_choice)

# `_array` imports this module.
from . import _array
