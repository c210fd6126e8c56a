"""Runs a program's steps, and compares a runner's outputs with what they give."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from program import Case, from_json

Arrays = Sequence[Any]
Function = Callable[..., list[Any]]
DOUBLE = {"float16": "float64", "float32": "float64", "complex64": "complex128"}
# The error allowed in fewer than 64 bits, relative to an array's largest element or to 1.
ROUNDING = {"float16": 2e-2, "float32": 2e-5, "complex64": 2e-5}


class Interpreter(ABC):
    """It computes in 64 bits, whatever the dtypes of the program."""

    @abstractmethod
    def apply(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]: ...

    @abstractmethod
    def jvp(self, f: Function, xs: Arrays, tangents: Arrays) -> list[Any]: ...

    @abstractmethod
    def vjp(self, f: Function, xs: Arrays, cotangents: Arrays) -> list[Any]: ...

    @abstractmethod
    def vmap(self, f: Function, xs: Arrays) -> list[Any]: ...

    def checkpoint(self, f: Function, xs: Arrays) -> list[Any]:
        return f(*xs)

    def grad(self, f: Function, xs: Arrays) -> list[Any]:
        return self.vjp(lambda *xs: f(*xs)[:1], xs, [np.ones(())])[1:]

    def value_and_grad(self, f: Function, xs: Arrays) -> list[Any]:
        return f(*xs) + self.grad(f, xs)

    def run(self, program: dict[str, Any], scope: dict[str, Any]) -> list[Any]:
        scope = dict(scope)
        for step in program["steps"]:
            scope.update(zip(step["let"], self.results(step, scope), strict=True))
        return [scope[name] for name in program["outputs"]]

    def results(self, step: dict[str, Any], scope: dict[str, Any]) -> list[Any]:
        name, args = step["op"], list(from_json(step["args"], scope))
        if function := step.get("function"):

            def f(*xs: Any) -> list[Any]:
                return self.run(function, scope | dict(zip(function["params"], xs, strict=True)))

            return getattr(self, name)(f, *args)
        if name == "astype":
            args[1] = DOUBLE.get(args[1], args[1])
        return self.apply(name, args, {k: from_json(a, scope) for k, a in step["kwargs"].items()})


def doubled(x: np.ndarray) -> np.ndarray:
    return x.astype(DOUBLE.get(x.dtype.name, x.dtype))


def disagreement(case: Case, outputs: Arrays, expected: Arrays, tolerance: float) -> str | None:
    """`tolerance` is for a case that has only 64-bit floats."""
    dtypes = [x.dtype.name for x in [*case.inputs.values(), *outputs]]
    tolerance = max(ROUNDING.get(dtype, tolerance) for dtype in dtypes)
    for n, (got, want) in enumerate(zip(outputs, map(np.asarray, expected), strict=True)):
        if got.shape != want.shape:
            return f"output {n} has shape {got.shape}, expected {want.shape}"
        allowed = tolerance * np.abs(want[np.isfinite(want)]).max(initial=1)
        good = np.isclose(doubled(got), want, rtol=0, atol=allowed, equal_nan=True).ravel()
        if not good.all():
            at = int(np.argmin(good))
            count = f"{int((~good).sum())} of {good.size} wrong"
            return f"output {n}: {count}; [{at}] is {got.flat[at]!s}, expected {want.flat[at]!s}"
    return None
