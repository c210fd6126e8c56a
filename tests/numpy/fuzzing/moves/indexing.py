"""Gathers, scatters, masks, sorts and searches."""

from typing import Any

import numpy as np

from program import Var, value_of

from ..draw import Draw
from .common import filled, flat, moves, ranked, real


def index(d: Draw, x: Var) -> tuple[Any, ...]:
    """An index with one or two arrays in it."""
    shape, axes = x.value.shape, d.axes(x, d.form.choice([1, 1, 2]))
    count = d.size.choice([d.side(), shape[axes[0]]])
    return tuple(d.indices((count,), n) if k in axes else d.slice(n) for k, n in enumerate(shape))


@moves(2, "take take_along_axis getitem")
def gather(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    if name == "getitem":
        return d.op(name, x, index(d, x))
    axis, shape = d.axis(x), list(x.value.shape)
    length, shape[axis] = shape[axis], d.size.choice([d.side(), shape[axis]])
    at = d.indices((shape[axis],) if name == "take" else tuple(shape), length)
    return d.op(name, x, at, axis=axis)


@moves(1.8, "setitem scatter_add scatter_add scatter_add_unordered scatter_max scatter_min")
def scatter(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    key = index(d, x)
    shape = x.value[value_of(key)].shape
    return d.op(name, x, key, d.scalar(x) if d.chance(0.2) else d.like(x, shape))


@moves(2, "setitem")
def assign(d: Draw, x: Var, name: str) -> Var:
    key, way = d.key(x), d.pick("scalar array itself")
    if way == "itself":
        return d.op(name, x, key, d.op("flip", d.op("getitem", x, key)))
    return d.op(name, x, key, d.scalar(x) if way == "scalar" else d.like(x, x.value[key].shape))


@moves(0.8, "dynamic_slice dynamic_assign")
def dynamic(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x)
    axis, shape = d.axis(x), list(x.value.shape)
    length = d.size.randint(1, shape[axis])
    start = d.indices((), shape[axis] - length + 1, signed=False)
    shape[axis] = length
    window = length if name == "dynamic_slice" else d.like(x, tuple(shape))
    return d.op(name, x, start, window, axis=axis)


@moves(0.8, "getitem getitem setitem")
def masked(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    if d.chance(0.5):
        key: tuple[Any, ...] = (d.op("greater", x, d.scalar(x)),)
    else:
        axis = d.axis(x) % x.value.ndim
        key = (*[slice(None)] * axis, d.mask((x.value.shape[axis],)))
    return d.op(name, x, key, *([d.scalar(x)] if name == "setitem" else []))


@moves(0.2, "repeat")
def repeat_by(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    axis = d.axis(x)
    return d.op(name, x, d.indices((x.value.shape[axis],), 4, signed=False), axis=axis)


@moves(0.8, "nonzero nonzero unique_all unique_values unique_counts unique_inverse")
def search_all(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, ranked(d, x))


@moves(1.2, "sort sort argsort argsort sort_by_key")
def order(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    keys = [d.input(x.value.shape, d.dtype())] if name == "sort_by_key" else []
    return d.op(name, x, *keys, axis=d.axis(x), descending=d.chance(0.4))


@moves(0.2, "lexsort")
def lexsort(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    return d.op(name, d.form.sample([x, d.input(x.value.shape, d.dtype())], 2), axis=d.axis(x))


@moves(0.7, "top_k sorted_partition sorted_argpartition")
def select(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    axis = d.axis(x)
    return d.op(name, x, d.size.randrange(x.value.shape[axis] + (name == "top_k")), axis=axis)


@moves(0.7, "searchsorted isin digitize")
def search(d: Draw, x: Var, name: str) -> Var:
    if name == "searchsorted":
        return d.op(name, d.op("sort", flat(d, d.like(x))), x, side=d.pick("left right"))
    if name == "isin":
        return d.op(name, x, d.input((d.side(),), x.value.dtype), invert=d.chance(0.3))
    x = real(d, x)
    edges = np.unique(d.rng.integers(-9, 10, d.side())).astype("float32")
    bins = d.trace.variable(edges)
    return d.op(name, x, d.op("flip", bins) if d.chance(0.3) else bins, right=d.chance(0.5))
