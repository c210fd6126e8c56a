"""Convolutions of any rank, short-time transforms, windows and recursive filters."""

from itertools import product
from typing import Any

import numpy as np

from program import Case, single

from .data import Cases, Rng, spread, whole

MODES = ["full", "same", "valid"]


def ranks(rng: Rng) -> Cases:
    for name, first, second, dtype in [
        ("correlate", (9, 8, 3), (3, 4, 1), "uint8"),
        ("correlate", (9, 8, 3), (2, 3, 3), "complex64"),
        ("correlate", (2, 9, 8), (3, 4), "float32"),
        ("convolve", (3, 20), (4,), "int32"),
        ("convolve", (2, 3, 2), (4, 5, 3), "float32"),
        ("convolve", (3, 4, 1, 5), (2, 2, 1, 2), "bool"),
        ("convolve", (), (), "float32"),
    ]:
        c = Case(f"{name}/rank/{first}/{second}")
        a, v = (c.input(whole(rng, shape, dtype)) for shape in (first, second))
        yield c.expect(*(c.op(f"signal.{name}", a, v, mode=mode) for mode in MODES))
    c = Case("convolve/rank/fft/views", norm=16)
    a = c.op("permute_dims", c.input(spread(rng, (3, 20, 17), "float32")), (2, 1, 0))
    v = c.op("broadcast_to", c.input(spread(rng, (5, 1, 1), "float32")), (5, 4, 1))
    yield c.expect(c.op("signal.convolve", a, v, mode="same", method="fft"))


def long_integers(rng: Rng) -> Cases:
    """Long enough to go by limbs even where `f64` is emulated."""
    for dtype, mode in [
        ("int8", "full"),
        ("uint16", "same"),
        ("int32", "full"),
        ("uint64", "same"),
    ]:
        a, v = (rng.integers(0, 2**64, n, "uint64").astype(dtype) for n in (16_000, 15_001))
        yield single(f"convolve/long/{dtype}", "convolve", a, v, mode=mode)
    a, v = rng.random((2, 16_000)) < 0.01
    yield single("correlate/long/bool", "correlate", a, v, mode="full")
    # Each of three limbs of 11 bits is the most negative, which gives the largest errors.
    a = np.full(16_000, -(2**10 + 2**21), "int32")
    yield single("convolve/long/extreme", "convolve", a, a)


def matrices(rng: Rng) -> Cases:
    shapes = [((7, 9), (4, 3)), ((2, 3), (7, 8))]
    for name, boundary, (first, second) in product(
        ["convolve2d", "correlate2d"], ["fill", "wrap", "symm"], shapes
    ):
        c = Case(f"{name}/{boundary}/{first}")
        a, v = (c.input(whole(rng, shape, "float32")) for shape in (first, second))
        options = {"boundary": boundary, "fillvalue": 3}
        yield c.expect(*(c.op(f"signal.{name}", a, v, mode=mode, **options) for mode in MODES))
    for dtype, shape, boundary in [
        ("uint8", (2, 6, 7), "symm"),
        ("complex64", (6, 7), "fill"),
        ("float16", (1, 1), "wrap"),
    ]:
        c = Case(f"correlate2d/{dtype}")
        a = c.op("flip", c.input(whole(rng, shape, dtype)), axis=-1)
        v = c.op("matrix_transpose", c.input(whole(rng, (2, 4), dtype)))
        yield c.expect(c.op("signal.correlate2d", a, v, mode="same", boundary=boundary))


def by_transforms(rng: Rng) -> Cases:
    for first, second, axes, dtype in [
        ((6,), (41,), None, "float32"),
        ((3, 30), (3, 7), 1, "int16"),
        ((30, 1, 4), (7, 4, 1), 0, "float32"),
        ((9, 2, 8), (3, 2, 4), (-1, 0), "complex64"),
        ((1, 20), (5, 4), None, "float64"),
        ((1, 5), (4, 1), None, "float32"),
    ]:
        c = Case(f"fftconvolve/{first}/{second}", norm=16)
        a, v = (c.input(spread(rng, shape, dtype)) for shape in (first, second))
        yield c.expect(*(c.op("signal.fftconvolve", a, v, mode=mode, axes=axes) for mode in MODES))


