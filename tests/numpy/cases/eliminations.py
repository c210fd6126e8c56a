"""The edges of the kernels behind Cholesky's and LU factorisations, solutions and determinants."""

import numpy as np

from oracles.linalg import triangle
from program import Case, single

from . import residuals
from .data import Cases, Rng, spread
from .linalg import judged, named
from .matrices import adjoint, conditioned, definite, general


def panels(rng: Rng) -> Cases:
    """Sizes around the ends of panels, and of blocks of panels."""
    for n in (128, 129, 290):
        a = general(rng, n, n, "float32", "random")
        yield judged("lu", "panels", residuals.lu(a), a)
        b = spread(rng, (n, 1 + n % 7), "float32")
        yield judged("solve", "panels", residuals.solve(a, b), a, b)
        a = definite(rng, n, "float32", "random")
        yield judged("cholesky", "panels", residuals.cholesky(a), a)
    for m, n in [(900, 33), (5, 3000), (130, 301)]:
        a = general(rng, m, n, "float32", "random")
        yield judged("lu", "oblong", residuals.lu(a), a)


def triangles(rng: Rng) -> Cases:
    """The residual stays small however ill conditioned a triangle is."""
    for n, dtype in [(20, "float32"), (140, "float32"), (70, "complex64")]:
        for lower in (False, True):
            upper = np.linalg.qr(general(rng, n, n, dtype, "hilbert"))[1]
            t = np.ascontiguousarray(adjoint(upper)) if lower else upper
            b = t @ spread(rng, (n, 37), dtype)
            verify = residuals.solve(triangle(t, lower=lower, unit_diagonal=False), b)
            yield judged("solve_triangular", f"hilbert/{lower}", verify, t, b, lower=lower)


def stacks(rng: Rng) -> Cases:
    def close(routine: str, detail: str, a: np.ndarray, *more, **kwargs) -> Case:
        name = named(routine, a.shape, detail)
        return single(name, f"linalg.{routine}", a, *more, norm=10 * a.shape[-1], **kwargs)

    for n, sides in [(6, 2), (6, 400), (70, 3)]:
        a = conditioned(rng, (1, 3, 1, n, n), "float32")
        yield close("solve", f"shared/{sides}", a, spread(rng, (2, 3, 4, n, sides), "float32"))
    t = (spread(rng, (1, 3, 7, 7), "float32") / 7 + np.eye(7)).astype("float32")
    yield close("solve_triangular", "shared", t, spread(rng, (2, 1, 7, 2), "float32"), lower=True)

    for n, count in [(12, 300), (75, 5)]:
        # Each matrix is spread over the whole array, which may pass a binding.
        case = Case(named("inv", (count, n, n), "interleaved"), norm=10 * n)
        stored = np.ascontiguousarray(conditioned(rng, (count, n, n), "float32").transpose(1, 2, 0))
        inverses = case.op("linalg.inv", case.op("permute_dims", case.input(stored), (2, 0, 1)))
        yield case.expect(inverses)

    # The launches after the first report failures, and put NaN in their place.
    for n in (5, 16):
        a, b = conditioned(rng, (101, n, n), "float32"), spread(rng, (101, n, 1), "float32")
        for routine, args, launches in [
            ("solve", [a, b], 3),
            ("det", [a], 2),
            ("cholesky", [a @ a.mT], 3),
        ]:
            case = close(routine, "launches", *args)
            case.max_dispatches = launches
            yield case


def extremes(rng: Rng) -> Cases:
    for n in (12, 100):
        for dtype in ("float32", "complex64"):
            for scale in (1e-30, 1e35):
                a = conditioned(rng, (n, n), dtype)
                a, square, b = (x * np.float32(scale) for x in (a, a @ adjoint(a), a[:, :2]))
                yield judged("solve", f"{dtype}/{scale}", residuals.solve(a, b), a, b)
                yield judged("cholesky", f"{dtype}/{scale}", residuals.cholesky(square), square)
        # The product of the first pivots overflows, and that of all of them does not.
        a = conditioned(rng, (4, n, n), "float32") * np.repeat([1e20, 1e-20], n // 2)
        name = named("det", a.shape, "balanced")
        yield single(name, "linalg.det", a.astype("float32"), norm=10 * n)
        orders = np.array([rng.permutation(np.eye(n, dtype="float32")) for _ in range(6)])
        for routine in ("det", "slogdet", "lu"):
            yield single(named(routine, orders.shape, "permutations"), f"linalg.{routine}", orders)
    for n, dtype in [(9, "complex128"), (70, "float64")]:
        a = general(rng, n, n, dtype, "random")
        yield single(named("lu", a.shape, "pivots"), "linalg.lu", a, norm=100 * n)


def unequal_scales(rng: Rng) -> Cases:
    """Rows or columns whose ratios are beyond the range of the dtype. Each keeps its own digits."""
    sizes = [(n, "float32") for n in (2, 4, 6, 50, 70)] + [(6, "complex64"), (3, "float64")]
    for n, dtype in sizes:
        info = np.finfo(dtype)
        exponents = np.linspace(-0.55 * info.maxexp, 0.55 * info.maxexp, n).round()
        scales = (2 ** rng.permutation(exponents)).astype(info.dtype)[:, None]
        m, b = conditioned(rng, (n, n), dtype), spread(rng, (n, 2), dtype)
        for name, factors, sides in [("rows", scales, b * scales), ("columns", scales.T, b)]:
            case = Case(named("inv", (n, n), f"scaled {name}/{dtype}"), norm=10 * n)
            a, undo = case.input(m * factors), case.input(factors.T)
            x = case.op("linalg.solve", a, case.input(sides))
            results = [
                case.op("multiply", case.op("linalg.inv", a), undo),
                x if name == "rows" else case.op("multiply", x, undo),
                case.op("linalg.det", a),
            ]
            # NumPy's own multipliers underflow in `float64`, so the unscaled matrix is the oracle.
            exact = np.linalg.inv(m), np.linalg.solve(m, b), np.asarray(np.linalg.det(m))
            for result, value in zip(results, exact, strict=True):
                result.value = value
            yield case.expect(*results)
    # Without equilibration the first row would take the pivot, and swamp the second.
    for n in (2, 6, 70):
        a = np.eye(n, dtype="float32")
        a[:2, :2] = [[2, 2e10], [1, 1]]
        b = a.sum(1) + np.eye(n, dtype="float32")[1]
        yield single(named("solve", a.shape, "swamped"), "linalg.solve", a, b, norm=4)
