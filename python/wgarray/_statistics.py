"""Weighted means, covariances and interpolation."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._arguments import as_number
from ._array import ndarray
from ._asarray import as_arrays, asarray, cast, common_arrays, device_among, float_operand
from ._device import on
from ._dtypes import at_least_default, default_float, result_type
from ._precision import default_dtype_of, table_arrays
from ._types import Axes

__all__ = ["average", "corrcoef", "cov", "interp"]


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned` the sum of the weights.

    The weights have the shape of `a`, or of the axes that are averaged.
    """
    a, weights = (asarray(a), None) if weights is None else common_arrays(a, weights)
    mean = _calls.average(float_operand(a), axis, weights, keepdims)
    if not returned:
        return mean
    weights = _calls.ones_like(a) if weights is None else weights
    total = _calls.sum(weights, axis if weights.shape == a.shape else None, dtype=mean.dtype)
    total = total.reshape(mean.shape) if weights.shape == a.shape else total
    return mean, _calls.broadcast_to(total, mean.shape)


def _variables(
    m: ArrayLike, y: ArrayLike | None, dtype: DTypeLike | None
) -> tuple[ndarray, ndarray | None]:
    arrays = common_arrays(*as_arrays([m] if y is None else [m, y], dtype))
    if dtype is None and default_float() == np.float64:
        dtype = at_least_default(arrays[0].dtype)
    arrays = [float_operand(cast(x, dtype)) for x in arrays]
    return arrays[0], None if y is None else arrays[1]


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The covariances of the rows, or of the columns. By default `ddof` is 1, or with `bias` 0."""
    return _calls.cov(*_variables(m, y, dtype), rowvar, bias, ddof)


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Pearson's correlations of the rows, or of the columns."""
    return _calls.corrcoef(*_variables(x, y, dtype), rowvar)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Any = None,
    right: Any = None,
    period: float | None = None,
) -> ndarray:
    """The piecewise linear function through the points `xp` with the values `fp`, at `x`."""
    dtype = at_least_default(result_type(*map(default_dtype_of, (x, xp, fp))))
    with on(device_among([x, xp, fp])):
        x, xp = table_arrays(x, xp)
        fp = asarray(fp, dtype=dtype)
    return cast(_calls.interp(x, xp, fp, *map(as_number, (left, right, period))), dtype)
