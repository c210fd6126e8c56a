"""Checks that the fuzzer can draw every operation of the library. It needs no device."""

import json
import subprocess
from random import Random

import numpy as np
import pytest

from fuzzing.composites import COMPOSITES, applied
from fuzzing.draw import Draw
from fuzzing.generate import REFUSALS
from fuzzing.moves import MOVES, Move
from fuzzing.trace import Step, Trace
from program import Case
from runners import NATIVE

# A custom kernel has no oracle, and the host computes the other two, so nothing fuses with them.
EXEMPT = {"call", "eig", "eigvals"}
RENAMED = {"getitem": "slice", "setitem": "assign"}
TRIES = 200


def steps_of(move: Move) -> list[Step]:
    """The steps that a move makes of the first small operand that it fits."""
    for seed in range(TRIES):
        trace = Trace()
        d = Draw(trace, [], Random(seed), Random(f"size/{seed}"), np.random.default_rng(seed))
        d.pool.append(d.input(d.shape(d.form.randint(1, 3), False), d.dtype()))
        try:
            move(d, d.pool[0])
        except REFUSALS:
            continue
        return trace.steps
    pytest.fail(f"the move {move.function.__name__} never fits {move.name}")


def calls(step: Step) -> list[str]:
    if step.is_masked or step.has_counts:
        return ["get" if step.is_masked else "repeat_by"]
    if step.name not in COMPOSITES:
        return [step.name]
    case = Case("composite")
    applied(case, step.name, *step.args, **step.kwargs)
    return [call["op"] for call in case.steps]


def operation(call: str, operations: set[str]) -> str:
    """As in the runner, a module's name stays only where it tells two operations apart."""
    call = RENAMED.get(call, call)
    qualified = call.replace(".", "_")
    return qualified if qualified in operations else call.rpartition(".")[2]


@pytest.mark.filterwarnings("ignore")
def test_every_operation_is_drawn() -> None:
    listing = subprocess.run([NATIVE, "--list"], input=b"", capture_output=True, check=True)
    operations = set(json.loads(listing.stdout)["operations"])
    steps = [step for move in MOVES for step in steps_of(move)]
    drawn = {operation(call, operations) for step in steps for call in calls(step)}
    assert operations - EXEMPT == drawn
