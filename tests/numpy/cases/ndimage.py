"""Image filters and geometric transforms, against `scipy.ndimage`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from program import Case, Var, single

from .data import Cases, Rng, spread, whole

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
GRID_MODES = ["grid-constant", "grid-wrap"]
RANKS = ["minimum_filter", "maximum_filter", "median_filter"]


def photo(rng: Rng, shape: tuple[int, ...], dtype: str = "uint8") -> np.ndarray:
    """Integers over the dtype's whole range."""
    info = np.iinfo(dtype)
    return rng.integers(info.min, info.max, shape, dtype, endpoint=True)


def nearly(case: Case, most: int, share: float) -> Case:
    """Lets at most a share of each output's integers differ from SciPy's, by `most` or less."""

    def verify(*outputs: np.ndarray) -> str | None:
        for got, var in zip(outputs, case.outputs, strict=True):
            gaps = np.abs(got.astype(np.int64) - var.value)
            if gaps.max() > most or (gaps > 0).mean() > share:
                return f"{var.name}: {np.count_nonzero(gaps)} differ, by up to {gaps.max()}"
        return None

    case.verify = verify
    return case


def every_filter(c: Case, x: Var, weights: Var, size: Any, **options: Any) -> list[Var]:
    """The filters that are exact for small whole numbers."""
    results = [c.op(f"ndimage.{name}", x, size, **options) for name in RANKS]
    return results + [
        c.op(f"ndimage.{n}", x, weights, **options) for n in ("correlate", "convolve")
    ]


def boundaries(rng: Rng) -> Cases:
    for mode in MODES:
        options = {"mode": mode, "cval": 3.0}
        c = Case(f"ndimage/centring/{mode}")
        x, weights = c.input(whole(rng, (9, 11), "float32")), c.input(whole(rng, (4, 3), "float32"))
        for origin in [0, (-2, 1), (1, -1)]:
            c.expect(*every_filter(c, x, weights, (4, 3), origin=origin, **options))
        yield c.expect(
            c.op("ndimage.uniform_filter", x, (4, 2), origin=(1, -1), **options),
            c.op("ndimage.sobel", x, 0, **options),
            c.op("ndimage.laplace", x, **options),
        )
        c = Case(f"ndimage/past-the-array/{mode}", norm=8)
        for shape in [(3, 2), (1, 4)]:
            x, weights = c.input(whole(rng, shape, "float32")), c.input(whole(rng, (7, 6), "int32"))
            c.expect(*every_filter(c, x, weights, (7, 6), **options))
            x = c.op("add", x, 20)
            c.expect(
                c.op("ndimage.gaussian_filter", x, 5.0, **options),
                c.op("ndimage.uniform_filter", x, 41, **options),
            )
        yield c


def zero_weights(rng: Rng) -> Cases:
    """A weight of zero hides a NaN or an infinity, except in the filters that SciPy does by lines."""
    for shape, sides, dtype in [
        ((9,), (3,), "float32"),
        ((9,), (1,), "float32"),
        ((3000,), (41,), "float32"),
        ((70, 90), (3, 3), "float32"),
        ((70, 90), (11, 12), "float32"),
        ((70, 90), (3, 3), "float16"),
        ((20, 30), (3, 2), "float64"),
    ]:
        c = Case(f"ndimage/zero-weights/{shape}/{sides}/{dtype}")
        values, weights = whole(rng, shape, dtype), whole(rng, sides, "float32")
        values.flat[rng.choice(values.size, 3, replace=False)] = np.nan, np.inf, -np.inf
        weights.flat[::2] = 0
        x, weights = c.input(values), c.input(weights)
        yield c.expect(
            c.op("ndimage.correlate", x, weights),
            c.op("ndimage.convolve", x, weights, mode="constant", cval=np.nan),
            c.op("ndimage.sobel", x, 0),
        )


