"""Elementwise functions and casts."""

import numpy as np

from cases.data import INTS
from program import Var

from ..bounds.call import require
from ..bounds.elements import SIGNED
from ..draw import Draw
from .common import SLOW, cropped, floats, kind, moves, real

ANY = "abs round real imag conj isnan isinf isfinite logical_not"
NUMBER = f"{ANY} negative positive sign square"
UNARY = {
    "b": f"{ANY} bitwise_invert",
    "i": f"{NUMBER} bitwise_invert",
    "f": f"{NUMBER} floor ceil trunc signbit",
    "c": NUMBER,
}
PAIRS = "add add add add multiply multiply multiply maximum minimum equal not_equal less less_equal"
PAIRS += " greater greater_equal logical_and logical_or logical_xor"
BITS = "bitwise_and bitwise_or bitwise_xor"
BINARY = {
    "b": f"{PAIRS} {BITS}",
    "i": f"{PAIRS} {BITS} subtract floor_divide remainder",
    "f": f"{PAIRS} subtract copysign complex",
    "c": f"{PAIRS} subtract",
}
ANALYTIC = "reciprocal sqrt exp exp2 expm1 log log1p log2 log10 sin cos tan asin acos atan sinh "
ANALYTIC += "cosh tanh asinh acosh atanh angle divide"
REAL_ONLY = "rsqrt cbrt sigmoid hypot atan2 logaddexp pow remainder polar nextafter gelu silu"
OF_TWO = [
    "divide",
    "hypot",
    "atan2",
    "logaddexp",
    "pow",
    "remainder",
    "polar",
    "nextafter",
    "xlogy",
]


def nonzero(d: Draw, x: Var) -> Var:
    """Off zero and the branch cuts, where the sign of a zero would count."""
    return d.op("add", x, 0.125 + 0.375j if kind(x) == "c" else 0.125)


@moves(4.5, f"{UNARY['f']} bitwise_invert bitwise_invert")
def unary(d: Draw, x: Var, name: str) -> Var:
    require(name in UNARY[kind(x)].split())
    return d.op(name, nonzero(d, x) if name in SIGNED else x)


@moves(11, f"{BINARY['i']} subtract subtract copysign complex")
def binary(d: Draw, x: Var, name: str) -> Var:
    require(name in BINARY[kind(x)].split())
    if name == "copysign":
        return d.op(name, nonzero(d, x), nonzero(d, d.like(x)))
    y = d.partner(x)
    if name not in PAIRS.split() and isinstance(y, Var) and kind(y) != kind(x):
        y = d.like(x)
    return d.op(name, *((y, x) if d.chance(0.3) else (x, y)))


@moves(1, "where")
def where(d: Draw, x: Var, name: str) -> Var:
    mask = d.op("less", x, d.partner(x)) if d.chance(0.5) else d.mask(x.value.shape)
    return d.op(name, mask, x, d.partner(x))


@moves(1, "clip fma")
def ternary(d: Draw, x: Var, name: str) -> Var:
    require(name == "clip" or kind(x) in "ic" or (kind(x) == "f" and x.value.size < SLOW))
    return d.op(name, x, d.like(x), d.scalar(x))


@moves(0.8, "bitwise_left_shift bitwise_right_shift pow")
def by_counts(d: Draw, x: Var, name: str) -> Var:
    require(kind(x) == "i")
    counts = np.asarray(d.rng.integers(0, 70, x.value.shape), x.value.dtype)
    return d.op(name, x, d.trace.variable(counts))


@moves(3.5, f"{ANALYTIC} {REAL_ONLY}")
def function(d: Draw, x: Var, name: str) -> Var:
    x = x if name in ANALYTIC.split() else real(d, x)
    args = [x, d.like(x)] if name in OF_TWO else [x]
    if name in [*SIGNED, "remainder"] or kind(x) == "c":
        args = [nonzero(d, arg) for arg in args]
    options = {"approximate": d.chance(0.5)} if name == "gelu" else {}
    return d.op(name, *args, **options)


@moves(1.3, "erf erfc erfinv expit logit xlogy gamma lgamma digamma i0 i1")
def special(d: Draw, x: Var, name: str) -> Var:
    x = real(d, x)
    if x.value.size >= SLOW:
        x = cropped(d, x, *[int(SLOW ** (1 / x.value.ndim))] * x.value.ndim)
    if name in ("erfinv", "logit"):
        # Whole numbers would lie outside the domain.
        x = d.op("multiply", floats(d, x), 0.125)
    x = nonzero(d, x) if name in SIGNED else x
    return d.op(name, x, *([d.like(x)] if name in OF_TWO else []))


@moves(0.3, "isclose allclose")
def close(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, x, d.like(x), rtol=0.25, atol=d.size.choice([0.3, 3.3, 200.3]))


@moves(0.2, "nan_to_num")
def replace_special(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, x, nan=1.0, posinf=7.0, neginf=-5.0)


@moves(3, "astype")
def cast(d: Draw, x: Var, name: str) -> Var:
    dtype = d.dtype()
    return d.op(name, x if "complex" in dtype else real(d, x), dtype)


@moves(0.4, "view")
def reinterpret(d: Draw, x: Var, name: str) -> Var:
    require(kind(x) == "i" and x.value.ndim)
    return d.op(name, x, d.form.choice(INTS))


@moves(0.5, "eval copy stop_gradient")
def identity(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, x)