def windows(rng: Rng) -> Cases:
    names = "boxcar bartlett hann hamming blackman blackmanharris nuttall flattop"
    for name in names.split():
        c = Case(f"get_window/{name}", norm=4, max_dispatches=0)
        for n, periodic in product([8, 33], [True, False]):
            c.expect(c.op("signal.get_window", name, n, fftbins=periodic, dtype="float64"))
        yield c
    for n in [0, 1]:
        yield single(f"get_window/{n}", "signal.get_window", "hann", n)


def short_time(rng: Rng) -> Cases:
    forms: list[tuple[Any, str, dict[str, Any]]] = [
        (1000, "float32", {}),
        (100, "float32", {}),
        (1, "float32", {}),
        (300, "int16", {"nperseg": 33, "noverlap": 20, "boundary": "even"}),
        (300, "float16", {"nperseg": 32, "nfft": 50, "boundary": "odd", "window": "hamming"}),
        (300, "float64", {"nperseg": 32, "boundary": "constant", "scaling": "psd", "fs": 8e3}),
        (300, "float32", {"nperseg": 32, "noverlap": 0, "boundary": "none", "padded": False}),
        ((70, 3), "float32", {"nperseg": 16, "axis": 0, "return_onesided": False}),
        ((2, 70, 1), "complex64", {"nperseg": 16, "noverlap": 15, "axis": -2}),
    ]
    for n, (shape, dtype, options) in enumerate(forms):
        yield single(f"stft/{n}", "signal.stft", spread(rng, shape, dtype), norm=16, **options)
    c = Case("stft/own-window/view", norm=16)
    x = c.op("getitem", c.input(spread(rng, 400, "float32")), (slice(None, None, -3),))
    own = c.input(-rng.random(20), "float32")
    yield c.expect(c.op("signal.stft", x, window=own, nperseg=20, boundary="none", padded=False))
    # The window's sum and quotient, and one transform that reads the frames where they lie.
    c = Case("stft/launches", norm=16, max_dispatches=3)
    x = c.input(spread(rng, 2000, "float32"))
    yield c.expect(c.op("signal.stft", x, noverlap=224, boundary="none", padded=False))

    inverses: list[tuple[Any, str, dict[str, Any]]] = [
        ((17, 9), "complex64", {}),
        ((17, 1), "complex64", {"window": "boxcar", "boundary": False, "noverlap": 0}),
        ((2, 17, 9), "complex128", {"nperseg": 33, "noverlap": 26, "scaling": "psd", "fs": 50.0}),
        ((17, 9), "complex64", {"nperseg": 20, "nfft": 32, "window": "hamming"}),
        ((9, 2, 16), "complex64", {"input_onesided": False, "time_axis": 0, "freq_axis": 2}),
        ((9, 3, 5), "complex64", {"freq_axis": 0, "boundary": False}),
    ]
    for n, (shape, dtype, options) in enumerate(inverses):
        yield single(f"istft/{n}", "signal.istft", spread(rng, shape, dtype), norm=16, **options)
    c = Case("istft/round-trip", norm=16)
    z = c.op("signal.stft", c.input(spread(rng, (2, 500), "float32")), nperseg=64, noverlap=48)
    yield c.expect(c.op("signal.istft", z, noverlap=48))


