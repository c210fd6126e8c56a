"""From a seed and a number to a program."""

import re
from random import Random

import numpy as np

from program import Var

from .bounds.call import Unfit
from .draw import Draw
from .moves import MOVES, Move
from .trace import Trace

MOST_TRIES = 40
# How NumPy and the oracle refuse operands, such as an empty axis under `max`.
REFUSALS = (Unfit, ValueError, TypeError, IndexError, OverflowError)


def favouring(pattern: str) -> dict[Move, float]:
    """Weights under which half of the moves tried have a name that matches the pattern."""
    favoured = [move for move in MOVES if re.search(pattern, move.name)]
    if not favoured:
        raise ValueError(f"no move matches {pattern}")
    return MOVES | dict.fromkeys(favoured, sum(MOVES.values()) / len(favoured))


def generate(
    seed: int, number: int, family: int, layouts: int, moves: dict[Move, float] = MOVES
) -> Trace:
    """Runs of `family` programs share a formula, and take turns among `layouts` sets of shapes."""
    formula, member = divmod(number, family)
    trace, rng = Trace(), np.random.default_rng([seed, number])
    pool: list[Var] = []

    # Each move has generators of its own, so that one that is unfit does not change the rest.
    def draw(move: int) -> Draw:
        name = f"{seed}/{formula}/{move}"
        return Draw(trace, pool, Random(name), Random(f"{name}/{member % layouts}"), rng)

    first = draw(0)
    rank = first.form.choice([0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4])
    is_large, wanted = rank > 0 and first.chance(0.15), first.form.randint(3, 6)
    picks = [first.form.random() for _ in range(first.form.choice([0, 0, 1, 2]))]
    dtype = first.dtype()
    pool.append(first.input(first.shape(rank, is_large), dtype))
    for move in range(1, MOST_TRIES):
        if len(pool) > wanted:
            break
        d, done = draw(move), len(trace.steps)
        (apply,) = d.form.choices(list(moves), list(moves.values()))
        try:
            pool.append(apply(d, pool[-1] if d.chance(0.75) else d.form.choice(pool)))
        except REFUSALS:
            del trace.steps[done:]

    read = {var for step in trace.steps for var in step.operands()}
    ends = [var for step in trace.steps for var in step.results if var not in read]
    trace.outputs = ends + [pool[int(pick * len(pool))] for pick in picks]
    return trace
