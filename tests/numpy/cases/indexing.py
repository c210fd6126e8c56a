"""Index arrays, masks, scatters and histograms in all their forms."""

from typing import Any

import numpy as np

from program import Case, single, uploaded

from .data import ALL, INTS, Cases, Rng, spread, whole
from .ordering import awkward

ALONG = slice(None)


def index_forms(rng: Rng) -> Cases:
    x = spread(rng, (5, 6, 7, 4), "float32")

    def picks(*shape: int) -> np.ndarray:
        return rng.integers(-4, 4, shape).astype("int32")

    def mask(*shape: int) -> np.ndarray:
        flags = rng.random(shape) < 0.5
        flags.flat[:2] = True
        return flags

    three = np.isin(np.arange(7), rng.permutation(7)[:3])
    indices: dict[str, tuple[Any, ...]] = {
        "middle": (ALONG, picks(3, 2)),
        "side-by-side": (ALONG, picks(9, 1), picks(8), slice(None, None, -2)),
        "apart": (picks(9), slice(1, 5), picks(9)),
        "integer-apart": (ALONG, 2, ALONG, picks(9)),
        "integer-beside": (ALONG, -1, picks(9)),
        "new-axes": (None, ..., picks(9), None),
        "parted-by-new-axis": (ALONG, picks(9), None, picks(9)),
        "no-axes": (ALONG, picks()),
        "empty": (ALONG, picks(0)),
        "mask/whole": (mask(5, 6, 7, 4),),
        "mask/leading": (mask(5, 6),),
        "mask/middle": (slice(1, None), mask(6, 7)),
        "mask/last": (..., mask(4)),
        "mask/integer-apart": (3, ALONG, mask(7)),
        "mask/none": (ALONG, np.zeros(6, bool)),
        "mask/and-array": (picks(3), ALONG, three),
        "mask/true": (True,),
        "mask/false": (ALONG, False),
        "mask/true-apart": (picks(9), ALONG, True, ..., True),
        "mask/no-axes-true": (2, np.array(True), slice(1, 4)),
        "mask/no-axes-false": (..., np.array(False)),
        "mask/empty": (ALONG, np.zeros(0, bool)),
        "mask/empty-matrix": (np.zeros((5, 0), bool),),
    }
    for name, index in indices.items():
        shape = x[index].shape
        yield single(f"getitem/{name}", "getitem", x, index)
        yield single(f"setitem/{name}", "setitem", x, index, spread(rng, shape, "float32"))
        yield single(f"setitem/{name}/scalar", "setitem", x, index, 0.5)
        if "mask" in name:
            yield single(f"scatter_add/{name}", "scatter_add", x, index, 0.5)
            yield single(
                f"scatter_max/{name}", "scatter_max", x, index, spread(rng, shape, "float32")
            )
    yield single("getitem/two-masks", "getitem", x, (three[:5] | True, np.arange(6) < 5))
    two, one, none = (np.arange(5) % 4 == 0, np.arange(6) == 4, np.zeros(6, bool))
    for n, index in enumerate(
        [
            (two, one),
            (two, np.arange(6) > 3),
            (two, picks(3, 1)),
            (2, none, picks()),
            (picks(9), one),
        ]
    ):
        yield single(f"setitem/masks/{n}", "setitem", x, index, 0.5)
        yield single(f"setitem/masks/{n}/values", "setitem", x, index, -x[index])
        yield single(f"scatter_add/masks/{n}", "scatter_add", x.astype("int32"), index, 3)
    yield single("setitem/mask/row", "setitem", x, (mask(5, 6, 7),), x[0, 0, 0])
    lone = np.array(2.0, "float32")
    yield single("getitem/mask/no-axes", "getitem", lone, (np.array(True),))
    for n, flag in enumerate([True, False, np.array(True), np.array(False)]):
        yield single(f"setitem/lone/{n}", "setitem", lone, (flag,), np.float32([7]))
        yield single(f"scatter_add/lone/{n}", "scatter_add", lone, (flag,), 7)

    c = Case("take/of-a-view", max_dispatches=1)
    turned = c.op("flip", c.op("permute_dims", c.input(x), (3, 1, 0, 2)))
    yield c.expect(c.op("add", c.op("take", turned, c.input(picks(11)), axis=3), 1))
    for name in ["min", "max"]:
        c = Case(f"take/subset-{name}", max_dispatches=1)
        yield c.expect(c.op(name, c.op("take", c.input(x.ravel()), c.input(picks(99)), axis=0)))
    c = Case("take/ragged")  # What lies past the last index is out of range, and is not an index.
    some = c.op("getitem", c.input([1, 0, 2, 99, 99, 99], "int32"), (slice(3),))
    yield c.expect(c.op("take", c.input(x), some, axis=0))
    yield single("take_along_axis/broadcast", "take_along_axis", x[:1], picks(3, 6, 9, 1), axis=2)
    for dtype in INTS:
        yield single(f"take/by-{dtype}", "take", x, whole(rng, 9, dtype, top=3), axis=1)
    yield single("repeat/flat", "repeat", x[0, 0], whole(rng, 28, "uint8", top=3))
    yield single("repeat/one-count", "repeat", x, np.array([2], "int64"), axis=-1)
    yield single("repeat/none", "repeat", x, np.zeros(5, "int32"), axis=0)

    c = Case("setitem/reads-itself")
    big, at = c.input(spread(rng, 100_000, "int32")), c.input(rng.integers(0, 50, 99), "int32")
    bumped = c.op("add", c.op("getitem", big, (c.op("add", at, 1),)), 1)
    yield c.expect(c.op("setitem", big, (at,), bumped))


