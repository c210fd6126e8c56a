"""Makes a failing program shorter."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from program import Var

from .trace import Step, Trace


def shrink(trace: Trace, fails: Callable[[Trace], bool]) -> Trace:
    while smaller := next(filter(fails, simpler(trace)), None):
        trace = smaller
    return trace


def simpler(trace: Trace) -> Iterator[Trace]:
    """Programs with fewer steps or outputs. The result of a step that is cut becomes an input."""
    steps, outputs = trace.steps, trace.outputs
    for step in steps[:-1]:
        yield pruned(trace, steps, step.results)
    if len(outputs) > 1:
        for k in range(len(outputs)):
            yield pruned(trace, steps, outputs[:k] + outputs[k + 1 :])
    for k in range(len(steps)):
        yield pruned(trace, steps[:k] + steps[k + 1 :], outputs)


def pruned(trace: Trace, steps: list[Step], outputs: list[Var]) -> Trace:
    needed, kept = set(outputs), []
    for step in reversed(steps):
        if needed.intersection(step.results):
            needed.update(step.operands())
            kept.append(step)
    return replace(trace, steps=kept[::-1], outputs=outputs)
