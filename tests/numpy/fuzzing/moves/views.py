"""Views and rearrangements."""

from program import Var

from ..bounds.call import require
from ..draw import Draw
from .common import filled, flat, moves, ranked


@moves(2.5, "getitem")
def sliced(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, x, d.key(x))


@moves(1.2, "flip")
def flipped(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, x, axis=d.axes(x, d.form.randint(1, 2)))


@moves(2.8, "permute_dims permute_dims permute_dims permute_dims matrix_transpose moveaxis")
def transposed(d: Draw, x: Var, name: str) -> Var:
    if name == "permute_dims":
        return d.op(name, x, d.axes(x, x.value.ndim))
    x = ranked(d, x, 2)
    return d.op(name, x, d.axis(x), d.axis(x)) if name == "moveaxis" else d.op(name, x)


@moves(1.4, "broadcast_to broadcast_to broadcast_to broadcast_to broadcast_arrays meshgrid")
def broadcast(d: Draw, x: Var, name: str) -> Var:
    if name == "meshgrid":
        return d.op(name, flat(d, x), d.like(x, (d.side(),)), indexing=d.pick("xy ij"))
    shape = (d.size.randint(1, 4), *(3 if n == 1 else n for n in x.value.shape))
    return d.op(name, x, shape if name == "broadcast_to" else d.like(x, shape))


@moves(1, "reshape")
def reshaped(d: Draw, x: Var, name: str) -> Var:
    sides = d.size.sample(x.value.shape, x.value.ndim)
    if len(sides) > 1 and d.chance(0.5):
        sides[:2] = [sides[0] * sides[1]]
    return d.op(name, x, tuple(sides))


@moves(0.6, "flatten squeeze expand_dims unstack")
def other_rank(d: Draw, x: Var, name: str) -> Var:
    if name in ("flatten", "squeeze"):
        return d.op(name, x)
    x = ranked(d, x)
    axis = d.axis(x)
    require(name == "expand_dims" or 0 < x.value.shape[axis] <= 5)
    return d.op(name, x, axis=axis)


@moves(1, "linalg.diagonal")
def diagonal(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, ranked(d, x, 2), offset=d.size.randint(-2, 2))


@moves(1, "sliding_window_view")
def windows(d: Draw, x: Var, name: str) -> Var:
    x = filled(d, x)
    axes, step, gap = d.axes(x, d.form.randint(1, 2)), d.size.randint(1, 3), d.size.randint(1, 2)
    sizes = tuple(d.size.randint(1, min((x.value.shape[k] - 1) // gap + 1, 5)) for k in axes)
    return d.op(name, x, sizes, axis=axes, step=step, dilation=gap)


@moves(0.8, "concat concat stack")
def joined(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    return d.op(name, d.form.sample([x, d.like(x), x], d.form.randint(2, 3)), axis=d.axis(x))


@moves(0.8, "roll roll roll roll fft.fftshift fft.ifftshift")
def rolled(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    axes = d.axes(x, d.form.randint(1, 2))
    if name == "roll":
        return d.op(name, x, tuple(d.size.randint(-40, 40) for _ in axes), axis=axes)
    return d.op(name, x, axes=axes)


@moves(1.3, "pad pad tile repeat diff")
def resized(d: Draw, x: Var, name: str) -> Var:
    x = ranked(d, x)
    if name == "pad":
        widths = [(d.size.randint(0, 3), d.size.randint(0, 3)) for _ in x.value.shape]
        return d.op(name, x, widths, mode=d.pick("constant edge wrap reflect symmetric"))
    if name == "tile":
        return d.op(name, x, (d.size.randint(1, 2), d.size.randint(1, 3)))
    if name == "repeat":
        return d.op(name, x, d.size.randint(1, 3), axis=d.axis(x))
    return d.op(name, x, n=d.form.choice([1, 1, 2]), axis=d.axis(x))


@moves(0.5, "tril triu")
def triangle(d: Draw, x: Var, name: str) -> Var:
    return d.op(name, ranked(d, x, 2), k=d.size.randint(-2, 2))