def dynamic_slices(rng: Rng) -> Cases:
    x = spread(rng, (5, 9, 7), "float32")
    for name, start, length, axis in [
        ("first", np.array(0, "int32"), 2, 0),
        ("last", np.array(5, "uint8"), 4, 1),
        ("from-end", np.array(-3, "int64"), 3, -1),
        ("whole", np.array(-9, "int32"), 9, 1),
        ("plain", 2, 3, 2),
        ("empty", 5, 0, 0),
    ]:
        c = Case(f"dynamic_slice/{name}")
        array, at = uploaded(c, [x, start])
        part = c.op("dynamic_slice", array, at, length, axis=axis)
        yield c.expect(part, c.op("dynamic_assign", array, at, c.op("negative", part), axis=axis))
    two = np.array(2, "int32")
    for name, value in [("scalar", 0.5), ("row", x[0, 0]), ("broadcast", x[0, :3, :1])]:
        yield single(f"dynamic_assign/{name}", "dynamic_assign", x, two, value, axis=1)
    for dtype in ["bool", "float16", "complex128"]:
        c = Case(f"dynamic_slice/{dtype}", same_bits=True)
        line, at = c.input(awkward(rng, 999, dtype)), c.input(301, "int32")
        part = c.op("dynamic_slice", line, at, 500)
        yield c.expect(part, c.op("dynamic_assign", line, c.op("add", at, 6), part))
    # No strides can express this reshape, so it is copied first.
    for view, how, launches in [("permute_dims", (2, 0, 1), 1), ("reshape", (3, 105), 2)]:
        c = Case(f"dynamic_slice/of-{view}", max_dispatches=launches)
        seen = c.op(view, c.op("flip", c.input(x), 1), how)
        yield c.expect(c.op("add", c.op("dynamic_slice", seen, c.input(two), 3, axis=1), 1))

    for name, start, length, naming in [
        ("late", np.array(6, "int32"), 4, "length 4 starts 6 axis 1 9"),
        ("late-from-end", np.array(-2, "int32"), 4, "length 4 starts -2 axis 1 9"),
        ("early", -10, 4, "starts -10"),
        ("wide", np.array(2**32, "int64"), 4, "limits int32"),
        ("long", 0, 10, "length 10 axis 1 9"),
        ("float", 1.5, 4, "integer 1.5"),
        ("float-array", np.array(1, "float32"), 4, "integers float32"),
        ("axes", np.int32([1]), 4, "integer shape"),
    ]:
        for op, last in [("dynamic_slice", length), ("dynamic_assign", np.ones((length, 1)))]:
            c = Case(f"refuse/{op}/{name}")
            yield c.refuse(op, *uploaded(c, [x, start, last]), axis=1, naming=f"{op} {naming}")


def each_dtype(rng: Rng) -> Cases:
    for dtype in ALL:
        c = Case(f"indexing/{dtype}", same_bits=True)
        x, at = c.input(awkward(rng, 999, dtype)), c.input(rng.integers(0, 999, 3001), "int32")
        taken = c.op("take", x, c.op("flip", at), axis=0)
        kept = c.op("getitem", x, (c.input(rng.random(999) < 0.6),))
        yield c.expect(taken, kept, c.op("setitem", x, (at,), taken), *c.ops("nonzero", x))


