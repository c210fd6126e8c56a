"""Reductions of rows, and maps that use them, at the lengths where their kernels change."""

import numpy as np

from program import Case, Var, single

from .data import Cases, Rng, spread


def teams(rng: Rng) -> Cases:
    """Teams smaller and larger than a subgroup, in workgroups that the rows do not fill."""
    for shape in [(70, 17), (70, 63), (21, 257), (5, 1025), (3, 4099)]:
        x = spread(rng, shape, "int32")
        yield single(f"teams/sum/{shape}", "sum", x, axis=1)
        yield single(f"teams/argmax/{shape}", "argmax", x % 7, axis=1)
    yield single("teams/few-columns", "sum", spread(rng, (5000, 3), "int32"), axis=0)
    yield single("teams/wide", "sum", spread(rng, (5, 1025), "complex128"), axis=1, norm=16)


def layer_norm(c: Case, x: Var, axis: int, by_hand: bool) -> Var:
    centred = c.op("subtract", x, c.op("mean", x, axis=axis, keepdims=True))
    if by_hand:
        var = c.op("mean", c.op("square", centred), axis=axis, keepdims=True)
    else:
        var = c.op("var", x, axis=axis, keepdims=True)
    return c.op("divide", centred, c.op("sqrt", c.op("add", var, 1e-5)))


def held_rows(rng: Rng) -> Cases:
    """Rows that just fit a team's registers, and rows that just do not."""
    for shape in [(9, 16), (9, 17), (9, 1024), (9, 1025), (256, 8193)]:
        c = Case(f"held-rows/{shape}", max_dispatches=1)
        x = c.input(spread(rng, shape, "int8"))
        yield c.expect(c.op("subtract", x, c.op("max", x, axis=1, keepdims=True)))
    c = Case("held-rows/two-operands", max_dispatches=1)
    a, b = (c.input(spread(rng, (7, 301), dtype)) for dtype in ["int64", "int16"])
    x = c.op("add", a, c.op("flip", b, axis=1))
    yield c.expect(c.op("multiply", c.op("subtract", x, c.op("sum", x, axis=1, keepdims=True)), b))


def long_rows(rng: Rng) -> Cases:
    """Rows that are folded in parts, and in one pass where the formula has two."""
    n = 9001
    x = spread(rng, (9, n), "float32")
    # A maximum that rises with every element, or falls.
    x[0], x[1] = np.linspace(0, 3, n), np.linspace(9, 0, n)
    x[2, : n - 5], x[3, 1::2], x[4] = -np.inf, -np.inf, -np.inf
    x[5, 7000], x[6, 4000], x[7] = np.nan, np.inf, x[7] * 1e30
    for name, data, axis in [("rows", x, 1), ("columns", x.T, 0)]:
        c = Case(f"long-rows/softmax/{name}", ulps=8)
        v = c.input(data)
        e = c.op("exp", c.op("subtract", v, c.op("max", v, axis=axis, keepdims=True)))
        yield c.expect(c.op("divide", e, c.op("sum", e, axis=axis, keepdims=True)))
    for dtype in ["float16", "float64"]:
        y = spread(rng, (2, n), dtype)
        yield single(f"long-rows/softmax/{dtype}", "softmax", y, axis=None, ulps=32)
    c = Case("long-rows/maximum-of-another-row", ulps=8)
    v = c.input(spread(rng, (2, n), "float32"))
    most = c.op("flip", c.op("max", v, axis=1, keepdims=True), axis=0)
    yield c.expect(c.op("sum", c.op("exp", c.op("subtract", v, most)), axis=1))

    for by_hand in [False, True]:
        c = Case(f"long-rows/layer-norm/{by_hand}", norm=16)
        yield c.expect(layer_norm(c, c.input(spread(rng, (3, n), "float32")), 1, by_hand))
    x = spread(rng, (6, n), "float32") + 100
    x[1, 5], x[2, 8000], x[3, :2] = np.nan, np.inf, [3e38, -3e38]
    x[4, 9] = -np.inf
    for divisor in [n, 2 * n, -n]:
        c = Case(f"long-rows/squares/{divisor}", ulps=16)
        v = c.input(x)
        d = c.op("subtract", v, c.op("divide", c.op("sum", v, axis=1, keepdims=True), divisor))
        yield c.expect(c.op("sum", c.op("multiply", d, d), axis=1))

    c = Case("long-rows/two-axes")
    v = c.op("getitem", c.input(spread(rng, (2, 3, 70, 103), "int32")), np.s_[:, ::-2, 1:, 2:])
    yield c.expect(c.op("subtract", v, c.op("sum", v, axis=(2, 3), keepdims=True)))
