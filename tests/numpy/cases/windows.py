"""Sliding windows, reductions over them, convolution layers, and products over groups of axes."""

from typing import Any

import numpy as np

from program import Case, Var, single

from .data import Cases, Rng, spread, whole

WINDOWS = "sliding_window_view"
LAST_TWO = (-2, -1)


def views(rng: Rng) -> Cases:
    forms: list[tuple[str, tuple[int, ...], Any, dict[str, Any]]] = [
        ("float32", (9,), 3, {}),
        ("uint8", (5, 7), [2, 3], {}),
        ("bool", (5, 7), [5, 1], {}),
        ("int64", (4, 11, 3), 3, {"axis": -2, "step": 2, "dilation": 3}),
        ("complex64", (7, 9), [2, 3], {"axis": [1, 0], "step": [3, 1], "dilation": [1, 2]}),
        ("float16", (12,), [3, 2], {"axis": [0, 0], "step": [2, 1]}),
        ("float32", (6,), 1, {"step": 2**62, "dilation": 2**62}),
        ("float32", (4,), 0, {}),
        ("float32", (0, 4), 2, {"axis": 1}),
    ]
    for n, (dtype, shape, window, options) in enumerate(forms):
        yield single(f"windows/view/{n}", WINDOWS, whole(rng, shape, dtype), window, **options)

    c = Case("windows/of_views")
    x = c.input(whole(rng, (6, 9), "int32"))
    strided = c.op("getitem", x, (slice(None, None, -1), slice(1, None, 2)))
    sources = [c.op("matrix_transpose", x), strided, c.op("broadcast_to", x, [3, 6, 9])]
    yield c.expect(*(c.op(WINDOWS, source, [2, 3], axis=LAST_TWO) for source in sources))

    c = Case("windows/rearranged")
    w = c.op(WINDOWS, c.op("negative", c.input(whole(rng, (5, 6), "int32"))), [2, 3])
    turned = c.op("permute_dims", c.op("flip", w), [3, 1, 0, 2])
    yield c.expect(c.op("reshape", w, [-1, 6]), turned, c.op("cumulative_sum", w, axis=1))

    c = Case("windows/assigned_to")
    x = c.input(whole(rng, 9, "int32"))
    yield c.expect(c.op("setitem", c.op(WINDOWS, x, 3), (2, slice(1, None)), 77), x)
    c = Case("windows/assigned_from")
    x = c.op("eval", c.op("negative", c.input(whole(rng, (40, 50), "int32"))))
    rows = c.op(WINDOWS, c.op("getitem", c.op("reshape", x, [-1]), (slice(89),)), 50)
    yield c.expect(c.op("setitem", x, (slice(1, None),), c.op("getitem", rows, (slice(1, None),))))
    c = Case("windows/in_place")
    x = c.op("eval", c.op("negative", c.input(whole(rng, (40, 50), "int32"))))
    rows = c.op(WINDOWS, c.op("getitem", c.op("reshape", x, [-1]), (slice(89),)), 50)
    yield c.expect(c.op("add", x, rows))

    x = whole(rng, (4, 5), "float32")
    refusals: list[tuple[Any, dict[str, Any], str]] = [
        ([2, 6], {}, "window_shape"),
        (3, {"axis": 0, "dilation": 2}, "window_shape"),
        (2, {}, "window_shape"),
        (-1, {"axis": 0}, "window_shape"),
        (2, {"axis": 2}, "axis"),
        ([2, 2], {"step": 0}, "step"),
        ([2, 2], {"dilation": [1, 1, 1]}, "dilation"),
    ]
    for n, (window, options, word) in enumerate(refusals):
        c = Case(f"windows/refused/{n}")
        yield c.refuse(WINDOWS, c.input(x), window, naming=f"{WINDOWS} {word}", **options)


