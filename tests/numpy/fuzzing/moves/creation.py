"""Operations that make arrays, and random draws. Each new array is combined with `x`."""

import math
from typing import Any

import numpy as np

from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import at_least_single, filled, floats, kind, moves, ranked, real


def combined(d: Draw, x: Var, made: Var) -> Var:
    return d.op(d.pick("add add multiply maximum"), *d.form.sample([x, made], 2))


def float_dtype(x: Var) -> str:
    return x.value.dtype.name if kind(x) == "f" else "float32"


def seed(d: Draw) -> tuple[int, int]:
    """A seed and the number of the draw."""
    return int(d.rng.integers(2**63)), int(d.rng.integers(5))


@moves(0.8, "full zeros ones empty full_like zeros_like ones_like empty_like")
def constant(d: Draw, x: Var, name: str) -> Var:
    value = [d.scalar(x)] if name.startswith("full") else []
    if name.endswith("like"):
        made = d.op(name, x, *value)
    else:
        made = d.op(name, x.value.shape, *value, dtype=x.value.dtype.name)
    if d.chance(0.5):
        return combined(d, x, made)
    key = d.key(x)
    return d.op("setitem", made, key, d.op("getitem", x, key))


@moves(0.7, "arange eye linspace fft.fftfreq fft.rfftfreq signal.get_window")
def sequence(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x, 2 if name == "eye" else 1)
    n, dtype = x.value.shape[-1], float_dtype(x)
    if name == "eye":
        made = d.op(name, *x.value.shape[-2:], k=d.size.randint(-2, 2), dtype=x.value.dtype.name)
    elif name == "arange":
        start, step = d.size.randint(-9, 9), d.size.choice([1, 3, -2])
        made = d.op(name, start, start + n * step, step, dtype=d.form.choice(["int32", dtype]))
    elif name == "linspace":
        made = d.op(name, -2.0, 7.5, n, endpoint=d.chance(0.5), dtype=dtype)
    elif name == "signal.get_window":
        made = d.op(name, d.pick("hann bartlett blackman"), n, fftbins=d.chance(0.5), dtype=dtype)
    else:
        made = d.op(name, n if name == "fft.fftfreq" else 2 * n - 1, d=0.125, dtype=dtype)
    return combined(d, x, made)


@moves(0.15, "random.sobol")
def sobol(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x, 2)
    require(x.value.shape[-1] <= 40)
    options = {"scramble": False, "start": d.size.randint(0, 9)}
    return combined(d, x, d.op(name, *seed(d), *x.value.shape[-2:], **options))


@moves(0.7, "binomial lognormal choice categorical", "random.")
def certain_draw(d: Draw, x: Var, name: str) -> Var:
    """A draw whose parameters come from `x` and leave one outcome."""
    x = filled(d, x)
    if name == "random.binomial":
        trials = d.op("remainder", d.op("astype", real(d, x), "int32"), 100)
        return d.op(name, *seed(d), trials, d.op("astype", d.mask(x.value.shape), "float32"))
    if name == "random.lognormal":
        x = at_least_single(d, real(d, x))
        return d.op(name, *seed(d), x, 0, dtype=x.value.dtype.name)
    axis = d.axis(x)
    length = x.value.shape[axis]
    if name == "random.choice":
        p = d.trace.variable(np.float32(np.arange(length) == d.rng.integers(length)))
        return d.op(name, *seed(d), x, (d.side(),), p=p, axis=axis)
    scores = d.rng.random(x.value.shape)
    is_best = d.trace.variable(scores == scores.max(axis, keepdims=True))
    return d.op(name, *seed(d), d.op("where", is_best, floats(d, x), -math.inf), axis=axis)


def parameters(d: Draw, x: Var, sampler: str) -> list[Any]:
    """The arguments of a draw in the shape of `x`. Those that may be arrays come from `x`."""
    shape = x.value.shape
    plain = {
        "uniform": [shape],
        "normal": [shape],
        "integers": [-5, 1000, shape],
        "bernoulli": [0.4, shape],
        "permutation": [shape[-1]],
    }
    if sampler in plain:
        return plain[sampler]
    counts = d.op("remainder", d.op("astype", real(d, x), "int32"), 40)
    positive = d.op("add", counts, 0.5)
    if sampler == "binomial":
        return [counts, d.op("multiply", positive, 2.0**-6)]
    return [positive] if sampler == "poisson" else [positive, 2.0]


@moves(1, "uniform normal integers bernoulli permutation gamma beta poisson binomial", "random.")
def repeated_draw(d: Draw, x: Var, name: str) -> Var:
    """Keeps the elements of `x` where a fused draw equals a stored one, which is everywhere."""
    x = ranked(d, x)
    args = parameters(d, x, name.removeprefix("random."))
    key = tuple(map(d.slice, x.value.shape[-1:] if "permutation" in name else x.value.shape))
    is_same = d.op("drawn_twice", name, *seed(d), *args, key=(..., *key))
    return d.op("where", is_same, d.op("getitem", x, (..., *key)), d.scalar(x))
