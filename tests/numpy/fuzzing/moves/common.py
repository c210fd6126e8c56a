"""The table of moves, and the steps that fit an operand to an operation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from program import Var

from ..bounds.call import kind_of, require
from ..draw import Draw

Function = Callable[[Draw, Var, str], Var]
# The oracle computes some functions one element at a time.
SLOW = 200


@dataclass(frozen=True)
class Move:
    function: Function
    name: str

    def __call__(self, d: Draw, x: Var) -> Var:
        return self.function(d, x, self.name)


MOVES: dict[Move, float] = {}


def moves(weight: float, names: str, prefix: str = "") -> Callable[[Function], Function]:
    """Adds a move for each name. They share the weight, and a repeated name gets more of it."""

    def add(function: Function) -> Function:
        for name in names.split():
            move = Move(function, prefix + name)
            MOVES[move] = MOVES.get(move, 0) + weight / len(names.split())
        return function

    return add


def kind(x: Var) -> str:
    return kind_of(x.value.dtype)


def ranked(d: Draw, x: Var, rank: int = 1) -> Var:
    missing = rank - x.value.ndim
    return d.op("getitem", x, (*[None] * missing, ...)) if missing > 0 else x


def filled(d: Draw, x: Var, rank: int = 1) -> Var:
    """`x` with at least this rank, for an operation that needs an element."""
    require(x.value.size)
    return ranked(d, x, rank)


def flat(d: Draw, x: Var) -> Var:
    return x if x.value.ndim == 1 else d.op("reshape", x, (x.value.size,))


def cropped(d: Draw, x: Var, *most: int) -> Var:
    """`x` with its last axes cut to at most these lengths."""
    if all(n <= limit for n, limit in zip(x.value.shape[::-1], most[::-1], strict=False)):
        return x
    return d.op("getitem", x, (..., *map(slice, most)))


def matrices(d: Draw, x: Var) -> Var:
    """`x` as one matrix or a stack. A vector is folded, since one row would test little."""
    require(x.value.size)
    if x.value.ndim > 1:
        return x
    rows = math.isqrt(x.value.size)
    columns = x.value.size // rows
    return d.op("reshape", cropped(d, ranked(d, x), rows * columns), (rows, columns))


def matrix(d: Draw, x: Var) -> Var:
    x = matrices(d, x)
    return x if x.value.ndim == 2 else d.op("reshape", x, (-1, x.value.shape[-1]))


def real(d: Draw, x: Var) -> Var:
    return d.op(d.pick("real imag"), x) if kind(x) == "c" else x


def numbers(d: Draw, x: Var) -> Var:
    return d.op("astype", x, "int32") if kind(x) == "b" else x


def inexact(d: Draw, x: Var) -> Var:
    return x if kind(x) in "fc" else d.op("astype", x, "float32")


def floats(d: Draw, x: Var) -> Var:
    return inexact(d, real(d, x))


def at_least_single(d: Draw, x: Var) -> Var:
    """`x` as floats or complex numbers of at least 32 bits."""
    is_kept = kind(x) in "fc" and x.value.itemsize >= 4
    return x if is_kept else d.op("astype", x, "float32")


def or_harsh(d: Draw, x: Var) -> Var:
    """`x`, or often a harsh input in its place, since few steps make one."""
    return d.harsh(x.value.shape, x.value.dtype) if d.chance(0.6) else x
