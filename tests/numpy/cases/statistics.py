"""Weighted statistics, histograms, reductions by segment, and the calculus of samples."""

from typing import Any

import numpy as np

import oracle
from program import Case, uploaded

from .data import Cases, Rng, spread, whole

NAN, INF = np.nan, np.inf
BACKWARD = (slice(None, None, -1),)


def call(id: str, *args: Any, ulps: float = 0, norm: float = 0, **kwargs: Any) -> Case:
    """One call of the operation that `id` starts with. All arrays among its arguments are inputs."""
    c = Case(id, ulps=ulps, norm=norm, max_dispatches=kwargs.pop("launches", None))
    named = {key: uploaded(c, value) for key, value in kwargs.items()}
    return c.expect(*c.ops(id.split("/")[0], *uploaded(c, args), **named))


def rising(rng: Rng, size: int, dtype: str) -> np.ndarray:
    return np.cumsum(rng.integers(1, 5, size)).astype(dtype)


def with_gaps(rng: Rng, x: np.ndarray) -> np.ndarray:
    return np.where(rng.random(x.shape) < 0.3, x.dtype.type(NAN), x)


def around(edges: np.ndarray, dtype: str) -> np.ndarray:
    on = edges.astype(dtype)
    return np.concat([on, np.nextafter(on, -INF), np.nextafter(on, INF)])


def interpolation(rng: Rng) -> Cases:
    for points, values in [("float32",) * 2, ("float64",) * 2, ("uint8", "complex64")]:
        xp, fp = rising(rng, 20, points), spread(rng, 20, values)
        x = rng.uniform(0, 70, (9, 31)).astype(points)
        yield call(f"interp/{points}", x, xp, fp, norm=4, launches=2)
    x = np.float32([-INF, -1, 0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, INF, NAN])
    xp, fp = np.float32([0, 1, 1, 2, 3, 4]), np.float32([1, 2, 4, INF, INF, 0])
    yield call("interp/ends", x, xp, fp, left=-7.0, right=9.0)
    yield call("interp/one-point", x, xp[1:2], fp[:1], left=-7.0, right=9.0)
    yield call("interp/empty", x[:0], xp, fp)
    times = 2**50 + rising(rng, 9, "int64")
    yield call("interp/times", times + 1, times, spread(rng, 9, "float32"), norm=4)
    x, xp = whole(rng, 99, "float32", 900), np.float32([190, -170, 350, -350, 45])
    fp = np.float32([5, 5, 3, 4, 8])
    yield call("interp/period", x, xp, fp, left=0.0, period=-360.0, ulps=4)


def calculus(rng: Rng) -> Cases:
    for dtype, order in [("float32", 1), ("float64", 2), ("uint8", 2), ("complex64", 1)]:
        f, spacing = spread(rng, (3, 17), dtype), [0.3, rising(rng, 17, "float32")]
        yield call(f"gradient/{dtype}", f, spacing, edge_order=order, norm=8)
    yield call("gradient/two", np.float16([[1, 4]]), axis=-1)
    yield call("gradient/empty", np.zeros((0, 3), "float32"), axis=1)
    yield call("gradient/nan", np.float32([1, 2, NAN, 8, 9]), np.float32([0, 2, 4, 6, 8]))
    times = 2**60 + rising(rng, 9, "int64")
    yield call("gradient/times", times, times[::-1] - 2**60, norm=8)
    c = Case("gradient/view", max_dispatches=6)
    f = c.op("getitem", c.input(whole(rng, (9, 8), "float32")), (*BACKWARD, slice(0, None, 2)))
    yield c.expect(*c.ops("gradient", f, 0.5))

    for dtype in ["float16", "int32", "complex64"]:
        yield call(f"trapezoid/{dtype}", whole(rng, (7, 33), dtype), dx=0.25, launches=1)
    y = whole(rng, (7, 33), "float32")
    yield call("trapezoid/vector", y, rising(rng, 7, "int64"), axis=0)
    yield call("trapezoid/lines", y, whole(rng, y.shape, "float64"))
    for size in [0, 1]:
        yield call(f"trapezoid/{size}", y[:, :size])