def long_windows(rng: Rng) -> Cases:
    """Sums and extremes of these come from scans."""
    names = ["minimum_filter", "maximum_filter", "uniform_filter"]
    for mode in MODES:
        c = Case(f"ndimage/long-windows/{mode}")
        x = c.input(photo(rng, (130, 70, 3), "int16"))
        options = {"mode": mode, "cval": 3.0, "origin": (-20, 7), "axes": (0, 1)}
        yield c.expect(*(c.op(f"ndimage.{name}", x, (65, 100), **options) for name in names))
    c = Case("ndimage/long-windows/bool")
    x = c.input(rng.random(2000) < 0.01)
    yield c.expect(*(c.op(f"ndimage.{name}", x, 70) for name in names[:2]))
    # Some means lie one part in 30,001 below a whole number.
    c = Case("ndimage/long-windows/nearly-whole-means", max_dispatches=12)
    values = np.full(100_000, 255, "uint8")
    values[50_000] = 254
    yield c.expect(c.op("ndimage.uniform_filter", c.input(values), 30_001))
    # SciPy's running sum and extremes would carry these on, so NumPy's windows are the oracle.
    c = Case("ndimage/long-windows/not-finite", ulps=32)
    values = rng.uniform(1, 2, 1000).astype("float32")
    values[[100, 400, 700]] = np.nan, np.inf, 1e30
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, 40, "symmetric"), 81)
    x = c.input(values)
    for name, fold in zip(names, [np.min, np.max, np.mean], strict=True):
        result = c.op(f"ndimage.{name}", x, 81)
        result.value = fold(windows.astype(float), -1).astype("float32")
        c.expect(result)
    yield c


def layouts(rng: Rng) -> Cases:
    views: dict[str, Callable[[Case, Var], Var]] = {
        "transposed": lambda c, x: c.op("permute_dims", x, (2, 0, 1)),
        "strided": lambda c, x: c.op("getitem", x, np.s_[::-1, 1::2]),
        "broadcast": lambda c, x: c.op("broadcast_to", c.op("getitem", x, (0,)), (4, 8, 5)),
    }
    for name, view in views.items():
        c = Case(f"ndimage/{name}")
        x, weights = view(c, c.input(photo(rng, (6, 8, 5)))), c.input(whole(rng, (3, 2), "int32"))
        c.expect(*every_filter(c, x, c.op("flip", weights), (3, 2), axes=(0, -1)))
        yield c.expect(c.op("ndimage.zoom", x, (1.5, 1, 2), order=0))
    c = Case("ndimage/batch-of-photos")
    x, weights = c.input(photo(rng, (2, 13, 17, 3))), c.input(whole(rng, (3, 3), "float32"))
    yield c.expect(
        *every_filter(c, x, weights, 3, axes=(1, 2)),
        c.op("ndimage.minimum_filter", x, (5, 2), origin=(2, 0), axes=(2, 1)),
        c.op("ndimage.uniform_filter", x, (1, 3, 7, 1)),
        c.op("ndimage.sobel", x, 2, axes=(1, 2)),
        c.op("ndimage.laplace", x, axes=(1, 2)),
    )
    for name, shape in {"vector": (40,), "volume": (5, 6, 7), "empty": (0, 4)}.items():
        c = Case(f"ndimage/{name}")
        x = c.input(whole(rng, shape, "float32"))
        c.expect(*every_filter(c, x, c.input(whole(rng, (3,) * len(shape), "float32")), 3))
        yield c.expect(c.op("ndimage.sobel", x), c.op("ndimage.uniform_filter", x, 2))
    c = Case("ndimage/windows-of-one")
    x, weight = c.input(photo(rng, (4, 5))), c.input([[0.5]], "float32")
    c.expect(*every_filter(c, x, weight, 1), c.op("ndimage.gaussian_filter", x, (0.0, 0.1)))
    yield c.expect(c.op("ndimage.laplace", x, axes=()))
    c = Case("maximum_filter/a-pad-and-a-fold-for-each-axis", max_dispatches=4)
    yield c.expect(c.op("ndimage.maximum_filter", c.input(photo(rng, (90, 110))), 31))
    # Half of such a window does not fit a thread's registers, so its median is found by bisection.
    for dtype in ["uint8", "float32", "int64"]:
        image = spread(rng, (30, 41), dtype) if dtype != "int64" else whole(rng, (30, 41), dtype)
        yield single(f"ndimage.median_filter/wide/{dtype}", "ndimage.median_filter", image, 9)
    yield from launches(rng)
    yield from large_images(rng)


def launches(rng: Rng) -> Cases:
    """The `cpu` tuning copies a large image and gathers its two borders, for each axis."""
    weights = whole(rng, (3, 5), "float32")
    for name, argument, few, copying in [
        ("median_filter", 3, 2, 7),
        ("correlate", weights, 1, 7),
        ("gaussian_filter", 1.5, 2, 8),
        ("sobel", 1, 2, 8),
        ("uniform_filter", (4, 2), 4, 8),
    ]:
        for shape, most in [((30, 50, 3), few), ((140, 160, 3), copying)]:
            c = Case(f"ndimage.{name}/launches/{shape}", norm=16, max_dispatches=most)
            x = c.input(photo(rng, shape), "float32")
            given = c.input(argument) if argument is weights else argument
            yield c.expect(c.op(f"ndimage.{name}", x, given, axes=(0, 1)))


