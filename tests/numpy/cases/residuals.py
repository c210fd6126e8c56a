"""Judges of factorisations. Each takes the inputs, and returns the `verify` of a case.

A residual, or a loss of orthogonality, may be 10 n ε of the matrix's norm. Here n is the longer
side, and norms are spectral.
"""

import numpy as np

from oracles.linalg import double

from .matrices import adjoint


def norm(x):
    return np.linalg.svdvals(double(x)).max(-1, initial=0)


def judged(a, faults):
    """`faults` takes the outputs in 64 bits, and gives each name, error and the norm it is of."""
    unit = 10 * max(a.shape[-2:]) * np.finfo(a.dtype).eps

    def verify(*outputs):
        if not all(np.isfinite(x).all() for x in outputs):
            return "a result is not finite"
        for name, error, size in faults(*map(double, outputs)):
            error, allowed = np.broadcast_arrays(error, unit * size)
            if (error > allowed).any():
                at = np.unravel_index(np.argmax(error > allowed), error.shape)
                return f"{name} of matrix {at}: {error[at]:.3g}, allowed {allowed[at]:.3g}"
        return None

    return verify


def orthogonality(name, q):
    return f"the orthogonality of {name}", norm(adjoint(q) @ q - np.eye(q.shape[-1])), 1


def holds(name, is_so):
    return name, np.logical_not(is_so).any(), 0


def spectrum(values, expected, a):
    return "the values", abs(values - expected).max(-1, initial=0), norm(a)


def cholesky(a):
    def faults(lower):
        yield holds("the zeros", np.triu(lower, 1) == 0)
        yield holds("the diagonal", np.isreal(d := lower.diagonal(0, -2, -1)) & (d.real > 0))
        yield "the residual", norm(lower @ adjoint(lower) - a), norm(a)

    return judged(a, faults)


def lu(a):
    def faults(p, lower, upper):
        yield holds("the permutation", (p * p == p) & (p @ p.mT == np.eye(a.shape[-2])))
        yield holds("L", (np.triu(lower) == np.eye(*lower.shape[-2:])) & (abs(lower) < 1.42))
        yield holds("U", np.tril(upper, -1) == 0)
        yield "the residual", norm(p @ lower @ upper - a), norm(a)

    return judged(a, faults)


def qr(a):
    def faults(q, r):
        yield holds("the zeros", np.tril(r, -1) == 0)
        yield orthogonality("Q", q)
        yield "the residual", norm(q @ r - a), norm(a)

    return judged(a, faults)


def solve(a, b):
    def faults(x):
        x, right = (x[..., None], b[:, None]) if b.ndim == 1 else (x, b)
        yield "the residual", norm(a @ x - right), norm(a) * norm(x)

    return judged(a, faults)


def eigh(a):
    def faults(values, vectors=None):
        yield holds("the order", np.diff(values) >= 0)
        yield spectrum(values, np.linalg.eigvalsh(double(a)), a)
        if vectors is not None:
            yield orthogonality("V", vectors)
            yield "the residual", norm(a @ vectors - vectors * values[..., None, :]), norm(a)

    return judged(a, faults)


def svdvals(a):
    def faults(values):
        yield holds("the order", np.diff(values, append=0) <= 0)
        yield spectrum(values, np.linalg.svdvals(double(a)), a)

    return judged(a, faults)


def svd(a):
    def faults(u, values, vh):
        k = values.shape[-1]
        yield orthogonality("U", u)
        yield orthogonality("V", adjoint(vh))
        yield "the residual", norm(u[..., :k] * values[..., None, :] @ vh[..., :k, :] - a), norm(a)

    return lambda u, values, vh: svdvals(a)(values) or judged(a, faults)(u, values, vh)
