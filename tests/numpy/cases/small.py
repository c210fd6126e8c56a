"""Matrices of up to 4x4, which take a thread each and fuse with their neighbours."""

import numpy as np

from program import Case, single

from . import residuals
from .data import Cases, Rng, spread
from .linalg import judged, named, of_any_shape, of_squares
from .matrices import KINDS, REGULAR, conditioned, general


def every_size(rng: Rng) -> Cases:
    for n, dtype in [(2, "complex64"), (4, "float64")]:
        yield from of_squares(rng, n, dtype, KINDS * 20, f"{dtype}/many")
    for m, n, dtype in [(1, 4, "float32"), (3, 1, "complex64"), (3, 4, "float32")]:
        yield from of_any_shape(rng, m, n, dtype, KINDS * 20, f"{dtype}/many")
    for scale in (1e-30, 1e36):
        a = (conditioned(rng, (5, 4, 4), "float32") * scale).astype("float32")
        yield judged("svd", f"{scale}", residuals.svd(a), a)
        yield judged("qr", f"{scale}", residuals.qr(a), a)
        yield judged("eigh", f"{scale}", residuals.eigh(a + a.mT), a + a.mT)
        yield judged("solve", f"{scale}", residuals.solve(a, a.mT), a, a.mT)
    a = np.array([general(rng, 3, 3, "float32", kind) for kind in REGULAR])
    b = spread(rng, (len(a), 3, 7), "float32")
    yield judged("solve", "columns", residuals.solve(a, b), a, b)
    lower = np.tril(a) + np.eye(3, dtype="float32")
    yield judged("solve_triangular", "columns", residuals.solve(lower, b), lower, b, lower=True)


def whole_numbers(rng: Rng) -> Cases:
    """Elimination is exact on small whole numbers, so a singular matrix of them is always found."""

    def all_fail(_, status):
        return f"{status.sum()} matrices are taken for regular" if status.any() else None

    for n, dtype in [(2, "float32"), (3, "float32"), (4, "float32"), (3, "complex64")]:
        left, right = rng.integers(-3, 4, (2, 500, n, n - 1))
        if dtype == "complex64":
            left = left + 1j * rng.integers(-3, 4, left.shape)
        a = (left @ right.mT).astype(dtype)
        yield judged("inv_with_status", f"{dtype}/whole", all_fail, a)
    a = rng.integers(-20, 21, (500, 3, 3)).astype("float32")
    exact = np.linalg.det(a.astype(float)).round()
    yield judged("det", "whole", lambda det: None if (det == exact).all() else "not exact", a)
    pair = np.array([[1, 2], [2, 4]], "float32")
    case = Case(named("solve", pair.shape, "whole"))
    yield case.refuse("linalg.solve", case.input(pair), case.input(pair[0]), naming="singular")


def neighbours(rng: Rng) -> Cases:
    def start(detail: str, shape: tuple[int, ...], launches: int, dtype: str = "float32"):
        case = Case(named("inv", shape, detail), norm=40, max_dispatches=launches)
        a = case.input(conditioned(rng, shape, dtype))
        return case, a, case.op("linalg.inv", a)

    for shape in [(3, 3), (7, 5, 3, 3), (300, 2, 2)]:
        case, a, x = start("product", shape, 1)
        yield case.expect(case.op("matmul", x, case.op("matrix_transpose", a)))
        case, a, x = start("row sums", shape, 1)
        yield case.expect(case.op("sum", case.op("multiply", x, x), axis=-1))
    case, a, x = start("vector", (300, 4, 4), 1, "float64")
    yield case.expect(case.op("matmul", x, case.input(spread(rng, (300, 4, 1), "float64"))))
    case, a, x = start("corner", (300, 4, 4), 1)
    corner = case.op("getitem", x, (..., slice(None, 0, -1), slice(1, 3)))
    yield case.expect(case.op("add", corner, 1.0))
    case, a, x = start("symmetric part", (300, 4, 4), 1)
    yield case.expect(case.op("add", x, case.op("matrix_transpose", x)))
    case, a, x = start("across the stack", (300, 4, 4), 2)
    yield case.expect(case.op("add", x, case.op("flip", x, axis=0)))
    case, a, x = start("two readers", (300, 4, 4), 3)
    yield case.expect(case.op("matmul", x, a), case.op("multiply", x, 2.0))
    case, a, x = start("long formula", (300, 4, 4), 2)
    for k in range(12):
        x = case.op("add", x, float(k))
    yield case.expect(x)

    # Matrices that do not start at a vector's edge.
    case = Case(named("inv", (50, 2, 2), "offset"), norm=20, max_dispatches=1)
    flat = case.input(np.append(np.float32(0), conditioned(rng, (50, 2, 2), "float32")))
    a = case.op("reshape", case.op("getitem", flat, slice(1, None)), (50, 2, 2))
    yield case.expect(case.op("linalg.inv", a))

    a = conditioned(rng, (300, 3, 3), "float32")
    for routine, judge in [("eigh", residuals.eigh), ("svd", residuals.svd), ("qr", residuals.qr)]:
        case = judged(routine, "one launch", judge(a + a.mT), a + a.mT)
        case.max_dispatches = 1
        yield case
    for dtype in ("float32", "complex64"):
        a = conditioned(rng, (300, 4, 3), dtype)
        yield single(named("pinv", a.shape, dtype), "linalg.pinv", a, norm=40)