def large_images(rng: Rng) -> Cases:
    """Copies of these have borders that are rounded up to whole vectors."""
    for mode in MODES:
        c = Case(f"ndimage/large/{mode}")
        x, weights = c.input(photo(rng, (147, 150, 3))), c.input(whole(rng, (2, 6), "int32"))
        options = {"mode": mode, "cval": 3.0, "origin": (-1, 2), "axes": (0, 1)}
        yield c.expect(
            c.op("ndimage.correlate", x, weights, **options),
            c.op("ndimage.maximum_filter", x, (2, 6), **options),
        )
    # A view, a constant that the dtype lacks, and sums that some devices emulate.
    c = Case("ndimage/large/unusual")
    x = c.op("matrix_transpose", c.input(photo(rng, (261, 255), "int16")))
    yield c.expect(
        c.op(
            "ndimage.convolve", x, c.input(whole(rng, (3, 2), "int32")), mode="constant", cval=0.5
        ),
        c.op("ndimage.median_filter", x, (1, 3)),
    )
    c = Case("ndimage/large/complex")
    z = c.input(whole(rng, 70_001, "complex64"))
    yield c.expect(c.op("ndimage.laplace", z))
    c = Case("ndimage/large/blurred-photo")
    x = c.input(photo(rng, (140, 160, 3)))
    yield nearly(c.expect(c.op("ndimage.gaussian_filter", x, (2, 2, 0))), 2, 0.005)


