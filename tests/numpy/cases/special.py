"""The special cases of the Array API standard, signs of zeros included, and subnormals."""

import numpy as np

from oracle import complex_from
from program import Case, Var

from .data import COMPLEX, FLOATS, Cases, Rng
from .elementwise import SMOOTH

BINARY = ["add", "subtract", "multiply", "divide", "floor_divide", "remainder", "pow", "atan2"]
BINARY += ["hypot", "logaddexp", "copysign", "nextafter"]
ON_BITS = ["floor", "ceil", "trunc", "round", "sign", "abs", "negative", "positive"]
CLASSIFYING = ["signbit", "isnan", "isinf", "isfinite", "logical_not"]
# These have the special cases of their hyperbolic partners, with the parts exchanged.
CIRCULAR = {"sin": "sinh", "cos": "cosh", "tan": "tanh", "asin": "asinh", "atan": "atanh"}


def landmarks(dtype: str) -> np.ndarray:
    """Both signs of zero, of an angle in each quadrant, of far and huge numbers, and so on."""
    sizes = [0, 0.5, 1, 2, 3, 4, 5, 1500, np.finfo(dtype).max / 4, np.inf, np.nan]
    return np.concat([np.array(sizes, dtype), -np.array(sizes, dtype)])


def tiny(dtype: str) -> np.ndarray:
    info = np.finfo(dtype)
    sizes = np.array([0, 1, 3, 2**info.nmant - 1, 2**info.nmant], f"u{info.bits // 8}").view(dtype)
    return np.concat([sizes, -sizes])


def expect_with_signs(c: Case, y: Var, unspecified: np.ndarray | bool = False) -> Case:
    """Judges each part by itself, and its sign unless the part is NaN. Storing `y` first lets
    all functions share the kernel that takes it apart."""
    parts = c.op("view", c.op("eval", y), np.finfo(y.value.dtype).dtype.name)
    specified = c.input(~(np.isnan(parts.value) | unspecified))
    return c.expect(c.op("abs", parts), c.op("logical_and", c.op("signbit", parts), specified))


def real_special_cases(rng: Rng) -> Cases:
    for dtype in FLOATS:
        x = landmarks(dtype)
        for name in [*SMOOTH, "square", "cbrt", "exp2", "rsqrt"]:
            c = Case(f"standard/{name}/{dtype}", ulps=4)
            yield expect_with_signs(c, c.op(name, c.input(x)))
        a, b = (grid.ravel() for grid in np.meshgrid(x, x))
        for name in BINARY:
            c = Case(f"standard/{name}/{dtype}", ulps=4)
            y = c.op(name, c.input(a), c.input(b))
            if name == "nextafter":
                # Of two zeros of float16, NumPy returns the first, and the standard the second.
                y.value[a == b] = b[a == b]
            yield expect_with_signs(c, y)
        c = Case(f"standard/signs-of-nan/{dtype}")
        p, q = c.input(a), c.input(b)
        signed = [p, c.op("copysign", p, q), c.op("negative", p), c.op("abs", p)]
        # The oracle's `abs` of a long double turns the sign of NaN.
        signed[-1].value = np.abs(a)
        yield c.expect(*(c.op("signbit", y) for y in signed))


def by_the_standard(name: str, z: np.ndarray, numpy: np.ndarray) -> np.ndarray:
    """NumPy's result, but the standard's where the two differ."""
    a, b, y = z.real, z.imag, numpy.copy()
    if name == "expm1":
        # NumPy's formula makes NaN of ∞ · 0, and keeps the sign of a real zero.
        through_exp = ~np.isfinite(z) | (a > 1000) | (z == 0)
        y[through_exp] = (np.exp(z) - 1)[through_exp]
    if name == "sign":
        # A finite part over an infinite size keeps its sign.
        y = complex_from(np.copysign(y.real, a), np.copysign(y.imag, b))
        y[np.isnan(z)] = complex(np.nan, np.nan)
        y[z == 0] = 0
    if name in ("tanh", "tan"):
        a, b, along, across = (a, b, y.real, y.imag) if name == "tanh" else (b, a, y.imag, y.real)
        along[a == 0] = a[a == 0]
        across[np.isinf(a)] = np.copysign(0, b[np.isinf(a)])
    return y