def pooling(rng: Rng) -> Cases:
    for name, dtype in [
        ("max", "float32"), ("min", "uint8"), ("sum", "int32"), ("mean", "float16"), ("var", "float32"),
    ]:  # fmt: skip
        for size, step in [(2, 2), (5, 1)]:
            c = Case(f"pooling/{name}/{size}", ulps=8 * (name in ("mean", "var")), max_dispatches=1)
            x = c.input(whole(rng, (2, 3, 13, 14), dtype))
            w = c.op(WINDOWS, x, [size, size], axis=[2, 3], step=step)
            yield c.expect(c.op(name, w, axis=LAST_TWO))
    for size in [3, 40]:
        c = Case(f"pooling/argmax/{size}", max_dispatches=1)
        w = c.op(WINDOWS, c.input(whole(rng, (3, 90), "float32")), size, axis=1)
        yield c.expect(c.op("argmax", w, axis=-1))
    for size, step in [(2, 2), (3, 2), (3, 1), (5, 1)]:
        c = Case(f"pooling/padded/{size}/{step}", max_dispatches=1)
        x = whole(rng, (3, 12, 13), "float32")
        x[0, 0, 0], x[1, 5, 5], x[2, -1, -1] = np.nan, np.inf, -np.inf
        padded = c.op("pad", c.input(x), [[0, 0], [1, 1], [1, 1]], constant_values=-np.inf)
        w = c.op(WINDOWS, padded, [size, size], axis=[1, 2], step=step)
        yield c.expect(c.op("max", w, axis=LAST_TWO))
    c = Case("pooling/formula", max_dispatches=1)
    x = c.op("abs", c.op("subtract", c.input(whole(rng, 200, "float32")), 2))
    yield c.expect(c.op("sum", c.op("square", c.op(WINDOWS, x, 20)), axis=1))
    # A costly formula is stored once, and not computed for each window.
    c = Case("pooling/costly", ulps=16, max_dispatches=2)
    x = c.op("exp", c.op("sin", c.input(whole(rng, 200, "float32"))))
    yield c.expect(c.op("mean", c.op(WINDOWS, x, 20), axis=1))
    c = Case("pooling/centred")
    w = c.op(WINDOWS, c.input(whole(rng, 300, "float32")), 64)
    yield c.expect(c.op("subtract", w, c.op("max", w, axis=1, keepdims=True)))


def layer(
    id: str, name: str, rng: Rng, x: Any, w: Any, dtype: str = "float32", **options: Any
) -> Case:
    return single(id, name, whole(rng, x, dtype, top=3), whole(rng, w, dtype, top=3), **options)


