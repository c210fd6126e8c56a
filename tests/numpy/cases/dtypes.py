"""The operations that are not elementwise, for every dtype; and dtypes side by side."""

from itertools import permutations, product

import numpy as np

from program import Case, single

from .data import ALL, INTS, REAL, Cases, Rng, spread, whole


def every_operation(rng: Rng) -> Cases:
    for dtype in ALL:
        c = Case(f"rearrange/{dtype}")
        x = c.input(spread(rng, (12, 16), dtype))
        yield c.expect(
            c.op("roll", x, 3, axis=1),
            c.op("pad", x, ((1, 2), (3, 0))),
            c.op("triu", x),
            c.op("getitem", x, (slice(None), slice(1, 13))),
            c.op("eye", 5, 7, 1, dtype=dtype),
            c.op("full", (3, 5), True, dtype=dtype),
        )
        c = Case(f"whole-packs/{dtype}")
        x, y = (c.input(whole(rng, (64, 96), dtype)) for _ in range(2))
        yield c.expect(c.op("add", x, c.op("matrix_transpose", c.op("reshape", y, (96, 64)))))
    for dtype in REAL:
        yield single(f"arange/{dtype}", "arange", 100, 3, -7, dtype=dtype)
        yield single(f"linspace/{dtype}", "linspace", 1, 99, 50, dtype=dtype, endpoint=True, ulps=2)
    yield single("arange/past-2^53", "arange", 2**62 + 1, 2**62 + 12, 2, dtype="int64")
    yield single("arange/fine", "arange", 0.1, 0.9, 0.001, dtype="float64", ulps=2**10)


def reinterpreting(rng: Rng) -> Cases:
    for pair in permutations(
        ["uint8", "int16", "float16", "float32", "int64", "float64", "complex128"], 2
    ):
        c = Case(f"view/{pair[0]}/{pair[1]}", same_bits=True)
        x = c.input(np.frombuffer(rng.bytes(5 * 48), pair[0]).reshape(5, -1))
        yield c.expect(c.op("view", c.op("flip", x, axis=0), pair[1]))
    c = Case("view/beside-itself")
    x = c.input(spread(rng, 64, "uint32"))
    yield c.expect(c.op("add", x, c.op("getitem", c.op("view", x, "uint8"), (slice(1, None, 4),))))
    c = Case("refuse/view")
    yield c.refuse("view", c.input(np.ones(7, "uint8")), "float32", naming="7 float32")


def widened(rng: Rng) -> Cases:
    """A compiler that sees a cast to 64 bits may do the next step in 32."""
    for narrow, wide in product(["int8", "int32", "uint32"], ["int64", "uint64"]):
        c = Case(f"widened/{narrow}/{wide}")
        x, y = (c.op("astype", c.input(spread(rng, 200, narrow)), wide) for _ in range(2))
        x, y = (c.op("astype", v, "int64") for v in (x, y))
        names = ["floor_divide", "remainder", "maximum", "bitwise_right_shift"]
        yield c.expect(c.op("abs", x), c.op("sign", x), *(c.op(name, x, y) for name in names))


def mixing(rng: Rng) -> Cases:
    for rows, axis in [(3, 1), (70_001, 0)]:
        c = Case(f"siblings/mixed-widths/{axis}", max_dispatches=3)
        x = c.input(whole(rng, (rows, 70_004 - rows), "int8"))
        as_wide = (c.op("astype", x, dtype) for dtype in ["int8", "int64", "complex128", "float32"])
        yield c.expect(*(c.op("sum", wide, axis=axis) for wide in as_wide))
    big = np.full(300, 2**31 - 1, "int32")
    yield single("sum/as-int64", "sum", big, dtype="int64")
    yield single("sum/as-float64", "sum", np.full(5000, 0.1, "float32"), dtype="float64", ulps=64)
    for dtype in INTS:
        for name, bound in [("less", 2**64), ("equal", -(2**63) - 1)]:
            yield single(f"{name}/beyond/{dtype}", name, spread(rng, 9, dtype), bound)
    for dtype in ["int8", "float16", "float64", "complex64"]:
        yield single(f"promote/{dtype}/complex-scalar", "multiply", whole(rng, 5, dtype), 1 + 2j)
    yield single("scalar/all-digits", "add", np.zeros(3, "uint64"), 2**64 - 1)
    for name in ["floor", "atan2", "remainder"]:
        c = Case(f"refuse/complex/{name}")
        z = c.input([1j], "complex64")
        yield c.refuse(name, *[z] * (1 if name == "floor" else 2), naming=f"{name} complex64")
