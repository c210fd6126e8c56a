"""A program under construction: its steps, the oracle's values, and their error bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from judge import difference
from program import Case, Var, decode, names, value_of

from .bounds import RULES
from .bounds.call import Call, Place, is_inexact, parts, require
from .composites import COMPOSITES, applied

MOST_ELEMENTS = 120_000
MOST_AXES = 5


@dataclass
class Step:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    results: list[Var]

    def operands(self) -> list[Var]:
        return list(variables([self.args, list(self.kwargs.values())]))

    @property
    def is_masked(self) -> bool:
        """Whether the step selects by a mask."""
        return self.name == "getitem" and any(v.value.dtype == bool for v in self.operands()[1:])

    @property
    def has_counts(self) -> bool:
        """Whether the step repeats each element by a count from an array."""
        return self.name == "repeat" and isinstance(self.args[1], Var)


def variables(arg: Any) -> Iterator[Var]:
    if isinstance(arg, Var):
        yield arg
    elif isinstance(arg, tuple | list):
        for item in arg:
            yield from variables(item)


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)
    outputs: list[Var] = field(default_factory=list)
    errors: dict[Var, float] = field(default_factory=dict)

    def variable(self, value: np.ndarray, error: float = 0) -> Var:
        """It is an input unless a step makes it."""
        var = Var(f"v{len(self.errors)}", value)
        self.errors[var] = error
        return var

    def ops(self, name: str, *args: Any, **kwargs: Any) -> list[Var]:
        values = [var.value for var in applied(Case("fuzz"), name, *args, **kwargs)]
        require(all(v.size <= MOST_ELEMENTS and v.ndim <= MOST_AXES for v in values))
        rule, places = RULES[name]
        given: dict[Place, Any] = {**dict(enumerate(args)), **kwargs}
        data = {place: given.pop(place) for place in places if place in given}
        require(not any(self.errors[var] for var in variables(list(given.values()))))
        inherited = max((self.errors[var] for var in variables(list(data.values()))), default=0)
        named = {key: value_of(arg) for key, arg in kwargs.items()}
        errors = rule(Call(name, list(value_of(args)), named, list(data), inherited, values))
        results = [
            self.variable(value, float(error) if is_inexact(value) else 0)
            for value, error in zip(values, np.broadcast_to(errors, len(values)), strict=True)
        ]
        self.steps.append(Step(name, args, kwargs, results))
        return results

    def inputs(self) -> list[Var]:
        made = {var for step in self.steps for var in step.results}
        used = [var for step in self.steps for var in step.operands()] + self.outputs
        return [var for var in dict.fromkeys(used) if var not in made]

    def request(self, fused: bool) -> dict[str, Any]:
        case = Case("fuzz", inputs={var.name: var.value for var in self.inputs()})
        for step in self.steps:
            if step.name in COMPOSITES:
                results = applied(case, step.name, *step.args, **step.kwargs)
                for result, var in zip(results, step.results, strict=True):
                    case.record("copy", [result], {}, [var.name])
            else:
                case.record(step.name, step.args, step.kwargs, names(step.results))
        if not fused:
            steps, case.steps = case.steps, []
            for call in steps:
                case.steps.append(call)
                for name in call["let"]:
                    case.record("eval", [{"ref": name}], {}, [name])
        return case.expect(*self.outputs).request()

    def fault(self, reply: dict[str, Any]) -> str | None:
        """Why the reply is wrong, or None."""
        if "outputs" not in reply:
            return str(reply)
        for var, output in zip(self.outputs, reply["outputs"], strict=True):
            got, want, error = decode(output), var.value, self.errors[var]
            if (got.dtype, got.shape) == (want.dtype, want.shape):
                got, want = parts(got), parts(want)
                if error:
                    got = np.where(np.abs(got.astype(float) - want) <= error, want, got)
                if (got == want).all():
                    continue
            if why := difference(got, want, Case("exact")):
                return f"{var.name}: {why}" + (f", give or take {error:.3g}" if error else "")
        return None

    def __str__(self) -> str:
        lines = [f"{var.name} = {described(var.value)}" for var in self.inputs()]
        for step in self.steps:
            named = [f"{key}={shown(arg)}" for key, arg in step.kwargs.items()]
            call = f"{step.name}({', '.join([*map(shown, step.args), *named])})"
            first = step.results[0].value
            lines.append(
                f"{shown(step.results)[1:-1]} = {call}  # {first.dtype}{list(first.shape)}"
            )
        return "\n".join([*lines, f"return {shown(self.outputs)[1:-1]}"])


def described(x: np.ndarray) -> str:
    elements = np.array2string(x.ravel(), 10**6, threshold=24, separator=", ")
    return f"{x.dtype}{list(x.shape)} {elements}"


def shown(arg: Any) -> str:
    if isinstance(arg, tuple | list):
        return f"[{', '.join(map(shown, arg))}]"
    if isinstance(arg, slice):
        return ":".join("" if n is None else str(n) for n in (arg.start, arg.stop, arg.step))
    return arg.name if isinstance(arg, Var) else repr(arg)