def moments(rng: Rng) -> Cases:
    for dtype in ["float16", "float32", "float64", "complex64", "int64"]:
        x = whole(rng, (4, 301), dtype) + np.array(2**40 if dtype == "int64" else 1000, dtype)
        yield call(f"cov/{dtype}", x, norm=16)
    x, y = spread(rng, (50, 3), "float32"), spread(rng, 50, "float32")
    yield call("cov/columns", x, y, rowvar=False, ddof=3, norm=8)
    yield call("cov/vector", y, bias=True, norm=8)
    yield call("cov/one-observation", x[:, :1])
    yield call("cov/no-observation", x[:, :0])
    yield call("corrcoef/columns", x, y, rowvar=False, norm=8)
    yield call("corrcoef/huge", x.T * np.float32(1e30), norm=8)
    yield call("corrcoef/complex", spread(rng, (3, 50), "complex64"), norm=8)
    yield call("corrcoef/constant", np.float32([[1, 2, 3], [5, 5, 5], [6, 4, 2]]), ulps=4)

    for dtype in ["float32", "uint8", "complex64"]:
        x, weights = whole(rng, (4, 5, 6), dtype), rising(rng, 5, "int32")
        yield call(f"average/{dtype}", x, axis=1, weights=weights, keepdims=True, norm=4)
    x, weights = whole(rng, (4, 5, 6), "float32"), rising(rng, 120, "float64")
    yield call("average/all", x, weights=weights.reshape(x.shape), ulps=1)
    yield call("average/axes", x, axis=(2, 0), weights=weights[:24].reshape(6, 4), ulps=1)
    yield call("average/plain", x, axis=0, ulps=1)

    for dtype, shape in [("float32", (2, 30_001)), ("float32", (999, 3)), ("float64", (5, 301))]:
        x = (0.1 / float(np.finfo(dtype).eps) + spread(rng, shape, dtype)).astype(dtype)
        yield call(f"nanvar/far/{dtype}/{shape}", with_gaps(rng, x), axis=1, ulps=16, launches=2)
    c = Case("nanvar/fused", ulps=16)
    x = c.input(with_gaps(rng, whole(rng, (99, 3), "float32") + np.float32(1e6)))
    yield c.expect(c.op("nanmax", c.op("nanvar", x, axis=1)))
    for dtype in ["float16", "complex64"]:
        x = with_gaps(rng, spread(rng, (70, 9), dtype))
        yield call(f"nanstd/{dtype}", x, axis=0, correction=1, keepdims=True, ulps=8)
    x = np.float32([[NAN, NAN, NAN], [NAN, 2, NAN], [1, INF, NAN], [3e38, NAN, 3e38], [NAN, 1, 3]])
    yield call("nanvar/special", x, axis=1, correction=1)
    yield call("nanvar/empty", x[:, :0], axis=1)
    yield call("nanvar/int32", spread(rng, 99, "int32"), ulps=16)


def small_functions(rng: Rng) -> Cases:
    x = np.array([NAN, INF, -INF, 1.5, 0])
    for dtype in ["float16", "float64"]:
        yield call(f"nan_to_num/{dtype}", x.astype(dtype), launches=1)
    z = np.stack([x, x[::-1]], 1).astype("float32").view("complex64")
    yield call("nan_to_num/complex", z, nan=-1.0, posinf=7.0, neginf=NAN)
    yield call("nan_to_num/int8", whole(rng, 5, "int8"), nan=0.5)

    for dtype, a, b in [
        ("float32", (3, 4), (5, 2)),
        ("int8", (3,), (2, 1, 4)),
        ("bool", (2, 2), (3,)),
        ("complex64", (), (2,)),
    ]:
        yield call(f"kron/{dtype}", whole(rng, a, dtype), whole(rng, b, dtype), launches=1)
    yield call("kron/empty", whole(rng, (0, 2), "int32"), whole(rng, (3, 3), "int32"))

    keys = [with_gaps(rng, whole(rng, 700, "float32", 2)), whole(rng, 700, "int64", 2)]
    yield call("lexsort/mixed", [*keys, whole(rng, 700, "bool")])
    yield call("lexsort/columns", [whole(rng, (30, 4), "int32", 1) for _ in "ab"], axis=0)
    yield call("lexsort/empty", [key[:0] for key in keys])

    x, bins = np.float32([NAN, -INF, INF, *np.arange(-1, 6, 0.5)]), np.float32([0, 1, 1, 2.5, 4])
    for right in [False, True]:
        yield call(f"digitize/up/{right}", x, bins, right=right, launches=3)
        yield call(f"digitize/down/{right}", x, bins[::-1], right=right)
    for size in [0, 1]:
        yield call(f"digitize/{size}", x, bins[:size])
    yield call("digitize/mixed", 2**24 + whole(rng, 30, "int32", 3), np.float32([2**24, 0]))


