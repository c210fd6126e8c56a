"""Checks of a random program's transformations: forward against reverse mode, `vmap` against a loop."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cases.transforms import direction
from program import Case, Var, decode, encode
from references.interpreter import DOUBLE, doubled

from .generate import REFUSALS
from .shrink import pruned
from .trace import Step, Trace

MEMBERS = 3
TOLERANCE = 1e-9


def traceable(trace: Trace) -> Trace:
    """A result whose shape depends on elements cannot be traced, so it becomes an input."""

    def waits(step: Step) -> bool:
        is_masked = any(var.value.dtype == bool for var in step.operands()[1:])
        return step.name in ("nonzero", "unique_all") or (step.name == "getitem" and is_masked)

    return pruned(trace, [step for step in trace.steps if not waits(step)], trace.outputs)


def replaced(arg: Any, by: dict[Var, Var]) -> Any:
    if isinstance(arg, tuple | list):
        return type(arg)(replaced(a, by) for a in arg)
    return by.get(arg, arg) if isinstance(arg, Var) else arg


def replay(trace: Trace, onto: Case | Trace, inputs: dict[Var, Var]) -> list[Var]:
    """Adds the steps to another program, with other inputs."""
    new = dict(inputs)
    for step in trace.steps:
        named = {key: replaced(arg, new) for key, arg in step.kwargs.items()}
        results = onto.ops(step.name, *replaced(step.args, new), **named)
        new.update(zip(step.results, results, strict=True))
    return replaced(trace.outputs, new)


def transformed(
    case: Case, name: str, trace: Trace, inputs: dict[Var, Var], args: list[Var], *more: list[Var]
) -> list[Var]:
    """The program as a function of `args`. It captures its other inputs."""

    def f(*xs: Var) -> list[Var]:
        return replay(trace, case, inputs | dict(zip(args, xs, strict=True)))

    return case.transform(name, f, replaced(args, inputs), *more)


def in_doubles(step: Step) -> list[Step]:
    """A function of integers gives `float32` even then, so that is cast."""
    if step.name == "astype":
        return [replace(step, args=(step.args[0], DOUBLE.get(step.args[1], step.args[1])))]
    is_whole = all(var.value.dtype.kind in "biu" for var in step.operands())
    narrow = [var for var in step.results if is_whole and var.value.dtype.name in DOUBLE]
    return [step, *(Step("astype", (x, DOUBLE[x.value.dtype.name]), {}, [x]) for x in narrow)]


def shuffled(trace: Trace, batched: list[Var], rng: np.random.Generator) -> tuple[Trace, list[Var]]:
    """The program on the same elements in another order, and those inputs."""
    member, inputs = Trace(), {}
    for var in trace.inputs():
        x = (
            rng.permutation(var.value.ravel()).reshape(var.value.shape)
            if var in batched
            else var.value
        )
        inputs[var] = member.variable(x, trace.errors[var])
    try:
        member.outputs = replay(trace, member, inputs)
    except REFUSALS:
        return trace, batched
    return member, replaced(batched, inputs)


@dataclass
class Checks:
    """Each returns why the program fails it, or None. `counts` has what the checks came to."""

    ask: Callable[[dict[str, Any]], dict[str, Any]]
    counts: Counter[str] = field(default_factory=Counter)

    def transposition(self, trace: Trace) -> str | None:
        """<cotangent, jvp(tangent)> is <vjp(cotangent), tangent>. In 64 bits, both round little."""
        rng, case = np.random.default_rng(0), Case("fuzz")
        trace = replace(trace, steps=[new for step in trace.steps for new in in_doubles(step)])
        finite = {var: np.nan_to_num(var.value, posinf=3, neginf=-3) for var in trace.inputs()}
        inputs = {var: case.input(doubled(np.asarray(x))) for var, x in finite.items()}
        args = [var for var in inputs if var.value.dtype.kind in "fc"]
        if not args:
            self.counts["no float input"] += 1
            return None
        tangents = [case.input(direction(rng, inputs[var].value)) for var in args]
        forward = transformed(case, "jvp", trace, inputs, args, tangents)[len(trace.outputs) :]
        cotangents = [case.input(direction(rng, var.value)) for var in forward]
        reverse = transformed(case, "vjp", trace, inputs, args, cotangents)[len(forward) :]
        reply = self.ask(case.expect(*forward, *reverse).request())
        if "outputs" not in reply:
            return str(reply)
        pairs = zip(cotangents + tangents, map(decode, reply["outputs"]), strict=True)
        terms = [doubled(got) * var.value for var, got in pairs]
        left, right = (
            sum(x.real.sum() for x in side)
            for side in (terms[: len(forward)], terms[len(forward) :])
        )
        size = sum(np.abs(x).sum() for x in terms)
        if not np.isfinite(size):
            self.counts["derivatives not finite"] += 1
            return None
        self.counts["derivatives compared" if size else "derivatives all zero"] += 1
        is_equal = abs(left - right) <= TOLERANCE * max(size, 1)
        return None if is_equal else f"{left} by forward mode, but {right} by reverse mode"

    def batch(self, trace: Trace) -> str | None:
        """Each member of a batch is what the oracle gives for it. Some inputs are shared."""
        rng, case, inputs = np.random.default_rng(len(trace.steps)), Case("fuzz"), trace.inputs()
        batched = [var for var in inputs if rng.random() < 0.6] or inputs[:1]
        members = [(trace, batched), *(shuffled(trace, batched, rng) for _ in range(MEMBERS - 1))]
        uploaded = {var: case.input(var.value) for var in inputs if var not in batched}
        for k, var in enumerate(batched):
            uploaded[var] = case.input([own[k].value for _, own in members])
        reply = self.ask(
            case.expect(*transformed(case, "vmap", trace, uploaded, batched)).request()
        )
        if "outputs" not in reply:
            return str(reply)
        outputs = [decode(output) for output in reply["outputs"]]
        for n, (member, _) in enumerate(members):
            if why := member.fault({"outputs": [encode(x[n, ...]) for x in outputs]}):
                return f"member {n}, over {', '.join(var.name for var in batched)}: {why}"
        self.counts["batches compared"] += 1
        return None
