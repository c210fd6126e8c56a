"""The functions beyond the standard's, and arguments that are hard to get right."""

import numpy as np

from program import Case, single

from .data import COMPLEX, FLOATS, Cases, Rng, edge_pairs, edges, magnitudes, spread, whole

PRECISE = FLOATS[1:]


def further_functions(rng: Rng) -> Cases:
    for dtype in FLOATS:
        ranges = [rng.uniform(-r, r, 200).astype(dtype) for r in (1, 4, 28, 130)]
        least = np.array([1.5, -4], dtype) * np.finfo(dtype).tiny
        x = np.concat([edges(dtype), least, magnitudes(rng, 300, dtype), *ranges])
        for name in ["erf", "erfc", "sigmoid", "rsqrt", "cbrt", "exp2", "angle"]:
            yield single(f"{name}/{dtype}", name, x, ulps=4)
        a, b, c = (spread(rng, 301, dtype) for _ in range(3))
        yield single(f"fma/{dtype}", "fma", a, b, c, ulps=1)
        yield single(f"fma/cancels/{dtype}", "fma", a + 4, b + 4, -((a + 4) * (b + 4)), ulps=1)
        yield single(f"fma/special/{dtype}", "fma", *edge_pairs(dtype), 1.5)
        yield single(f"polar/{dtype}", "polar", a, b * 9, ulps=4)
        yield single(f"complex/{dtype}", "complex", a, b)
    yield single("fma/int16", "fma", *(spread(rng, 99, "int16") for _ in range(3)))
    for dtype in COMPLEX:
        for name, ulps in [("angle", 4), ("exp2", 32), ("isinf", 0)]:
            yield single(f"{name}/{dtype}", name, spread(rng, 333, dtype), ulps=ulps)


def hard_arguments(rng: Rng) -> Cases:
    for dtype in PRECISE:
        info = np.finfo(dtype)
        quarters = np.concat([np.arange(1, 1400), np.exp2(rng.uniform(10, 40, 600)).round()])
        # The last two are the floats of each type that lie nearest to a multiple of π/2.
        nearest = 16367173 * 2.0**72 if dtype == "float32" else 6381956970095103 * 2.0**797
        angles = np.append(quarters * (np.arccos(np.longdouble(0))), [info.max, nearest]).astype(
            dtype
        )
        for name in ["sin", "cos", "tan"]:
            yield single(f"{name}/near-poles/{dtype}", name, angles, ulps=4)

        subnormal = (np.exp2(rng.uniform(0, info.nmant, 99)) * info.smallest_subnormal).astype(
            dtype
        )
        for name in ["log", "log2", "sqrt", "cbrt"]:
            yield single(f"{name}/subnormal/{dtype}", name, subnormal, ulps=4)
        yield single(f"astype/subnormal/{dtype}", "astype", subnormal, "float64")

        brink = (np.log(info.max) + rng.uniform(-1, 1, 200)).astype(dtype)
        for name in ["exp", "expm1", "sinh", "cosh"]:
            yield single(f"{name}/overflow/{dtype}", name, np.concat([brink, 2 - brink]), ulps=4)
        base = np.concat(
            [rng.uniform(0.7, 1.42, 500), 1 + magnitudes(rng, 99, "float16") / 1e5]
        ).astype(dtype)
        exponent = (
            rng.uniform(-1, 1, base.size)
            * np.log(info.max)
            / np.maximum(np.abs(np.log(base)), 1e-9)
        )
        yield single(f"pow/far/{dtype}", "pow", base, exponent.astype(dtype), ulps=16)

        a, b = magnitudes(rng, 500, dtype), magnitudes(rng, 500, dtype)
        for name, ulps in [("remainder", 1), ("divide", 3), ("atan2", 4)]:
            yield single(f"{name}/range/{dtype}", name, a, b, ulps=ulps)
        yield single(
            f"divide/largest/{dtype}",
            "divide",
            np.array([info.max / 3], dtype),
            float(info.max),
            ulps=3,
        )
        tenths = (np.arange(-99, 99) / 10).astype(dtype)
        yield single(f"floor_divide/tenths/{dtype}", "floor_divide", tenths, 0.1)
    every_half = np.arange(2**16).astype("uint16").view("float16")
    yield single("astype/every-float16", "astype", every_half, "float32")
    ties = (every_half[:0x7C00].astype("float64") + every_half[1:0x7C01]) / 2
    for dtype in PRECISE:
        around = [
            np.nextafter(ties.astype(dtype), side) for side in (-1, ties.astype(dtype), np.inf)
        ]
        yield single(f"astype/float16-ties/{dtype}", "astype", np.concat(around), "float16")


