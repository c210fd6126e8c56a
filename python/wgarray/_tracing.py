"""Calls a user's function on placeholders, for the transformations, the loops and `jit`.

The function takes and gives trees of arrays, and the extension flat lists of handles.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _calls
from ._array import ndarray, wrap
from ._asarray import asarray
from ._core import Handle
from ._device import device_of, on
from ._dtypes import is_number, result_type
from ._order import labelled, order_of
from ._state import next_epoch, state
from ._tree import Structure, flatten, unflatten

T = TypeVar("T")

TRANSFORM_REFUSAL = (
    "a function under grad, vmap or another transformation cannot write into its arguments or "
    "into an array that it captures; write into a copy, and return that"
)


def trace(function: Callable[[], T], refusal: str, **fields: Any) -> T:
    """Calls a function in which arrays may be placeholders, and sets more `fields` of `state`.

    The function may write only into the arrays that it makes. Any other write would not be repeated
    or would leave a placeholder behind, so it raises a `TypeError` with the message `refusal`.
    """
    current = vars(state)
    before = current.copy()
    try:
        current.update(fields, is_tracing=True, epoch=next_epoch(), refusal=refusal)
        return function()
    finally:
        # Ctrl-C cannot interrupt this one built-in call, as it could a context manager's exit.
        current.update(before)


def handles(leaves: Iterable[Any]) -> list[Handle]:
    """The present values of arrays, or of what `asarray` takes."""
    return [asarray(leaf)._value for leaf in leaves]


def arrays(values: Iterable[Handle]) -> list[ndarray]:
    """A new array for each value."""
    return [wrap(value) for value in values]


def is_scalar(x: Any) -> bool:
    """Whether `+=` only rebinds the name of an array."""
    return x._is_scalar if isinstance(x, ndarray) else isinstance(x, np.generic)


def keep_role(placeholder: ndarray, given: Any) -> None:
    """Gives a placeholder what its handle lacks: the memory order, and whether it is a scalar.

    On an array with no axes `+=` is a write, whereas on a scalar it rebinds a name.
    """
    if getattr(given, "shape", None) == placeholder.shape:
        labelled(placeholder, order_of(given))
    if getattr(given, "shape", None) == () and not is_scalar(given):
        placeholder._as_array()


class Traced:
    """A function of a tuple of trees, as a function of handles.

    The leaves of the arguments that `is_traced` picks become placeholders, and the arrays among
    the results go to the extension. All other leaves pass by as they are.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        is_traced: Callable[[Any], bool] = lambda _: True,
    ):
        self._function = function
        self.inputs = Leaves(tuple(args), is_traced)
        self.arguments = handles(self.inputs.picked)

    def __call__(self, arguments: list[Handle]) -> list[Handle]:
        args = self.inputs.fill(arguments)
        placeholders = self.inputs.pick(flatten(args)[0])
        for placeholder, given in zip(placeholders, self.inputs.picked, strict=True):
            keep_role(placeholder, given)
        with on(device_of(arguments[0])):
            result = trace(lambda: self._function(*args), TRANSFORM_REFUSAL)
        self.outputs = Leaves(result, lambda leaf: isinstance(leaf, ndarray))
        return handles(self.outputs.picked)


class Leaves:
    """A tree, of which some leaves are picked to be replaced."""

    def __init__(self, tree: Any, is_picked: Callable[[Any], bool]):
        self.structure: Structure
        self._leaves, self.structure = flatten(tree)
        self._places = [n for n, leaf in enumerate(self._leaves) if is_picked(leaf)]
        self.picked = self.pick(self._leaves)

    def pick(self, leaves: Sequence[Any]) -> list[Any]:
        """Of the leaves of a tree like this one, those in the picked places."""
        return [leaves[n] for n in self._places]

    def fill(self, values: Sequence[Handle]) -> Any:
        """The tree with new arrays in the picked places."""
        leaves = self._leaves.copy()
        for n, array in zip(self._places, arrays(values), strict=True):
            leaves[n] = array
        return unflatten(self.structure, leaves)


def tree_of_arrays(tree: Any) -> Any:
    """The tree with an array for each leaf."""
    leaves, structure = flatten(tree)
    return unflatten(structure, map(asarray, leaves))


def tangent_handles(leaves: Sequence[Any], examples: Sequence[Handle]) -> list[Handle]:
    """Tangents or cotangents. `None` is zero, and a number takes the dtype of its example."""

    def like(leaf: Any, example: ndarray) -> Any:
        if leaf is None:
            return _calls.zeros_like(example)
        if is_number(leaf):
            return asarray(leaf, dtype=result_type(example, leaf), device=example.device)
        return leaf

    return handles(map(like, leaves, arrays(examples)))


def argument_positions(op: str, argnums: int | Sequence[int], count: int) -> list[int]:
    """The positions that `argnums` names among so many arguments."""
    listed = list(map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums]))
    if not all(-count <= n < count for n in listed):
        raise TypeError(f"{op}: argnums is {argnums}, but the call has {count} such arguments")
    if len({n % count for n in listed}) < len(listed):
        raise ValueError(f"{op}: argnums {argnums} names an argument twice")
    return [n % count for n in listed]
