"""Reductions along axes, and their forms that skip NaN."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._arguments import in_index_dtype
from ._array import ndarray
from ._asarray import asarray, cast, float_operand
from ._dtypes import kind_of, sum_dtype
from ._outputs import write_out
from ._types import Axes

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min",
    "nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum",
    "nanvar", "prod", "ptp", "std", "sum", "var",
]  # fmt: skip


def _masked(x: ndarray, where: ArrayLike, neutral: Any) -> ndarray:
    """The array with a neutral value for the elements that a reduction leaves out."""
    if where is True:
        return x
    return _calls.where(_mask(x, where), x, asarray(neutral, dtype=x.dtype, device=x.device))


def _mask(x: ndarray, where: ArrayLike) -> ndarray:
    return _calls.broadcast_to(asarray(where, device=x.device), x.shape)


def _total_dtype(x: ndarray, dtype: DTypeLike | None, out: ndarray | None) -> np.dtype[Any]:
    if dtype is None and out is not None:
        return np.promote_types(sum_dtype(x.dtype), out.dtype)
    return sum_dtype(x.dtype) if dtype is None else np.dtype(dtype)


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The sum. Booleans and narrow integers are added in the width of the default integer."""
    x = asarray(x)
    total = _calls.sum(_masked(x, where, 0), axis, keepdims, _total_dtype(x, dtype, out))
    return write_out(total if initial is None else total + asarray(initial, dtype=total.dtype), out)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The product, in the dtype of a sum."""
    x = asarray(x)
    total = _calls.prod(_masked(x, where, 1), axis, keepdims, _total_dtype(x, dtype, out))
    return write_out(total if initial is None else total * asarray(initial, dtype=total.dtype), out)


def _extreme(
    reduce: Callable[..., ndarray],
    combine: Callable[..., ndarray],
    x: ndarray,
    axis: Axes,
    keepdims: bool,
    initial: Any,
    where: ArrayLike,
) -> ndarray:
    if initial is None:
        if where is not True:
            raise ValueError(f"{reduce.__name__} needs `initial` to go with `where`")
        return reduce(x, axis, keepdims)
    initial = asarray(initial, dtype=x.dtype, device=x.device)
    if x.size == 0:
        return _calls.broadcast_to(initial, _calls.any(x, axis, keepdims).shape)
    return combine(reduce(_masked(x, where, initial), axis, keepdims), initial)


def max(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The largest element, or NaN if there is one."""
    return write_out(
        _extreme(_calls.max, _calls.maximum, asarray(x), axis, keepdims, initial, where), out
    )


def min(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The smallest element, or NaN if there is one."""
    return write_out(
        _extreme(_calls.min, _calls.minimum, asarray(x), axis, keepdims, initial, where), out
    )


amax = max
amin = min


def ptp(
    a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The largest element less the smallest."""
    a = asarray(a)
    return write_out(max(a, axis, None, keepdims) - min(a, axis, None, keepdims), out)


def argmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first largest element, or of the first NaN."""
    return write_out(in_index_dtype(_calls.argmax(asarray(x), axis, keepdims)), out)


def argmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first smallest element, or of the first NaN."""
    return write_out(in_index_dtype(_calls.argmin(asarray(x), axis, keepdims)), out)


def all(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether every element is nonzero."""
    return write_out(_calls.all(_masked(asarray(x), where, True), axis, keepdims), out)


def any(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether any element is nonzero."""
    return write_out(_calls.any(_masked(asarray(x), where, False), axis, keepdims), out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are nonzero."""
    return in_index_dtype(_calls.count_nonzero(asarray(x), axis, keepdims))


def _samples(x: ArrayLike, dtype: DTypeLike | None) -> ndarray:
    """The operand of a mean or a variance that is to have `dtype`. It is never narrowed first."""
    x = float_operand(x)
    return x if dtype is None else cast(x, np.promote_types(x.dtype, dtype))


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The arithmetic mean."""
    x = _samples(x, dtype)
    if where is True:
        return write_out(cast(_calls.mean(x, axis, keepdims), dtype), out)
    if kind_of(x.dtype) == "f" and x.itemsize == 2:
        # The two means below would underflow or round in 16 bits.
        x, dtype = cast(x, np.float32), x.dtype if dtype is None else dtype
    shares = _calls.mean(_masked(x, where, 0), axis, keepdims)
    fraction = _calls.mean(cast(_mask(x, where), shares.real.dtype), axis, keepdims)
    return write_out(cast(shares / fraction, dtype), out)


def _correction(ddof: float, correction: float) -> float:
    if ddof and correction:
        raise ValueError("ddof and correction are one argument, and cannot both be given")
    return float(ddof or correction)


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> ndarray:
    """The variance, with `n - correction` as its divisor. NumPy calls the correction `ddof`."""
    result = _calls.var(_samples(x, dtype), axis, keepdims, _correction(ddof, correction))
    return write_out(cast(result, dtype), out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> ndarray:
    """The standard deviation: the square root of `var`."""
    result = _calls.std(_samples(x, dtype), axis, keepdims, _correction(ddof, correction))
    return write_out(cast(result, dtype), out)


def replace_nan(x: ArrayLike, neutral: float) -> ndarray:
    """The array with a neutral value for each NaN."""
    x = asarray(x)
    return _calls.where(_calls.isnan(x), neutral, x) if kind_of(x.dtype) in "fc" else x


def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The sum, with NaN counted as 0."""
    return sum(replace_nan(a, 0), axis, dtype, out, keepdims)


def nanprod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The product, with NaN counted as 1."""
    return prod(replace_nan(a, 1), axis, dtype, out, keepdims)


def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The mean of the elements that are not NaN."""
    return write_out(cast(_calls.nanmean(_samples(a, dtype), axis, keepdims), dtype), out)


def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> ndarray:
    """The variance of the elements that are not NaN."""
    result = _calls.nanvar(_samples(a, dtype), axis, keepdims, _correction(ddof, correction))
    return write_out(cast(result, dtype), out)


def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> ndarray:
    """The standard deviation of the elements that are not NaN."""
    result = _calls.nanstd(_samples(a, dtype), axis, keepdims, _correction(ddof, correction))
    return write_out(cast(result, dtype), out)


def nanmax(
    a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The largest element that is not NaN."""
    return write_out(_calls.nanmax(asarray(a), axis, keepdims), out)


def nanmin(
    a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The smallest element that is not NaN."""
    return write_out(_calls.nanmin(asarray(a), axis, keepdims), out)


def _check_not_all_nan(function: str, x: ArrayLike, axis: int | None) -> ndarray:
    x = asarray(x)
    if _calls.any(_calls.all(_calls.isnan(x), axis)):
        raise ValueError(f"{function}: a line has only NaN")
    return x


def nanargmax(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first largest number. Waits to check that each line has one."""
    a = _check_not_all_nan("nanargmax", a, axis)
    return argmax(replace_nan(a, -math.inf), axis, keepdims=keepdims)


def nanargmin(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> ndarray:
    """The position of the first smallest number. Waits to check that each line has one."""
    a = _check_not_all_nan("nanargmin", a, axis)
    return argmin(replace_nan(a, math.inf), axis, keepdims=keepdims)