def layers(rng: Rng) -> Cases:
    forms: list[tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]] = [
        ((2, 5, 70), (26, 5, 4), {}),
        ((3, 2, 19), (4, 2, 3), {"stride": 2, "dilation": 3, "padding": "same"}),
        ((2, 8, 12, 12), (28, 8, 3, 3), {"padding": 1}),
        ((3, 6, 7, 7), (30, 6, 3, 3), {"padding": "same"}),
        ((1, 3, 23, 24), (25, 3, 7, 7), {"stride": 2, "padding": 3}),
        ((3, 9, 9, 10), (25, 9, 1, 1), {"stride": [2, 1], "padding": "valid"}),
        ((2, 6, 9, 8), (12, 2, 2, 4), {"groups": 3, "padding": [[0, 2], [3, 1]]}),
        ((2, 5, 9, 8), (5, 1, 3, 3), {"groups": 5, "padding": [1, 2], "dilation": [2, 1]}),
        ((2, 3, 5, 6, 7), (24, 3, 2, 3, 2), {"stride": [1, 2, 1], "padding": "same"}),
        ((1, 240, 4, 5), (24, 240, 3, 3), {"padding": 1}),
        ((1, 3, 80, 76), (4, 3, 3, 3), {"padding": 1}),
        ((1, 2, 2, 2), (3, 2, 5, 5), {"padding": 2}),
        ((1, 1, 1), (1, 1, 1), {}),
        ((0, 2, 5, 5), (3, 2, 3, 3), {}),
        ((2, 0, 5, 5), (3, 0, 3, 3), {"padding": 1}),
        ((2, 2, 5, 5), (0, 2, 3, 3), {}),
    ]
    for n, (x, w, options) in enumerate(forms):
        yield layer(f"conv/{n}", "conv", rng, x, w, **options)
    for dtype in ["int8", "uint16", "int32", "int64", "float64", "complex64", "complex128"]:
        yield layer(f"conv/{dtype}", "conv", rng, (2, 3, 5, 7), (25, 3, 2, 3), dtype, padding=1)
    for side in [7, 8]:
        x, w = (2, 5, side, side), (64, 5, 3, 3)
        yield layer(f"conv/float16/{side}", "conv", rng, x, w, "float16", padding=1)
    x, w = spread(rng, (1, 16, 8, 8), "float32"), spread(rng, (24, 16, 3, 3), "float32")
    yield single("conv/rounded", "conv", x, w, norm=8, padding=1)
    yield single("conv/mixed", "conv", whole(rng, x.shape, "uint8"), w.round(), padding=1)
    x, w = whole(rng, (2, 3, 7, 7), "float32"), whole(rng, (25, 3, 3, 3), "float32")
    x[0, 2, 3, -1], x[1, 0, 0, 0], x[1, 2, -1, -1] = np.inf, np.nan, -np.inf
    yield single("conv/special", "conv", x, w, padding=1)

    def permuted(c: Case, shape: tuple[int, ...], axes: list[int]) -> Var:
        return c.op("permute_dims", c.input(whole(rng, shape, "float32")), axes)

    # A pad is one launch more.
    for padding in [0, 1]:
        c = Case(f"conv/fused/{padding}", max_dispatches=1 + padding)
        x, w, bias = (
            c.input(whole(rng, s, "float32")) for s in [(2, 4, 6, 8), (24, 4, 3, 3), (24, 1, 1)]
        )
        yield c.expect(c.op("maximum", c.op("add", c.op("conv", x, w, padding=padding), bias), 0))
    for channels in [3, 8]:
        c = Case(f"conv/channels_last/{channels}", max_dispatches=1)
        x = permuted(c, (2, 7, 9, channels), [0, 3, 1, 2])
        w = permuted(c, (3, 3, channels, 28), [3, 2, 0, 1])
        yield c.expect(c.op("permute_dims", c.op("conv", x, w), [0, 2, 3, 1]))
    c = Case("conv/views")
    x = c.op("flip", c.input(whole(rng, (2, 4, 8, 10), "float32")))
    w = c.op("broadcast_to", c.input(whole(rng, (24, 1, 3, 1), "float32")), [24, 4, 3, 3])
    yield c.expect(c.op("conv", x, w), c.op("conv_transpose", c.op("conv", x, w), w))

    refusals: list[tuple[str, tuple[int, ...], dict[str, Any], str]] = [
        ("conv", (4, 4, 3), {}, "spatial"),
        ("conv", (4, 3, 3, 3), {}, "channels"),
        ("conv", (3, 2, 3, 3), {"groups": 2}, "groups"),
        ("conv", (4, 4, 3, 3), {"groups": 0}, "groups"),
        ("conv", (4, 4, 0, 3), {}, "taps"),
        ("conv", (4, 4, 3, 3), {"dilation": 3}, "weights span"),
        ("conv", (4, 4, 3, 3), {"stride": 0}, "stride"),
        ("conv", (4, 4, 3, 3), {"stride": 2**31}, "stride"),
        ("conv", (4, 4, 3, 3), {"padding": -1}, "padding"),
        ("conv", (4, 4, 3, 3), {"padding": "full"}, "padding"),
        ("conv_transpose", (3, 4, 3, 3), {}, "channels"),
        ("conv_transpose", (4, 4, 3, 3), {"output_padding": 1}, "output_padding"),
        ("conv_transpose", (4, 4, 3, 3), {"padding": 4}, "padding"),
    ]
    for n, (name, w, options, word) in enumerate(refusals):
        c = Case(f"conv/refused/{n}")
        operands = (c.input(np.ones(shape, "float32")) for shape in [(1, 4, 5, 5), w])
        yield c.refuse(name, *operands, naming=f"{name} {word}", **options)


