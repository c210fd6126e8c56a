"""The edges of QR's kernels: panels, trees of blocks, and the ends of the range."""

import numpy as np

from oracles.linalg import double
from program import Case

from . import residuals
from .data import Cases, Rng, spread
from .linalg import judged, named
from .matrices import KINDS, conditioned, general


def by_columns(a: np.ndarray):
    """Holds each column to its own size, and a tall matrix to the root of its height."""
    m, n = a.shape[-2:]
    allowed = 10 * max(min(m, n), np.sqrt(m)) * np.finfo(a.dtype).eps
    sizes = abs(double(a)).max(-2, keepdims=True)
    sizes[sizes == 0] = 1

    def verify(q, r):
        q, r, unit = double(q), double(r) / sizes, double(a) / sizes
        if np.tril(r, -1).any() or r.diagonal(0, -2, -1).imag.any():
            return "R is not a triangle with a real diagonal"
        if not (residuals.orthogonality("Q", q)[1] <= allowed).all():
            return "Q is not orthonormal"
        errors, lengths = (np.linalg.norm(x, axis=-2) for x in (q @ r - unit, unit))
        return None if (errors <= allowed * lengths).all() else "a column of Q R is wrong"

    return verify


def edges(rng: Rng) -> Cases:
    def case(detail: str, a: np.ndarray, **kwargs) -> Case:
        return judged("qr", f"edges/{detail}", by_columns(a), a, **kwargs)

    # Two blocks, three, three with padding, and two levels of blocks.
    for m, n in [(1024, 3), (1536, 8), (1025, 5), (1100, 35)]:
        yield case("tree", np.array([general(rng, m, n, "float32", kind) for kind in KINDS]))
    yield case("levels", spread(rng, (33_001, 16), "float32"))
    yield case("tree", general(rng, 1027, 9, "complex128", "deficient"))
    yield case("many", spread(rng, (7, 43, 6, 5), "float32"))
    yield case("wide", spread(rng, (5, 601), "complex64"))
    yield case("complete", spread(rng, (2, 70, 18), "complex64"), mode="complete")
    for m, n in [(70, 40), (1030, 6)]:
        # What is left of each further column is the rounding of the last, and soon vanishes.
        yield case("ones", np.ones((m, n), "float32"))
    for dtype, reach in [("float32", 30), ("complex64", 30), ("float64", 290)]:
        a = conditioned(rng, (2, 40, 20), dtype)
        yield case(f"columns/{dtype}", (a * np.logspace(-reach, reach, 20)).astype(dtype))
        yield case(f"largest/{dtype}", a * (np.finfo(dtype).max / 1.5))

    # The magnitudes in the last column overflow, though no part of R does.
    parts = np.eye(6, dtype="complex64")
    parts[0, -1] = 3e38 + 3e38j
    yield case("largest/parts", parts)

    # Columns that need no reflection, and columns whose squares vanish beside those of the first row.
    upper = np.triu(conditioned(rng, (40, 40), "float32") + 2 * np.eye(40, dtype="float32"))
    steep = np.vstack([np.ones((1, 8)), 1e-25 * conditioned(rng, (8, 8), "float64")]).astype("f")
    steep[1:, 0] = 0
    for detail, a, scale in [("upper", upper, 1), ("steep", steep, 1e25)]:
        signs = Case(named("qr", a.shape, f"edges/{detail}"), norm=10 * len(a))
        q, r = signs.ops("linalg.qr", signs.input(a))
        yield signs.expect(q, signs.op("multiply", signs.op("getitem", r, slice(1, None)), scale))

    alone = Case(named("qr", (12, 12), "edges/R alone"), norm=120, max_dispatches=5)
    yield alone.expect(
        alone.ops("linalg.qr", alone.input(conditioned(rng, (12, 12), "float32")))[1]
    )
