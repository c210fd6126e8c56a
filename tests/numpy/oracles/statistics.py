"""Weighted statistics, histograms, reductions by segment, and the calculus of samples."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .dtypes import I32, accumulator, floating, promote, real_of, widen

Rule = Callable[..., Any]


def inexact(*operands: Any) -> np.dtype:
    """The dtype of a float result. Integers have no say in it."""
    floats = [x for x in operands if isinstance(x, np.ndarray) and x.dtype.kind in "fc"]
    return promote(*floats) if floats else floating(I32)


def precise(x: Any) -> Any:
    """An array in floats that hold even 64-bit integers. Anything else stays as it is."""
    if not isinstance(x, np.ndarray):
        return x
    return widen(x) if x.dtype.kind in "fc" else x.astype(np.longdouble)


def quietly(function: Rule, *args: Any, **kwargs: Any) -> Any:
    """NumPy warns where it returns NaN for too few elements."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return function(*map(precise, args), **{key: precise(x) for key, x in kwargs.items()})


def in_floats(function: Rule) -> Rule:
    def run(*args: Any, **kwargs: Any) -> np.ndarray:
        result = quietly(function, *args, **kwargs)
        return np.asarray(result).astype(inexact(*args, *kwargs.values()))

    return run


def spread_of_numbers(function: Rule) -> Rule:
    def run(x: np.ndarray, correction: float = 0, **kwargs: Any) -> np.ndarray:
        # A shift changes no variance, and spares NumPy's mean from rounding.
        near = precise(x) - (x[np.isfinite(x)][:1].sum() if x.dtype == np.float64 else 0)
        result = quietly(function, near, ddof=correction, **kwargs)
        return np.asarray(result).astype(real_of(floating(x.dtype)))

    return run


def interp(x: np.ndarray, xp: np.ndarray, fp: np.ndarray, **options: Any) -> np.ndarray:
    return np.asarray(np.interp(x, xp, fp, **options)).astype(inexact(x, xp, fp))


def gradient(f: np.ndarray, spacing: Any = 1, **options: Any) -> list[np.ndarray]:
    """One array for each axis, also where there is one axis."""
    spacing = spacing if isinstance(spacing, list | tuple) else [spacing]
    # A shift changes no derivative, and spares NumPy's weighted sums from cancelling.
    near = precise(f) - (f.min() if f.dtype.kind in "iu" else 0)
    results = quietly(np.gradient, near, *spacing, **options)
    results = results if isinstance(results, tuple) else [results]
    each = spacing * (len(results) // len(spacing))
    return [x.astype(inexact(f, h)) for x, h in zip(results, each, strict=True)]


def totals(values: np.ndarray, x: np.ndarray, density: bool, weights: Any) -> np.ndarray:
    if density:
        return values.astype(floating(x.dtype))
    return values.astype(I32 if weights is None else accumulator(weights.dtype))


def histogram(
    x: np.ndarray, bins: Any = 10, range: Any = None, density: bool = False, weights: Any = None
) -> np.ndarray:
    wide = weights if weights is None else weights.astype(np.result_type(weights, float))
    return totals(np.histogram(x, bins, range, density, wide)[0], x, density, weights)


def histogram2d(
    x: np.ndarray, y: np.ndarray, density: bool = False, weights: Any = None, **grid: Any
) -> tuple[np.ndarray, ...]:
    values, *edges = np.histogram2d(x, y, density=density, weights=weights, **grid)
    return totals(values, np.stack([x, y]), density, weights), *edges


def by_segment(combine: np.ufunc, x: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
    if combine.identity is not None:
        start = combine.identity
    elif x.dtype.kind in "iu":
        start = np.iinfo(x.dtype).max if combine is np.minimum else np.iinfo(x.dtype).min
    elif x.dtype.kind == "b":
        start = combine is np.minimum
    else:
        start = np.inf if combine is np.minimum else -np.inf
    result = np.full((count, *x.shape[ids.ndim :]), start, x.dtype)
    combine.at(result, ids.astype(int), x)
    return result


def segment(combine: np.ufunc) -> Rule:
    def run(x: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
        dtype = x.dtype if combine.identity is None else accumulator(x.dtype)
        return by_segment(combine, widen(x.astype(dtype)), ids, count).astype(dtype)

    return run


def segment_mean(x: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
    sums, sizes = (by_segment(np.add, a, ids, count) for a in (precise(x), np.ones(x.shape)))
    return (sums / sizes).astype(floating(x.dtype))


def bincount(x: np.ndarray, length: int, weights: Any = None) -> np.ndarray:
    if weights is None:
        return np.bincount(x, minlength=length).astype(I32)
    return segment(np.add)(weights, x, length)


RULES = {
    "average": in_floats(np.average),
    "bincount": bincount,
    "corrcoef": in_floats(np.corrcoef),
    "cov": in_floats(np.cov),
    "digitize": lambda x, bins, right=False: np.asarray(np.digitize(x, bins, right), I32),
    "gradient": gradient,
    "histogram": histogram,
    "histogram2d": histogram2d,
    "histogram_bin_edges": np.histogram_bin_edges,
    "interp": interp,
    "kron": lambda a, b: np.kron(widen(a), widen(b)).astype(promote(a, b)),
    "lexsort": lambda keys, axis=-1: np.lexsort(keys, axis).astype(I32),
    "nan_to_num": np.nan_to_num,
    "nanstd": spread_of_numbers(np.nanstd),
    "nanvar": spread_of_numbers(np.nanvar),
    "segment_max": segment(np.maximum),
    "segment_mean": segment_mean,
    "segment_min": segment(np.minimum),
    "segment_prod": segment(np.multiply),
    "segment_sum": segment(np.add),
    "trapezoid": in_floats(np.trapezoid),
}
