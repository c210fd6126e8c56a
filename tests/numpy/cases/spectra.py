"""Fourier transforms in all their forms."""

from program import Case, single

from .data import Cases, Rng, spread, whole


def lengths(rng: Rng) -> Cases:
    awkward = [4, 5, 7, 16, 31, 37, 74, 961, 1001, 2048, 2310, 4098, 8192, 15_015, 30_030]
    for n in [*awkward, *rng.integers(6, 5000, 4).tolist()]:
        c = Case(f"fft/all-ways/{n}", norm=16)
        z = c.input(spread(rng, (3, n), "complex64"))
        forward, half = c.op("fft.fft", z), c.op("fft.rfft", c.op("real", z))
        yield c.expect(forward, half, c.op("fft.irfft", z, n=n), c.op("fft.hfft", z, n=n + 1))
    for n in [97, 5000]:
        yield single(f"fft/complex128/{n}", "fft.fft", spread(rng, n, "complex128"), norm=16)
    # Rows past one workgroup, rows that need a larger workgroup, and a chirp too long for the host.
    for shape in [(5, 1215), (37, 119), (2, 3553), (1, 16_411)]:
        yield single(f"fft/tiles/{shape[1]}", "fft.fft", spread(rng, shape, "complex64"), norm=16)
    yield single("fft/columns", "fft.fft", spread(rng, (10_000, 3), "complex64"), axis=0, norm=16)
    yield single("fft/tiny-rows", "fft.ifft", spread(rng, (70_001, 2), "complex64"), norm=16)
    yield single("fft/three-passes", "fft.fft", spread(rng, 3**13, "complex64"), norm=16)


def forms(rng: Rng) -> Cases:
    z = spread(rng, (6, 9, 10), "complex64")
    for name in ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]:
        c = Case(f"{name}/forms", norm=16)
        x = c.input(z.real if name in ("rfft", "ihfft") else z)
        ways = [(4, 0, "ortho"), (21, 1, "forward"), (26, 1, "backward"), (8200, -1, "ortho")]
        yield c.expect(
            *(c.op(f"fft.{name}", x, n=n, axis=axis, norm=norm) for n, axis, norm in ways)
        )
    for name in ["fftn", "ifftn", "rfftn", "irfftn"]:
        c = Case(f"{name}/forms", norm=16)
        x = c.input(z.real if name == "rfftn" else z)
        yield c.expect(c.op(f"fft.{name}", x, s=(12, 5), axes=(2, 0), norm="ortho"))
        c = Case(f"{name}/repeated-axes", norm=16)
        x = c.input(z.real if name == "rfftn" else z)
        yield c.expect(
            c.op(f"fft.{name}", x, axes=(2, 2)),
            c.op(f"fft.{name}", x, s=(4, 6, 12), axes=(1, 0, -2), norm="ortho"),
        )
    for dtype in ["bool", "int16", "float16"]:
        yield single(f"rfft/{dtype}", "fft.rfft", whole(rng, 50, dtype), norm=16)
    yield single("fft/no-rows", "fft.fft", z[:0])
    yield single("fft/padded-from-nothing", "fft.fft", z[..., :0], n=4)
    yield single("irfft/padded-from-nothing", "fft.irfft", z[..., :0], n=3)
    for n in [1, 8, 9, 411]:
        for name in ["fft.fftfreq", "fft.rfftfreq"]:
            yield single(f"{name}/{n}", name, n, d=0.3)
    yield single("fftshift/odd", "fft.fftshift", z, axes=(1, 2))
    yield single("fftshift/repeated-axes", "fft.fftshift", z, axes=(1, 1))
    for name, kwargs, naming in [
        ("fft.rfft", {}, "rfft complex64"),
        ("fft.fft", {"n": 0}, "fft 0"),
        ("fft.fft", {"axis": 3}, "fft 3"),
        ("fft.fftn", {"s": (4,), "axes": (0, 1)}, "fftn 4"),
    ]:
        c = Case(f"refuse/{name}/{kwargs}")
        yield c.refuse(name, c.input(z), naming=naming, **kwargs)


def fused(rng: Rng) -> Cases:
    for n, most in [(1000, 1), (2048, 1), (65_536, 2)]:
        c = Case(f"fft/fused/{n}", norm=16, max_dispatches=most)
        z, window = c.input(spread(rng, (2, n), "complex64")), c.input(spread(rng, n, "float32"))
        yield c.expect(c.op("abs", c.op("fft.fft", c.op("multiply", z, window))))
    c = Case("rfft/filter", norm=16, max_dispatches=2)
    x, gain = c.input(spread(rng, (5, 4096), "float32")), c.input(spread(rng, 2049, "complex64"))
    spectrum = c.op("multiply", c.op("fft.rfft", c.op("add", x, 1)), gain)
    yield c.expect(c.op("subtract", c.op("fft.irfft", spectrum), x))