def histograms(rng: Rng) -> Cases:
    for dtype, bins in [("float16", 7), ("float32", 10), ("float32", 999), ("float64", 77)]:
        ends = np.array([-rng.uniform(1, 2), rng.uniform(1, 9)], dtype)
        x = around(np.histogram_bin_edges(ends, bins), dtype).clip(*ends)
        c = Case(f"histogram/inferred/{dtype}/{bins}")
        x = c.input(x)
        yield c.expect(c.op("histogram", x, bins), c.op("histogram_bin_edges", x, bins))
    for dtype in ["uint8", "int64"]:
        yield call(f"histogram/inferred/{dtype}", spread(rng, (9, 99), dtype))
    yield call("histogram/inferred/constant", np.float32([3, 3]), 4, density=True)
    yield call("histogram_bin_edges/empty", np.float32([]), 4)
    yield call("histogram_bin_edges/range", np.int32([1]), 7, (0.1, 0.9))

    edges = np.array([-INF, -0.7, 0.1, 0.1, 0.3, 2.2, 2.2])
    x = np.concat([around(edges, "float32"), np.float32([NAN, INF])])
    for dtype in ["float32", "float64"]:
        yield call(f"histogram/given/{dtype}", x, edges.astype(dtype))
    x = spread(rng, (30, 99), "float32")
    for dtype in ["float32", "int8", "complex64"]:
        weights = whole(rng, x.shape, dtype)
        yield call(f"histogram/weights/{dtype}", x, 40, (-1, 2), weights=weights, launches=3)
    weights = np.float32([NAN, 1, INF, 2])
    yield call("histogram/weights/outside", np.float32([-1, 0, 3, 1]), 2, (0, 1), weights=weights)
    yield call("histogram/weights/empty", x[:0], weights=x[:0])
    yield call(
        "histogram/density", x, np.int32([-2, 0, 1, 5]), density=True, weights=abs(x), ulps=4
    )

    span = [(-0.3, 0.7), (1000.1, 1003.3)]
    x, y = (around(np.linspace(*ends, 11), "float32") for ends in span)
    x, y = (a.ravel() for a in np.meshgrid(x, y))
    yield call("histogram2d/range", x, y, range=span, launches=2)
    yield call("histogram2d/inferred", x, y, bins=[5, 10], weights=whole(rng, x.size, "float32"))
    yield call("histogram2d/density", x, y, bins=[np.float32([0, 0.1, 1]), 3], density=True, ulps=4)
    yield call("histogram2d/mixed", whole(rng, 99, "int32"), x[:99], bins=3)
    yield call("histogram2d/empty", x[:0], y[:0], bins=2)
    for dtype in ["float64", "bool"]:
        labels = rng.integers(0, 9, 999).astype("uint8")
        yield call(f"bincount/weights/{dtype}", labels, 11, weights=whole(rng, 999, dtype))


