"""SciPy's special functions. mpmath gives the digits beyond `float64`."""

import functools
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
from scipy import special

from .dtypes import floating, promote, widen

FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "digamma": (special.digamma, mpmath.digamma),
    "erfinv": (special.erfinv, mpmath.erfinv),
    "expit": (special.expit, mpmath.sigmoid),
    "gamma": (special.gamma, mpmath.gamma),
    "i0": (special.i0, lambda x: mpmath.besseli(0, x)),
    "i1": (special.i1, lambda x: mpmath.besseli(1, x)),
    "lgamma": (special.gammaln, lambda x: mpmath.loggamma(x).real),
    "logit": (special.logit, lambda x: mpmath.log(x / (1 - x))),
    "xlogy": (special.xlogy, lambda x, y: x * mpmath.log(abs(y))),
}


def true_values(name: str, *xs: np.ndarray) -> np.ndarray:
    """The function of widened operands. SciPy alone says what it is at poles, at infinity and
    outside its domain, but not where it overflows: SciPy's `i0` does so early."""
    by_scipy, by_mpmath = FUNCTIONS[name]

    def refined(rough: float, *xs: float) -> np.longdouble:
        if np.isnan(rough) or not np.isfinite(xs).all():
            return np.longdouble(rough)
        with mpmath.workprec(120):
            try:
                fraction, exponent = mpmath.frexp(by_mpmath(*map(mpmath.mpf, xs)))
            except (ValueError, ZeroDivisionError):
                return np.longdouble(rough)
            digits = np.longdouble(float(fraction)) + float(fraction - float(fraction))
        return np.ldexp(digits, max(-2000, min(exponent, 2000))) if digits else np.longdouble(rough)

    doubles = [x.astype(float) for x in xs]
    rough = by_scipy(*doubles)
    if xs[0].dtype != np.longdouble:
        return rough
    return np.vectorize(refined, [np.longdouble])(rough, *doubles)


def rule(name: str, *args: Any) -> np.ndarray:
    dtype = floating(promote(*args))
    return true_values(name, *(widen(np.asarray(x, dtype)) for x in args)).astype(dtype)


RULES = {name: functools.partial(rule, name) for name in FUNCTIONS}
