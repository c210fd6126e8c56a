"""Selection in each of its ways: by threads for short rows, by a fold, by radix, and by a sort."""

import numpy as np

from program import Case, single

from . import large
from .data import REAL, Cases, Rng, spread, whole
from .ordering import awkward

SOME = ["bool", "int8", "uint16", "int32", "uint64", "float16", "float32", "float64"]
# A row of this length has up to five ranks selected by radix.
LONG = 5203


def top_k(name: str, x: np.ndarray, k: int, axis: int = -1, launches: int | None = None) -> Case:
    c = Case(f"top_k/{name}", same_bits=x.dtype != "float16", max_dispatches=launches)
    return c.expect(*c.ops("top_k", c.input(x), k, axis=axis))


def largest(rng: Rng) -> Cases:
    for dtype in SOME:
        yield top_k(f"special/{dtype}", awkward(rng, (3, 1101), dtype), 7, launches=1)
    for dtype in ["int8", "int64", "float32"]:
        yield top_k(f"radix/special/{dtype}", awkward(rng, (2, LONG), dtype), 1300)
    yield top_k("complex", awkward(rng, (3, 40), "complex64"), 5)
    for k in [1, 16, 32]:
        yield top_k(f"long/{k}", whole(rng, 70_001, "float32", top=9000), k, launches=3)
    yield top_k("rows", spread(rng, (301, 33), "float32"), 32, launches=1)
    yield top_k("columns", whole(rng, (2, 9001, 3), "float64", top=999), 20, axis=1, launches=3)
    yield top_k("radix/columns", spread(rng, (LONG, 3), "float32"), 33, axis=0)
    yield top_k("radix/zeros", rng.choice(np.float32([0.0, -0.0]), LONG), 100)
    yield top_k("least", np.full(3000, -np.inf, "float32"), 32)
    yield top_k("least/unsigned", np.zeros((2, 35), "uint32"), 32)
    yield top_k("one", np.float32([[3], [1]]), 1)
    yield top_k("empty", np.zeros((0, 5), "float32"), 2)
    # Each element of a rising row is inserted, which takes a thread's loops longest.
    for shape in [(1, 1 << 21), (40, 32_768)]:
        c = Case(f"top_k/rising/{shape}", max_dispatches=3)
        x = c.op("reshape", c.op("arange", 0, shape[0] * shape[1], 1, dtype="int32"), shape)
        yield c.expect(*c.ops("top_k", x, 32))
    c = Case("top_k/fused", max_dispatches=1)
    a, b = c.input(whole(rng, (50, 1), "int32", 999)), c.input(whole(rng, 700, "int32", 999))
    distances = c.op("abs", c.op("subtract", a, c.op("getitem", b, (slice(None, None, -2),))))
    values, positions = c.ops("top_k", c.op("negative", distances), 5)
    yield c.expect(c.op("negative", values), positions)


def ranks(rng: Rng) -> Cases:
    for dtype in ["bool", *REAL]:
        c = Case(f"median/selected/{dtype}", ulps=1)
        shapes = [(13, 6), (2, LONG)] if dtype in SOME else [(2, LONG)]
        yield c.expect(*(c.op("median", c.input(spread(rng, s, dtype)), axis=1) for s in shapes))
    for n in [1, 2, 9, 25, LONG, LONG + 1]:
        x = rng.choice(np.float32([-np.inf, -2, -0.0, 0, 1, 3, np.inf]), (5, n))
        x[0, rng.integers(n)], x[1, rng.integers(n)] = np.nan, -np.nan
        yield single(f"median/special/{n}", "median", x, axis=1)
    c = Case("median/views", ulps=1)
    x = c.input(spread(rng, (3, LONG, 5), "float32"))
    x = c.op("getitem", x, (slice(None), slice(None, None, -1), slice(None, None, 2)))
    yield c.expect(*(c.op("median", x, axis=axes) for axes in [(0, 2), (0, 1), None]))
    c = Case("median/broadcast")
    yield c.expect(c.op("median", c.op("broadcast_to", c.input(x.value[0, :, 0]), (3, LONG))))
    c = Case("median/fused", max_dispatches=1)
    x = c.op("multiply", c.input(whole(rng, (9, 30, 7), "int32")), 3)
    yield c.expect(c.op("add", c.op("median", x, axis=0), 1))
    x = rng.random((2, 20_000), "float32") + 1
    for q in [[0.3], [0.0, 0.5, 0.5, 0.50001, 1.0], [n / 20 for n in range(21)], []]:
        yield single(f"quantiles/selected/{len(q)}", "quantile", x, q, axis=1, ulps=2)
    yield single("quantile/short", "quantile", x.reshape(-1, 8)[:99], 0.7, axis=1, ulps=2)
    c = Case("median/two-values")
    x = c.op("greater_equal", c.op("arange", 0, 300_001, 1, dtype="int32"), 150_001)
    yield c.expect(c.op("median", x), c.op("median", c.op("logical_not", x)))
    yield single("median/no-lines", "median", np.zeros((0, 3), "float32"), axis=1)


