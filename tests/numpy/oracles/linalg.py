"""Factorisations and solvers, in 64 bits. Most cases take only dtypes and shapes from these."""

import numpy as np
import scipy.linalg

from .dtypes import I32, floating, promote, real_of

EPS = np.finfo(float).eps


def double(x):
    return x.astype(complex if x.dtype.kind == "c" else float)


def typed(function, *kinds, arrays=1):
    """Each result has the dtype of the matrices (m), that of their parts (r), or int32 (i)."""

    def run(*args, **kwargs):
        dtype = floating(promote(*args[:arrays]))
        dtypes = {"m": dtype, "r": real_of(dtype), "i": I32}
        results = function(*map(double, args[:arrays]), *args[arrays:], **kwargs)
        results = results if len(kinds) > 1 else [results]
        return [np.asarray(x).astype(dtypes[k]) for x, k in zip(results, kinds, strict=True)]

    return run


def with_status(function):
    """One matrix at a time, with NaN for each that NumPy refuses."""

    def run(*args):
        dtype = floating(promote(*args))
        args = [double(x.astype(dtype)) for x in args]
        if args[-1].ndim > 1:
            args = [np.broadcast_to(x, args[-1].shape[:-2] + x.shape[-2:]) for x in args]
        stack = args[0].shape[:-2]
        results, status = np.full(stack + args[-1].shape[-2:], np.nan, dtype), np.zeros(stack, bool)
        for at in np.ndindex(stack):
            try:
                results[at] = function(*(x[at] if x.ndim > 1 else x for x in args))
                status[at] = True
            except np.linalg.LinAlgError:
                pass
        return results, status

    return run


def lu(a):
    *stack, m, n = a.shape
    if a.size:
        return scipy.linalg.lu(a)
    shapes = [(m, m), (m, min(m, n)), (min(m, n), n)]
    return [np.broadcast_to(np.eye(*shape), (*stack, *shape)) for shape in shapes]


def triangle(a, lower=False, unit_diagonal=False):
    part = np.tril(a) if lower else np.triu(a)
    return np.where(np.eye(a.shape[-1], dtype=bool), 1, part) if unit_diagonal else part


def cutoff(x, rtol):
    return max(x.shape[-2:]) * np.finfo(floating(x.dtype)).eps if rtol is None else rtol


def matrix_rank(x, rtol=None):
    values = np.linalg.svdvals(double(x))
    least = values.max(-1, initial=0) * cutoff(x, rtol)
    return (values > least[..., None]).sum(-1, I32)


def pinv(x, rtol=None):
    """NumPy's default cutoff, unless the rounding of a large matrix reaches it."""
    rtol = max(1e-15, min(x.shape[-2:]) * EPS) if rtol is None else rtol
    return np.linalg.pinv(double(x), rtol=rtol).astype(floating(x.dtype))


def lstsq(a, b, rcond=None):
    """As in NumPy, the cutoff is that of 64 bits. As in JAX, there are residuals at any rank."""
    dtype = floating(promote(a, b))
    a, columns = double(a), double(b[:, None] if b.ndim == 1 else b)
    rcond = EPS if rcond is not None and rcond < 0 else rcond
    x = np.linalg.pinv(a, rtol=cutoff(a, rcond)) @ columns
    squares = (abs(a @ x - columns) ** 2).sum(-2).astype(real_of(dtype))
    values = np.linalg.svdvals(a).astype(real_of(dtype))
    return (x[..., 0] if b.ndim == 1 else x).astype(dtype), squares, matrix_rank(a, rcond), values


def matrix_power(x, n):
    if n >= 0 and x.dtype.kind not in "fc":
        return np.linalg.matrix_power(x, n)
    return np.linalg.matrix_power(double(x), n).astype(floating(x.dtype))


RULES = {
    f"linalg.{name}": rule
    for name, rule in {
        "cholesky": typed(np.linalg.cholesky, "m"),
        "cholesky_with_status": with_status(np.linalg.cholesky),
        "det": typed(np.linalg.det, "m"),
        "eig": lambda x: [
            part.astype(np.result_type(floating(x.dtype), np.complex64))
            for part in np.linalg.eig(double(x))
        ],
        "eigvals": lambda x: RULES["linalg.eig"](x)[0],
        "eigh": typed(np.linalg.eigh, "r", "m"),
        "eigvalsh": typed(np.linalg.eigvalsh, "r"),
        "inv": typed(np.linalg.inv, "m"),
        "inv_with_status": with_status(np.linalg.inv),
        "lstsq": lstsq,
        "lu": typed(lu, "m", "m", "m"),
        "matrix_power": matrix_power,
        "matrix_rank": matrix_rank,
        "pinv": pinv,
        "qr": typed(np.linalg.qr, "m", "m"),
        "slogdet": typed(np.linalg.slogdet, "m", "r"),
        "solve": typed(np.linalg.solve, "m", arrays=2),
        "solve_triangular": typed(
            lambda a, b, **which: np.linalg.solve(triangle(a, **which), b), "m", arrays=2
        ),
        "solve_with_status": with_status(np.linalg.solve),
        "svd": typed(np.linalg.svd, "m", "r", "m"),
        "svdvals": typed(np.linalg.svdvals, "r"),
    }.items()
}
RULES["linalg.matrix_norm"] = lambda x, **options: (
    np.linalg.matrix_norm(x.astype(np.result_type(x, np.longdouble)), **options)
    if options.get("ord") not in (2, -2, "nuc")
    else np.linalg.matrix_norm(double(x), **options)
).astype(real_of(floating(x.dtype)))
