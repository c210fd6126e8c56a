"""The direct method of a convolution: its tiles, its pieces of taps, and what fuses with it."""

import numpy as np

from oracle import convolve
from program import Case

from .data import ALL, Cases, Rng, spread, whole

Shape = int | tuple[int, ...]


def direct(id: str, x: np.ndarray, taps: np.ndarray, modes: str, norm: float = 0) -> Case:
    """A convolution in each mode, which must take one launch."""
    c = Case(f"filter/{id}", norm=norm, max_dispatches=len(modes.split()))
    a, v = c.input(x), c.input(taps)
    name = "convolve" if x.ndim <= 2 else "signal.convolve"
    return c.expect(*(c.op(name, a, v, mode=mode, method="direct") for mode in modes.split()))


def tiles(rng: Rng) -> Cases:
    """Ragged edges of each shape of tile, and each lane at which a window can start."""
    forms: list[tuple[Shape, Shape, str]] = [
        (1031, 2, "full valid"),
        (700, 7, "full same"),
        (701, 8, "same"),
        (2049, 9, "same valid"),
        (150_001, 129, "same"),
        (130, 129, "full same"),
        ((5, 6), (3, 3), "full same valid"),
        ((67, 131), (5, 5), "same valid"),
        ((421, 515), (3, 4), "same"),
        ((40, 70), (1, 11), "full"),
        ((70, 40), (11, 1), "full"),
        ((300, 3), (7, 2), "same"),
        ((1, 50), (4, 1), "full"),
        ((3, 90), (9, 2), "full same"),
        # The colours of a pixel lie side by side in a row of the tile.
        ((37, 45, 3), (3, 5, 1), "full same"),
        ((90, 500, 3), (1, 19, 1), "same"),
        ((20, 70, 2), (2, 11, 1), "valid"),
        ((2, 700, 4), (1, 300, 1), "same"),
    ]
    for shape, sides, modes in forms:
        x, taps = whole(rng, shape, "float32"), whole(rng, sides, "float32")
        yield direct(f"tiles/{shape}/{sides}", x, taps, modes)


def long_taps(rng: Rng) -> Cases:
    """Several pieces in one launch. Positive terms show the error of a long chain of additions."""
    for shape, sides in [(9000, 4096), (60_000, 1024), ((70, 90), (63, 63)), ((400, 20), (150, 1))]:
        x, taps = (np.abs(spread(rng, size, "float32")) for size in (shape, sides))
        yield direct(f"long/{shape}/{sides}", x, taps, "same", norm=4)
    x, taps = whole(rng, (300, 400), "int32"), whole(rng, (31, 33), "int32")
    yield direct("long/large-blocks", x, taps, "valid")
    # More taps than the loops of one launch can take, and too few results to share them.
    c = Case("filter/long/halves")
    a, v = (c.input(whole(rng, 33_000 + n, "float32", top=2)) for n in (3, 0))
    yield c.expect(*(c.op("convolve", a, v, mode=m, method="direct") for m in ["same", "valid"]))
    for shape, sides in [((260, 520), (5, 5)), (70_000, 300)]:
        x, taps = np.abs(whole(rng, shape, "float32")) + 1, whole(rng, sides, "float32")
        taps.flat[0] = np.inf
        yield direct(f"long/infinite-tap/{sides}", x, taps, "same")
        taps.flat[0], x.flat[[0, 40_000, -1]] = 1, [np.nan, np.inf, -np.inf]
        yield direct(f"long/infinite-input/{sides}", x, taps, "same")
    # SciPy multiplies an infinite tap by the padding, so the oracle takes one colour at a time.
    for sides in [(3, 5), (2, 10)]:
        x, taps = np.abs(whole(rng, (40, 60, 3), "float32")) + 1, whole(rng, sides, "float32")
        taps.flat[0] = np.inf
        c = direct(f"long/infinite-tap/colours/{sides}", x, taps[..., None], "same")
        c.outputs[0].value = np.dstack([convolve(x[..., k], taps, "same") for k in range(3)])
        yield c


def operands(rng: Rng) -> Cases:
    for dtype in ALL:
        c = Case(f"filter/dtypes/{dtype}")
        draw = spread if np.dtype(dtype).kind in "iu" else whole
        a, v = (c.input(draw(rng, shape, dtype)) for shape in [(9, 37), (2, 3)])
        yield c.expect(c.op("convolve", a, v, mode="same"))
    views = {"reversed": np.s_[::-1, ::-1], "strided": np.s_[::2, ::3], "offset": np.s_[1:, 1:]}
    for name, index in views.items():
        c = Case(f"filter/views/{name}", max_dispatches=1)
        a, v = (c.input(whole(rng, shape, "float32")) for shape in [(30, 100), (5, 12)])
        yield c.expect(c.op("convolve", c.op("getitem", a, index), c.op("getitem", v, index)))
    c = Case("filter/views/transposed", max_dispatches=1)
    a, v = (c.input(whole(rng, shape, "float32")) for shape in [(30, 50), (2, 5)])
    sums = c.op("convolve", c.op("matrix_transpose", a), v)
    yield c.expect(c.op("add", c.op("matrix_transpose", sums), 1))
    c = Case("filter/views/broadcast")
    a, v = (c.input(whole(rng, shape, "int16")) for shape in [(1, 50), (3, 1)])
    yield c.expect(
        c.op("convolve", c.op("broadcast_to", a, (20, 50)), c.op("broadcast_to", v, (3, 4)))
    )


def fused(rng: Rng) -> Cases:
    """An image of bytes is cast, padded, filtered and rounded in one launch."""
    for mode in ["constant", "edge", "wrap", "reflect", "symmetric"]:
        for shape in [(33, 70), (2, 5)]:
            c = Case(f"filter/fused/{mode}/{shape}", max_dispatches=1)
            image = c.op("astype", c.input(spread(rng, shape, "uint8")), "float32")
            padded = c.op("pad", image, ((2, 2), (4, 4)), mode=mode)
            taps = c.input(rng.integers(0, 2, (5, 9)) / 64, "float32")
            sums = c.op("correlate", padded, taps, mode="valid")
            yield c.expect(c.op("astype", c.op("round", sums), "uint8"))
    c = Case("filter/fused/colours", max_dispatches=1)
    a, v = (c.input(whole(rng, shape, "float32")) for shape in [(9, 200, 3), (2, 41, 1)])
    x = c.op("remainder", a, 7)
    sums = c.op("signal.convolve", x, v, mode="same", method="direct")
    yield c.expect(c.op("subtract", sums, a))
    c = Case("filter/fused/formulas", max_dispatches=1)
    a, b, v = (c.input(whole(rng, n, "float32")) for n in [5000, 5000, 33])
    x = c.op("remainder", c.op("multiply", a, b), 7)
    yield c.expect(c.op("subtract", c.op("convolve", x, c.op("abs", v), mode="same"), a))
    # In the `cpu` tuning, a small filter of a costly input takes strips through workgroup memory.
    c = Case("filter/fused/strips", max_dispatches=1)
    a, v = (c.input(whole(rng, shape, "float32")) for shape in [(261, 523), (3, 3)])
    yield c.expect(c.op("convolve", c.op("remainder", a, 7), v, mode="same"))
