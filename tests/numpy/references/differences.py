"""Transformations of the oracle: derivatives by central differences, and `vmap` by a loop."""

from typing import Any

import numpy as np

import oracle
from program import Case

from .interpreter import Arrays, Function, Interpreter, disagreement, doubled

STEP = 2.0**-11
# By the order of the derivative. Each difference divides the oracle's rounding by the step.
TOLERANCES = [1e-12, 1e-9, 1e-7]


class Differences(Interpreter):
    def apply(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]:
        return oracle.apply(name, args, kwargs)

    def jvp(self, f: Function, xs: Arrays, tangents: Arrays) -> list[Any]:
        return f(*xs) + slopes(f, xs, tangents)

    def vjp(self, f: Function, xs: Arrays, cotangents: Arrays) -> list[Any]:
        """As in JAX, nothing is conjugated: the real part of `gradient * tangent` is the slope."""
        gradients = [np.zeros_like(x) for x in xs]
        for k, gradient in enumerate(gradients):
            for at in np.ndindex(gradient.shape):
                for unit in [1, 1j] if gradient.dtype.kind == "c" else [1]:
                    tangents = [np.zeros_like(x) for x in xs]
                    tangents[k][at] = unit
                    gradient[at] += pairing(cotangents, slopes(f, xs, tangents)) / unit
        return f(*xs) + gradients

    def vmap(self, f: Function, xs: Arrays) -> list[Any]:
        count = len(xs[0])
        members = [[x[n, ...] for x in xs] for n in range(count)]
        members = members or [[np.ones(x.shape[1:], x.dtype) for x in xs]]
        return [np.stack(ys)[:count] for ys in zip(*(f(*m) for m in members), strict=True)]


def slopes(f: Function, xs: Arrays, tangents: Arrays) -> list[np.ndarray]:
    """Differences of the fourth order. They are zero for integers, NaN and infinities."""

    def moved(steps: int) -> list[Any]:
        return f(*(np.asarray(x + steps * STEP * t) for x, t in zip(xs, tangents, strict=True)))

    return [
        np.nan_to_num((8 * (c - b) - (d - a)) / (12 * STEP))
        if a.dtype.kind in "fc"
        else np.zeros_like(a)
        for a, b, c, d in zip(*map(moved, [-2, -1, 1, 2]), strict=True)
    ]


def pairing(cotangents: Arrays, tangents: Arrays) -> float:
    return float(sum(np.sum(c * t).real for c, t in zip(cotangents, tangents, strict=True)))


def by_differences(case: Case, order: int) -> Case:
    """Gives the case its judge. Differences are slow, so only a case that is run takes them."""

    def verify(*outputs: np.ndarray) -> str | None:
        inputs = {name: doubled(x) for name, x in case.inputs.items()}
        expected = Differences().run(case.program(), inputs)
        return disagreement(case, outputs, expected, TOLERANCES[order])

    case.verify = verify
    return case