def dtypes(rng: Rng) -> Cases:
    for dtype in ["int8", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float64"]:
        c = Case(f"ndimage/{dtype}")
        is_narrow = dtype in ("int8", "uint16")
        x = c.input(photo(rng, (7, 9), dtype) if is_narrow else whole(rng, (7, 9), dtype))
        # Some results are negative, but SciPy's doubles lose a wrapped uint64.
        quarters = c.input(
            whole(rng, (3, 2), "uint8" if dtype == "uint64" else "int8") / np.float32(4)
        )
        yield c.expect(
            c.op("ndimage.maximum_filter", x, 3),
            c.op("ndimage.median_filter", x, (2, 3)),
            c.op("ndimage.convolve", x, quarters),
            c.op("ndimage.uniform_filter", x, 4 if "float" in dtype else 7, axes=(1,)),
            c.op("ndimage.laplace", x, axes=(0,)),
        )
    c = Case("ndimage/bool")
    x = c.input(whole(rng, (7, 9), "bool"))
    c.expect(*(c.op(f"ndimage.{name}", x, (1, 3), mode="constant", cval=1.0) for name in RANKS))
    yield c.expect(c.op("ndimage.zoom", x, 2, order=0))
    c = Case("ndimage/complex", norm=8)
    z, weights = (
        c.input(spread(rng, (6, 7), "complex64")),
        c.input(spread(rng, (2, 3), "complex64")),
    )
    yield c.expect(
        c.op("ndimage.correlate", z, weights),
        c.op("ndimage.convolve", c.op("real", z), weights),
        c.op("ndimage.gaussian_filter", z, 0.6),
        c.op("ndimage.uniform_filter", z),
        c.op("ndimage.zoom", z, 1.5, order=1, mode="nearest"),
    )
    c = Case("ndimage/cval-that-the-dtype-lacks")
    x, options = c.input(photo(rng, (6, 7))), {"mode": "constant", "cval": 100.5}
    c.expect(*every_filter(c, x, c.input(whole(rng, (3, 3), "int32")), 3, **options))
    yield c.expect(
        c.op("ndimage.uniform_filter", x, mode="constant", cval=-40.0),
        c.op("ndimage.minimum_filter", x, 3, mode="constant", cval=np.inf),
    )
    c = Case("ndimage/not-finite", ulps=8)
    values = rng.uniform(1, 2, (12, 12)).astype("float32")
    values[2, 3], values[9, 9] = np.inf, -np.inf
    x = c.input(values)
    c.expect(*(c.op(f"ndimage.{name}", x, 3) for name in RANKS))
    values[9, 1] = np.nan
    yield c.expect(c.op("ndimage.gaussian_filter", c.input(values), 0.5))


def blurs(rng: Rng) -> Cases:
    x = spread(rng, (20, 31), "float64")
    for name, sigma, options in [
        ("sigmas", (2.5, 0.7), {}),
        ("one-axis", 1.2, {"axes": (-1,), "truncate": 2.0}),
        ("derivatives", 1.5, {"order": (1, 2), "mode": "nearest"}),
        ("high-order", (0.0, 2.0), {"order": 5, "mode": "wrap"}),
    ]:
        for dtype in ["float32", "float64"]:
            id = f"gaussian_filter/{name}/{dtype}"
            yield single(id, "ndimage.gaussian_filter", x.astype(dtype), sigma, norm=16, **options)
    for dtype in ["uint8", "int16"]:
        c = Case(f"gaussian_filter/photo/{dtype}")
        image = c.input(photo(rng, (40, 50, 3), dtype))
        yield nearly(c.expect(c.op("ndimage.gaussian_filter", image, (2, 1, 0))), 2, 0.005)
    # SciPy's own roundings take 1 from some levels at some widths. None may lose it here.
    for dtype, step in [("uint8", 1), ("int8", 1), ("uint16", 257)]:
        levels = (np.arange(256) * step).astype(dtype).reshape(-1, 1, 1) + np.zeros((2, 2), dtype)
        c = Case(f"ndimage/flat-stays-flat/{dtype}")
        flat, box = c.input(levels), c.input(np.full((3, 3), 1 / 9, "float32"))
        c.expect(*(c.op("ndimage.gaussian_filter", flat, s, axes=(1, 2)) for s in (0.5, 3, 20)))
        c.expect(*(c.op("ndimage.uniform_filter", flat, n, axes=(1, 2)) for n in (3, 49)))
        c.expect(c.op("ndimage.correlate", flat, box, axes=(1, 2)))
        c.verify = lambda *outputs, levels=levels: next(
            (f"output {n} drifts" for n, got in enumerate(outputs) if (got != levels).any()), None
        )
        yield c


def coordinates(rng: Rng) -> Cases:
    quarters = np.arange(-80, 81, dtype="float32") / 4
    for mode in MODES + GRID_MODES:
        options = {"mode": mode, "cval": 7.5}
        c = Case(f"map_coordinates/quarters/{mode}")
        places = c.input(quarters[None])
        for n in [1, 2, 5]:
            x = c.input(2.0 ** np.arange(n), "float32")
            c.expect(
                *(c.op("ndimage.map_coordinates", x, places, order=k, **options) for k in (0, 1))
            )
        yield c
        c = Case(f"map_coordinates/image/{mode}")
        x, places = (
            c.input(photo(rng, (5, 7), "int8")),
            c.input(rng.choice(quarters / 2, (2, 9, 30))),
        )
        yield c.expect(
            *(c.op("ndimage.map_coordinates", x, places, order=k, **options) for k in (0, 1))
        )
    volume, places = rng.uniform(1, 2, (4, 5, 6)), rng.uniform(-9, 9, (3, 200))
    for dtype in ["float16", "float32", "float64"]:
        id, x = f"map_coordinates/volume/{dtype}", volume.astype(dtype)
        yield single(id, "ndimage.map_coordinates", x, places, order=1, mode="mirror", norm=16)
    wide, indices = spread(rng, (4, 5), "int32"), whole(rng, (2, 30), "int32", 5)
    yield single("map_coordinates/indices", "ndimage.map_coordinates", wide, indices, order=1)
    yield single("map_coordinates/none", "ndimage.map_coordinates", volume, places[:, :0], order=1)
    wild = np.array([[np.nan, np.inf, -np.inf, 1e30, -1e30, 3e9]], "float32")
    c = Case("map_coordinates/wild")
    x, places = c.input([2, 3, 4], "float32"), c.input(wild)
    for mode in MODES + GRID_MODES:
        c.expect(c.op("ndimage.map_coordinates", x, places, order=1, mode=mode, cval=-1.0))
    allowed = [[-1] if "constant" in mode else [2, 3, 4] for mode in MODES + GRID_MODES]
    c.verify = lambda *outputs: (
        None if all(map(np.all, map(np.isin, outputs, allowed))) else str(outputs)
    )
    yield c
    c = Case("map_coordinates/fused", norm=8, max_dispatches=1)
    x, places = (
        c.input(spread(rng, (9, 9), "float32")),
        c.input(rng.uniform(0, 8, (2, 50)), "float32"),
    )
    yield c.expect(c.op("abs", c.op("ndimage.map_coordinates", x, places, order=1)))


def transforms(rng: Rng) -> Cases:
    image = photo(rng, (23, 31))
    cos, sin = np.cos(np.pi / 3).item(), np.sin(np.pi / 3).item()
    for name, matrix, options in [
        ("turned", [[cos, -sin], [sin, cos]], {"offset": (9.0, -4.0), "mode": "reflect"}),
        # Tenths put many coordinates within a rounding of a half, or of the edge.
        ("tenths", [[0.1, 0.3], [0.7, -0.2]], {"offset": 0.1, "output_shape": (60, 50)}),
        ("wrapped-tenths", [[0.6, -1.2], [-0.4, -1.0]], {"offset": (0.7, 0.9), "mode": "wrap"}),
        ("diagonal", [0.3, 0.7], {"offset": (0.2, -0.6), "output_shape": (80, 50)}),
        ("homogeneous", [[1, 0.1, 2.5], [0, 1, -3], [0, 0, 1]], {"mode": "grid-wrap"}),
        ("offset-column", [[0, 1, 0], [-1, 0, 20]], {"cval": 9.0}),
        ("line", [[0.3], [0.45]], {"output_shape": (70,)}),
    ]:
        c = Case(f"affine_transform/{name}", norm=8)
        x, floats = c.input(image), c.input(image, "float32")
        yield c.expect(
            c.op("ndimage.affine_transform", x, matrix, order=0, **options),
            c.op("ndimage.affine_transform", floats, matrix, order=1, **options),
        )
    for name, shape, zoom, options in [
        ("up", (8, 15), (26 / 8, 42 / 15), {}),
        ("halves", (2, 50), (49.5, 0.25), {"mode": "nearest"}),
        ("down-to-one", (5, 1), (0.2, 3), {"mode": "mirror"}),
        ("grid", (9, 14), (1.5, 0.5), {"mode": "grid-constant", "cval": 2.0, "grid_mode": True}),
        ("photo", (9, 14, 3), (2.3, 1.7, 1), {"mode": "reflect", "grid_mode": True}),
        ("to-nothing", (4, 4), (0.1, 1), {}),
    ]:
        c = Case(f"zoom/{name}", norm=8)
        x = c.input(photo(rng, shape))
        yield c.expect(
            c.op("ndimage.zoom", x, zoom, order=0, **options),
            c.op("ndimage.zoom", c.op("astype", x, "float32"), zoom, order=1, **options),
        )
    for dtype in ["uint8", "int32"]:
        c = Case(f"zoom/rounds/{dtype}")
        x = c.input(photo(rng, (20, 30), dtype))
        yield nearly(c.expect(c.op("ndimage.zoom", x, 2.6, order=1, mode="nearest")), 1, 0.01)


def refusals(rng: Rng) -> Cases:
    image = photo(rng, (4, 5))
    for name, x, args, options, naming in [
        ("correlate", image, [image[0]], {}, "weights 5 2"),
        ("convolve", image, [image[:0]], {}, "weights 0"),
        ("correlate", image, [image], {"origin": 2}, "origin 2"),
        ("gaussian_filter", image, [(1, 2, 3)], {}, "sigma 2"),
        ("gaussian_filter", image, [np.nan], {}, "sigma NaN"),
        ("gaussian_filter", image, [1e30], {}, "sigma"),
        ("gaussian_filter", image, [1], {"order": -1}, "order -1"),
        ("gaussian_filter", image, [1], {"truncate": -1}, "truncate"),
        ("uniform_filter", image, [0], {}, "size 0"),
        ("uniform_filter", image > 9, [], {}, "bool"),
        ("median_filter", image.astype("complex64"), [3], {}, "complex64"),
        ("minimum_filter", image, [3], {"mode": "edge"}, "mode"),
        ("maximum_filter", image, [2**40], {}, "size"),
        ("sobel", image, [0], {"axes": (1,)}, "axis 0"),
        ("laplace", image, [], {"axes": (2,)}, "axis 2"),
        ("map_coordinates", image, [image], {"order": 1}, "coordinates 2"),
        ("map_coordinates", image[:0], [image[:2]], {"order": 0}, "input 0"),
        ("affine_transform", image, [[[1, 0], [0]]], {"order": 1}, "matrix"),
        (
            "affine_transform",
            image,
            [[[1, 0, 0], [0, 1, 0], [1, 0, 1]]],
            {"order": 1},
            "homogeneous",
        ),
        ("affine_transform", image, [[1, 1], (1, 2, 3)], {"order": 1}, "offset"),
        ("zoom", image, [2], {}, "order 3"),
        ("zoom", image, [-1], {"order": 0}, "-1"),
    ]:
        c = Case(f"refuse/ndimage.{name}/{naming}")
        given = [c.input(a) if isinstance(a, np.ndarray) else a for a in [x, *args]]
        yield c.refuse(f"ndimage.{name}", *given, naming=f"{name} {naming}", **options)
