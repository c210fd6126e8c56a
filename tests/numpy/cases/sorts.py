"""The edges of the sorting kernels: the ends of tiles, of parts and of workgroup memory."""

import numpy as np

from program import Case, single

from .data import Cases, Rng, spread, whole
from .ordering import awkward


def both_ways(name: str, x: np.ndarray, descending: bool = False) -> Case:
    c = Case(f"sort/{name}", same_bits=True)
    a = c.input(x)
    return c.expect(*(c.op(op, a, descending=descending) for op in ["sort", "argsort"]))


def short_rows(rng: Rng) -> Cases:
    shapes = [(1100, 2), (600, 3), (130, 16), (70, 17), (5, 513), (3, 2047), (2, 2048), (2, 4096)]
    for n, shape in enumerate(shapes):
        yield both_ways(f"tiles/short/{shape}", awkward(rng, shape, "float32"), n % 2 == 1)
        yield single(f"sort/tiles/short/distinct/{shape}", "sort", spread(rng, shape, "float32"))
    for shape in [(3, 1024), (2, 2048)]:
        yield both_ways(f"tiles/short/int64/{shape}", awkward(rng, shape, "int64"))


def long_rows(rng: Rng) -> Cases:
    for shape in [(1, 4097), (3, 6143), (2, 6144), (1, 35 * 2048 + 1)]:
        bits = rng.integers(0, 1 << 32, shape, "uint32")
        yield both_ways(f"tiles/long/{shape}", bits)
        # The largest key has the digits of a tile's padding.
        yield both_ways(f"tiles/long/ties/{shape}", np.where(bits % 3 == 0, bits, ~np.uint32(0)))
    for dtype in ["float32", "float64"]:
        yield both_ways(f"tiles/long/{dtype}", awkward(rng, (2, 4500), dtype), descending=True)
    keys = whole(rng, (4200, 3), "int16", top=300)
    for dtype in ["float32", "complex128"]:
        values = spread(rng, keys.shape, dtype)
        yield single(f"sort/tiles/long/by_key/{dtype}", "sort_by_key", values, keys, axis=0)
    # So many elements that a part has several tiles. Keys of one byte take one pass.
    yield single("sort/tiles/many", "argsort", rng.integers(0, 256, (256, 8195), "uint8"))
