"""Scatters that add floats: exactly into few bins, and in any order into many."""

import math
from fractions import Fraction

import numpy as np

from program import Case, single

from .data import Cases, Rng, whole


def any_finite(rng: Rng, size: int, dtype: str) -> np.ndarray:
    """Floats of both signs and every exponent at which sums neither overflow nor are subnormal."""
    info = np.finfo(dtype)
    exponents = rng.integers(info.minexp + info.nmant + 2, info.maxexp - 8, size)
    return np.ldexp(rng.uniform(1, 2, size) * rng.choice([-1, 1], size), exponents).astype(dtype)


def rounded_sum(terms: np.ndarray) -> np.floating:
    """The float nearest to the exact sum, which the oracle's wider floats may miss."""
    exact = sum(map(Fraction, terms.tolist()), Fraction())
    unit = Fraction(2) ** (math.frexp(exact)[1] - 1 - int(np.finfo(terms.dtype).nmant))
    return terms.dtype.type(float(round(exact / unit) * unit))


def exact_sums(rng: Rng) -> Cases:
    for dtype, past_local_copy in [("float32", 400), ("float64", 100)]:
        info = np.finfo(dtype)
        top, eps, least, inf = info.max, info.eps, info.smallest_normal, np.inf
        # Only the first size has a copy in each workgroup. Both fit a binding of 64 KiB.
        for bins in [50, past_local_copy]:
            # Each bin has a scale of its own, and terms that reach far below that.
            at = rng.integers(0, bins, 6000).astype("int32")
            scales = any_finite(rng, bins, dtype)
            scales = np.where(abs(scales) < least / eps**4, 1, scales).astype(dtype)
            values = np.ldexp(rng.normal(size=at.size), -rng.integers(0, 40, at.size)) * scales[at]
            # Terms of any size that cancel leave nothing behind.
            noise, where = any_finite(rng, 2000, dtype), at[:2000]
            values = np.concat([noise, values.astype(dtype), -noise])
            at = np.concat([where, at, where])
            c = single(f"scatter_add/exact/{dtype}/{bins}", "scatter_add", 0 * scales, at, values)
            c.outputs[0].value = np.array([rounded_sum(values[at == n]) for n in range(bins)])
            yield c

            rows = [
                ([inf, 1], inf),
                ([-inf, top, -inf], -inf),
                ([inf, -inf], np.nan),
                ([1, np.nan, inf], np.nan),
                ([top, top], inf),
                ([-top] * 3000, -inf),
                ([top, top, -top], top),
                ([top, 1, -top], 1),
                ([least], least),
                ([least / 2, least / 4, least / 4], least),
                ([1, eps / 2], 1),
                ([1 + eps, eps / 2], 1 + 2 * eps),
                ([1, eps / 2, least], 1 + eps),
                ([-1 - eps, -eps / 2, least], -1 - eps),
                ([2, -least], 2),
                ([3, -3], 0),
            ]
            at = np.repeat(np.arange(len(rows), dtype="int32"), [len(row[0]) for row in rows])
            values = np.concat([np.array(row[0], dtype) for row in rows])
            zeros = np.zeros(bins, dtype)
            c = single(f"scatter_add/edges/{dtype}/{bins}", "scatter_add", zeros, at, values)
            c.outputs[0].value = np.pad([row[1] for row in rows], (0, bins - len(rows)))
            c.outputs[0].value = c.outputs[0].value.astype(dtype)
            yield c

    for dtype in ["float16", "float32", "complex64", "complex128"]:
        c = Case(f"scatter_add/points/{dtype}", max_dispatches=4)
        x, points = c.input(whole(rng, (7, 3), dtype)), c.input(whole(rng, (5001, 3), dtype))
        labels = c.input(rng.integers(0, 7, 5001), "int32")
        yield c.expect(c.op("scatter_add", x, labels, points))

    for dtype in ["float32", "float64"]:
        c = Case(f"scatter_add/4096/{dtype}", max_dispatches=2)
        x, values = (c.input(whole(rng, size, dtype)) for size in [4096, 20_001])
        at = c.input(rng.integers(-4096, 4096, 20_001), "int32")
        yield c.expect(c.op("scatter_add", x, at, values))

    c = Case("scatter_add/untouched", same_bits=True)
    x = c.input([-0.0, 1e-45, np.nan, 1], "float32")
    yield c.expect(c.op("scatter_add", x, c.input([3, 3], "int32"), 0.5))


def unordered_sums(rng: Rng) -> Cases:
    name = "scatter_add_unordered"
    for dtype in ["float16", "float32", "complex64", "float64", "int32"]:
        x, values = whole(rng, 20_000, dtype), whole(rng, 9001, dtype)
        # Half the updates meet in three bins.
        at = rng.integers(0, rng.choice([3, x.size], values.size)).astype("int32")
        yield single(f"{name}/{dtype}", name, x, at, values)

    x, values = whole(rng, (3000, 3), "float32"), whole(rng, (700, 3), "float32")
    at = rng.integers(-3000, 3000, 700).astype("int32")
    yield single(f"{name}/rows", name, x, at, values)
    yield single(f"{name}/few-bins", name, x[:5], at % 5, values)
    yield single(f"{name}/mask", name, x, (x[:, 0] > 0, np.int32([1])), 2.0)
    values = np.float32([np.inf, 1, np.inf, -np.inf, np.nan, 1, 3, -3])
    yield single(f"{name}/special", name, x.ravel(), np.arange(8, dtype="int32") // 2, values)
    c = Case(f"{name}/out-of-range")
    yield c.refuse(name, c.input(x.ravel()), c.input([9000], "int32"), 1.0, naming=f"{name} 9000")
