"""Checks of a random program's transformations: forward against reverse mode, `vmap` against a loop."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from cases.transforms import direction
from program import Case, Var, decode, encode
from references import interpreter

from .composites import applied
from .generate import REFUSALS
from .shrink import pruned
from .trace import Step, Trace

MEMBERS = 3
TOLERANCE = 1e-9
DOUBLE = interpreter.DOUBLE | {"bfloat16": "float64"}
# These store an array, or have results whose shapes depend on the elements.
UNTRACEABLE = "eval drawn_twice nonzero unique_all unique_values unique_counts unique_inverse "
UNTRACEABLE += "csr_from_dense csr_from_triplets"
# `colormap` gives `float32` from any dtype. Factors have no derivative where a matrix is singular
# or has a repeated eigenvalue, which is common for whole numbers.
NOT_TRANSPOSED = ["colormap", "lu_product", "qr_product", "eigh_product", "svd_product"]


def without(trace: Trace, is_cut: Callable[[Step], bool]) -> Trace:
    """The results of the steps that are cut become inputs."""
    return pruned(trace, [step for step in trace.steps if not is_cut(step)], trace.outputs)


def traceable(trace: Trace) -> Trace:
    def waits(step: Step) -> bool:
        return step.name in UNTRACEABLE.split() or step.is_masked or step.has_counts

    return without(trace, waits)


def doubled(x: np.ndarray) -> np.ndarray:
    return x.astype(DOUBLE.get(x.dtype.name, x.dtype))


def replaced(arg: Any, by: dict[Var, Var]) -> Any:
    if isinstance(arg, tuple | list):
        return type(arg)(replaced(a, by) for a in arg)
    return by.get(arg, arg) if isinstance(arg, Var) else arg


def replay(trace: Trace, onto: Case | Trace, inputs: dict[Var, Var]) -> list[Var]:
    """Adds the steps to another program, with other inputs."""
    new = dict(inputs)
    for step in trace.steps:
        named = {key: replaced(arg, new) for key, arg in step.kwargs.items()}
        add = onto.ops if isinstance(onto, Trace) else partial(applied, onto)
        results = add(step.name, *replaced(step.args, new), **named)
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
    if step.kwargs.get("dtype") in DOUBLE:
        return [replace(step, kwargs=step.kwargs | {"dtype": DOUBLE[step.kwargs["dtype"]]})]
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
        trace = without(trace, lambda step: step.name in NOT_TRANSPOSED)
        trace = replace(trace, steps=[new for step in trace.steps for new in in_doubles(step)])
        finite = partial(np.nan_to_num, posinf=3, neginf=-3)
        inputs = {var: case.input(finite(doubled(var.value))) for var in trace.inputs()}
        args = [var for var in inputs if var.value.dtype.kind in "fc"]
        if not args:
            self.counts["no float input"] += 1
            return None
        tangents = [case.input(direction(rng, inputs[var].value)) for var in args]
        try:
            forward = transformed(case, "jvp", trace, inputs, args, tangents)[len(trace.outputs) :]
        except np.linalg.LinAlgError:
            # The finite 64-bit inputs differ from those that the bounds accepted.
            self.counts["singular in 64 bits"] += 1
            return None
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
        if not inputs:
            self.counts["no input"] += 1
            return None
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
