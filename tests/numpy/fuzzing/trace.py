"""A program under construction: its steps, the oracle's values, and their error bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import oracle
from judge import difference
from program import Case, Var, decode, value_of

from .bounds import bound, parts, require

MOST_ELEMENTS = 120_000
MOST_AXES = 5
ELEMENTWISE = {*oracle.TO_FLOAT, *oracle.TO_BOOL, *oracle.TO_SAME}
# Where a step's data is, unless it is elementwise or has only its first argument.
DATA = {
    **dict.fromkeys(["setitem", "scatter_add", "scatter_max", "scatter_min"], (0, 2)),
    **dict.fromkeys(["matmul", "vecdot", "searchsorted", "isin", "convolve", "correlate"], (0, 1)),
    **dict.fromkeys(["where", "einsum"], (1, 2)),
}


@dataclass
class Step:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    results: list[Var]

    def operands(self) -> list[Var]:
        return list(variables([self.args, list(self.kwargs.values())]))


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
        plain, named = list(value_of(args)), {key: value_of(a) for key, a in kwargs.items()}
        values = oracle.apply(name, plain, named)
        require(all(v.size <= MOST_ELEMENTS and v.ndim <= MOST_AXES for v in values))
        places = range(len(args)) if name in ELEMENTWISE else DATA.get(name, [0])
        data = {k: [v.value for v in variables(args[k])] or [np.array(args[k])] for k in places}
        step = Step(name, args, kwargs, [])
        inherited = max(self.errors[var] for var in step.operands())
        error = bound(name, plain, named, data, inherited, values[0])
        step.results = [self.variable(value, error) for value in values]
        self.steps.append(step)
        return step.results

    def op(self, name: str, *args: Any, **kwargs: Any) -> Var:
        return self.ops(name, *args, **kwargs)[0]

    def inputs(self) -> list[Var]:
        made = {var for step in self.steps for var in step.results}
        used = [var for step in self.steps for var in step.operands()] + self.outputs
        return [var for var in dict.fromkeys(used) if var not in made]

    def request(self, fused: bool) -> dict[str, Any]:
        case = Case("fuzz", inputs={var.name: var.value for var in self.inputs()})
        for step in self.steps:
            case.record(step.name, step.args, step.kwargs, [var.name for var in step.results])
            for var in [] if fused else step.results:
                case.record("eval", [var], {}, [var.name])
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