def with_gaps(rng: Rng, shape: tuple[int, int], dtype: str) -> np.ndarray:
    """Rows with ever more NaN, from none to all."""
    is_gap = rng.random(shape) < np.linspace(0, 1, shape[0])[:, None]
    return np.where(is_gap, np.nan, rng.random(shape) + 1).astype(dtype)


def without_nan(rng: Rng) -> Cases:
    for dtype, n in [("float32", n) for n in [1, 8, 300, LONG]] + [
        ("float16", 9),
        ("float64", LONG),
    ]:
        c = Case(f"nanmedian/{dtype}/{n}", ulps=2)
        x = c.input(with_gaps(rng, (7, n), dtype))
        yield c.expect(c.op("nanmedian", x, axis=1), c.op("nanquantile", x, [0.37, 1.0], axis=1))
    x = with_gaps(rng, (6, 40), "float32")
    q = [n / 12 for n in range(13)]
    yield single("nanquantile/many", "nanquantile", x, q, axis=1, keepdims=True, ulps=2)
    yield single("nanquantile/all", "nanquantile", x, 0.5, ulps=2)
    yield single("nanquantile/integers", "nanquantile", whole(rng, (5, 4), "int16"), 0.25, axis=0)
    yield single("nanmedian/axes", "nanmedian", x.reshape(6, 8, 5), axis=(0, 2), ulps=1)
    yield single("nanmedian/empty", "nanmedian", np.zeros((3, 0), "float32"), axis=1)
    x = np.float32([[np.inf, np.nan, np.inf], [3e38, np.nan, np.nan], [-np.inf, 1, np.nan]])
    yield single("nanmedian/special", "nanmedian", x, axis=1)
    c = Case("refuse/nanquantile")
    yield c.refuse("nanquantile", c.input(x), -0.5, naming="nanquantile -0.5")


def partition(name: str, x: np.ndarray, kth: int | list[int], axis: int = -1) -> Case:
    def verify(values: np.ndarray, positions: np.ndarray) -> str | None:
        lines, values, positions = (np.moveaxis(a, axis, -1) for a in (x, values, positions))
        if (np.sort(positions) != np.arange(lines.shape[-1])).any():
            return "the positions are no permutation"
        for arranged in [values, np.take_along_axis(lines, positions, -1)]:
            ends = sorted({k % lines.shape[-1] + side for k in np.ravel(kth) for side in (0, 1)})
            pieces = np.concat([np.sort(piece) for piece in np.split(arranged, ends, -1)], -1)
            if not np.array_equal(pieces, np.sort(lines), equal_nan=True):
                return "an element is on the wrong side"
        return None

    c = Case(f"partition/{name}", verify=verify)
    given = c.input(x)
    return c.expect(*(c.op(op, given, kth, axis=axis) for op in ["partition", "argpartition"]))


def partitions(rng: Rng) -> Cases:
    for dtype in ["int8", "int32", "uint64", "float32", "float64", "complex64"]:
        yield partition(f"special/{dtype}", awkward(rng, (2, LONG), dtype), [2000, -1, 0])
    yield partition("one-rank", spread(rng, 30_000, "float32"), -7)
    yield partition("columns", spread(rng, (LONG, 3), "float32"), [5, 4000, 5], axis=0)
    yield partition("many-ranks", spread(rng, LONG, "float32"), list(range(0, LONG, 400)))
    yield partition("short", spread(rng, (9, 20), "float32"), 3)
    yield partition("one", np.float32([[2], [1]]), 0)
    yield partition("empty", np.zeros((0, LONG), "float32"), 1)
    yield single("partition/empty-axis", "partition", np.zeros((2, 0), "float32"), 0)
    for op, kth in [("partition", 4), ("argpartition", [0, -5])]:
        c = Case(f"refuse/{op}")
        yield c.refuse(op, c.input([1, 2, 3, 4], "int32"), kth, naming=f"{op} kth 4")


def past_one_binding(rng: Rng) -> Cases:
    c, x = large.start(rng, "median")
    yield c.expect(c.op("median", c.op("bitwise_right_shift", x, 9)))
