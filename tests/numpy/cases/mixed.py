"""Random programs that mix dtypes, every rearrangement and every exact reduction."""

from functools import partial

from program import Case, Var

from .data import Cases, Rng, spread
from .views import random_key

SIDES = [1, 2, 3, 4, 5, 8, 17, 32, 45, 64, 130]
MOST_ELEMENTS = 300_000


def same_shape(rng: Rng, pool: list[Var], x: Var) -> Var:
    fitting = [var for var in pool if var.value.shape == x.value.shape]
    return fitting[rng.integers(len(fitting))]


def random_axes(rng: Rng, rank: int) -> tuple[int, ...]:
    return tuple(int(a) for a in rng.permutation(rank)[: rng.integers(1, rank + 1)])


def rearranged(rng: Rng, c: Case, pool: list[Var], x: Var) -> Var:
    shape, rank = x.value.shape, x.value.ndim
    axis, axes = int(rng.integers(rank)), random_axes(rng, rank)
    widths = tuple((int(a), int(b)) for a, b in rng.integers(0, 7, (rank, 2)))
    mode = str(rng.choice(["constant", "edge", "wrap", "reflect", "symmetric"]))
    shifts = tuple(int(s) for s in rng.integers(-200, 200, len(axes)))
    moves = [
        partial(c.op, "permute_dims", x, tuple(int(a) for a in rng.permutation(rank))),
        partial(c.op, "getitem", x, random_key(rng, shape)),
        partial(c.op, "reshape", x, tuple(int(n) for n in rng.permutation(shape))),
        partial(c.op, "flip", x, axis=axes),
        partial(c.op, "pad", x, widths, mode=mode),
        partial(c.op, "roll", x, shifts, axis=axes),
        partial(c.op, "concat", [x, same_shape(rng, pool, x)], axis=axis),
        partial(c.op, "stack", [same_shape(rng, pool, x), x], axis=axis),
        partial(c.op, "repeat", x, int(rng.integers(1, 4)), axis=axis),
        partial(c.op, "tile", x, (2, 1)),
        partial(c.op, "diff", x, axis=axis),
        partial(c.op, "tril" if rank > 1 else "eval", x),
    ]
    return moves[rng.integers(len(moves))]()


def reduced(rng: Rng, c: Case, x: Var) -> Var:
    name = str(rng.choice(["sum", "max", "min", "any", "all", "count_nonzero", "argmax", "argmin"]))
    axes = random_axes(rng, x.value.ndim)
    axis = axes[0] if name.startswith("arg") else axes
    return c.op(name, x, axis=axis, keepdims=bool(rng.random() < 0.6))


def mixed_step(rng: Rng, c: Case, pool: list[Var]) -> Var:
    x = pool[-1] if rng.random() < 0.5 else pool[rng.integers(len(pool))]
    other = pool[rng.integers(len(pool))] if rng.random() < 0.5 else same_shape(rng, pool, x)
    move = rng.integers(11) if x.value.ndim else 0
    if move < 3:
        return c.op(
            str(rng.choice(["add", "multiply", "minimum", "less", "bitwise_xor"])), x, other
        )
    if move < 6:
        return rearranged(rng, c, pool, x)
    if move < 8:
        return reduced(rng, c, x)
    if move == 8:
        key = random_key(rng, x.value.shape)
        return c.op("setitem", x, key, c.op("getitem", same_shape(rng, pool, x), key))
    return c.op("eval", x) if move == 9 else c.op("where", other, x, same_shape(rng, pool, x))


def mixed_graphs(rng: Rng) -> Cases:
    for i in range(80):
        c = Case(f"graph/mixed/{i}")
        a, b, n = (int(side) for side in rng.choice(SIDES, 3))
        inputs = [((b,), "int32"), ((a, b), "bool"), ((b, b), "int32"), ((n % 9, a, b), "int32")]
        pool = [c.input(spread(rng, shape, dtype)) for shape, dtype in inputs]
        pool = [var for var in pool if var.value.size]
        for _ in range(rng.integers(4, 30)):
            try:
                step = mixed_step(rng, c, pool)
            except ValueError:  # the shapes drawn do not fit together
                continue
            if 0 < step.value.size <= MOST_ELEMENTS and step.value.ndim < 6:
                pool.append(step)
        yield c.expect(pool[-1], *(pool[k] for k in rng.integers(len(pool), size=3)))
