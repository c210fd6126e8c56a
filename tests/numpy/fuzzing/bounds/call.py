"""What an error bound is computed from, and the measures of arrays that all bounds use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from ml_dtypes import finfo

from oracles.bfloat import BF16, leaves, widened
from oracles.dtypes import F32, floating, promote

Array = np.ndarray
# The position or the keyword of an argument.
Place = int | str


class Unfit(Exception):
    """The step cannot be applied to these operands, or its result could not be judged."""


def require(condition: Any) -> None:
    if not condition:
        raise Unfit


def kind_of(dtype: np.dtype) -> str:
    """One of b, i, f and c. NumPy has other letters for unsigned integers and for bfloat16."""
    return "f" if dtype == BF16 else dtype.kind.replace("u", "i")


def is_inexact(x: Array) -> bool:
    return kind_of(x.dtype) in "fc"


def epsilon(dtype: np.dtype) -> float:
    return float(finfo(dtype).eps)


def parts(x: Array) -> Array:
    """The real and imaginary parts along a new last axis, or a real array as it is."""
    return np.stack([x.real, x.imag], -1) if x.dtype.kind == "c" else x


def magnitude(x: Array) -> Array:
    """Zero for NaN and infinity, whose sums and products do not depend on the order."""
    size = np.abs(x.real.astype(float))
    if x.dtype.kind == "c":
        size = size + np.abs(x.imag)
    return np.where(np.isfinite(size), size, 0)


def largest(x: Array) -> float:
    return float(magnitude(x).max(initial=0))


def grain(x: Array) -> float:
    """A power of two that divides every element, or else zero."""
    size = magnitude(parts(x))
    return next((2.0**-k for k in (0, 1, 3, 6, 12) if not ((size * 2**k) % 1).any()), 0)


def conversion(x: Array, dtype: np.dtype) -> float:
    """The error of an operand that is brought to the dtype of a step."""
    if x.dtype == dtype:
        return 0
    size, info = largest(x), finfo(dtype)
    require(size < float(info.max) / 2)
    is_kept = size <= grain(x) / float(info.eps)
    return 0 if is_kept else size * float(info.eps) + float(info.tiny)


@dataclass
class Call:
    """One step with the oracle's values.

    The operands at `places` are its data, and `inherited` is the largest error among them. All
    other operands, such as indices, masks and coordinates, are exact.
    """

    name: str
    args: list[Any]
    kwargs: dict[str, Any]
    places: list[Place]
    inherited: float
    results: list[Array]

    def at(self, place: Place) -> Any:
        return self.args[place] if isinstance(place, int) else self.kwargs[place]

    @property
    def given(self) -> list[Any]:
        return list(leaves([self.at(place) for place in self.places]))

    @property
    def data(self) -> list[Array]:
        return [np.asarray(x) for x in self.given]

    @property
    def result(self) -> Array:
        return self.results[0]

    @property
    def is_whole(self) -> bool:
        """Whether the step computes only with integers and booleans, which never round."""
        return not any(map(is_inexact, [*self.data, self.result]))

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(x).all() for x in self.data)

    @property
    def dtype(self) -> np.dtype:
        """The floating-point dtype that the data is converted to."""
        if self.name == "astype":
            return self.result.dtype
        dtype = floating(promote(*widened(self.given)))
        floats = {x.dtype for x in self.given if isinstance(x, Array) and is_inexact(x)}
        return BF16 if floats == {BF16} and dtype == F32 else dtype

    @property
    def error(self) -> float:
        """The largest error of the data after that conversion."""
        return self.inherited + max(conversion(x, self.dtype) for x in self.data)

    @property
    def eps(self) -> float:
        return epsilon(self.dtype)

    @property
    def inner_eps(self) -> float:
        """The epsilon of intermediate results, which have at least 32 bits."""
        return min(self.eps, epsilon(F32))

    @property
    def tiny(self) -> float:
        return float(finfo(self.dtype).tiny)

    def require_in_range(self, size: float) -> None:
        require(size < float(finfo(self.dtype).max) / 2)

    def with_data(self, of: Callable[[Array], Array]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments, with a function applied to each operand that is data."""

        def mapped(place: Place) -> Any:
            arg = self.at(place)
            return np.asarray(of(np.asarray(arg))) if place in self.places else arg

        return [mapped(k) for k in range(len(self.args))], {k: mapped(k) for k in self.kwargs}


# A rule gives one bound for all the results of a step, or a bound for each.
Rule = Callable[[Call], float | list[float]]


def finite(rule: Rule) -> Rule:
    """The rule, for an operation where the algorithm decides how far NaN and infinity spread."""

    def checked(call: Call) -> float | list[float]:
        require(call.is_finite)
        return rule(call)

    return checked
