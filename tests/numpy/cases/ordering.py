"""Sorting in all its forms, and what is built on it."""

from itertools import product

import numpy as np

from program import Case, single

from .data import ALL, COMPLEX, FLOATS, Cases, Rng, edges, spread, whole


def awkward(rng: Rng, shape: int | tuple[int, ...], dtype: str) -> np.ndarray:
    """Many ties, and the ends of the dtype: for floats, both zeros and NaN of both signs."""
    if dtype in COMPLEX:
        part = np.finfo(dtype).dtype.name
        return np.stack([awkward(rng, shape, part) for _ in range(2)], -1).view(dtype)[..., 0]
    some = edges(dtype)
    return rng.choice(np.concat([some, -some]) if dtype in FLOATS else some, shape)


def sort_forms(rng: Rng) -> Cases:
    shapes = [(1, 64), (30, 257), (3, 1024), (2, 1025), (40, 5, 130), (4100, 1), (0, 5)]
    for shape in shapes:
        for axis in range(len(shape)):
            keys, values = whole(rng, shape, "int32", top=300), spread(rng, shape, "float32")
            way = {"axis": axis, "descending": bool(rng.integers(2))}
            yield single(f"sort_by_key/{shape}/{axis}", "sort_by_key", values, keys, **way)
    for dtype in ["bool", "int8", "float16", "uint64", "complex128"]:
        keys, values = whole(rng, 1500, "uint8"), spread(rng, (2, 1500), dtype)
        yield single(f"sort_by_key/{dtype}", "sort_by_key", values, keys)
    for shape, k, axis in [(50_000, 10, 0), ((20, 70), 70, 1), ((9, 4), 3, 0), (5, 0, 0)]:
        yield single(f"top_k/{shape}", "top_k", whole(rng, shape, "float32", top=99), k, axis=axis)
    yield single("sort/constant", "argsort", np.zeros(70_000, "float32"), descending=True)

    for n, most in [(500, 1), (30_000, 20)]:
        c = Case(f"sort/fused/{n}", max_dispatches=most)
        a, b = (c.input(spread(rng, n, "int32")) for _ in range(2))
        ordered = c.op("sort", c.op("multiply", a, c.op("flip", b)))
        yield c.expect(c.op("astype", c.op("subtract", ordered, a), "int8"))
    c = Case("sort/costly", ulps=8)
    x = c.op("pow", c.input(rng.random(5000) + 1, "float32"), 0.7)
    y = c.op("exp", c.op("sort", c.op("hypot", c.op("log", c.op("exp", x)), 1)))
    yield c.expect(c.op("pow", c.op("log", y), 0.3))
    c = Case("sort/both-axes")
    x = c.input(spread(rng, (1100, 70), "int32"))
    rows, columns = c.op("sort", x, axis=1), c.op("argsort", x, axis=0)
    yield c.expect(c.op("sort", c.op("add", rows, columns), axis=0), c.op("sum", rows, axis=0))


def special_values(rng: Rng) -> Cases:
    for dtype, (n, descending) in product(ALL, [(200, True), (1500, False)]):
        c = Case(f"sort/special/{dtype}/{n}", same_bits=dtype != "float16")
        x = c.input(awkward(rng, n, dtype))
        yield c.expect(*(c.op(name, x, descending=descending) for name in ["sort", "argsort"]))


def searches(rng: Rng) -> Cases:
    for dtype in ALL:
        c = Case(f"searchsorted/{dtype}")
        table = c.input(np.sort(awkward(rng, rng.integers(1, 300), dtype)))
        values = c.input(awkward(rng, (3, 50), dtype))
        yield c.expect(*(c.op("searchsorted", table, values, side=s) for s in ["left", "right"]))
    values = whole(rng, 40, "float32") / 2
    for n in [0, 1, 2, 3, 4]:
        yield single(f"searchsorted/{n}", "searchsorted", np.arange(n, dtype="int16"), values)
    for n in [-1, 300]:
        yield single(f"searchsorted/beyond/{n}", "searchsorted", np.uint8([0, 9, 255]), n)
    yield single("searchsorted/scalar", "searchsorted", np.sort(values), 1.0, side="right")


def quantiles(rng: Rng) -> Cases:
    x = spread(rng, (6, 7, 200), "float32")
    for axis in [None, 0, 1, (0, 2)]:
        over = {"axis": axis, "keepdims": axis in (0, (0, 2))}
        yield single(f"median/{axis}", "median", x, ulps=1, **over)
        yield single(f"quantile/{axis}", "quantile", x + 9, 0.3, ulps=2, **over)
        yield single(f"quantiles/{axis}", "quantile", x + 9, [0.0, 0.5, 0.99, 1.0], ulps=2, **over)
    for dtype in ["bool", "int8", "uint32", "float16", "float64", "complex64"]:
        yield single(f"median/{dtype}", "median", whole(rng, (5, 8), dtype, top=100), axis=1)
    x = np.array([[1, np.nan, 3], [1, np.inf, np.inf], [2, 1, 3]], "float32")
    yield single("median/special", "median", x, axis=1)
    yield single("quantile/nan", "quantile", x[::2], 0.25, axis=1)
    c = Case("refuse/quantile")
    yield c.refuse("quantile", c.input(x), 1.5, naming="quantile 1.5")
    c = Case("refuse/top_k")
    yield c.refuse("top_k", c.input(x), 4, naming="top_k 4 3")


def unique_forms(rng: Rng) -> Cases:
    for name in ["unique_values", "unique_counts", "unique_inverse"]:
        yield single(name, name, whole(rng, (30, 90), "int32", top=400))
    for dtype in ["bool", "int16", "float16", "float64", "complex64"]:
        x = awkward(rng, (4, 50), dtype)
        yield single(f"unique_all/special/{dtype}", "unique_all", x)
        yield single(f"isin/special/{dtype}", "isin", x, x[0, :9], invert=dtype == "int16")
    yield single("unique_all/one", "unique_all", np.array(2.5, "float32"))
    yield single("unique_all/distinct", "unique_all", rng.permutation(5000).astype("int32"))
    yield single("isin/empty", "isin", whole(rng, 5, "int32"), np.zeros(0, "int32"))
    yield single("isin/mixed", "isin", whole(rng, 50, "int8"), whole(rng, 9, "float32") / 2)
