"""Functions of each element that add options to the core's, or are composed of them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _order, _ufuncs
from ._arguments import as_number
from ._array import ndarray
from ._asarray import as_float, asarray, cast, common_arrays, promote
from ._dtypes import holding, is_number, kind_of
from ._outputs import write_out
from ._precision import exact_arrays
from ._ufunc import composed

__all__ = [
    "allclose", "angle", "around", "array_equal", "array_equiv", "clip", "deg2rad", "degrees",
    "divmod", "fabs", "fix", "float_power", "fmax", "fmin", "fmod", "gcd", "heaviside", "imag",
    "isclose", "iscomplex", "isneginf", "isposinf", "isreal", "lcm", "logaddexp2", "modf",
    "nan_to_num", "rad2deg", "radians", "real", "real_if_close", "rint", "round", "sinc", "spacing",
]  # fmt: skip


def _pair(x1: ArrayLike, x2: ArrayLike) -> list[ndarray]:
    """Two operands as arrays of the dtype of their sum."""
    if is_number(x1) == is_number(x2):
        return common_arrays(x1, x2)
    operands = promote(x1, x2)
    like = next(x for x in operands if isinstance(x, ndarray))
    return [asarray(x, dtype=like.dtype, device=like.device) for x in operands]


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: ndarray | None = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
) -> ndarray:
    """Each element, raised to `min` and then lowered to `max`."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a bound is given under both of its names")
    low, high = a_min if min is None else min, a_max if max is None else max
    x = asarray(x) if is_number(x) else x
    x, *bounds = promote(x, *(bound for bound in (low, high) if bound is not None))
    low, high = None if low is None else bounds[0], None if high is None else bounds[-1]
    return write_out(_order.elementwise(_calls.clip(x, low, high), x, *bounds), out)


