"""Derivatives and batching of Python functions, with JAX's signatures."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _calls, _core
from ._array import ndarray
from ._asarray import asarray
from ._core import Handle
from ._dtypes import is_number, kind_of, result_type
from ._tracing import Leaves, Traced, arrays, handles, state, tracing
from ._tree import flatten, flatten_like, unflatten
from ._views import moveaxis

__all__ = [
    "checkpoint", "custom_jvp", "custom_vjp", "grad", "jvp", "stop_gradient", "value_and_grad",
    "vjp", "vmap",
]  # fmt: skip

P = ParamSpec("P")
R = TypeVar("R")


def grad(
    fun: Callable[P, Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[P, Any]:
    """The function that gives the gradient of `fun`, which returns one real scalar.

    The gradient has the structure of the argument that `argnums` names, or is a tuple of those.
    With `has_aux`, `fun` returns `(scalar, aux)` and the result is `(gradient, aux)`.
    """

    @functools.wraps(fun)
    def gradient(*args: P.args, **kwargs: P.kwargs) -> Any:
        (_, aux), slopes = _differentiate("grad", fun, argnums, has_aux, args, kwargs)
        return (slopes, aux) if has_aux else slopes

    return gradient


def value_and_grad(
    fun: Callable[P, Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[P, tuple[Any, Any]]:
    """As `grad`, but the function gives `(value, gradient)` or `((value, aux), gradient)`."""

    @functools.wraps(fun)
    def both(*args: P.args, **kwargs: P.kwargs) -> tuple[Any, Any]:
        result, slopes = _differentiate("value_and_grad", fun, argnums, has_aux, args, kwargs)
        return result if has_aux else result[0], slopes

    return both


def jvp(
    fun: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """Forward mode: `fun(*primals)`, its change along `tangents`, and any `aux`."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp: primals and tangents must be tuples or lists of arguments")
    traced = _with_aux("jvp", fun, primals, has_aux)
    leaves = flatten_like(traced.inputs.structure, tangents, "jvp: the tangents")
    results, changes = _core.jvp(traced, traced.arguments, _like(leaves, traced.arguments))
    value, aux = traced.outputs.fill(results)
    return (value, traced.outputs.fill(changes)[0], aux)[: 2 + bool(has_aux)]