def filters(rng: Rng) -> Cases:
    name = "signal.lfilter"
    for b, a, shape, axis, dtype in [
        ([0.1], [1.0, -0.9], 5000, -1, "float32"),
        ([1.0, 2.0, -0.5], [2.0, 1.2], (300, 3), 0, "int16"),
        ([0.5, 0.5], [4.0], (2, 50), 1, "float16"),
        ([1.0, -1.0], [1.0, -0.3, 0.0], 300, 0, "complex64"),
        ([1.0] * 9, [1.0, -1.0], (3, 4), -1, "float64"),
        ([2.0], [1.0, 0.7], (5, 1), 1, "float32"),
    ]:
        x = spread(rng, shape, dtype)
        yield single(f"lfilter/{dtype}/{shape}", name, b, a, x, axis=axis, norm=16)
        state = [1] * x.ndim
        state[axis] = max(len(a), len(b)) - 1
        zi = spread(rng, tuple(state), dtype)
        resumed = f"lfilter/state/{dtype}/{shape}"
        yield single(resumed, f"{name}_with_state", b, a, x, zi, axis=axis, norm=16)
    yield single("lfilter/empty", name, [1.0], [1.0, 0.5], np.ones((0, 4), "float32"))
    c = Case("lfilter/view", norm=16, max_dispatches=1)
    x = c.op("flip", c.op("matrix_transpose", c.input(spread(rng, (40, 6), "float32"))), axis=1)
    yield c.expect(c.op(name, 0.2, [1.0, -0.8], x))
    for pole in [1 - 1e-6, -1 + 3e-7, 0.999, 1 + 1e-5]:
        c = Case(f"lfilter/million/{pole}", norm=64)
        # The offset is at the pole's own frequency, so that the sums do not cancel.
        period = np.sign(pole) ** np.arange(1002) + rng.normal(size=1002)
        x = c.op("tile", c.input(period, "float32"), (1000,))
        y = c.op(name, [1e-3], [1.0, -pole], x)
        yield c.expect(c.op("getitem", y, (slice(None, None, 997),)))
    x = np.zeros(20_000, "float32")
    x[-100] = 1
    for pole in [2.0, -1.25]:
        yield single(f"lfilter/unstable/{pole}", name, [1.0], [1.0, -pole], x, ulps=16)
    yield single("lfilter/overflow", name, [1.0], [1.0, -2.0], x[::-1][:1000])
    x = whole(rng, 600, "float32")
    x[400] = np.nan
    yield single("lfilter/nan", name, [1.0], [1.0, -1.0], x)


def refusals(rng: Rng) -> Cases:
    def ones(*shape: int) -> np.ndarray:
        return np.ones(shape, "float32")

    spectra = np.ones((9, 4), "complex64")
    calls: list[tuple[str, list[Any], dict[str, Any], str]] = [
        ("correlate", [ones(8, 8, 3), ones(3, 3)], {}, "[h, w, 1] expand_dims"),
        ("convolve", [ones(8), ones(3, 3)], {}, "axes"),
        ("convolve", [ones(0, 8), ones(3)], {}, "empty"),
        ("convolve2d", [ones(8), ones(3)], {}, "matrix"),
        ("correlate2d", [ones(2, 9), ones(5, 5)], {"mode": "valid"}, "valid"),
        ("fftconvolve", [ones(2, 9), ones(3, 5)], {"axes": 1}, "broadcast"),
        ("fftconvolve", [ones(9), ones(5)], {"axes": []}, "axes"),
        ("get_window", ["hann", 8], {"dtype": "int32"}, "int32"),
        ("stft", [ones(99)], {"nperseg": 0}, "nperseg"),
        ("stft", [ones(99)], {"nperseg": 8, "noverlap": 8}, "noverlap"),
        ("stft", [ones(99)], {"nperseg": 8, "nfft": 7}, "nfft"),
        ("stft", [ones(99)], {"scaling": "psd", "fs": 0.0}, "fs"),
        ("stft", [ones(9), 1.0, ones(10)], {}, "window longer"),
        ("stft", [ones(99), 1.0, ones(10)], {"nperseg": 8}, "window nperseg"),
        ("stft", [ones(0)], {}, "0 samples"),
        ("istft", [spectra], {"nperseg": 30}, "nperseg"),
        ("istft", [spectra], {"freq_axis": 1}, "freq_axis"),
        ("lfilter", [[1.0], [1.0, 0.5, 0.2], ones(9)], {}, "order 2"),
        ("lfilter", [[1.0], [0.0, 1.0], ones(9)], {}, "nonzero"),
        ("lfilter", [[], [1.0], ones(9)], {}, "empty"),
        ("lfilter", [[1.0], [1.0, 0.5], ones(9), 0, ones(2)], {}, "zi [1]"),
    ]
    for n, (name, args, options, words) in enumerate(calls):
        c = Case(f"refuse/{name}/{n}")
        args = [c.input(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
        yield c.refuse(f"signal.{name}", *args, naming=f"{name} {words}", **options)


FAMILIES = [ranks, long_integers, matrices, by_transforms, windows, short_time, filters, refusals]
