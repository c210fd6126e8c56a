"""The default dtypes and promotion, which the core's `Policy` decides.

The policy is NumPy's, unless the program chooses the GPU's 32-bit defaults.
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
NUMBERS = frozenset({bool, int, float, complex})
_NUMBER_OF_KIND = {"b": bool, "i": int, "f": float, "c": complex}
_INT32 = range(-(2**31), 2**31)

# Dictionaries whose contents depend on the policy, and are emptied when it changes.
caches: list[dict[Any, Any]] = []
_POLICIES = {name: _core.Policy(name) for name in ("gpu", "numpy")}
_policy = os.environ.get("WGARRAY_DTYPES") or "numpy"
if _policy not in _POLICIES:
    raise ValueError(f'WGARRAY_DTYPES must be "gpu" or "numpy", not {_policy!r}')


def is_number(value: object) -> bool:
    """Whether a value is one of Python's own numbers, which take the dtype of an array."""
    return type(value) in NUMBERS or type(value) is TracedNumber


def kind_of(dtype: DType) -> str:
    """NumPy's letter for the kind of an array's dtype. To NumPy itself, bfloat16 is no float."""
    return "f" if dtype.kind == "V" else dtype.kind


def set_dtypes(defaults: str) -> str:
    """Chooses the default dtypes for the whole program, and returns the previous choice.

    "numpy", the default, means NumPy's 64 bits and its promotion. "gpu" means `float32` and
    `int32`, and that an integer beside a float takes the dtype of that float.
    """
    global _policy
    if defaults not in _POLICIES:
        raise ValueError(f'the dtypes must be "gpu" or "numpy", not {defaults!r}')
    previous, _policy = _policy, defaults
    for cache in caches:
        cache.clear()
    return previous


def default_float() -> DType:
    """The dtype of a Python float."""
    return default_of("f")


def default_int() -> DType:
    """The dtype of a Python integer, and of indices and counts."""
    return default_of("i")


def default_of(kind: str) -> DType:
    """The default dtype of one of NumPy's kinds: "b", "i", "f" or "c"."""
    return _promoted(_policy, _NUMBER_OF_KIND[kind])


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


def _dtype_or_type(operand: Any) -> DType | type:
    """The dtype of an operand, or only the type of a Python number."""
    # A number that is traced, or is on the device, has an example of its type.
    operand = getattr(operand, "example", operand)
    if type(operand) in NUMBERS:
        return type(operand)
    if not isinstance(operand, type) and (dtype := getattr(operand, "dtype", None)) is not None:
        return as_dtype(dtype)
    subclassed = (number for number in _NUMBER_OF_KIND.values() if isinstance(operand, number))
    return next(subclassed, None) or as_dtype(operand)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of arithmetic on some arrays, dtypes and Python numbers.

    Python's integers alone have the default dtype, unless one of them needs 64 bits.
    """
    if not arrays_and_dtypes:
        raise ValueError("at least one array or dtype is required")
    operands = [*map(_dtype_or_type, arrays_and_dtypes)]
    if all(x is bool or x is int for x in operands) and any(
        type(x) is int and x not in _INT32 for x in arrays_and_dtypes
    ):
        return np.dtype(np.int64)
    return _promoted(_policy, *operands)


def holding(*dtypes: DTypeLike) -> DType:
    """The dtype with room for the values of all these, whatever the policy is."""
    return _promoted("numpy", *map(as_dtype, dtypes))


# A dtype equals its Python type, so the cache must tell the two apart by their own types.
@functools.lru_cache(maxsize=4096, typed=True)
def _promoted(policy: str, *operands: DType | type) -> DType:
    names = [NAMES[x] for x in operands if not isinstance(x, type)]
    found = _POLICIES[policy].promote(names, [x() for x in operands if isinstance(x, type)])
    if found is None:
        raise TypeError(f"no dtype holds all of {', '.join(dict.fromkeys(names))}; cast one")
    return np.dtype(found)


def float_dtype(dtype: DType) -> DType:
    """The dtype of a mean of such elements."""
    return _promoted(_policy, dtype, float)


def math_dtype(*dtypes: DType) -> DType:
    """The dtype in which a function such as `sin` computes for arrays of integers."""
    return np.dtype(_POLICIES[_policy].math([NAMES[dtype] for dtype in dtypes]))


def at_least_default(dtype: DType) -> DType:
    """The dtype of a result that in NumPy has 64 bits whatever the operands have."""
    return _promoted(_policy, dtype, default_float())


def sum_dtype(dtype: DType) -> DType:
    """The dtype of a sum or a product of such elements."""
    return _sum_dtype(_policy, dtype)


@functools.cache
def _sum_dtype(policy: str, dtype: DType) -> DType:
    return np.dtype(_POLICIES[policy].sum(NAMES[dtype]))