def round(x: ArrayLike, /, decimals: int = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to so many decimal places, with ties to even."""
    x = asarray(x)
    result = _rounded(x, decimals)
    return write_out(_order.copied(result, x, "A" if decimals else "K"), out)


def _rounded(x: ndarray, decimals: int) -> ndarray:
    if x.dtype.kind in "biu" and decimals >= 0:
        return _calls.copy(x)
    if decimals == 0:
        return _calls.round(x)
    if x.dtype.kind == "c":
        return _calls.complex(_rounded(x.real, decimals), _rounded(x.imag, decimals))
    scale, y = 10.0 ** abs(decimals), x if kind_of(x.dtype) == "f" else cast(x, np.float64)
    y = _calls.round(y * scale) / scale if decimals > 0 else _calls.round(y / scale) * scale
    return cast(y, x.dtype)


around = round


def real(x: ArrayLike, /) -> ndarray:
    """The real parts, as `x.real` gives them."""
    return asarray(x).real


def imag(x: ArrayLike, /) -> ndarray:
    """The imaginary parts, as `x.imag` gives them."""
    return asarray(x).imag


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The argument of each complex number."""
    z = as_float(z)
    radians = _order.elementwise(_calls.angle(z), z)
    return rad2deg(radians) if deg else radians


@composed("Float")
def deg2rad(x: ndarray) -> ndarray:
    """Degrees as radians."""
    return x * (math.pi / 180)


@composed("Float")
def rad2deg(x: ndarray) -> ndarray:
    """Radians as degrees."""
    return x * (180 / math.pi)


radians = deg2rad
degrees = rad2deg


def sinc(x: ArrayLike) -> ndarray:
    """sin(πx) / (πx), which is 1 at 0."""
    angles = asarray(x) * math.pi
    # The derivatives of the quotient lose their digits near 0, so Taylor's series serves there.
    is_small = abs(angles) < 1
    small, large = _calls.where(is_small, angles, 0), _calls.where(is_small, 1, angles)
    square, series = small * small, _calls.ones_like(small)
    for n in range(18, 0, -2):
        series = 1 - square * series * (1 / (n * (n + 1)))
    return _order.elementwise(_calls.where(is_small, series, _calls.sin(large) / large), angles)


@composed("Inexact")
def rint(x: ndarray) -> ndarray:
    """The nearest whole number as a float, with ties to even."""
    return _calls.round(x)


@composed("Float")
def fabs(x: ndarray) -> ndarray:
    """The magnitude of a real number, as a float."""
    return _calls.copysign(x, 1)


def fix(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Rounds towards zero."""
    return _ufuncs.trunc(x, out=out)


@composed("Element")
def fmax(x1: ndarray, x2: ndarray) -> ndarray:
    """The larger of two elements, or the one that is not NaN."""
    return _calls.where((x1 >= x2) | _calls.isnan(x2), x1, x2)


@composed("Element")
def fmin(x1: ndarray, x2: ndarray) -> ndarray:
    """The smaller of two elements, or the one that is not NaN."""
    return _calls.where((x1 <= x2) | _calls.isnan(x2), x1, x2)


def _times_sign(x: ndarray, sign: ndarray) -> ndarray:
    """`x`, negated where `sign` has its sign bit. Unlike `copysign`, this has a slope at 0."""
    return _calls.where(_calls.signbit(sign), -x, x)


@composed("NotComplex")
def fmod(x1: ndarray, x2: ndarray) -> ndarray:
    """The remainder with the sign of the dividend, as in C."""
    if kind_of(x1.dtype) == "f":
        return _times_sign(_times_sign(x1, x1) % abs(x2), x1)
    rest = x1 % x2
    return _calls.where((rest != 0) & ((x1 < 0) != (x2 < 0)), rest - x2, rest)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """The floor of the quotient, and the remainder."""
    x1, x2 = _pair(x1, x2)
    return x1 // x2, x1 % x2


def modf(x: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """The fractional and the whole part, both with the sign of the element."""
    x = as_float(x)
    magnitude = _times_sign(x, x)
    fraction = _calls.where(_calls.isinf(x), 0, magnitude - _calls.trunc(magnitude))
    return _order.elementwise(_times_sign(fraction, x), x), _ufuncs.trunc(x)


def float_power(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The power, computed in 64 bits."""
    dtype = holding(_pair(x1, x2)[0].dtype, np.float64)
    return write_out(asarray(x1, dtype=dtype) ** asarray(x2, dtype=dtype), out)


@composed("Float")
def logaddexp2(x1: ndarray, x2: ndarray) -> ndarray:
    """The base-2 logarithm of `2**x1 + 2**x2`, with no overflow on the way."""
    # `maximum` and `abs` have a kink at a tie, which would spoil the second derivative.
    larger, smaller = _calls.where(x1 > x2, x1, x2), _calls.where(x1 > x2, x2, x1)
    total = larger + _calls.log1p(_calls.exp2(smaller - larger)) / math.log(2)
    return _calls.where(_calls.isinf(larger), _calls.maximum(x1, x2), total)


@composed("Float")
def spacing(x: ndarray) -> ndarray:
    """The step from each float to the next one away from zero."""
    return _calls.nextafter(x, _calls.where(x < 0, -math.inf, x + math.inf)) - x


@composed("Integer")
def gcd(x1: ndarray, x2: ndarray) -> ndarray:
    """The greatest common divisor. Waits once for every few steps of Euclid's algorithm."""
    x1, x2 = _calls.broadcast_arrays([x1, x2])
    while _calls.any(x2):
        for _ in range(8):
            x1, x2 = _calls.where(x2 == 0, x1, x2), x1 % x2
    return abs(x1)


@composed("Integer")
def lcm(x1: ndarray, x2: ndarray) -> ndarray:
    """The least common multiple, from `gcd`."""
    return abs(x1) // gcd(x1, x2) * abs(x2)


@composed("Float")
def heaviside(x1: ndarray, x2: ndarray) -> ndarray:
    """0 for a negative element, `x2` at zero, and 1 for a positive one."""
    return _calls.where(x1 == 0, x2, _calls.maximum(_calls.sign(x1), 0))


def isposinf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Whether each element is positive infinity."""
    return write_out(asarray(x) == math.inf, out)


def isneginf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Whether each element is negative infinity."""
    return write_out(asarray(x) == -math.inf, out)


def isreal(x: ArrayLike) -> ndarray:
    """Whether each imaginary part is zero."""
    return imag(x) == 0


def iscomplex(x: ArrayLike) -> ndarray:
    """Whether each imaginary part is not zero."""
    return imag(x) != 0


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> ndarray:
    """Puts numbers for NaN and the infinities, which by default become the finite extremes."""
    x = asarray(x)
    result = _calls.nan_to_num(x, *map(as_number, (nan, posinf, neginf)))
    return write_out(_order.copied(result, x), None if copy else x)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False
) -> ndarray:
    """Whether each element is within `atol + rtol * |b|` of its partner."""
    other: ArrayLike
    if is_number(b) and not is_number(a):
        (a,), other = exact_arrays(a), b
    elif is_number(a) and not is_number(b) and hasattr(b, "dtype") and kind_of(b.dtype) in "fc":
        a, other = _pair(a, b)
    else:
        # A cast to the common dtype could round integers, which the core measures exactly.
        a, other = exact_arrays(a, b)
    close = _calls.isclose(a, other, as_number(rtol), as_number(atol), equal_nan)
    return _order.elementwise(close, a, other)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether all of `isclose` is true. Waits for the answer."""
    return bool(_calls.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether the shapes and all the elements are equal. Waits for the answer."""
    a1, a2 = exact_arrays(a1, a2)
    if a1.shape != a2.shape:
        return False
    same = a1 == a2
    return bool(_calls.all(same | (_calls.isnan(a1) & _calls.isnan(a2)) if equal_nan else same))


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Whether the shapes broadcast and all the elements are equal. Waits for the answer."""
    a1, a2 = exact_arrays(a1, a2)
    pairs = zip(reversed(a1.shape), reversed(a2.shape), strict=False)
    return all(m == n or 1 in (m, n) for m, n in pairs) and bool(_calls.all(a1 == a2))


def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """The real parts, if every imaginary part is below `tol` epsilons. Waits to find out."""
    a = asarray(a)
    if a.dtype.kind != "c":
        return a
    limit = tol * float(np.finfo(a.dtype).eps) if tol > 1 else tol
    return a.real if _calls.all(abs(a.imag) < limit) else a
