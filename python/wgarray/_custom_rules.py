"""Functions with a derivative of the user's own, with JAX's signatures."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from . import _core
from ._core import Handle
from ._state import state
from ._tracing import (
    TRANSFORM_REFUSAL,
    Traced,
    argument_positions,
    tangent_handles,
    trace,
    tree_of_arrays,
)
from ._tree import flatten_like

__all__ = ["custom_jvp", "custom_vjp"]


P = ParamSpec("P")
R = TypeVar("R")


class _Custom:
    """A function with a derivative of its own. The rule gets `nondiff_argnums` first."""

    def __init__(self, fun: Callable[..., Any], nondiff_argnums: Sequence[int] = ()):
        functools.update_wrapper(self, fun)
        self._fun, self._nondiff = fun, tuple(nondiff_argnums)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        op = type(self).__name__
        bound = inspect.signature(self._fun).bind(*args, **kwargs)
        bound.apply_defaults()
        if bound.kwargs:
            raise TypeError(f"{op}: {', '.join(bound.kwargs)} can only be passed by name")
        fixed = {
            n: bound.args[n] for n in sorted(argument_positions(op, self._nondiff, len(bound.args)))
        }

        def merged(free: Sequence[Any]) -> list[Any]:
            rest = iter(free)
            return [fixed[n] if n in fixed else next(rest) for n in range(len(bound.args))]

        if not state.is_tracing:
            return self._fun(*bound.args)
        free = [arg for n, arg in enumerate(bound.args) if n not in fixed]
        traced = Traced(lambda *free: tree_of_arrays(self._fun(*merged(free))), free)

        def rule(arguments: list[Handle], results: list[Handle], changes: list[Handle]) -> Any:
            primals = traced.inputs.fill(arguments)
            leaves = trace(
                lambda: self._rule(traced, list(fixed.values()), primals, merged, changes),
                TRANSFORM_REFUSAL,
            )
            return tangent_handles(leaves, results if isinstance(self, custom_jvp) else arguments)

        results = _core.custom(isinstance(self, custom_jvp), traced, rule, traced.arguments)
        return traced.outputs.fill(results)

    def _rule(
        self, traced: Traced, fixed: list[Any], primals: Any, merged: Any, changes: list[Handle]
    ) -> list[Any]:
        """The leaves of what the user's rule makes of tangents or cotangents."""
        raise NotImplementedError


class custom_jvp(_Custom):
    """Decorates a function whose forward derivative `defjvp` then gives."""

    _jvp: Callable[..., Any] | None = None

    def defjvp(self, jvp: Callable[P, R]) -> Callable[P, R]:
        """Sets the rule: from `(primals, tangents)` to `(result, its tangent)`."""
        self._jvp = jvp
        return jvp

    def _rule(
        self, traced: Traced, fixed: list[Any], primals: Any, merged: Any, changes: list[Handle]
    ) -> list[Any]:
        if self._jvp is None:
            raise AttributeError("custom_jvp: defjvp has not been called")
        _, tangent = self._jvp(*fixed, primals, traced.inputs.fill(changes))
        return flatten_like(traced.outputs.structure, tangent, "custom_jvp: the tangent")


class custom_vjp(_Custom):
    """Decorates a function whose reverse derivative `defvjp` then gives."""

    _passes: tuple[Callable[..., Any], Callable[..., Any]] | None = None

    def defvjp(self, fwd: Callable[..., Any], bwd: Callable[..., Any]) -> None:
        """Sets the rule. `fwd` takes the arguments to `(result, residuals)`, and `bwd` takes
        `(residuals, cotangent)` to a tuple of the arguments' cotangents, with `None` for zero."""
        self._passes = fwd, bwd

    def _rule(
        self, traced: Traced, fixed: list[Any], primals: Any, merged: Any, changes: list[Handle]
    ) -> list[Any]:
        if self._passes is None:
            raise AttributeError("custom_vjp: defvjp has not been called")
        fwd, bwd = self._passes
        cotangents = bwd(*fixed, fwd(*merged(primals))[1], traced.outputs.fill(changes))
        if not isinstance(cotangents, tuple | list):
            raise TypeError("custom_vjp: bwd must return a tuple with an item for each argument")
        what = "custom_vjp: the cotangents"
        return flatten_like(traced.inputs.structure, cotangents, what, is_prefix=True)
