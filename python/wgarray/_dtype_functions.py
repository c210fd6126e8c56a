"""The functions that ask about dtypes and convert between them."""

from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._array import ndarray
from ._asarray import asarray
from ._device import Device

__all__ = [
    "astype",
    "can_cast",
    "finfo",
    "iinfo",
    "iscomplexobj",
    "isdtype",
    "isrealobj",
    "issubdtype",
]

Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]


@dataclass(frozen=True)
class FloatInfo:
    """The limits of a floating-point dtype, as Python's numbers."""

    bits: int
    eps: float
    epsneg: float
    max: float
    min: float
    resolution: float
    smallest_normal: float
    smallest_subnormal: float
    tiny: float
    precision: int
    iexp: int
    nexp: int
    nmant: int
    machep: int
    negep: int
    maxexp: int
    minexp: int
    dtype: np.dtype[Any]


def _dtype_of(value: Any) -> np.dtype[Any]:
    return value.dtype if isinstance(value, ndarray | np.ndarray | np.generic) else np.dtype(value)


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None
) -> ndarray:
    """The elements in another dtype. A float saturates as an integer, and NaN becomes 0."""
    return asarray(x, dtype=dtype, device=device, copy=copy or None)


def can_cast(from_: DTypeLike | ndarray, to: DTypeLike, /, casting: Casting = "safe") -> bool:
    """Whether NumPy's rule `casting` allows a cast."""
    return bool(np.can_cast(_dtype_of(from_), to, casting))


def finfo(type: DTypeLike | ndarray, /) -> FloatInfo:
    """The limits of a floating-point dtype, or of the parts of a complex one."""
    info = np.finfo(_dtype_of(type))
    *limits, _ = fields(FloatInfo)
    values = {limit.name: np.asarray(getattr(info, limit.name)).item() for limit in limits}
    return FloatInfo(**values, dtype=info.dtype)


def iinfo(type: DTypeLike | ndarray, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype."""
    return np.iinfo(_dtype_of(type))


def isdtype(dtype: Any, kind: Any) -> bool:
    """Whether a dtype is another one or of a named kind, or is any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if "bfloat16" in map(_name_of, (dtype, kind)):
        return (
            kind in ("real floating", "numeric") if isinstance(kind, str) else bool(dtype == kind)
        )
    return np.isdtype(dtype, kind)


def issubdtype(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    """Whether `arg1` is `arg2` or one of its subtypes. bfloat16 counts as a float."""
    if _name_of(arg1) == "bfloat16" and arg2 in (np.floating, np.inexact, np.number):
        return True
    return bool(np.issubdtype(arg1, arg2))


def _name_of(dtype: Any) -> object:
    return getattr(getattr(dtype, "type", dtype), "__name__", None)


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the dtype is complex."""
    return asarray(x).dtype.kind == "c"


def isrealobj(x: ArrayLike) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)
