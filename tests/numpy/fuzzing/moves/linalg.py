"""Factorisations and solvers."""

import math

import numpy as np

from oracles.linalg import double
from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import at_least_single, cropped, inexact, kind, matrices, matrix, moves, numbers

MOST_ROWS = 70


def oblong(d: Draw, x: Var) -> Var:
    # LAPACK refuses NaN, and may never return from an infinity.
    require(np.isfinite(x.value).all())
    return cropped(d, numbers(d, matrices(d, x)), MOST_ROWS, MOST_ROWS)


def square(d: Draw, x: Var) -> Var:
    x = oblong(d, x)
    side = min(x.value.shape[-2:])
    return cropped(d, x, side, side)


def hermitian(d: Draw, x: Var) -> Var:
    """A matrix whose lower triangle defines a Hermitian one, which needs a real diagonal."""
    x = square(d, x)
    return d.op("add", x, d.op("conj", d.op("matrix_transpose", x))) if kind(x) == "c" else x


def dominant(d: Draw, x: Var) -> Var:
    """`x` plus a multiple of the identity that makes it well conditioned."""
    x = inexact(d, x)
    norm = np.linalg.matrix_norm(double(x.value)).max()
    require(norm < 1e4)
    identity = d.op("eye", *x.value.shape[-2:], k=0, dtype=x.value.dtype.name)
    return d.op("add", x, d.op("multiply", identity, 2.0 ** math.ceil(math.log2(2 * norm + 1))))


def regular(d: Draw, x: Var) -> Var:
    """Often `x` itself, which the bound refuses if it is nearly singular. A flip forces pivoting."""
    if d.chance(0.4):
        return x
    return d.op("flip", dominant(d, x), axis=-2) if d.chance(0.5) else dominant(d, x)


def right_side(d: Draw, a: Var) -> Var:
    *stack, rows, _ = a.value.shape
    return d.like(a, (rows,) if d.chance(0.3) else (*stack, rows, d.side() + 1))


@moves(0.8, "det slogdet inv inv_with_status", "linalg.")
def of_square(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, regular(d, square(d, x)))


@moves(0.7, "solve solve_with_status solve_triangular", "linalg.")
def solve(d: Draw, x: Var, name: str) -> Var:
    """`x` is the matrix or the right side."""
    if d.chance(0.6):
        a = square(d, x)
        b = right_side(d, a)
    else:
        b = oblong(d, x)
        a = d.like(b, (*b.value.shape[:-1], b.value.shape[-2]))
    if name != "linalg.solve_triangular":
        return d.op(name, regular(d, a), b)
    is_unit = d.chance(0.3)
    return d.op(
        name, a if is_unit else dominant(d, a), b, lower=d.chance(0.5), unit_diagonal=is_unit
    )


@moves(0.4, "pinv lstsq", "linalg.")
def least_squares(d: Draw, x: Var, name: str) -> Var:
    if name == "linalg.pinv":
        return d.op(name, regular(d, oblong(d, x)))
    a = regular(d, oblong(d, matrix(d, x)))
    return d.op(name, a, right_side(d, a))


@moves(0.4, "cholesky cholesky_with_status", "linalg.")
def cholesky(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, dominant(d, hermitian(d, x)))


@moves(0.2, "linalg.matrix_power")
def power(d: Draw, x: Var, name: str) -> Var:
    exponent, x = d.form.choice([-1, 0, 2, 3]), square(d, x)
    return d.op(name, regular(d, x) if exponent < 0 else x, exponent)


@moves(0.7, "eigvalsh svdvals matrix_rank matrix_norm", "linalg.")
def spectral(d: Draw, x: Var, name: str) -> Var:
    if name == "linalg.eigvalsh":
        return d.op(name, hermitian(d, x))
    if name == "linalg.matrix_norm":
        order = d.form.choice(["fro", "nuc", 1, -1, 2, math.inf])
        return d.op(name, oblong(d, x), ord=order, keepdims=d.chance(0.5))
    return d.op(name, oblong(d, x), **({"rtol": 0.3} if name == "linalg.matrix_rank" else {}))


@moves(0.7, "lu_product qr_product eigh_product svd_product")
def factorise(d: Draw, x: Var, name: str) -> Var:
    x = at_least_single(d, hermitian(d, x) if name == "eigh_product" else oblong(d, x))
    return d.op(name, x, *([d.pick("reduced complete")] if name == "qr_product" else []))
