"""Bounds for factorisations and solvers, from their backward error.

The library promises the exact answer for a matrix within 10 n ε of the given one, relative to its
spectral norm. A solver magnifies that by the condition number, so its matrix must be far from
singular.
"""

import math
from dataclasses import dataclass

import numpy as np

from oracles.linalg import EPS, double, triangle

from .call import Array, Call, largest, require
from .polynomials import polynomial

HERMITIAN = ["linalg.cholesky", "linalg.cholesky_with_status", "linalg.eigvalsh", "eigh_product"]
IN_64_BITS = ["linalg.pinv", "linalg.lstsq"]
# Beyond this relative change of the smallest singular value, a first-order bound means little.
MOST_RELATIVE = 0.01


@dataclass
class Spectrum:
    """The singular values of each matrix, and how far the backward error can move them."""

    side: int
    values: Array
    moved: Array

    @property
    def absolute(self) -> float:
        return float(self.moved.max())

    @property
    def relative(self) -> float:
        require((self.moved < MOST_RELATIVE * self.values[..., -1]).all())
        return float((self.moved / self.values[..., -1]).max())


def spectrum(call: Call) -> Spectrum:
    """The spectrum of the matrix that the operation reads, which may be one triangle."""
    require(call.is_finite)
    a = double(call.data[0])
    if call.name in HERMITIAN:
        require(not a.diagonal(0, -2, -1).imag.any())
        a = np.tril(a) + np.tril(a, -1).conj().mT
    elif call.name == "linalg.solve_triangular":
        a = triangle(a, **call.kwargs)
    side, values = max(a.shape[-2:]), np.linalg.svdvals(a)
    call.require_in_range(side * values.max())
    eps = EPS if call.name in IN_64_BITS else call.inner_eps
    moved = side * (10 * eps * values[..., 0] + 2 * call.error)
    return Spectrum(side, values, moved)


def stored(call: Call, error: float, result: Array) -> float:
    """The error, with that of rounding a result which was computed in 32 bits or more."""
    require(np.isfinite(result).all())
    call.require_in_range(largest(result))
    return error + call.eps * largest(result) + call.tiny


def singular_values(call: Call) -> float:
    return stored(call, spectrum(call).absolute, call.result)


def matrix_norm(call: Call) -> float:
    """No norm exceeds the spectral norm by more than the number of singular values or its root."""
    s = spectrum(call)
    factor = s.side if call.kwargs["ord"] == "nuc" else math.sqrt(s.side)
    return stored(call, factor * s.absolute, call.result)


def reconstructed(call: Call) -> float:
    """Multiplying the factors rounds about as much as finding them did."""
    require(call.eps == call.inner_eps)
    return stored(call, 2 * spectrum(call).absolute, call.result)


def rank(call: Call) -> float:
    s = spectrum(call)
    cutoff = call.kwargs["rtol"] * s.values[..., :1]
    require((abs(s.values - cutoff) >= 2 * s.moved[..., None] + call.eps * cutoff).all())
    return 0


def cholesky(call: Call) -> float:
    s = spectrum(call)
    return stored(call, 2 * s.relative * math.sqrt(s.values.max()), call.result)


def determinant(call: Call) -> float | list[float]:
    """Each singular value contributes its relative error."""
    s = spectrum(call)
    relative = 2 * s.side * s.relative
    require(relative < 0.1)
    if call.name == "linalg.det":
        return stored(call, relative * largest(call.result), call.result)
    logarithms = 4 * s.side * call.inner_eps * largest(np.log(s.values))
    return [stored(call, relative + logarithms, result) for result in call.results]


def solved(call: Call) -> float | list[float]:
    """An inverse is the solution for an identity matrix, whose columns have length 1."""
    s, right = spectrum(call), call.data[1:]
    # `relative` also keeps every singular value far above the cutoff of `pinv` and `lstsq`.
    length = math.sqrt(s.side) * largest(right[0]) if right else 1
    moved = 3 * s.relative * length + (2 * math.sqrt(s.side) * call.error if right else 0)
    solution = stored(call, moved / float(s.values.min()), call.result)
    if call.name != "linalg.lstsq":
        return solution
    _, squares, _, values = call.results
    residuals = stored(call, (3 * length + moved) * moved, squares)
    return [solution, residuals, 0, stored(call, s.absolute, values)]


def matrix_power(call: Call) -> float | list[float]:
    exponent = call.args[1]
    require(exponent >= -1)
    return solved(call) if exponent < 0 else polynomial(call, exponent)
