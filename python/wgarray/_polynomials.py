"""Polynomials, as vectors of coefficients from the highest power down."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, linalg
from ._arguments import as_number
from ._array import ndarray
from ._asarray import asarray, cast, common_arrays
from ._creation import arange, eye, vander, zeros_like
from ._device import eval
from ._dtypes import at_least_default, float_dtype, holding
from ._indexing import flatnonzero
from ._products import convolve
from ._state import state
from ._views import atleast_1d

__all__ = ["polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "polyval", "roots"]


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial's value at each element, by Horner's rule."""
    p, x = common_arrays(p, x)
    value = zeros_like(x)
    for coefficient in p:
        value = value * x + coefficient
    return value


def polyder(p: ArrayLike, m: int = 1) -> ndarray:
    """The `m`th derivative."""
    if m < 0:
        raise ValueError(f"polyder: the order {m} is negative")
    p = asarray(p)
    for _ in range(m):
        p = p[:-1] * arange(len(p) - 1, 0, -1, device=p.device)
    return p


def polyint(p: ArrayLike, m: int = 1) -> ndarray:
    """The `m`th antiderivative whose constants are zero."""
    if m < 0:
        raise ValueError(f"polyint: the order {m} is negative")
    p = asarray(p)
    for _ in range(m):
        p = _calls.pad(p / arange(len(p), 0, -1, device=p.device), [[0, 1]])
    return p


def _aligned(a1: ArrayLike, a2: ArrayLike) -> list[ndarray]:
    pair = [atleast_1d(p) for p in common_arrays(a1, a2)]
    return [_calls.pad(p, [[max(map(len, pair)) - len(p), 0]]) for p in pair]


def polyadd(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The sum of two polynomials."""
    return _calls.add(*_aligned(a1, a2))


def polysub(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The difference of two polynomials."""
    return _calls.subtract(*_aligned(a1, a2))


def polymul(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The product of two polynomials. Leading zeros stay."""
    return convolve(a1, a2)


def polyfit(
    x: ArrayLike, y: ArrayLike, deg: int, rcond: float | None = None, *, w: ArrayLike | None = None
) -> ndarray:
    """The polynomial of a degree with the least sum of squared errors, each weighted by `w`.

    As in NumPy, the fit is computed in 64 bits, and `rcond` is by default `len(x)` times the ε of
    `x`. Outside traced functions the call waits, to warn if that cutoff has lowered the rank.
    """
    (points, values), dtype = linalg._unrounded(x, y)
    if deg < 0:
        raise ValueError(f"polyfit: the degree {deg} is negative")
    if points.size == 0 or (w is not None and np.shape(w) != points.shape):
        raise TypeError("polyfit: x must not be empty, and w must have its shape")
    if rcond is None:
        is_single = getattr(x, "dtype", None) in (np.float32, np.complex64)
        rcond = len(points) * float(np.finfo(np.float32 if is_single else np.float64).eps)
    wide = holding(dtype, np.float64)
    powers, as_rows = vander(cast(points, wide), deg + 1), (-1,) + (1,) * (values.ndim - 1)
    if w is not None:
        w = asarray(w, wide, device=points.device)
        powers, values = powers * w[:, None], values * w.reshape(as_rows)
    # Columns of one length give a far better condition number.
    scales = linalg.vector_norm(powers, axis=0)
    fit, _, rank, _ = _calls.lstsq(powers / scales, values, as_number(rcond))
    fit = cast(fit / scales.reshape(as_rows), at_least_default(dtype))
    if not state.is_tracing:
        eval(fit, rank)
        if int(rank) <= deg:
            message = "Polyfit may be poorly conditioned"
            warnings.warn(message, np.exceptions.RankWarning, stacklevel=2)
    return fit


def roots(p: ArrayLike) -> ndarray:
    """The complex roots: the eigenvalues of the companion matrix, which the host computes."""
    p = asarray(p)
    p, terms = cast(p, float_dtype(p.dtype)), flatnonzero(p)
    p = p[int(terms[0]) :] if terms.size else p[:1]
    companion = eye(len(p) - 1, k=-1, dtype=p.dtype, device=p.device)
    companion[:1] = -p[1:] / p[0]
    return linalg.eigvals(companion)
