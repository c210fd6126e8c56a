"""Bounds for sums and products. Most are zero, because small whole numbers do not round."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from ml_dtypes import finfo

import oracle
from oracles import sparse

from .call import Array, Call, Rule, grain, kind_of, largest, magnitude, require

# A majorant is a polynomial with its signs made positive. On magnitudes, it bounds every partial
# result. An operation that is not listed has no negative sign, so the oracle is its majorant.
MAJORANTS: dict[str, Callable[..., Any]] = {
    "subtract": np.add,
    "fma": lambda a, b, c: a * b + c,
    "diff": lambda x, n, axis: 2**n * x,
    "mean": np.sum,
    "cumulative_sum": lambda x, axis, **_: x.sum(axis),
    "cumulative_prod": lambda x, axis, **_: x.prod(axis),
    "matmul": np.matmul,
    "einsum": np.einsum,
    "linalg.cross": lambda a, b, axis: 2 * largest(a) * largest(b),
    "ndimage.sobel": lambda x, axis, cval, **_: 4**x.ndim * np.maximum(x, cval),
    "ndimage.laplace": lambda x, cval, **_: 4 * x.ndim * np.maximum(x, cval),
}


def peak(call: Call, of: Callable[[Array], Array]) -> float:
    """The largest value of the majorant, on a function of the data."""
    args, kwargs = call.with_data(of)
    if call.name in MAJORANTS:
        return float(np.max(MAJORANTS[call.name](*args, **kwargs), initial=0))
    return float(np.max(oracle.apply(call.name, args, kwargs)[0], initial=0))


def polynomial(call: Call, degree: int = 1) -> float:
    """`degree` is the number of times that each operand is a factor of one term."""
    if call.is_whole or not call.data:
        require(not call.inherited)
        return 0
    error, eps = call.error, call.eps
    require(call.is_finite or (kind_of(call.dtype) == "f" and not error))
    # Each factor counts as at least one, since a zero factor hides the size of the others.
    top = peak(call, lambda x: np.maximum(magnitude(x), 1))
    call.require_in_range(top)
    unit = math.prod(map(grain, call.data)) ** degree
    is_product = call.name.endswith("prod")
    require(not is_product or (unit == 1 and not error))
    if not error and top <= unit / eps and unit >= call.tiny and call.name != "mean":
        return 0
    inherited = peak(call, lambda x: np.maximum(magnitude(x), 1) + error) - top
    terms = peak(call, lambda x: np.ones(x.shape))
    # Only a factor above one rounds a product. Sums of `f16` are made in `f32`, and rounded once.
    drift = 4 * math.log2(top + 1) * eps if is_product else 2 * terms * call.inner_eps
    total = 2 * inherited + (4 * eps + drift) * (top + inherited)
    call.require_in_range((top + total) / 2)
    return total / max(terms, 1) if call.name == "mean" else total


def square(call: Call) -> float:
    return polynomial(call, 2)


def product(call: Call) -> float:
    """No order rounds powers of two, but the oracle's own partial products must stay in range."""
    (x,), axis, size = call.data, call.kwargs["axis"], magnitude(call.data[0])
    are_powers = kind_of(x.dtype) == "f" and np.isin(np.frexp(size)[0], [0, 0.5]).all()
    if call.inherited or not are_powers:
        return polynomial(call)
    exponents = np.log2(np.where(size > 0, size, 1))
    if isinstance(axis, int):
        reach = 2 * np.abs(exponents.cumsum(axis)).max(initial=0)
    else:
        reach = np.abs(exponents).sum(axis).max(initial=0)
    require(reach < finfo(oracle.widen(x).dtype).maxexp - 2)
    require(not ((call.result != 0) & (np.abs(call.result) < call.tiny)).any())
    return 0


def by_doubles(rule: Rule) -> Rule:
    """The rule, for an operation whose oracle sums integers in `float64` and so cannot wrap them."""

    def checked(call: Call) -> float | list[float]:
        if call.is_whole:
            require(all(largest(x) < 2**12 and x.dtype != np.uint64 for x in call.data))
        return rule(call)

    return checked


def canonical(rule: Rule) -> Rule:
    """The rule, for a sparse matrix whose rows must have sorted and distinct columns."""

    def checked(call: Call) -> float | list[float]:
        data, *pattern = call.args[:4]
        require(sparse.matrix(np.ones(data.shape), *pattern).has_canonical_format)
        return rule(call)

    return checked
