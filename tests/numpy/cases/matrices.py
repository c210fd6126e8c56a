"""Matrices that are hard on factorisations."""

import numpy as np

from .data import Rng, spread

KINDS = ["random", "graded", "deficient", "hilbert", "repeated", "huge", "tiny", "zero", "shift"]
REGULAR = ["random", "graded", "repeated", "huge", "tiny", "shift"]
SCALES = {"huge": 1e18, "tiny": 1e-18}


def adjoint(x: np.ndarray) -> np.ndarray:
    return x.conj().mT


def normal(rng: Rng, shape: tuple[int, ...], dtype: str) -> np.ndarray:
    return spread(rng, shape, np.result_type(dtype, float).name)


def with_values(rng: Rng, m: int, n: int, values: np.ndarray, dtype: str) -> np.ndarray:
    """A matrix with these singular values."""
    u, v = (np.linalg.qr(normal(rng, (side, len(values)), dtype))[0] for side in (m, n))
    return u * values @ adjoint(v)


def grades(n: int, dtype: str) -> np.ndarray:
    return np.geomspace(1, np.finfo(dtype).eps ** 0.75, n)


def unscaled(rng: Rng, m: int, n: int, dtype: str, kind: str) -> np.ndarray:
    match kind:
        case "graded":
            return grades(m, dtype)[:, None] * normal(rng, (m, n), dtype) * grades(n, dtype)
        case "deficient":
            return with_values(rng, m, n, rng.uniform(1, 2, min(m, n) // 2), dtype)
        case "hilbert":
            return 1 / (1.0 + np.add.outer(np.arange(m), np.arange(n)))
        case "repeated":
            return with_values(rng, m, n, rng.choice([1.0, 2.0], min(m, n)), dtype)
        case "zero":
            return np.zeros((m, n))
        case "shift":
            # Each step of an elimination must swap rows.
            return np.roll(np.eye(m, n), 1, 0)
    return normal(rng, (m, n), dtype)


def general(rng: Rng, m: int, n: int, dtype: str, kind: str) -> np.ndarray:
    return (unscaled(rng, m, n, dtype, kind) * SCALES.get(kind, 1)).astype(dtype)


def hermitian(rng: Rng, n: int, dtype: str, kind: str) -> np.ndarray:
    a = unscaled(rng, n, n, dtype, kind)
    if kind in ("deficient", "repeated"):
        q = np.linalg.qr(a + normal(rng, (n, n), dtype))[0]
        a = q * rng.choice([-1.0, 1.0, 2.0 * (kind == "repeated")], n) @ adjoint(q)
    return ((a + adjoint(a)) / 2 * SCALES.get(kind, 1)).astype(dtype)


def definite(rng: Rng, n: int, dtype: str, kind: str) -> np.ndarray:
    """Positive definite by a margin that rounding cannot use up."""
    a = unscaled(rng, n, n, dtype, kind)
    a = a if kind == "hilbert" else a @ adjoint(a) / max(n, 1)
    diagonal = np.where(a.diagonal() == 0, 1, a.diagonal().real)
    a = a + np.diag(diagonal * 20 * n * np.finfo(dtype).eps)
    return ((a + adjoint(a)) / 2 * SCALES.get(kind, 1)).astype(dtype)


def conditioned(rng: Rng, shape: tuple[int, ...], dtype: str) -> np.ndarray:
    """A stack whose singular values lie from 0.8 to 1.25."""
    *stack, m, n = shape
    each = [
        with_values(rng, m, n, 1.25 ** rng.uniform(-1, 1, min(m, n)), dtype)
        for _ in range(int(np.prod(stack)))
    ]
    return np.array(each).reshape(shape).astype(dtype)


def above_diagonal(x: np.ndarray, value: float) -> np.ndarray:
    """The matrices with a value where a routine that takes the lower triangle must not read."""
    return np.where(np.tri(x.shape[-1], dtype=bool), x, value).astype(x.dtype)
