"""Products of arrays: contractions, attention, convolution layers and sparse matrices."""

import math
from typing import Any

import numpy as np

from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import SLOW, cropped, filled, flat, matrices, matrix, moves, numbers, ranked, real


def new_side(d: Draw, x: Var) -> int:
    return d.side() if x.value.size < 10_000 else d.size.randint(1, 5)


@moves(0.8, "matmul")
def matmul(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    shape = x.value.shape
    if len(shape) > 1 and shape[-2] < SLOW and d.chance(0.3):
        return d.op(name, x, d.op("getitem", x, (..., 0, slice(None))))
    return d.op(name, x, d.like(x, (shape[-1], new_side(d, x))))


@moves(0.6, "einsum")
def einsum(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    left = "abcde"[: x.value.ndim]
    lengths = dict(zip(left, x.value.shape, strict=True)) | {"z": new_side(d, x)}
    right = d.size.sample([*d.size.sample(left, min(len(left), 2)), "z"], min(len(left), 2) + 1)
    kept = d.size.sample(list(lengths), d.form.randint(0, len(left)))
    y = d.like(x, tuple(lengths[label] for label in right))
    return d.op(name, f"{left},{''.join(right)}->{''.join(kept)}", x, y)


@moves(0.7, "vecdot tensordot linalg.trace")
def contraction(d: Draw, x: Var, name: str) -> Var:
    if name == "linalg.trace":
        return d.op(name, ranked(d, x, 2), offset=d.size.randint(-2, 2))
    x = ranked(d, x)
    if name == "vecdot":
        return d.op(name, x, d.like(x), axis=d.axis(x))
    axes = d.axes(x, d.form.randint(1, 2))
    y = d.like(x, (new_side(d, x), *(x.value.shape[k] for k in axes)))
    return d.op(name, x, y, axes=(axes, tuple(range(1, len(axes) + 1))))


@moves(0.4, "linalg.outer kron")
def outer(d: Draw, x: Var, name: str) -> Var:
    x = x if name == "kron" else flat(d, x)
    y = d.like(x, tuple(d.size.randint(1, 3) for _ in x.value.shape))
    return d.op(name, *d.form.sample([x, y], 2))


@moves(0.3, "linalg.cross")
def cross(d: Draw, x: Var, name: str) -> Var:
    x = cropped(d, numbers(d, ranked(d, x)), 3)
    return d.op(name, x, d.like(x), axis=-1)


@moves(0.8, "attention")
def attention(d: Draw, x: Var, name: str) -> Var:
    """`x` is the queries, or the keys and perhaps the values too."""
    x = cropped(d, matrices(d, real(d, x)), 300, 70)
    *stack, _, features = x.value.shape
    other = d.like(x, (*stack[d.size.randint(0, 1) :], d.side() + 1, features))
    q, k = d.form.sample([x, other], 2)
    v = k if d.chance(0.3) else d.like(x, (*k.value.shape[:-1], d.side() + 1))
    mask = [d.mask((q.value.shape[-2], k.value.shape[-2]))] if d.chance(0.3) else []
    options = {"scale": 2.0**-6} if d.chance(0.7) else {}
    return d.op(name, q, k, v, *mask, causal=d.chance(0.3), **options)


@moves(1, "conv conv_transpose")
def layer(d: Draw, x: Var, name: str) -> Var:
    x = numbers(d, filled(d, x, d.form.choice([3, 3, 4])))
    _, channels, *lengths = x.value.shape
    require(channels < SLOW and x.value.size < 20_000)
    groups = d.size.choice([n for n in (1, 1, 2, channels) if channels % n == 0])
    results, stride, gap = d.size.randint(1, 4), d.size.randint(1, 3), d.size.randint(1, 2)
    taps = [d.size.randint(1, min((n - 1) // gap + 1, 4)) for n in lengths]
    padding = d.size.choice([0, 1, "same"])
    options = {"stride": stride, "padding": padding, "dilation": gap, "groups": groups}
    if name == "conv":
        return d.op(name, x, d.like(x, (groups * results, channels // groups, *taps)), **options)
    require(padding != 1 or min(lengths) > 2)
    options["output_padding"] = 0 if padding == "same" else d.size.randrange(stride)
    return d.op(name, x, d.like(x, (channels, results, *taps)), **options)


def sparse_matrix(d: Draw, x: Var) -> list[Any]:
    """The arrays and the shape of a sparse matrix whose stored values are the elements of `x`."""
    data, rows = flat(d, x), d.side() + 1
    count = data.value.size
    columns = math.ceil(d.size.choice([1, 2, 5]) * max(count, 1) / rows)
    row, column = np.divmod(np.sort(d.rng.choice(rows * columns, count, replace=False)), columns)
    pattern = [column, np.searchsorted(row, np.arange(rows + 1))]
    return [data, *(d.trace.variable(part.astype("int32")) for part in pattern), (rows, columns)]


@moves(1.3, "from_arrays matmul matmul transpose diagonal to_dense scale", "csr_")
def sparse(d: Draw, x: Var, name: str) -> Var:
    x = numbers(d, x)
    a = sparse_matrix(d, x)
    if name == "csr_matmul":
        columns = a[-1][1]
        return d.op(name, *a, d.like(x, (columns,) if d.chance(0.5) else (columns, d.side())))
    if name == "csr_diagonal":
        return d.op(name, *a, k=d.size.randint(-2, 2))
    return d.op(name, *a, *([d.scalar(x)] if name == "csr_scale" else []))


@moves(0.4, "csr_from_dense csr_from_triplets")
def to_sparse(d: Draw, x: Var, name: str) -> Var:
    x = numbers(d, x)
    if name == "csr_from_dense":
        return d.op(name, matrix(d, x))
    x, shape = flat(d, x), (d.side() + 1, d.side() + 1)
    return d.op(name, x, *(d.indices(x.value.shape, n, signed=False) for n in shape), shape)
