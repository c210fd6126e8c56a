"""Factorisations and solvers. A case's name is `linalg/ROUTINE/REGIME/...`."""

import numpy as np

from oracles.linalg import triangle
from program import Case, single

from . import residuals
from .data import Cases, Rng, spread, whole
from .matrices import (
    KINDS,
    REGULAR,
    above_diagonal,
    adjoint,
    conditioned,
    definite,
    general,
    hermitian,
)

DTYPES = ["float32", "float64", "complex64", "complex128"]
SIDES = [0, 1, 2, 3, 4, 5, 31, 32, 33, 64, 65, 200]
# One for a thread, one for a workgroup, and one for blocks.
REGIMES = [3, 12, 97]
# Jacobi's method has blocks at this size already.
JACOBI_BLOCKS = 34
OBLONG = [(3, 0), (4, 2), (5, 3), (40, 1), (33, 7), (300, 4), (150, 70), (3000, 33)]


def named(routine: str, shape: tuple[int, ...], detail: str) -> str:
    longest = max(shape[-2:])
    regime = "small" if longest <= 4 else "middle" if longest <= 33 else "blocked"
    return f"linalg/{routine}/{regime}/{'x'.join(map(str, shape))}/{detail}"


def judged(routine: str, detail: str, verify, a: np.ndarray, *more, **kwargs) -> Case:
    case = single(named(routine, a.shape, detail), f"linalg.{routine}", a, *more, **kwargs)
    case.verify = verify
    return case


def suits_jacobi(n: int, dtype: str) -> bool:
    """Where 64 bits are emulated on a software driver, a larger stack would take minutes."""
    return n <= JACOBI_BLOCKS or np.finfo(dtype).bits == 32


def of_any_shape(rng: Rng, m: int, n: int, dtype: str, kinds: list[str], detail: str) -> Cases:
    a = np.array([general(rng, m, n, dtype, kind) for kind in kinds])
    if m < 1000 or m == n:
        yield judged("lu", detail, residuals.lu(a), a)
    yield judged("qr", detail, residuals.qr(a), a)
    if suits_jacobi(min(m, n), dtype):
        yield judged("svd", detail, residuals.svd(a), a, full_matrices=False)
    if m != n and max(m, n) < 200:
        yield judged("qr", f"{detail}/complete", residuals.qr(a), a, mode="complete")
        yield judged("svd", f"{detail}/complete", residuals.svd(a), a)


def of_squares(rng: Rng, n: int, dtype: str, kinds: list[str], detail: str) -> Cases:
    yield from of_any_shape(rng, n, n, dtype, kinds, detail)
    a = np.array([definite(rng, n, dtype, kind) for kind in kinds])
    yield judged("cholesky", detail, residuals.cholesky(a), above_diagonal(a, np.nan))
    a = np.array([hermitian(rng, n, dtype, kind) for kind in kinds])
    if suits_jacobi(n, dtype):
        yield judged("eigh", detail, residuals.eigh(a), above_diagonal(a, 7))
    if regular := [kind for kind in kinds if kind in REGULAR]:
        a = np.array([general(rng, n, n, dtype, kind) for kind in regular])
        b = spread(rng, (len(a), n, 2), dtype)
        yield judged("solve", detail, residuals.solve(a, b), a, b)


def hard_matrices(rng: Rng) -> Cases:
    """Each case is a stack of every kind of matrix."""
    others = [(n, dtype) for n in [*REGIMES, JACOBI_BLOCKS] for dtype in DTYPES[1:]]
    for n, dtype in [(n, "float32") for n in SIDES] + others:
        yield from of_squares(rng, n, dtype, KINDS, dtype)
    for k, (m, n) in enumerate(OBLONG):
        yield from of_any_shape(rng, m, n, "float32", KINDS, "float32")
        dtype = DTYPES[k % 4 if m * n < 1000 else 0]
        yield from of_any_shape(rng, n, m, dtype, KINDS, dtype)


def largest_matrices(rng: Rng) -> Cases:
    for kind in KINDS:
        yield from of_squares(rng, 1000, "float32", [kind], kind)
    for m, n in [(1000, 200), (200, 1000)]:
        yield from of_any_shape(rng, m, n, "float32", KINDS, "float32")


