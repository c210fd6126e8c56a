"""Reductions along axes, and their forms that skip NaN."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import in_index_dtype
from ._array import ndarray
from ._asarray import array_for, asarray, cast, float_operand
from ._dtypes import holding, kind_of, sum_dtype
from ._outputs import check_outputs, write_out
from ._precision import default_dtype_of, distinct_arrays, exact_arrays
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
    neutral = asarray(neutral, dtype=x.dtype, device=x.device)
    return _order.elementwise(_calls.where(_mask(x, where), x, neutral), x)


def _mask(x: ndarray, where: ArrayLike) -> ndarray:
    return _calls.broadcast_to(asarray(where, device=x.device), x.shape)


def _reduce(
    call: Callable[..., ndarray], x: ndarray, axis: Axes, keepdims: bool, *options: Any
) -> ndarray:
    return _order.reduced(call(x, axis, keepdims, *options), x, axis, keepdims)


def total_operand(
    x: ArrayLike, dtype: DTypeLike | None, out: ndarray | None
) -> tuple[ndarray, np.dtype[Any]]:
    """The operand of a sum or a product, and the dtype of the total, which `out` may widen."""
    if dtype is not None:
        return array_for(x, dtype), np.dtype(dtype)
    if out is None:
        x = asarray(x)
        return x, sum_dtype(x.dtype)
    check_outputs(out)
    x = array_for(x, out.dtype)
    return x, sum_dtype(holding(x.dtype, out.dtype))


def checked_terms(
    x: ndarray, total: np.dtype[Any], asked: DTypeLike | None
) -> tuple[ndarray, np.dtype[Any] | None]:
    """The operand and the `dtype` for a sum of the core, which checks for overflow if it has none."""
    if asked is not None or total.itemsize != 4 or total.kind not in "iu":
        return x, total
    # The core can rule out an overflow of narrow integers from their count.
    return x if sum_dtype(x.dtype) == total else cast(x, total), None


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
    """The sum. Booleans and narrow integers are added in the width of the default integer.

    If that has 32 bits and no `dtype` is given, reading a total that does not fit is an error.
    """
    x, wide = total_operand(x, dtype, out)
    terms, named = checked_terms(_masked(x, where, 0), wide, dtype)
    total = _calls.sum(terms, axis, keepdims, named)
    if initial is not None:
        pair = _calls.broadcast_arrays([total, asarray(initial, dtype=wide, device=x.device)])
        total = _calls.sum(_calls.stack(pair), 0, dtype=named)
    return write_out(_order.reduced(total, x, axis, keepdims), out, "unsafe")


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
    x, wide = total_operand(x, dtype, out)
    total = _reduce(_calls.prod, _masked(x, where, 1), axis, keepdims, wide)
    total = total if initial is None else total * asarray(initial, dtype=wide, device=x.device)
    return write_out(total, out, "unsafe")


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
        return _reduce(reduce, x, axis, keepdims)
    initial = asarray(initial, dtype=x.dtype, device=x.device)
    if x.size == 0:
        return _calls.broadcast_to(initial, _calls.any(x, axis, keepdims).shape)
    result = combine(reduce(_masked(x, where, initial), axis, keepdims), initial)
    return _order.reduced(result, x, axis, keepdims)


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
    (x,) = exact_arrays(a)
    spread = max(x, axis, None, keepdims) - min(x, axis, None, keepdims)
    return write_out(cast(spread, default_dtype_of(a)), out)


def argmax(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first largest element, or of the first NaN."""
    return write_out(in_index_dtype(_calls.argmax(distinct_arrays(x)[0], axis, keepdims)), out)


def argmin(
    x: ArrayLike, /, axis: int | None = None, out: ndarray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first smallest element, or of the first NaN."""
    return write_out(in_index_dtype(_calls.argmin(distinct_arrays(x)[0], axis, keepdims)), out)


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
    return write_out(_reduce(_calls.all, _masked(asarray(x), where, True), axis, keepdims), out)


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
    return write_out(_reduce(_calls.any, _masked(asarray(x), where, False), axis, keepdims), out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are nonzero."""
    return in_index_dtype(_reduce(_calls.count_nonzero, asarray(x), axis, keepdims))


def _samples(x: ArrayLike, dtype: DTypeLike | None, out: ndarray | None) -> ndarray:
    """The operand of a mean or a variance that is to have `dtype`. It is never narrowed first."""
    dtype = out.dtype if dtype is None and isinstance(out, ndarray) else dtype
    x = float_operand(array_for(x, dtype))
    return x if dtype is None else cast(x, holding(x.dtype, dtype))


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
    x = _samples(x, dtype, out)
    if where is True:
        return write_out(cast(_reduce(_calls.mean, x, axis, keepdims), dtype), out)
    if kind_of(x.dtype) == "f" and x.itemsize == 2:
        # The two means below would underflow or round in 16 bits.
        x, dtype = cast(x, np.float32), x.dtype if dtype is None else dtype
    shares = _reduce(_calls.mean, _masked(x, where, 0), axis, keepdims)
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
    result = _reduce(
        _calls.var, _samples(x, dtype, out), axis, keepdims, _correction(ddof, correction)
    )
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
    result = _reduce(
        _calls.std, _samples(x, dtype, out), axis, keepdims, _correction(ddof, correction)
    )
    return write_out(cast(result, dtype), out)


def replace_nan(x: ArrayLike, neutral: float) -> ndarray:
    """The array with a neutral value for each NaN."""
    x = asarray(x)
    if kind_of(x.dtype) not in "fc":
        return x
    return _order.copied(_calls.where(_calls.isnan(x), neutral, x), x)


def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The sum, with NaN counted as 0."""
    return sum(replace_nan(array_for(a, dtype), 0), axis, dtype, out, keepdims)


def nanprod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The product, with NaN counted as 1."""
    return prod(replace_nan(array_for(a, dtype), 1), axis, dtype, out, keepdims)


def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
) -> ndarray:
    """The mean of the elements that are not NaN."""
    return write_out(
        cast(_reduce(_calls.nanmean, _samples(a, dtype, out), axis, keepdims), dtype), out
    )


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
    result = _reduce(
        _calls.nanvar, _samples(a, dtype, out), axis, keepdims, _correction(ddof, correction)
    )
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
    result = _reduce(
        _calls.nanstd, _samples(a, dtype, out), axis, keepdims, _correction(ddof, correction)
    )
    return write_out(cast(result, dtype), out)


def nanmax(
    a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The largest element that is not NaN."""
    return write_out(_reduce(_calls.nanmax, asarray(a), axis, keepdims), out)


def nanmin(
    a: ArrayLike, axis: Axes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """The smallest element that is not NaN."""
    return write_out(_reduce(_calls.nanmin, asarray(a), axis, keepdims), out)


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
