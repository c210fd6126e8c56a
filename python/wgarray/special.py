"""Special functions, under the names of `scipy.special`. They take real numbers."""

from __future__ import annotations

import math

from numpy.typing import ArrayLike

from . import _calls, _order
from ._arguments import refuse
from ._array import ndarray
from ._asarray import as_float, float_operand
from ._outputs import write_out
from ._types import Axes
from ._ufuncs import (
    cbrt,
    digamma,
    erf,
    erfc,
    erfinv,
    exp2,
    expit,
    expm1,
    gamma,
    i0,
    i1,
    lgamma,
    log1p,
    logit,
    xlogy,
)

__all__ = [
    "cbrt", "digamma", "erf", "erfc", "erfinv", "exp2", "expit", "expm1", "gamma", "gammaln", "i0",
    "i1", "log1p", "log_expit", "log_softmax", "logit", "logsumexp", "ndtr", "psi", "softmax",
    "xlogy",
]  # fmt: skip


gammaln = lgamma
psi = digamma


def ndtr(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The probability that a standard normal variable is below `x`."""
    return write_out(_calls.erfc(as_float(x) * -math.sqrt(0.5)) * 0.5, out)


def log_expit(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """`log(expit(x))`, accurate far from 0."""
    return write_out(-_calls.logaddexp(-as_float(x), 0), out)


def softmax(x: ArrayLike, axis: Axes = None) -> ndarray:
    """`exp(x)`, scaled to add up to 1 along `axis`."""
    x = float_operand(x)
    return _order.elementwise(_calls.softmax(x, axis), x)


def log_softmax(x: ArrayLike, axis: Axes = None) -> ndarray:
    """`log(softmax(x, axis))`, without underflow."""
    x = float_operand(x)
    return _order.elementwise(_calls.log_softmax(x, axis), x)


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> ndarray:
    """`log(sum(exp(a), axis))`, without overflow. There are no weights `b`."""
    refuse("special.logsumexp", b=b, return_sign=return_sign or None)
    return _calls.logsumexp(as_float(a), axis, keepdims)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
