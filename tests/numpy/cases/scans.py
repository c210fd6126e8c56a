"""Scans at the edges of their tiles, teams and passes."""

from program import Case, single

from .data import Cases, Rng, spread, whole

# On a GPU, rows either side of a change of team, and of one and two whole tiles.
ROWS = [(67, 17), (19, 255), (19, 257), (5, 1023), (3, 1025), (2, 4096), (2, 4097), (3, 8193)]


def tile_edges(rng: Rng) -> Cases:
    for shape in ROWS:
        # The input is read again at the end, so the scan cannot overwrite it and may look back.
        c = Case(f"scan_tiles/int32/{shape}")
        x = c.input(spread(rng, shape, "int32"))
        yield c.expect(c.op("cumulative_sum", x, axis=1), x)
    for shape in [(19, 257), (3, 8193)]:
        x = whole(rng, shape, "float32", top=2)
        yield single(f"scan_tiles/float32/{shape}", "cumulative_sum", x, axis=1, exclusive=True)


def one_pass(rng: Rng) -> Cases:
    for dtype, name in [("int64", "sum"), ("uint64", "max"), ("int8", "min"), ("uint32", "prod")]:
        c = Case(f"scan_tiles/one_pass/{dtype}")
        x = c.input(spread(rng, 30_001, dtype) | 1)
        yield c.expect(c.op(f"cumulative_{name}", x, axis=0, exclusive=True, reverse=True), x)
    for dtype in ["int32", "int64"]:
        c = Case(f"scan_tiles/one_pass/segmented/{dtype}")
        x, starts = c.input(spread(rng, (2, 30_001), dtype)), rng.random((2, 30_001)) < 2e-4
        yield c.expect(c.op("cumulative_sum", x, axis=1, segments=c.input(starts)), x)
    c = Case("scan_tiles/one_pass/many")
    x = c.input(spread(rng, 400_003, "int32"))
    yield c.expect(c.op("cumulative_sum", x, axis=0), x)
