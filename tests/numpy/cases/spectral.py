"""Edges of Jacobi's method, which serves `eigh` and `svd`."""

import numpy as np

from . import residuals
from .data import Cases, Rng
from .linalg import judged
from .matrices import adjoint, normal, with_values


def both(a: np.ndarray, symmetric: np.ndarray, detail: str) -> Cases:
    yield judged("eigh", detail, residuals.eigh(symmetric), symmetric)
    yield judged("svd", detail, residuals.svd(a), a)


def slow_matrices(rng: Rng) -> Cases:
    """Matrices that take many sweeps, or whose rows can never all be orthogonal."""
    for n, dtype in [(7, "float32"), (24, "float32"), (49, "float32"), (12, "float64")]:
        values = np.geomspace(1, np.finfo(dtype).eps, n)
        q, steps = np.linalg.qr(normal(rng, (n, n), dtype))[0], rng.permutation(values)
        lines = np.eye(n, k=1) + np.eye(n, k=-1)
        alike = [
            q * values @ q.T,
            np.ones((n, n)),
            np.eye(n) + np.finfo(dtype).eps * n,
            lines + np.diag(abs(np.arange(n) - n // 2)),
            np.outer(steps, steps),
        ]
        general = [
            with_values(rng, n, n, values, dtype),
            normal(rng, (n, n), dtype) * (np.arange(n) > 0),
            normal(rng, (n, n), dtype) * steps**4,
            np.eye(n) - np.triu(np.ones((n, n)), 1),
        ]
        yield from both(np.array(alike + general, dtype), np.array(alike, dtype), f"slow/{dtype}")


def extreme_scales(rng: Rng) -> Cases:
    """Each matrix of a stack has a scale of its own."""
    for n, dtype, scale in [(5, "float32", 1e36), (33, "float32", 1e35), (12, "float64", 1e300)]:
        a = normal(rng, (3, n, n), dtype) * np.array([scale, 1, 1e3 / scale])[:, None, None]
        yield from both(a.astype(dtype), (a + adjoint(a)).astype(dtype), f"extreme/{dtype}")


def diagonals(rng: Rng) -> Cases:
    for n in (6, 40):
        entries = (normal(rng, (n,), "float32") * np.geomspace(1e-12, 1e12, n)).astype("float32")
        entries[[1, 2]] = 0, entries[3]
        a = np.diag(rng.permutation(entries))
        for routine, values in [
            ("eigvalsh", np.sort(entries)),
            ("svdvals", -np.sort(-abs(entries))),
        ]:

            def verify(found, values=values):
                return None if np.array_equal(found, values) else f"{found}, not {values}"

            yield judged(routine, "diagonal", verify, a)


def launches(rng: Rng) -> Cases:
    for shape, most in [((300, 6, 6), 12), ((256, 256), 560)]:
        a = normal(rng, shape, "float32").astype("float32")
        a += a.mT
        case = judged("eigh", "launches", residuals.eigh(a), a)
        case.max_dispatches = most
        yield case