def transposed_layers(rng: Rng) -> Cases:
    name = "conv_transpose"
    forms: list[tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]] = [
        ((2, 5, 6, 6), (5, 24, 3, 3), {"padding": 1}),
        ((2, 5, 6, 7), (5, 7, 2, 2), {"stride": 2}),
        ((1, 6, 6, 8), (6, 8, 4, 4), {"stride": 2, "padding": 1}),
        ((2, 4, 5, 5), (4, 3, 3, 3), {"stride": 2, "padding": 1, "output_padding": 1}),
        ((1, 6, 4, 5), (6, 2, 3, 2), {"stride": [2, 3], "groups": 3, "padding": "same"}),
        ((1, 2, 3, 3, 4), (2, 3, 2, 3, 2), {"stride": 2, "padding": [[0, 1], [2, 0], [0, 0]]}),
        ((1, 2, 40, 42), (2, 4, 3, 4), {"stride": 2, "padding": 1}),
        ((1, 1, 1), (1, 1, 1), {"stride": 3, "output_padding": 2}),
        ((0, 2, 4), (2, 3, 3), {"stride": 2}),
        ((2, 0, 4), (0, 3, 3), {"stride": 2}),
    ]
    for n, (x, w, options) in enumerate(forms):
        yield layer(f"{name}/{n}", name, rng, x, w, **options)
    for dtype in ["int8", "float16", "complex64"]:
        yield layer(f"{name}/{dtype}", name, rng, (2, 3, 9), (3, 4, 5), dtype, stride=2)
    for stride, dilation in [(1, 3), (2, 2), (2, 3), (3, 2), (4, 6), (7, 1)]:
        taps, before, after = (int(n) for n in rng.integers([2, 0, 0], [8, 9, 3]))
        further = int(rng.integers(max(stride, dilation)))
        options = {"stride": stride, "dilation": dilation, "padding": [[before, after]]}
        id, x, w = f"{name}/phases/{stride}/{dilation}", (1, 2, 9), (2, 1, taps)
        yield layer(id, name, rng, x, w, output_padding=further, **options)
    x, w = whole(rng, (1, 2, 9), "float32"), whole(rng, (2, 4, 3), "float32")
    x[0, 0, 2], x[0, 1, 6] = np.inf, np.nan
    yield single(f"{name}/special", name, x, w, stride=2)


def grouped_products(rng: Rng) -> Cases:
    """Axes that do not collapse need no copy."""
    forms = [
        ("aibj,jcid->abcd", (5, 3, 6, 4), (4, 5, 3, 8), 1),
        ("aibj,jcid->cadb", (5, 3, 7, 5), (5, 5, 3, 6), 1),
        ("aijklm,mlkjib->ab", (6, 2, 3, 2, 3, 2), (2, 3, 2, 3, 2, 7), 2),
    ]
    for subscripts, left, right, launches in forms:
        c = Case(f"grouped/{subscripts}", max_dispatches=launches)
        a, b = (c.input(whole(rng, shape, "float32")) for shape in [left, right])
        yield c.expect(c.op("einsum", subscripts, a, b))
    # The gradient of a layer's weights sums over the batch and the positions.
    c = Case("grouped/weight_gradient", max_dispatches=1)
    x, dy = (c.input(whole(rng, shape, "float32")) for shape in [(3, 4, 8, 9), (3, 25, 6, 7)])
    yield c.expect(c.op("einsum", "nohw,nchwij->ocij", dy, c.op(WINDOWS, x, [3, 3], axis=[2, 3])))
