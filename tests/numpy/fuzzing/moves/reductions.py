"""Reductions, scans, statistics and normalisations."""

import math
from typing import Any

import numpy as np

from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import (
    SLOW,
    cropped,
    filled,
    flat,
    kind,
    matrix,
    moves,
    numbers,
    or_harsh,
    ranked,
    real,
)


def over(d: Draw, x: Var) -> dict[str, Any]:
    """The options of a reduction."""
    axis = None if d.chance(0.15) else d.axes(x, d.form.choice([1, 1, 2]))
    return {"axis": axis, "keepdims": d.chance(0.5)}


def with_gaps(d: Draw, x: Var) -> Var:
    return d.op("where", d.mask(x.value.shape), x, math.nan) if kind(x) == "f" else x


@moves(4, "sum sum sum prod mean max min any all count_nonzero argmax argmin")
def reduce(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x) if name == "mean" else ranked(d, x)
    options = over(d, x)
    if name.startswith("arg") and options["axis"]:
        options["axis"] = d.axis(x)
    return d.op(name, x, **options)


@moves(0.8, "nansum nanmean nanmax nanmin")
def reduce_numbers(d: Draw, x: Var, name: str) -> Var:
    x = with_gaps(d, filled(d, x))
    return d.op(name, x, **over(d, x))


@moves(1.3, "var var std nanvar nanstd")
def spread(d: Draw, x: Var, name: str) -> Var:
    x = (with_gaps if name.startswith("nan") else or_harsh)(d, filled(d, x))
    return d.op(name, x, correction=d.size.randint(0, 1), **over(d, x))


@moves(1, "median quantile nanmedian nanquantile")
def order_statistic(d: Draw, x: Var, name: str) -> Var:
    x = (with_gaps if name.startswith("nan") else or_harsh)(d, real(d, filled(d, x)))
    q = [d.size.choice([0.0, 0.3, 0.5, 1.0, (0.25, 0.9)])] if name.endswith("quantile") else []
    return d.op(name, x, *q, **over(d, x))


@moves(0.5, "prod cumulative_prod linalg.vector_norm")
def wide_range(d: Draw, x: Var, name: str) -> Var:
    """A product or a norm of elements whose partial results could overflow or vanish."""
    x = ranked(d, x)
    x = d.powers(x.value.shape, x.value.dtype if kind(x) == "f" else "float32")
    options = {"ord": d.form.choice([2, 2, 3])} if "norm" in name else {}
    return d.op(name, x, axis=d.axis(x), **options)


@moves(0.3, "linalg.vector_norm")
def norm(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x)
    return d.op(name, x, ord=d.form.choice([1, 2, math.inf]), **over(d, x))


@moves(1.5, "sum max min")
def against_rows(d: Draw, x: Var, name: str) -> Var:
    """Uses the totals of its own rows, which a kernel may find on its way."""
    x = ranked(d, x)
    axis = tuple(range(-min(d.form.choice([1, 1, 1, 2]), x.value.ndim), 0))
    for _ in range(d.form.choice([1, 1, 2, 4])):
        total = d.op(name, d.like(x) if d.chance(0.2) else x, axis=axis, keepdims=True)
        x, name = d.op(d.pick("add maximum minimum"), x, total), d.pick("sum max min")
    return x


@moves(1.5, "softmax log_softmax logsumexp layer_norm rms_norm")
def normalise(d: Draw, x: Var, name: str) -> Var:
    x = real(d, filled(d, x))
    if name == "logsumexp":
        return d.op(name, x, **over(d, x))
    axis = -1 if d.chance(0.5) else d.axes(x, d.form.choice([1, 1, 2]))
    options = {"eps": d.size.choice([1e-5, 0.5])} if name.endswith("norm") else {}
    return d.op(name, x, axis=axis, **options)


@moves(2, "sum sum prod max min", "cumulative_")
def scan(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    axis = d.axis(x)
    options: dict[str, Any] = {"reverse": d.chance(0.3)}
    form = d.pick("plain plain exclusive include_initial segments")
    if form == "segments":
        require(x.value.shape[axis] < 3 * SLOW)
    if form != "plain":
        options[form] = d.mask(x.value.shape) if form == "segments" else True
    return d.op(name, x, axis=axis, **options)


@moves(1.2, "sum prod min max mean", "segment_")
def segments(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    x = real(d, x) if name in ("segment_min", "segment_max") else x
    count = d.size.choice([1, 3, 8, 100])
    ids = d.indices(x.value.shape[: d.form.choice([1, 1, 2])], count, signed=False)
    return d.op(name, x, ids, count)


@moves(0.6, "bincount")
def bincount(d: Draw, x: Var, name: str) -> Var:
    bins, x = d.size.choice([1, 2, 8, 64, 8192]), flat(d, x)
    if kind(x) == "i" and d.chance(0.6):
        bins = min(bins, np.iinfo(x.value.dtype).max)
        return d.op(name, d.op("remainder", x, bins), length=bins)
    return d.op(name, d.indices(x.value.shape, bins, signed=False), length=bins, weights=x)


@moves(0.9, "histogram histogram histogram_bin_edges histogram2d")
def histogram(d: Draw, x: Var, name: str) -> Var:
    """The widths of the bins are powers of two, so every edge is exact."""
    bins, span = d.size.choice([1, 2, 8, 64, 8192]), (-8.0, d.size.choice([8.0, 24.0]))
    if name == "histogram" and d.chance(0.4):
        return d.op(name, d.input(x.value.shape, "float32"), bins=bins, range=span, weights=x)
    x = numbers(d, real(d, x))
    # NumPy computes the edges of `f16` in `f16`.
    require(kind(x) == "i" or x.value.itemsize > 2)
    if name == "histogram2d":
        x = flat(d, x)
        return d.op(name, x, d.like(x), bins=[min(bins, 64), 4], range=[span, (-8.0, 8.0)])
    return d.op(name, x, bins=bins, range=span)


@moves(0.3, "average")
def average(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x)
    axis = d.axis(x)
    shape = x.value.shape if d.chance(0.5) else (x.value.shape[axis],)
    weights = d.trace.variable(d.rng.integers(1, 5, shape, "int32"))
    return d.op(name, x, axis=axis, weights=weights, keepdims=d.chance(0.5))


@moves(0.6, "cov corrcoef")
def covariance(d: Draw, x: Var, name: str) -> Var:
    rowvar = d.chance(0.5)
    x = cropped(d, matrix(d, x), *((40, 2000) if rowvar else (2000, 40)))
    # NumPy takes a single row for one variable, whatever `rowvar` says.
    require(len(x.value) > 1)
    return d.op(name, x, rowvar=rowvar)