def segments(rng: Rng) -> Cases:
    ids = rng.integers(1, 30, 300).astype("int32")
    for name, dtypes in [
        ("sum", ["float32", "uint8", "int64", "complex64"]),
        ("prod", ["float32", "int32"]),
        ("min", ["float16", "int8", "bool"]),
        ("max", ["float64", "uint32"]),
        ("mean", ["float32", "int32"]),
    ]:
        for dtype in dtypes:
            x = whole(rng, (300, 3), dtype, 2)
            x = np.where(x == 0, 1, x).astype(dtype) if name == "prod" else x
            yield call(f"segment_{name}/{dtype}", x, ids, 32, ulps=1 if name == "mean" else 0)
    x = whole(rng, 20_001, "float32")
    yield call("segment_sum/one", x, np.full(x.size, 7, "uint16"), 4000, launches=2)
    yield call("segment_sum/many", x[:300], ids * 300, 9000)
    yield call("segment_sum/image", x[:600].reshape(20, 15, 2), ids.reshape(20, 15), 30)
    yield call("segment_max/nan", np.float32([1, NAN, -INF, 2]), np.int32([0, 0, 1, 2]), 4)
    for count in [0, 2]:
        yield call(f"segment_mean/empty/{count}", x[:0], ids[:0], count)
    c = Case("segment_sum/views")
    rows = c.op("permute_dims", c.input(x[:900].reshape(3, 300)), (1, 0))
    yield c.expect(c.op("segment_sum", rows, c.op("getitem", c.input(ids), BACKWARD), 30))

    x = whole(rng, (2, 300, 3), "int32")
    for name, options in [("sum", {}), ("max", {"reverse": True, "exclusive": True})]:
        name = f"cumulative_{name}"
        c = call(f"{name}/ids", x, axis=1, segment_ids=ids, **options)
        for own in ids == np.unique(ids)[:, None]:
            (c.outputs[0].value[:, own],) = oracle.apply(name, [x[:, own], 1], options)
        yield c
    yield call("cumulative_sum/ids/empty", x[:, :0], axis=1, segment_ids=ids[:0])


def refusals(rng: Rng) -> Cases:
    x, bent = np.float32([0, 1, 2, 4]), np.float32([0, 2, 1, 3])
    for name, args, kwargs, naming in [
        ("interp", [x, bent, x], {}, "xp increase 2"),
        ("interp", [x, x[::-1], x], {}, "xp increase 1"),
        ("interp", [x, x, x[:3]], {}, "fp xp"),
        ("interp", [x, x[:0], x[:0]], {}, "xp length"),
        ("interp", [x, x, x], {"period": 0.0}, "period"),
        ("gradient", [x[:2]], {"edge_order": 2}, "short edge_order"),
        ("gradient", [x], {"edge_order": 3}, "edge_order 3"),
        ("gradient", [x, x[:3]], {}, "coordinates 3 4"),
        ("gradient", [x, [1, 2]], {}, "spacing 2"),
        ("trapezoid", [x, x[:3]], {}, "coordinates 3 4"),
        ("cov", [x, x[:3]], {}, "observations 3 4"),
        ("corrcoef", [x.reshape(1, 2, 2)], {}, "axes"),
        ("average", [x], {"weights": np.int32([1, -1, 2, -2])}, "weights zero"),
        ("average", [x], {"weights": x[:3]}, "weights 3 4"),
        ("digitize", [x, bent], {}, "bins monotonic 2"),
        ("digitize", [x, bent[::-1]], {}, "monotonic 2"),
        ("lexsort", [[x, x[:3]]], {}, "keys 3 4"),
        ("histogram", [x, bent], {}, "bins monotonically 2"),
        ("histogram", [x, 2.5], {}, "bins count"),
        ("histogram", [x, 0], {}, "0 bins"),
        ("histogram", [np.float32([1, NAN])], {}, "range finite"),
        ("histogram", [x + 2**23], {}, "10 bins float32"),
        ("histogram", [x], {"weights": x[:3]}, "weights 3 4"),
        ("histogram2d", [x, x[:3]], {}, "shape 3 4"),
        ("bincount", [np.int32([0, 1, -1, 1]), 2], {"weights": x}, "-1"),
        ("segment_sum", [x, np.int32([0, 1, 5, 1]), 3], {}, "5 3"),
        ("segment_prod", [x, np.int32([0, -1, 0, 1]), 3], {}, "-1 3"),
        ("segment_min", [x, np.int32([0]), 3], {}, "ids 1 4"),
        ("segment_max", [x, x, 3], {}, "integers float32"),
        ("cumulative_sum", [x], {"segment_ids": np.int32([0])}, "segment_ids 1 4"),
    ]:
        c = Case(f"refuse/statistics/{name}/{naming.replace(' ', '-')}")
        named = {key: uploaded(c, value) for key, value in kwargs.items()}
        yield c.refuse(name, *uploaded(c, args), naming=f"{name} {naming}", **named)