def exact_results(rng: Rng) -> Cases:
    for dtype in PRECISE:
        n = np.arange(1, 2000).astype(dtype)
        yield single(f"sqrt/exact/{dtype}", "sqrt", n * n)
        yield single(f"cbrt/exact/{dtype}", "cbrt", n[:250] ** 3)
        yield single(f"divide/exact/{dtype}", "divide", n[:200, None] * n[:200], n[:200])
        yield single(f"pow/roots/{dtype}", "pow", n * n, 0.5)
        pairs = [(b, e) for b in range(-100, 101) for e in range(25) if abs(b**e) < 2**23]
        yield single(f"pow/exact/{dtype}", "pow", *np.array(pairs, dtype).T)
        yield single(f"log10/exact/{dtype}", "log10", 10 ** n[:10])
        yield single(f"log2/exact/{dtype}", "log2", 2 ** n[:100])
        yield single(f"exp2/exact/{dtype}", "exp2", n[:200] - 100)
        yield single(f"hypot/exact/{dtype}", "hypot", 3 * n[:500], 4 * n[:500])


def complex_edges(rng: Rng) -> Cases:
    for dtype in COMPLEX:
        # Both sides of each branch cut.
        line = np.array([-3, -1.5, -0.5, 0.5, 1.5, 3])
        cuts = [
            complex(*pair[::way]) for x in line for pair in [(x, 0.0), (x, -0.0)] for way in (1, -1)
        ]
        small, large = (spread(rng, 40, dtype) * scale for scale in (1e-12, 1e12))
        x = np.concat([np.array(cuts, dtype), small, large, 1 + small * 1e8])
        for name in ["sqrt", "log", "asin", "acos", "atan", "asinh", "acosh", "atanh"]:
            yield single(f"{name}/edges/{dtype}", name, x, ulps=32)
        yield single(f"tanh/far/{dtype}", "tanh", spread(rng, 99, dtype) * 300, ulps=32)
        a, b = whole(rng, 301, dtype, top=2), whole(rng, 301, dtype, top=2)
        for name in ["less", "greater_equal", "maximum", "minimum"]:
            yield single(f"{name}/{dtype}", name, a, b)
        for name in ["max", "min", "argmax", "argmin", "any"]:
            yield single(f"{name}/{dtype}", name, a)
        yield single(f"pow/whole/{dtype}", "pow", a, np.abs(b.real) * 2)
        yield single(f"sqrt/zero/{dtype}", "sqrt", np.zeros(3, dtype))


