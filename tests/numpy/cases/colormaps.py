"""Colour maps: tables against `numpy.interp`, and the named ones against Matplotlib's colours."""

import numpy as np

from oracles.colormaps import NAMED
from program import Case, single

from .data import Cases, Rng, whole


def named(rng: Rng) -> Cases:
    # The oracle has Matplotlib's own colours at these values.
    x = np.linspace(0, 1, 16, dtype="float32")
    for name in NAMED:
        c = Case(f"colormap/{name}")
        colours = c.op("colormap", c.input(x), name)
        c.verify = lambda got, wanted=colours.value: (
            None if np.abs(got - wanted).max() <= 4 / 255 else f"{got} is not {wanted}"
        )
        yield c.expect(colours)


def tables(rng: Rng) -> Cases:
    table = rng.uniform(0, 1, (5, 4)).astype("float32")
    for dtype in ["bool", "uint8", "int32", "float16", "float32", "float64"]:
        x = whole(rng, (7, 9), dtype)
        yield single(f"colormap/table/{dtype}", "colormap", x, table, (-2.5, 3.25), norm=8)
    x = rng.uniform(-1, 2, (3, 4, 5)).astype("float32")
    yield single("colormap/reversed", "colormap", x, table[:2, :3], (1.5, 0), norm=8)
    yield single("colormap/wide-table", "colormap", x, table.astype("float64"), norm=8)
    yield single("colormap/no-axes", "colormap", np.array(0.3, "float32"), table, norm=8)
    yield single("colormap/empty", "colormap", x[:0], table)
    times = 2**40 + rng.integers(0, 100, 50)
    yield single("colormap/times", "colormap", times, table, (2**40, 2**40 + 99), norm=8)
    for dtype in ["float32", "float64"]:
        wild = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 0, 0.5, -0.3, 0.7], dtype)
        for ends in [(0, 0.5), (0.5, 0)]:
            yield single(f"colormap/ends/{dtype}/{ends[0]}", "colormap", wild, table, ends)
    # The map alone takes three kernels: for the places in the table, the channels and the colours.
    c = Case("colormap/neighbours-fuse", norm=8, max_dispatches=3)
    yield c.expect(c.op("sqrt", c.op("colormap", c.op("abs", c.input(x)), c.input(table))))


def refusals(rng: Rng) -> Cases:
    x = rng.uniform(0, 1, (4, 3)).astype("float32")
    for args, naming in [
        ([x.astype("complex64")], "complex64"),
        ([x, "jet"], "viridis"),
        ([x, x[0]], "table [3]"),
        ([x, x[:1]], "table 2"),
        ([x, x.astype("uint8")], "table uint8"),
        ([x, "gray", (1, 1)], "range different"),
        ([x, "gray", (0, np.inf)], "range inf"),
        ([x, "gray", (np.nan, 1)], "range NaN"),
        ([x, "gray", (0, 1e300)], "range float32"),
    ]:
        c = Case(f"refuse/colormap/{naming}")
        given = [c.input(a) if isinstance(a, np.ndarray) else a for a in args]
        yield c.refuse("colormap", *given, naming=f"colormap {naming}")