def unspecified_signs(name: str, z: np.ndarray) -> np.ndarray:
    """For the real and the imaginary part of each result in turn. A NaN's sign decides nothing."""
    a, b = (z.imag, z.real) if name in CIRCULAR else (z.real, z.imag)
    no_angle, never = ~np.isfinite(b), np.zeros(z.shape, bool)
    parts = {
        "acos": (never, np.isnan(b)),
        "acosh": (never, np.isnan(b)),
        "asinh": (np.isnan(a), never),
        "atanh": (np.isnan(a), never),
        "cosh": (no_angle, no_angle | np.isnan(a)),
        "exp": (no_angle, no_angle),
        "exp2": (no_angle, no_angle),
        "expm1": (no_angle & (a > 0), no_angle),
        "sinh": (no_angle, never),
        "sqrt": (never, np.isnan(b)),
        "tanh": (never, no_angle),
    }.get(CIRCULAR.get(name, name), (never, never))
    return np.stack(parts[::-1] if name in CIRCULAR and name != "cos" else parts, -1).ravel()


def complex_special_cases(rng: Rng) -> Cases:
    for dtype in COMPLEX:
        line = landmarks(np.finfo(dtype).dtype.name)
        grid = complex_from(line[:, None], line).ravel()
        for name in ["add", "subtract"]:
            c = Case(f"standard/{name}/{dtype}", ulps=1)
            yield expect_with_signs(c, c.op(name, c.input(grid), c.input(rng.permutation(grid))))
        for name in [*SMOOTH, "exp2", "sign", "abs", "angle", "round"]:
            # The standard leaves the quotients of infinities and zeros to each library.
            z = grid[np.isfinite(grid) & (grid != 0)] if name == "reciprocal" else grid
            # A huge angle would magnify the rounding of its product with ln 2.
            z = z[~(np.abs(z.imag) > 1) | np.isinf(z.imag)] if name == "exp2" else z
            c = Case(f"standard/{name}/{dtype}", ulps=32)
            y = c.op(name, c.input(z))
            y.value = by_the_standard(name, z, y.value)
            if name == "reciprocal":
                yield c.expect(y)
            else:
                yield expect_with_signs(
                    c, y, y.value.dtype == z.dtype and unspecified_signs(name, z)
                )


def subnormals(rng: Rng) -> Cases:
    for dtype in FLOATS:
        near_zero = np.array([0.25, -0.25, 0.5, -0.5, 1.5, -1.5, np.inf, -np.inf], dtype)
        c = Case(f"subnormal/rounding/{dtype}", same_bits=True)
        x = c.input(np.concat([tiny(dtype), near_zero]))
        yield c.expect(*(c.op(name, x) for name in ON_BITS + CLASSIFYING))

        c = Case(f"subnormal/pairs/{dtype}", same_bits=True)
        some = tiny(dtype)
        x, y = c.input(some[:, None]), c.input(some[some != 0])
        names = ["copysign", "nextafter", "maximum", "minimum", "logical_and", "logical_xor"]
        yield c.expect(*(c.op(name, x, y) for name in names), c.op("clip", x, y, float(some[2])))

    for dtype in FLOATS + COMPLEX:
        some = tiny(np.finfo(dtype).dtype.name)
        some = complex_from(some[:, None], some).ravel() if dtype in COMPLEX else some
        c = Case(f"subnormal/truth/{dtype}")
        x = c.input(some.reshape(-1, 2))
        folds = (c.op(name, x, axis=1) for name in ["any", "all", "count_nonzero"])
        yield c.expect(*folds, *c.ops("nonzero", x))

        c = Case(f"subnormal/casts/{dtype}", same_bits=True)
        x = c.input(some)
        targets = ["bool", *COMPLEX, *([] if dtype in COMPLEX else FLOATS)]
        yield c.expect(*(c.op("astype", x, target) for target in targets))
        if dtype in COMPLEX:
            c = Case(f"subnormal/parts/{dtype}", same_bits=True)
            x, on_axis = c.input(some), c.input(some[(some.real == 0) | (some.imag == 0)])
            results = (c.op(name, x) for name in ["round", "negative", "conj", "real", "imag"])
            yield c.expect(*results, c.op("abs", on_axis))
            c = Case(f"subnormal/sign/{dtype}", ulps=4)
            top = np.finfo(dtype).max
            yield c.expect(c.op("sign", c.input(np.append(some, complex(top, -top)), dtype)))

    # Each subnormal float32 near a power of two, the ties beside it, and their neighbours.
    units = np.concat([2.0 ** np.arange(-3, 25) + step / 2 for step in range(-2, 3)])
    ties = np.concat([units, -units]) * 2.0**-149
    around = np.concat([np.nextafter(ties, side) for side in (-1, ties, 1)])
    c = Case("subnormal/narrowing", same_bits=True)
    x = c.input(around)
    yield c.expect(c.op("astype", x, "float32"), c.op("astype", x, "complex64"))