def composites(rng: Rng) -> Cases:
    for dtype in [*FLOATS, "complex64", "int16"]:
        x = whole(rng, (37, 50), dtype)
        if dtype != "int16":
            x[rng.random(x.shape) < 0.3], x[5] = np.nan, np.nan
        for name in ["nansum", "nanmean", "nanmin", "nanmax"]:
            yield single(f"{name}/{dtype}", name, x, axis=1, ulps=4 * (name == "nanmean"))
    for dtype in FLOATS:
        x = spread(rng, (37, 50), dtype) + 1000
        x[3, ::2] = -np.inf
        for axis in [0, 1, None]:
            yield single(f"softmax/{dtype}/{axis}", "softmax", x - 1000, axis=axis, ulps=32)
        yield single(
            f"softmax/large/{dtype}", "softmax", x, axis=1, ulps=2048 if dtype == "float64" else 16
        )
        x[4], x[5, 0] = -np.inf, np.inf
        yield single(f"logsumexp/{dtype}", "logsumexp", x, axis=1, keepdims=True, ulps=4)
    yield single("logsumexp/empty", "logsumexp", np.zeros((0, 3), "float32"), axis=0)
    for dtype in [*PRECISE, "complex64"]:
        a, b = (x.astype(dtype) for x in edge_pairs("float32"))
        x = spread(rng, 301, dtype)
        a, b = (
            np.concat([a, x]),
            np.concat([b, x * rng.choice([1, 1 + 3e-6, 1 + 3e-5], 301).astype(dtype)]),
        )
        yield single(f"isclose/{dtype}", "isclose", a, b)
        yield single(f"isclose/loose/{dtype}", "isclose", a, b, rtol=0.0, atol=0.75, equal_nan=True)
        yield single(f"allclose/{dtype}", "allclose", x, x * (1 + 1e-6))
    yield single(
        "isclose/int32",
        "isclose",
        np.array([2**30, 2**30 + 2], "int32"),
        2**30 + 1,
        rtol=0.0,
        atol=0.5,
    )
    c = Case("refuse/nanmax")
    yield c.refuse("nanmax", c.input([], "float32"), naming="nanmax")
    c = Case("refuse/softmax")
    yield c.refuse("softmax", c.input([1j], "complex64"), naming="softmax complex64")


def faithful_formulas(rng: Rng) -> Cases:
    """What a driver's optimiser would simplify."""
    c = Case("formula/cast-and-back")
    x = c.input([0.1, 1e300, 2**24 + 1], "float64")
    yield c.expect(c.op("astype", c.op("astype", x, "float32"), "float64"))
    for dtype in PRECISE:
        c = Case(f"formula/{dtype}")
        x, one = c.input([1e20, np.inf, np.nan, -2], dtype), c.input(np.ones(4, dtype))
        yield c.expect(
            c.op("multiply", x, c.op("isfinite", x)),
            c.op("subtract", x, x),
            c.op("subtract", c.op("add", x, one), x),
        )
    yield single("full/float16/rounds-once", "full", (1,), 2049.001, dtype="float16")
    yield single("isclose/float16", "isclose", np.array([0.1], "float16"), 0.1)
    c = Case("clip/beyond")
    x = c.input(spread(rng, 9, "uint8"))
    c.record("clip", [x, -1, 300], {}, [x.name])
    yield c.expect(x)


def range_ends(rng: Rng) -> Cases:
    for dtype, pair in zip(PRECISE, COMPLEX, strict=True):
        info = np.finfo(dtype)
        top, least, inf = info.max, info.tiny, np.inf
        rows = [
            (top / 1.5, 2, -top),
            (top, 100, -inf),
            (top, 0.3, -top * 0.3),
            (0, top, least * 99),
        ]
        rows += [(least * 2.0**30 / 3, 3, -least * 2.0**30)]
        yield single(f"fma/ends/{dtype}", "fma", *np.array(rows, dtype).T, ulps=1)

        far = [complex(x, y) for x in (0, -inf, inf, top) for y in (0, inf, -top / 2) if x or y]
        for name in ["asin", "acos", "asinh", "acosh", "atan", "atanh", "sqrt"]:
            yield single(
                f"{name}/ends/{pair}",
                name,
                np.array([*far, 1 + least * 9j, least * 1j], pair),
                ulps=32,
            )
        heights = np.array([least, -least * 3, 2.0**-61, 2.0**-60, 2.0**-59])
        yield single(f"atanh/pole/{pair}", "atanh", (1 + heights * 1j).astype(pair), ulps=32)
        brink = np.array([np.log(top) + 0.2 + 0.8j, -np.log(top) - 0.9 + 0.8j], pair)
        for name in ["exp", "sinh", "cosh"]:
            yield single(f"{name}/ends/{pair}", name, brink, ulps=32)
        yield single(f"sign/ends/{pair}", "sign", np.array([inf, complex(3, -inf)], pair))