def plain_results(rng: Rng) -> Cases:
    """Results that are unique, of matrices so well conditioned that they can be compared."""

    def close(routine: str, detail: str, a: np.ndarray, *more, **kwargs) -> Case:
        name, norm = named(routine, a.shape, detail), 10 * max(*a.shape[-2:], 1)
        return single(name, f"linalg.{routine}", a, *more, norm=norm, **kwargs)

    for k, n in enumerate([0, 1, 2, 3, 4, 5, 12, 33, 65, 97]):
        for dtype in dict.fromkeys(["float32", DTYPES[k % 4]]):
            a = conditioned(rng, (2, 3, n, n), dtype)
            for routine in ["inv", "det"]:
                yield close(routine, dtype, a)
            few = a if n < 33 or dtype == "float32" else a[0, :1]
            yield close("svdvals", dtype, few)
            yield close("slogdet", dtype, (a * 1e12).astype(dtype))
            yield close("eigvalsh", dtype, few + adjoint(few))
            yield close("qr", f"{dtype}/signs", a)
    for n, dtype in zip(REGIMES, ["complex64", "float64", "float32"], strict=True):
        a = conditioned(rng, (2, 1, n, n), dtype)
        yield close("solve", "vector", a, spread(rng, n, dtype))
        yield close("solve", "broadcast", a, spread(rng, (3, n, 5), dtype))
        yield close("solve", "wide", a[0, 0], spread(rng, (n, 130), dtype))
        yield close("solve", "promoted", a.real + 3 * np.eye(n, dtype="f"), whole(rng, n, "int8"))
        yield close("solve", "nothing", a, spread(rng, (n, 0), dtype))
        yield close("inv", "no stack", a[:0])
        yield close("cholesky", "upper", np.triu(a @ adjoint(a)), upper=True)
        yield close("matrix_power", "negative", a, -3)
        halves = conditioned(rng, (n, n), "float16")
        yield single(named("inv", (n, n), "float16"), "linalg.inv", halves, norm=1)
        integers = whole(rng, (n, n), "int16", 2) + np.diag(np.full(n, 3 * n, "int16"))
        yield close("inv", "integers", integers)
        for lower, unit in np.ndindex(2, 2):
            which = {"lower": bool(lower), "unit_diagonal": bool(unit)}
            t = (spread(rng, (2, n, n), dtype) / n + np.eye(n)).astype(dtype)
            b = spread(rng, (2, n, 3) if lower == unit else n, dtype)
            case = judged("solve_triangular", f"{lower}{unit}", None, t, b, **which)
            case.inputs["in0"] = np.where(triangle(t, **which) == t, t, np.nan).astype(dtype)
            case.verify = residuals.solve(triangle(t, **which), b)
            yield case
    for n in (0, 1, 2, 5):
        yield single(
            f"linalg/matrix_power/{n}", "linalg.matrix_power", whole(rng, (2, 5, 5), "i"), n
        )
    for order in ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]:
        a = conditioned(rng, (2, 6, 4), "complex64" if order in (1, 2) else "float32")
        yield close("matrix_norm", f"{order}", a, ord=order, keepdims=order == 2)
    for m, n in [(0, 3), (3, 2), (20, 9), (9, 20), (400, 40)]:
        dtype = "complex64" if m == 20 else "float32"
        full = conditioned(rng, (m, n), dtype)
        for rank, a in [("full", full), ("half", general(rng, m, n, dtype, "deficient"))]:
            # Rounding gives a deficient matrix small values in place of its zeros.
            rtol = None if rank == "full" else 1e-3
            options = {} if rtol is None else {"rtol": rtol}
            yield close("pinv", rank, a, **options)
            yield close("matrix_rank", rank, a, **options)
            # Parts of like size within and outside the range, so that no result has cancelled.
            basis = np.linalg.svd(a)[0]
            b = (basis @ rng.choice([-1.0, 1.0], m)).astype(dtype)
            case = close("lstsq", rank, a, b, *options.values())
            if m <= n and rank == "full":
                # The residual is all rounding.
                del case.outputs[1]
            yield case
    flat = np.eye(6, 3, dtype="float32") * np.float32([2, 1, 0])
    yield close("lstsq", "stacked sides", flat, spread(rng, (2, 6, 2), "float32"))
    yield close("lstsq", "negative cutoff", flat, spread(rng, 6, "float32"), -1)
    graded = np.array([np.diag([1, 1e-2, 1e-4, 0, 0])] * 3, "float32")
    yield close("matrix_rank", "each", graded, np.array([0.1, 1e-3, 1e-5], "float32"))


def fits(rng: Rng) -> Cases:
    """Least squares have the cutoffs and the accuracy of 64 bits, whatever the dtype."""
    years, kinds = np.arange(2000, 2021), np.eye(3)[np.arange(30) % 3]
    factors = rng.integers(-5, 6, (2, 12, 3))
    for detail, a, dtype in [
        ("line", np.vander(years, 2), "float32"),
        ("line/float16", np.vander(years, 2), "float16"),
        ("line/complex", np.vander(years, 2) * [1j, 1], "complex64"),
        ("parabola", np.vander(years - 1900, 3), "float32"),
        ("odd integers", np.c_[2**24 + np.arange(9), 2**24 - np.arange(9) ** 2], "int32"),
        ("units", rng.uniform(1, 5, (2000, 3)) * [1, 1e-3, 1e5], "float32"),
        ("mean", np.ones((1100, 1)), "float16"),
        ("dummies", np.c_[kinds, np.ones(30), 2000 + np.arange(30)], "float32"),
        ("rank 3", factors[0] @ factors[1].T, "float32"),
        ("wide", np.vander(years, 2).T, "float32"),
        ("ones", np.ones((40, 40)), "float32"),
    ]:
        a = a.astype(dtype)
        b = (1 + spread(rng, len(a), "float32")).astype("float32" if dtype == "int32" else dtype)
        yield single(named("pinv", a.shape, detail), "linalg.pinv", a, norm=2)
        case = single(named("lstsq", a.shape, detail), "linalg.lstsq", a, b, norm=2)
        if detail == "wide":
            # The residual is all rounding.
            del case.outputs[1]
        yield case