def vjp(fun: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Reverse mode: `fun(*primals)`, its pullback, and any `aux`.

    The pullback takes a cotangent like the result, and gives a tuple with one for each primal.
    """
    traced = _with_aux("vjp", fun, primals, has_aux)
    results, linear = _core.vjp(traced, traced.arguments)
    value, aux = traced.outputs.fill(results)
    inputs, structure = traced.inputs, flatten(value)[1]

    def pullback(cotangent: Any) -> Any:
        leaves = flatten_like(structure, cotangent, "vjp: the cotangent")
        leaves += [None] * (len(results) - len(leaves))
        return inputs.fill(linear.run(_like(leaves, results)))

    return (value, pullback, aux)[: 2 + bool(has_aux)]


def vmap(
    fun: Callable[..., R], in_axes: Any = 0, out_axes: Any = 0, *, axis_size: int | None = None
) -> Callable[..., R]:
    """The function that applies `fun` to every example along an axis at once.

    `in_axes` and `out_axes` are an axis, `None` for what all examples share, or a tree of those
    for the positional arguments and the result. Keyword arguments are mapped along axis 0.
    """

    @functools.wraps(fun)
    def batched(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = flatten((args, kwargs))
        axes = _axes(structure, (in_axes, 0), "in_axes")
        mapped = [n for n, axis in enumerate(axes) if axis is not None]
        batch = [moveaxis(leaves[n], axes[n], 0) for n in mapped]
        if axis_size is not None:
            batch.append(_calls.zeros([axis_size]))
        sizes = {len(x) for x in batch}
        if len(sizes) != 1:
            found = f"the lengths {sorted(sizes)}" if sizes else "none"
            raise ValueError(f"vmap: needs mapped axes of one length, but has {found}")
        result: list[Any] = []

        def example(*placeholders: ndarray) -> list[ndarray | None]:
            for n, placeholder in zip(mapped, placeholders, strict=False):
                leaves[n] = placeholder
            args, kwargs = unflatten(structure, leaves)
            outputs, form = flatten(fun(*args, **kwargs))
            result[:] = form, list(zip(outputs, _axes(form, out_axes, "out_axes"), strict=True))
            return [None if axis is None else asarray(x) for x, axis in result[1]]

        traced = Traced(example, batch)
        values = _core.vmap(traced, traced.arguments)
        stacked = traced.outputs.fill(values)
        pairs = zip(stacked, result[1], strict=True)
        return unflatten(
            result[0], [x if y is None else moveaxis(y, 0, to) for y, (x, to) in pairs]
        )

    return batched


def checkpoint(fun: Callable[P, R]) -> Callable[P, R]:
    """`fun`, of which reverse mode keeps only the arguments, and which it runs again."""

    @functools.wraps(fun)
    def recomputed(*args: P.args, **kwargs: P.kwargs) -> Any:
        traced = Traced(lambda args, kwargs: fun(*args, **kwargs), (args, kwargs), _is_array)
        if not (state.is_tracing and traced.arguments):
            return fun(*args, **kwargs)
        results = _core.checkpoint(traced, traced.arguments)
        return traced.outputs.fill(results)

    return recomputed


def stop_gradient(x: R) -> R:
    """An array or a tree of them, as constants for every derivative."""
    leaves = Leaves(x, _is_array)
    constant: R = leaves.fill(handles(map(_calls.stop_gradient, leaves.picked)))
    return constant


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
        fixed = {n: bound.args[n] for n in sorted(_chosen(op, self._nondiff, len(bound.args)))}

        def merged(free: Sequence[Any]) -> list[Any]:
            rest = iter(free)
            return [fixed[n] if n in fixed else next(rest) for n in range(len(bound.args))]

        if not state.is_tracing:
            return self._fun(*bound.args)
        free = [arg for n, arg in enumerate(bound.args) if n not in fixed]
        traced = Traced(lambda *free: _to_arrays(self._fun(*merged(free))), free)

        def rule(arguments: list[Handle], results: list[Handle], changes: list[Handle]) -> Any:
            primals = traced.inputs.fill(arguments)
            with tracing():
                leaves = self._rule(traced, list(fixed.values()), primals, merged, changes)
            return _like(leaves, results if isinstance(self, custom_jvp) else arguments)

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


def _differentiate(
    op: str,
    fun: Callable[..., Any],
    argnums: int | Sequence[int],
    has_aux: bool,
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> tuple[tuple[Any, Any], Any]:
    """`((value, aux), gradient)`."""
    chosen = _chosen(op, argnums, len(args))

    def scalar(*free: Any) -> tuple[ndarray, Any]:
        given = dict(zip(chosen, free, strict=True))
        result = fun(*[given.get(n, arg) for n, arg in enumerate(args)], **kwargs)
        value, aux = _split(op, result, has_aux)
        if not (isinstance(value, ndarray) and value.shape == () and kind_of(value.dtype) == "f"):
            is_array = isinstance(value, ndarray)
            found = f"{value.dtype} {value.shape}" if is_array else type(value).__name__
            raise TypeError(f"{op}: the function must return one real scalar, not {found}")
        return value, aux

    traced = _with_aux(op, scalar, [args[n] for n in chosen], has_aux=True)
    results, slopes = _core.value_and_grad(traced, traced.arguments)
    gradients = traced.inputs.fill(slopes)
    return traced.outputs.fill(results), gradients[0] if np.ndim(argnums) == 0 else gradients


def _with_aux(op: str, fun: Callable[..., Any], primals: Sequence[Any], has_aux: bool) -> Traced:
    """`fun`, returning `(result, aux)`, to be differentiated by all of `primals`."""
    traced = Traced(lambda *args: _split(op, fun(*args), has_aux), primals)
    if not traced.arguments:
        raise TypeError(f"{op}: there is no array to differentiate by")
    for x in arrays(traced.arguments):
        if kind_of(x.dtype) not in "fc":
            raise TypeError(f"{op}: can differentiate only by floats, not by {x.dtype}")
    return traced


def _split(op: str, result: Any, has_aux: bool) -> tuple[Any, Any]:
    if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
        raise TypeError(f"{op}: with has_aux the function must return a pair")
    return (_to_arrays(result[0]), result[1]) if has_aux else (_to_arrays(result), None)


def _to_arrays(tree: Any) -> Any:
    leaves, structure = flatten(tree)
    return unflatten(structure, map(asarray, leaves))


def _like(leaves: Sequence[Any], examples: Sequence[Handle]) -> list[Handle]:
    """Tangents or cotangents. `None` is zero, and a number takes the dtype of its example."""

    def like(leaf: Any, example: ndarray) -> Any:
        if leaf is None:
            return _calls.zeros_like(example)
        if is_number(leaf):
            return asarray(leaf, dtype=result_type(example, leaf), device=example.device)
        return leaf

    return handles(map(like, leaves, arrays(examples)))


def _is_array(leaf: Any) -> bool:
    return isinstance(leaf, ndarray)


def _axes(structure: Any, axes: Any, name: str) -> list[Any]:
    try:
        return flatten_like(structure, axes, f"vmap: {name}", is_prefix=True)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _chosen(op: str, argnums: int | Sequence[int], count: int) -> list[int]:
    """The positions that `argnums` names among so many arguments."""
    listed = list(map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums]))
    if not all(-count <= n < count for n in listed):
        raise TypeError(f"{op}: argnums is {argnums}, but the call has {count} such arguments")
    if len({n % count for n in listed}) < len(listed):
        raise ValueError(f"{op}: argnums {argnums} names an argument twice")
    return [n % count for n in listed]
