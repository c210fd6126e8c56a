"""Derivatives and batching of Python functions, with JAX's signatures."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _calls, _core
from ._array import ndarray
from ._asarray import asarray
from ._dtypes import kind_of
from ._state import state
from ._tracing import (
    Leaves,
    Traced,
    argument_positions,
    arrays,
    handles,
    tangent_handles,
    tree_of_arrays,
)
from ._tree import flatten, flatten_like, unflatten
from ._views import moveaxis

__all__ = ["checkpoint", "grad", "jvp", "stop_gradient", "value_and_grad", "vjp", "vmap"]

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
    results, changes = _core.jvp(
        traced, traced.arguments, tangent_handles(leaves, traced.arguments)
    )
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
        return inputs.fill(linear.run(tangent_handles(leaves, results)))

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


def _differentiate(
    op: str,
    fun: Callable[..., Any],
    argnums: int | Sequence[int],
    has_aux: bool,
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> tuple[tuple[Any, Any], Any]:
    """`((value, aux), gradient)`."""
    chosen = argument_positions(op, argnums, len(args))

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
    return (tree_of_arrays(result[0]), result[1]) if has_aux else (tree_of_arrays(result), None)


def _is_array(leaf: Any) -> bool:
    return isinstance(leaf, ndarray)


def _axes(structure: Any, axes: Any, name: str) -> list[Any]:
    try:
        return flatten_like(structure, axes, f"vmap: {name}", is_prefix=True)
    except TypeError as error:
        raise ValueError(str(error)) from None
