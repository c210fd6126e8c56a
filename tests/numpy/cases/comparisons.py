"""Comparisons and searches between dtypes that promotion would round."""

import numpy as np

from program import Case, single

from .data import Cases, Rng
from .elementwise import COMPARISONS

# One of each way to compare, and each end of a range that a float lacks.
PAIRS = [
    ("int8", "float16"),
    ("uint16", "float16"),
    ("int32", "float16"),
    ("int32", "float32"),
    ("uint32", "float32"),
    ("int32", "float64"),
    ("int64", "float32"),
    ("uint64", "float16"),
    ("int64", "float64"),
    ("uint64", "float64"),
    ("int32", "uint32"),
    ("int8", "uint64"),
    ("int64", "uint64"),
]
POWERS = [0, 2**7, 2**11, 65504, 2**16, 2**24, 1700000000, 2**31, 2**32, 2**53, 2**63, 2**64]
NEAR_POWERS = sorted({sign * n + step for n in POWERS for sign in (1, -1) for step in range(-2, 3)})


def close_calls(dtype: str) -> np.ndarray:
    """The values of a dtype around those at which another dtype ends or loses digits."""
    if dtype == "bool":
        return np.array([False, True])
    if np.dtype(dtype).kind in "iu":
        info = np.iinfo(dtype)
        return np.array([n for n in NEAR_POWERS if info.min <= n <= info.max], dtype)
    x = np.array([*map(float, NEAR_POWERS), 0.5, -1.5, np.inf], dtype)
    around = np.unique([np.nextafter(x, side) for side in (-np.inf, x, np.inf)])
    return np.append(around, np.array([-0.0, np.nan], dtype))


def mixed_comparisons(rng: Rng) -> Cases:
    for pair in PAIRS:
        c = Case(f"exact/compare/{pair[0]}/{pair[1]}")
        a, b = c.input(close_calls(pair[0])[:, None]), c.input(close_calls(pair[1]))
        yield c.expect(*(c.op(name, *xs) for name in COMPARISONS for xs in [(a, b), (b, a)]))
    for pair in [("int32", "float32"), ("int64", "uint64")]:
        c = Case(f"exact/fused/{pair[0]}", max_dispatches=1)
        a, b = c.input(close_calls(pair[0])[:, None]), c.input(close_calls(pair[1]))
        yield c.expect(c.op("where", c.op("less", a, b), a, 0))
    for whole, pair in [("int32", "complex64"), ("uint64", "complex128")]:
        c = Case(f"exact/compare/{whole}/{pair}")
        parts = close_calls(np.finfo(pair).dtype.name).astype(pair)
        a, z = c.input(close_calls(whole)[:, None]), c.input(np.concat([parts, parts + 1j]))
        yield c.expect(c.op("equal", a, z), c.op("not_equal", z, a), c.op("equal", z, 2**53 + 1))


def plain_numbers(rng: Rng) -> Cases:
    """Fractions, numbers that a dtype rounds, and numbers beyond its range, on either side."""
    floats = [1700000001.5, 1 + 1e-9, -0.5, -1e-320, 255.0, 2.0**31, 2.0**63, -(2.0**63), 2.0**64]
    floats += [2.0**53, 1e300, np.inf, -np.inf, np.nan]
    beyond = [2**64, -(2**63) - 1, 2**100]
    integers = [0, 2049, 65505, -70000, 2**24 + 1, -(2**24) - 1, 2**53 + 1, 2**64 - 1, *beyond]
    for dtype in ["bool", "uint8", "int32", "int64", "uint64", "float16", "float32", "float64"]:
        x = close_calls(dtype)
        for number in integers if x.dtype.kind == "f" else floats + beyond:
            c = Case(f"exact/number/{dtype}/{number}")
            a = c.input(x)
            orders = [(a, number), (number, a)]
            yield c.expect(*(c.op(name, *xs) for name in COMPARISONS for xs in orders))
            c = Case(f"exact/place/{dtype}/{number}")
            a = c.input(np.sort(x))
            yield c.expect(*(c.op("searchsorted", a, number, side=s) for s in ["left", "right"]))
    yield single("exact/number/rounded", "equal", np.array([0.1], "float32"), 0.1)
    for number in [1700000001 + 0j, 1700000001 + 1j]:
        yield single(f"exact/number/{number}", "equal", close_calls("int32"), number)


def mixed_searches(rng: Rng) -> Cases:
    for pair in PAIRS:
        for table, values in [pair, pair[::-1]]:
            c = Case(f"exact/search/{table}/{values}")
            some = close_calls(table)
            a, x = c.input(np.sort(rng.choice(some, 2 * some.size))), c.input(close_calls(values))
            places = (c.op("searchsorted", a, x, side=side) for side in ["left", "right"])
            yield c.expect(*places, c.op("isin", x, a))
    a = 1700000000 + np.arange(4, dtype="int32")
    for b in [np.array(1.7e9, "float32"), 1700000001.25, a.astype("uint64")[::-1]]:
        yield single(f"exact/isclose/{np.result_type(b)}", "isclose", a, b, rtol=0.0, atol=1.0)