def views_and_fusion(rng: Rng) -> Cases:
    for n in REGIMES:
        for routine in ["inv", "det", "svdvals", "qr"]:
            case = Case(named(routine, (n, n), "view"), norm=10 * n)
            wide = np.repeat(conditioned(rng, (3, n, n), "float32"), 2, -1)
            view = case.op("getitem", case.input(wide), (..., slice(None, None, -2)))
            turned = case.op("multiply", case.op("matrix_transpose", view), 1.01)
            yield case.expect(*case.ops(f"linalg.{routine}", turned))
    for n in (2, 3, 4):
        a, b = conditioned(rng, (500, n, n), "float32"), spread(rng, (500, n, 1), "float32")
        case = Case(named("solve", a.shape, "fused"), norm=10 * n, max_dispatches=1)
        x = case.op("linalg.solve", case.op("multiply", case.input(a), 2.0), case.input(b))
        yield case.expect(case.op("add", case.op("multiply", x, 0.5), case.input(b)))
        for routine in ["inv", "det", "cholesky", "eigvalsh", "svdvals"]:
            case = Case(named(routine, a.shape, "fused"), norm=10 * n, max_dispatches=1)
            result = case.op(f"linalg.{routine}", case.op("multiply", case.input(a @ a.mT), 2.0))
            yield case.expect(case.op("negative", result))


def failures(rng: Rng) -> Cases:
    def refused(routine: str, detail: str, naming: str, *args, **kwargs) -> Case:
        case = Case(named(routine, args[0].shape, detail))
        args = [case.input(x) if isinstance(x, np.ndarray) else x for x in args]
        return case.refuse(f"linalg.{routine}", *args, naming=f"{routine} {naming}", **kwargs)

    for n in REGIMES:
        a = conditioned(rng, (2, 3, n, n), "float32")
        a, b = a @ a.mT, spread(rng, (2, 3, n, 2), "float32")
        singular, indefinite, spoiled = a.copy(), a.copy(), a.copy()
        singular[1, 1:, :, n // 2] = 0
        indefinite[1, 1:, -1, -1] = -1
        spoiled[1, 1, -1, 0], spoiled[1, 2, 0, 0] = np.nan, np.inf
        yield refused("solve", "singular", "[1, 1] singular", singular, b)
        yield refused("inv", "singular", "singular", singular[1, 1])
        yield refused("solve_triangular", "singular", "[1, 1] singular", singular, b)
        yield refused("cholesky", "indefinite", "[1, 1] definite", indefinite)
        yield refused("cholesky", "nan", "[1, 1] definite", spoiled)
        yield refused("eigvalsh", "nan", "[1, 1] NaN", spoiled)
        yield refused("svdvals", "infinite", "NaN", spoiled[1, 2])
        yield single(named("det", a.shape, "singular"), "linalg.det", singular[1, 1:])
        yield single(named("slogdet", a.shape, "singular"), "linalg.slogdet", singular[1, 1:])

        for routine, args, judge in [
            ("cholesky", [indefinite], residuals.cholesky(a[0])),
            ("solve", [singular, b], residuals.solve(a[0], b[0])),
            ("inv", [singular], residuals.solve(a[0], np.eye(n))),
        ]:

            def verify(x, status, judge=judge):
                if status.tolist() != [[True] * 3, [True, False, False]]:
                    return f"the status is {status.tolist()}"
                return judge(x[0]) if np.isnan(x[1, 1:]).all() else "a failed matrix is not NaN"

            yield judged(f"{routine}_with_status", "mixed", verify, *args)

        def has_nan(*outputs):
            rows = np.any([np.isnan(x.reshape(2, -1)).any(1) for x in outputs[:2]], 0)
            return None if rows.tolist() == [False, True] else f"NaN in the matrices {rows}"

        for routine in ["det", "qr", "inv_with_status"]:
            case = judged(routine, "nan", has_nan, a[1, :2])
            case.inputs["in0"] = spoiled[1, :2]
            yield case

    oblong, square = np.ones((3, 2), "float32"), np.eye(3, dtype="float32")
    for routine in ["cholesky", "inv", "det", "slogdet", "eigh", "eigvalsh"]:
        yield refused(routine, "oblong", "square 3 2", oblong)
    for routine in ["lu", "qr", "svd", "pinv", "matrix_rank"]:
        yield refused(routine, "vector", "axes", oblong[0])
    yield refused("matrix_power", "oblong", "square", oblong, 2)
    yield refused("matrix_norm", "order", "order 3", square, ord=3)
    yield refused("solve", "rows", "rows 3 2", square, oblong.T)
    yield refused("solve", "stacks", "broadcast", np.stack([square] * 2), np.stack([oblong] * 3))
    yield refused("pinv", "cutoffs", "broadcast [3] [2]", np.stack([square] * 2), square[0])
    yield refused("matrix_rank", "complex cutoff", "rtol real", square, np.array(1j, "complex64"))
    yield refused("lstsq", "rows", "rows 3 2", oblong, oblong[0])
