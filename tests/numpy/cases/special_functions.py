"""The functions of `scipy.special`."""

import numpy as np

from oracles.dtypes import widen
from oracles.special_functions import FUNCTIONS, true_values
from program import Case, single

from .data import FLOATS, Cases, Rng, edge_pairs, magnitudes, whole
from .special import expect_with_signs, landmarks, tiny

UNARY = [name for name in FUNCTIONS if name != "xlogy"]
# The positive zero of digamma, and the first two negative zeros of lgamma.
ZEROS = [1.4616321449683622, -2.4570247382208006, -2.7476826467274127]


def arguments(rng: Rng, name: str, dtype: str, count: int) -> np.ndarray:
    """Normal numbers over the whole range, close to the function's zeros, poles and changes of
    method, and up to its overflow."""
    info, part = np.finfo(dtype), count // 6
    reach = np.log(float(info.max))

    def near(points: list[float]) -> np.ndarray:
        gaps = rng.choice([-1, 1], part) * np.exp2(rng.uniform(-info.nmant - 1, -1, part))
        return rng.choice(points, part) + gaps

    def within(*ranges: tuple[float, float]) -> list[np.ndarray]:
        return [rng.uniform(low, high, part) for low, high in ranges]

    if name == "erfinv":
        parts = [*within((-1, 1), (0.7, 1), (0, 0.05)), near([-1, 1]), near([0, 0.8427])]
    elif name == "logit":
        parts = [*within((0, 1), (0.2, 0.8)), near([0]), near([0.5]), near([1])]
    elif name in ("expit", "i0", "i1"):
        parts = [*within((-2, 2), (2, 6), (-30, 30), (-reach, reach), (reach, reach + 5))]
    else:
        far = {"float16": 12, "float32": 42, "float64": 185}[dtype]
        parts = [*within((0, 3), (-6, 6), (-far, far)), near([0.5, 1, 1.5, 2, 2.5, *ZEROS])]
        parts.append(near(list(range(-far, 1))))
    x = np.concat([*parts, magnitudes(rng, part, dtype)]).astype(dtype)
    return x[np.abs(x) >= info.tiny]


def error_scale(name: str, x: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The size in whose last place errors are measured. It is the result's own, except where the
    terms of a reflection cancel."""
    least = {"lgamma": 1, "digamma": np.maximum(1, np.log1p(np.abs(x)))}.get(name, 0)
    return np.maximum(np.abs(true), np.where(x < 0, least, 0))


def errors(name: str, x: np.ndarray, got: np.ndarray, true: np.ndarray) -> np.ndarray:
    """In ULP. A result below the normal numbers may be flushed, and any other that is not finite
    must be right."""
    info = np.finfo(got.dtype)
    with np.errstate(all="ignore"):
        scale, rounded = error_scale(name, x, true), true.astype(got.dtype)
        unit = np.ldexp(np.longdouble(1), np.frexp(scale)[1] - info.nmant - 1)
        error = np.abs(got - true) / np.where(scale < info.tiny, info.tiny, unit)
    same = (got == rounded) | (np.isnan(got) & np.isnan(true))
    return np.where(np.isfinite(error) & np.isfinite(rounded), error, np.where(same, 0, np.inf))


def accurate(id: str, name: str, x: np.ndarray) -> Case:
    def verify(got: np.ndarray) -> str | None:
        with np.errstate(all="ignore"):
            error = errors(name, x, got, true_values(name, widen(x)))
        at = error.argmax()
        return f"{got[at]!r} at {x[at]!r} is {error[at]:.1f} ULP out" if error[at] > 4 else None

    case = single(id, name, x)
    case.verify = verify
    return case


def accuracy(rng: Rng) -> Cases:
    for dtype in FLOATS:
        for name in UNARY:
            x = arguments(rng, name, dtype, 180 if dtype == "float64" else 3000)
            yield accurate(f"scipy/{name}/{dtype}", name, x)
        x, y = magnitudes(rng, 99, dtype), np.abs(arguments(rng, "logit", dtype, 300)[-99:])
        yield single(f"scipy/xlogy/{dtype}", "xlogy", x, y, ulps=4)


def special_values(rng: Rng) -> Cases:
    for dtype in FLOATS:
        x = landmarks(dtype)
        for name in UNARY:
            # Far out, gamma vanishes with either sign.
            c = Case(f"scipy/landmarks/{name}/{dtype}", ulps=4)
            given = np.append(x, [-200.5, -201.5] * (name == "gamma")).astype(dtype)
            y = c.op(name, c.input(given))
            if name in ("erfinv", "i1"):
                # These are odd, although SciPy drops the sign of a zero.
                y.value = np.copysign(y.value, given)
            yield expect_with_signs(c, y)
        yield single(f"scipy/landmarks/xlogy/{dtype}", "xlogy", *edge_pairs(dtype), ulps=4)

    for dtype, exact in [("float32", 12), ("float64", 21)]:
        yield single(f"scipy/factorials/{dtype}", "gamma", np.arange(1, exact + 2, dtype=dtype))
        yield accurate(f"scipy/factorials/large/{dtype}", "gamma", np.arange(1, 175, dtype=dtype))
        for name in ["gamma", "lgamma", "logit"]:
            yield accurate(f"scipy/subnormal/{name}/{dtype}", name, tiny(dtype))
        # Each function's last finite value lies within a thousandth of its point.
        ends = {"gamma": (35.04, 171.62), "i0": (91.9, 713.99), "i1": (91.9, 713.99)}
        for name, points in (ends | {"lgamma": (4.085e36, 2.56e305)}).items():
            x = points[dtype == "float64"] * rng.uniform(0.999, 1.001, 40)
            yield accurate(f"scipy/overflow/{name}/{dtype}", name, x.astype(dtype))


def operands(rng: Rng) -> Cases:
    for dtype in ["bool", "uint8", "int64"]:
        yield single(f"scipy/gamma/{dtype}", "gamma", whole(rng, 9, dtype), ulps=4)
    yield single("scipy/lgamma/empty", "lgamma", np.zeros((0, 3), "float32"))
    yield single("scipy/xlogy/number", "xlogy", 0, np.array([0, 2, np.nan], "float32"))

    c = Case("scipy/views", ulps=4, max_dispatches=1)
    x = c.input(rng.uniform(0.1, 9, (6, 5)), "float32")
    turned = c.op("getitem", c.op("matrix_transpose", x), (slice(None, None, -1), slice(0, 6, 2)))
    yield c.expect(c.op("xlogy", c.op("i0", turned), c.input([[2]] * 5, "float32")))

    for name in ["gamma", "i0"]:
        c = Case(f"scipy/refuse/{name}")
        yield c.refuse(name, c.input([1j], "complex64"), naming=f"{name} complex64")