def scatter_forms(rng: Rng) -> Cases:
    at = rng.integers(-300, 300, 400).astype("int32")
    for dtype in ALL:
        c = Case(f"scatter/special/{dtype}")
        x, index = c.input(awkward(rng, 300, dtype)), c.input(at)
        sums = c.input(whole(rng, 300, dtype)), index, c.input(whole(rng, 400, dtype))
        values = c.input(whole(rng, 400, dtype) if "complex" in dtype else awkward(rng, 400, dtype))
        extremes = (c.op(name, x, index, values) for name in ["scatter_min", "scatter_max"])
        yield c.expect(c.op("scatter_add", *sums), *extremes)
    for dtype in ["int32", "float32"]:
        x = whole(rng, (9, 8, 3), dtype)
        rows, columns = (rng.integers(0, 8, shape).astype("int32") for shape in [(40, 1), 30])
        for name, index in [("two", (rows, columns)), ("middle", (ALONG, columns, slice(1, 3)))]:
            values = whole(rng, x[index].shape, dtype)
            yield single(f"scatter_add/{name}/{dtype}", "scatter_add", x, index, values)
        few, large = np.int32([70_000, 5, 70_000]), whole(rng, 100_000, dtype)
        for name in ["scatter_add", "scatter_min", "setitem"]:
            yield single(f"{name}/few/{dtype}", name, large, (few,), large[:3] + 1)
        same = np.full(200_000, 7, "int32")
        yield single(f"scatter_add/same/{dtype}", "scatter_add", np.zeros(9000, dtype), same, 1)
        yield single(f"scatter_add/none/{dtype}", "scatter_add", x, same[:0], 1)


def histograms(rng: Rng) -> Cases:
    for bins in [257, 4096, 4097]:
        labels = rng.integers(0, bins, 30_001).astype("uint16")
        yield single(f"bincount/{bins}", "bincount", labels, length=bins)
    yield single("bincount/empty", "bincount", np.zeros(0, "int32"), length=3)
    for dtype in ["float32", "float64"]:
        for bins, span in [(10, (-0.3, 0.7)), (999, (1000.1, 1003.3)), (7, (1e-33, 9e-33))]:
            on = np.linspace(*span, bins + 1).astype(dtype)
            x = np.concat([on, np.nextafter(on, -np.inf), np.nextafter(on, np.inf)])
            x = np.concat([x, np.array([np.nan, np.inf, -np.inf, 0], dtype)])
            yield single(f"histogram/edges/{dtype}/{bins}", "histogram", x, bins=bins, range=span)
    for dtype in ["uint8", "int16", "int32", "int64"]:
        x = whole(rng, (50, 99), dtype, top=40)
        for bins, span in [(7, (-3.5, 30.2)), (100, (2.0, 12.0))]:
            yield single(f"histogram/{dtype}/{bins}", "histogram", x, bins=bins, range=span)


def refusals(rng: Rng) -> Cases:
    x = whole(rng, (4, 5), "float32")
    for name, op, args, naming in [
        ("negative", "getitem", [(ALONG, np.int32([0, -6]))], "index -6 1 5"),
        ("wide", "take", [np.int64([2**32])], "index"),
        ("unsigned", "take", [np.uint32([2**32 - 1])], "index"),
        ("float", "take", [np.float32([1])], "take float32"),
        ("along", "take_along_axis", [np.full((4, 1), 5, "int32")], "take_along_axis 5"),
        ("along-shape", "take_along_axis", [np.zeros((3, 1), "int32")], "take_along_axis 3 4"),
        ("assign", "setitem", [(np.int32([4]),), 0], "index 4"),
        ("mask-shape", "getitem", [(np.ones(5, bool),)], "mask 5 4"),
        ("mask-count", "setitem", [(np.arange(4) < 3,), x[:2]], "mask 3"),
        ("mask-count-zero", "setitem", [(np.arange(4) < 3,), x[:0]], "mask 3"),
        ("mask-one", "setitem", [(np.arange(4) < 1,), x[:2]], "mask 1"),
        ("masks", "setitem", [(np.arange(4) < 3, np.arange(5) < 2), 0], "mask 2"),
        ("scatter", "scatter_max", [np.int32([1, 7]), 0], "scatter_max 7 4"),
        ("scatter-mask", "scatter_add", [(np.arange(4) < 3,), x[:2]], "scatter_add mask 3"),
        ("repeat", "repeat", [np.arange(20, dtype="int32") - 2], "repeat negative"),
        ("histogram", "histogram", [3, (1.0, 0.0)], "histogram 3"),
    ]:
        c = Case(f"refuse/index/{name}")
        yield c.refuse(op, c.input(x), *uploaded(c, args), naming=naming)
    c = Case("refuse/index/unread")
    taken = c.op("take", c.input(x), c.input([0, 1], "int32"), axis=0)
    c.inputs["in1"] = np.int32([0, 7])
    yield c.refuse("getitem", taken, (slice(1),), naming="take 7")
    for label in [-1, 3]:
        c = Case(f"refuse/bincount/{label}")
        yield c.refuse("bincount", c.input([0, label], "int32"), 3, naming=f"bincount {label}")
    for label, dtype in [(2**40, "int64"), (-(2**40), "int64"), (2**32 - 1, "uint32")]:
        c = Case(f"refuse/bincount/{label}")
        yield c.refuse("bincount", c.input([0, label], dtype), 3, naming="bincount limits int32")
