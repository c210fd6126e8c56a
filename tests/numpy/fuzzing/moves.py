"""The moves of a random program. Each applies a step to `x`, with any that must come before it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cases.data import INTS
from program import Var

from .bounds import SIGNED, require
from .draw import Draw

ANY = "abs round real imag conj isnan isinf isfinite logical_not"
NUMBER = f"{ANY} negative positive sign square"
UNARY = {
    "b": f"{ANY} bitwise_invert",
    "i": f"{NUMBER} bitwise_invert bitwise_invert",
    "f": f"{NUMBER} floor ceil trunc signbit",
    "c": NUMBER,
}
PAIRS = "add add add multiply multiply maximum minimum equal not_equal less less_equal greater"
PAIRS += " greater_equal logical_and logical_or logical_xor"
BITS = "bitwise_and bitwise_or bitwise_xor"
BINARY = {
    "b": f"{PAIRS} {BITS}",
    "i": f"{PAIRS} {BITS} subtract subtract floor_divide remainder",
    "f": f"{PAIRS} subtract subtract subtract add multiply copysign complex",
    "c": f"{PAIRS} subtract subtract subtract add multiply",
}
ANALYTIC = "reciprocal sqrt exp exp2 expm1 log log1p log2 log10 sin cos tan asin acos atan sinh "
ANALYTIC += "cosh tanh asinh acosh atanh angle divide"
REAL_ONLY = "rsqrt cbrt sigmoid erf erfc hypot atan2 logaddexp pow remainder"
# The oracle computes these one element at a time.
SLOW = 200


def kind(x: Var) -> str:
    return x.value.dtype.kind.replace("u", "i")


def ranked(d: Draw, x: Var, rank: int = 1) -> Var:
    missing = rank - x.value.ndim
    return d.trace.op("getitem", x, (*[None] * missing, ...)) if missing > 0 else x


def flat(d: Draw, x: Var) -> Var:
    return x if x.value.ndim == 1 else d.trace.op("reshape", x, (x.value.size,))


def nonzero(d: Draw, x: Var) -> Var:
    """Off zero and the branch cuts, where the sign of a zero would count."""
    return d.trace.op("add", x, 0.125 + 0.375j if kind(x) == "c" else 0.125)


def unary(d: Draw, x: Var) -> Var:
    name = d.pick(UNARY[kind(x)])
    return d.trace.op(name, nonzero(d, x) if name in SIGNED else x)


def binary(d: Draw, x: Var) -> Var:
    name = d.pick(BINARY[kind(x)])
    if name == "copysign":
        return d.trace.op(name, nonzero(d, x), nonzero(d, d.like(x)))
    y = d.partner(x)
    if name not in PAIRS.split() and isinstance(y, Var) and kind(y) != kind(x):
        y = d.like(x)
    return d.trace.op(name, *((y, x) if d.chance(0.3) else (x, y)))


def ternary(d: Draw, x: Var) -> Var:
    name = d.pick("where where clip fma")
    if name == "where":
        mask = d.trace.op("less", x, d.partner(x)) if d.chance(0.5) else d.mask(x.value.shape)
        return d.trace.op(name, mask, x, d.partner(x))
    require(name == "clip" or kind(x) in "ic" or (kind(x) == "f" and x.value.size < SLOW))
    return d.trace.op(name, x, d.like(x), d.scalar(x))


def function(d: Draw, x: Var) -> Var:
    if kind(x) == "i" and d.chance(0.5):
        counts = np.asarray(d.rng.integers(0, 70, x.value.shape), x.value.dtype)
        name = d.pick("bitwise_left_shift bitwise_right_shift pow")
        return d.trace.op(name, x, d.trace.variable(counts))
    name = d.pick(ANALYTIC if kind(x) == "c" else f"{ANALYTIC} {REAL_ONLY}")
    require(not name.startswith("erf") or x.value.size < SLOW)
    args = (
        [x, d.like(x)]
        if name in ["divide", "hypot", "atan2", "logaddexp", "pow", "remainder"]
        else [x]
    )
    if name in [*SIGNED, "remainder"] or kind(x) == "c":
        args = [nonzero(d, arg) for arg in args]
    return d.trace.op(name, *args)


def cast(d: Draw, x: Var) -> Var:
    if kind(x) == "i" and x.value.ndim and d.chance(0.15):
        return d.trace.op("view", x, d.form.choice(INTS))
    dtype = d.dtype()
    if kind(x) == "c" and "complex" not in dtype:
        x = d.trace.op(d.pick("real imag"), x)
    return d.trace.op("astype", x, dtype)


def view(d: Draw, x: Var) -> Var:
    name = d.pick("getitem getitem flip permute_dims permute_dims broadcast_to reshape diagonal")
    shape, op = x.value.shape, d.trace.op
    if name == "getitem":
        return op(name, x, d.key(x))
    if name == "flip":
        return op(name, x, axis=d.axes(x, d.form.randint(1, 2)))
    if name == "permute_dims":
        return op(name, x, d.axes(x, len(shape)))
    if name == "broadcast_to":
        return op(name, x, (d.size.randint(1, 4), *(3 if n == 1 else n for n in shape)))
    if name == "diagonal":
        return op("linalg.diagonal", ranked(d, x, 2), offset=d.size.randint(-2, 2))
    sides = d.size.sample(shape, len(shape))
    if len(sides) > 1 and d.chance(0.5):
        sides[:2] = [sides[0] * sides[1]]
    return op(name, x, tuple(sides))


def rearrange(d: Draw, x: Var) -> Var:
    name = d.pick("concat concat stack roll roll pad pad tile repeat tril triu diff")
    x = ranked(d, x, 2 if name.startswith("tri") else 1)
    axis, op = d.axis(x), d.trace.op
    if name in ("concat", "stack"):
        return op(name, d.form.sample([x, d.like(x), x], d.form.randint(2, 3)), axis=axis)
    if name == "roll":
        axes = d.axes(x, d.form.randint(1, 2))
        return op(name, x, tuple(d.size.randint(-40, 40) for _ in axes), axis=axes)
    if name == "pad":
        widths = [(d.size.randint(0, 3), d.size.randint(0, 3)) for _ in x.value.shape]
        return op(name, x, widths, mode=d.pick("constant edge wrap reflect symmetric"))
    if name == "tile":
        return op(name, x, (d.size.randint(1, 2), d.size.randint(1, 3)))
    if name == "repeat":
        return op(name, x, d.size.randint(1, 3), axis=axis)
    if name == "diff":
        return op(name, x, axis=axis)
    return op(name, x, k=d.size.randint(-2, 2))


def reduce(d: Draw, x: Var) -> Var:
    name = d.pick("sum sum sum prod mean max min any all count_nonzero argmax argmin")
    require(x.value.size or name != "mean")
    x = ranked(d, x)
    axis: Any = d.axis(x) if name.startswith("arg") else d.axes(x, d.form.choice([1, 1, 2]))
    return d.trace.op(name, x, axis=None if d.chance(0.1) else axis, keepdims=d.chance(0.5))


def or_harsh(d: Draw, x: Var) -> Var:
    """`x`, or often a harsh input in its place, since few steps make one."""
    return d.harsh(x.value.shape, x.value.dtype) if d.chance(0.6) else x


def statistic(d: Draw, x: Var) -> Var:
    name, x = d.pick("var var std median quantile"), or_harsh(d, ranked(d, x))
    require(x.value.size and (kind(x) != "c" or name in ("var", "std")))
    axis = None if d.chance(0.2) else d.axes(x, d.form.choice([1, 1, 2]))
    options: dict[str, Any] = {"axis": axis, "keepdims": d.chance(0.5)}
    if name == "quantile":
        return d.trace.op(name, x, d.size.choice([0.0, 0.3, 0.5, 1.0]), **options)
    if name != "median":
        options["correction"] = d.size.randint(0, 1)
    return d.trace.op(name, x, **options)


def wide_range(d: Draw, x: Var) -> Var:
    """A product or a norm of elements whose partial results could overflow or vanish."""
    name, x = d.pick("prod cumulative_prod linalg.vector_norm"), ranked(d, x)
    x = d.powers(x.value.shape, x.value.dtype if kind(x) == "f" else "float32")
    options = {"ord": d.form.choice([2, 2, 3])} if "norm" in name else {}
    return d.trace.op(name, x, axis=d.axis(x), **options)


def convolve(d: Draw, x: Var) -> Var:
    name, x = d.pick("convolve correlate"), or_harsh(d, x if x.value.ndim == 2 else flat(d, x))
    require(kind(x) != "b" and x.value.size < 10_000)
    is_long = x.value.ndim == 1 and d.chance(0.3)
    shape = (d.size.randint(100, 300),) if is_long else d.shape(x.value.ndim, False)
    require(x.value.size and all(shape))
    taps, mode = or_harsh(d, d.like(x, shape)), d.pick("full same valid")
    gaps = np.subtract(x.value.shape, shape)
    require(mode != "valid" or gaps.min() >= 0 or gaps.max() <= 0)
    method = d.pick("auto auto direct fft" if kind(x) in "fc" else "auto")
    return d.trace.op(name, x, taps, mode=mode, method=method)


def against_rows(d: Draw, x: Var) -> Var:
    """Uses the totals of its own rows, which a kernel may find on its way."""
    x, op = ranked(d, x), d.trace.op
    axis = tuple(range(-min(d.form.choice([1, 1, 1, 2]), x.value.ndim), 0))
    for _ in range(d.form.choice([1, 1, 2, 4])):
        total = op(
            d.pick("sum max min"), d.like(x) if d.chance(0.2) else x, axis=axis, keepdims=True
        )
        x = op(d.pick("add maximum minimum"), x, total)
    return x


def scan(d: Draw, x: Var) -> Var:
    name, x = d.pick("sum sum prod max min"), ranked(d, x)
    axis = d.axis(x)
    options: dict[str, Any] = {"reverse": d.chance(0.3)}
    form = d.pick("plain plain exclusive include_initial segments")
    if form == "segments":
        require(x.value.shape[axis] < 3 * SLOW)
    if form != "plain":
        options[form] = d.mask(x.value.shape) if form == "segments" else True
    return d.trace.op(f"cumulative_{name}", x, axis=axis, **options)


def order(d: Draw, x: Var) -> Var:
    name = d.pick("sort sort argsort argsort sort_by_key top_k searchsorted isin unique_all")
    x, op = ranked(d, x), d.trace.op
    axis = d.axis(x)
    if name == "searchsorted":
        return op(name, op("sort", flat(d, d.like(x))), x, side=d.pick("left right"))
    if name == "isin":
        return op(name, x, d.input((d.side(),), x.value.dtype))
    if name == "unique_all":
        return d.form.choice(d.trace.ops(name, x))
    if name == "top_k":
        k = d.size.randint(0, x.value.shape[axis])
        return d.form.choice(d.trace.ops(name, x, k, axis=axis))
    keys = [d.input(x.value.shape, d.dtype())] if name == "sort_by_key" else []
    return op(name, x, *keys, axis=axis, descending=d.chance(0.4))


def index(d: Draw, x: Var) -> tuple[Any, ...]:
    """An index with one or two arrays in it."""
    shape, axes = x.value.shape, d.axes(x, d.form.choice([1, 1, 2]))
    count = d.size.choice([d.side(), shape[axes[0]]])
    return tuple(d.indices((count,), n) if k in axes else d.slice(n) for k, n in enumerate(shape))


def gather(d: Draw, x: Var) -> Var:
    name, x = d.pick("take take_along_axis getitem"), ranked(d, x)
    if name == "getitem":
        return d.trace.op(name, x, index(d, x))
    axis, shape = d.axis(x), list(x.value.shape)
    length, shape[axis] = shape[axis], d.size.choice([d.side(), shape[axis]])
    at = d.indices((shape[axis],) if name == "take" else tuple(shape), length)
    return d.trace.op(name, x, at, axis=axis)


def scatter(d: Draw, x: Var) -> Var:
    name, x = d.pick("setitem scatter_add scatter_add scatter_max scatter_min"), ranked(d, x)
    key = index(d, x)
    shape = x.value[tuple(k.value if isinstance(k, Var) else k for k in key)].shape
    return d.trace.op(name, x, key, d.scalar(x) if d.chance(0.2) else d.like(x, shape))


def assign(d: Draw, x: Var) -> Var:
    key, way = d.key(x), d.pick("scalar array itself")
    if way == "itself":
        return d.trace.op("setitem", x, key, d.trace.op("flip", d.trace.op("getitem", x, key)))
    value = d.scalar(x) if way == "scalar" else d.like(x, x.value[key].shape)
    return d.trace.op("setitem", x, key, value)


def masked(d: Draw, x: Var) -> Var:
    name, x = d.pick("getitem getitem setitem nonzero"), ranked(d, x)
    if name == "nonzero":
        return d.trace.op(name, x)
    if d.chance(0.5):
        key: tuple[Any, ...] = (d.trace.op("greater", x, d.scalar(x)),)
    else:
        axis = d.axis(x) % x.value.ndim
        key = (*[slice(None)] * axis, d.mask((x.value.shape[axis],)))
    return d.trace.op(name, x, key, *([d.scalar(x)] if name == "setitem" else []))


def tally(d: Draw, x: Var) -> Var:
    bins = d.size.choice([1, 2, 8, 64, 8192])
    if kind(x) == "i" and d.chance(0.6):
        bins = min(bins, np.iinfo(x.value.dtype).max)
        return d.trace.op("bincount", flat(d, d.trace.op("remainder", x, bins)), length=bins)
    # NumPy computes the edges of `f16` in `f16`.
    require(kind(x) in "if" and x.value.dtype != np.float16)
    return d.trace.op("histogram", x, bins=bins, range=(-8.0, d.size.choice([8.0, 24.0])))


def product(d: Draw, x: Var) -> Var:
    name, x = d.pick("matmul matmul vecdot einsum einsum"), ranked(d, x)
    shape = x.value.shape
    if name == "vecdot":
        return d.trace.op(name, x, d.like(x), axis=d.axis(x))
    side = d.side() if x.value.size < 10_000 else d.size.randint(1, 5)
    if name == "matmul":
        if len(shape) > 1 and shape[-2] < SLOW and d.chance(0.3):
            return d.trace.op(name, x, d.trace.op("getitem", x, (..., 0, slice(None))))
        return d.trace.op(name, x, d.like(x, (shape[-1], side)))
    left = "abcde"[: len(shape)]
    lengths = dict(zip(left, shape, strict=True)) | {"z": side}
    right = d.size.sample([*d.size.sample(left, min(len(left), 2)), "z"], min(len(left), 2) + 1)
    kept = d.size.sample(list(lengths), d.form.randint(0, len(left)))
    y = d.like(x, tuple(lengths[label] for label in right))
    return d.trace.op(name, f"{left},{''.join(right)}->{''.join(kept)}", x, y)


def transform(d: Draw, x: Var) -> Var:
    name = d.pick("fft ifft irfft hfft" if kind(x) == "c" else "fft ifft rfft ihfft")
    x = ranked(d, x)
    axis, norm = d.axis(x), d.pick("backward ortho forward")
    # Each length is a kernel of its own, so the formula chooses it.
    n = d.form.choice([1, 2, 3, 4, 6, 8, 15, 16, 37])
    if x.value.shape[axis] > 500:
        n = d.form.choice([1000, 1031, 2048, 8192])
    return d.trace.op(f"fft.{name}", x, n=n, axis=axis, norm=norm)


def transform_axes(d: Draw, x: Var) -> Var:
    name = d.pick("fftn ifftn irfftn" if kind(x) == "c" else "fftn ifftn rfftn")
    x = or_harsh(d, ranked(d, x, 2))
    axes = d.axes(x, d.form.choice([2, 2, 3]))
    lengths = tuple(d.form.choice([2, 3, 4, 6, 8, 15]) for _ in axes)
    return d.trace.op(f"fft.{name}", x, s=lengths, axes=axes, norm=d.pick("backward ortho forward"))


MOVES: dict[Callable[[Draw, Var], Var], float] = {
    unary: 3,
    binary: 8,
    ternary: 2,
    function: 2,
    cast: 3,
    view: 8,
    rearrange: 3,
    reduce: 4,
    statistic: 1.5,
    wide_range: 0.5,
    against_rows: 1.5,
    scan: 2,
    order: 2,
    gather: 2,
    scatter: 1.5,
    assign: 2,
    masked: 1,
    tally: 0.7,
    product: 1.5,
    convolve: 1,
    transform: 0.5,
    transform_axes: 0.3,
}
