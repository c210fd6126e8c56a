"""Loops that run on the device, with JAX's signatures."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._array import ndarray
from ._asarray import asarray
from ._core import Handle
from ._device import device_of, on
from ._dtypes import result_type
from ._tracing import arrays, handles, keep_role, trace
from ._tree import flatten, flatten_like, unflatten
from ._weak import is_weak, weak

__all__ = ["fori_loop", "while_loop"]

T = TypeVar("T")

_BODY_REFUSAL = (
    "the body of a loop cannot write into an array that it captures; make the array a part of "
    "init_val"
)
_CONDITION_REFUSAL = "while_loop: the condition cannot write into the state or a captured array"


def fori_loop(lower: int, upper: int, body_fun: Callable[[ndarray, Any], Any], init_val: T) -> T:
    """`val = body_fun(i, val)` for each `i` in `range(lower, upper)`, starting from `init_val`.

    The body is traced, with `i` as an array, and the device repeats its kernels. Like a Python
    number, `i` takes the dtype of the arrays beside it, and so does a number in `init_val`.
    """
    lower = operator.index(lower)
    count = max(operator.index(upper) - lower, 0)
    dtype = _index_dtype(lower, lower + max(count - 1, 0))

    def run(carry: _Carry) -> list[Handle]:
        def body(step: list[Handle], values: list[Handle]) -> list[Handle]:
            def index() -> ndarray:
                return weak(arrays(step)[0].astype(dtype) + lower)

            return carry.step(lambda val: body_fun(index(), val), values)

        return _core.fori_loop(count, body, carry.start)

    result: T = _Carry("fori_loop", init_val).loop(run)
    return result


def while_loop(
    cond_fun: Callable[[Any], Any],
    body_fun: Callable[[Any], Any],
    init_val: T,
    *,
    max_steps: int = 2**31 - 1,
) -> T:
    """`val = body_fun(val)` while `cond_fun(val)`, starting from `init_val`.

    The device tests the condition. If that is still true after `max_steps`, a read of the result
    raises a `ValueError`. Inside a traced function the loop is unrolled to `max_steps`.
    """

    def run(carry: _Carry) -> list[Handle]:
        return _core.while_loop(
            max_steps,
            lambda values: carry.test(cond_fun, values),
            lambda values: carry.step(body_fun, values),
            carry.start,
        )

    result: T = _Carry("while_loop", init_val).loop(run)
    return result


def _index_dtype(first: int, last: int) -> type[np.signedinteger[Any]]:
    """The dtype that holds every index of a loop."""
    for dtype in (np.int32, np.int64):
        if np.iinfo(dtype).min <= first and last <= np.iinfo(dtype).max:
            return dtype
    raise OverflowError(f"fori_loop: the indices {first} to {last} are out of range for int64")


class _Promoted(Exception):
    """The body has given a Python number of `init_val` a dtype, so the loop must be traced again."""


class _Carry:
    """The tree that a loop carries."""

    def __init__(self, op: str, tree: Any):
        self._op = op
        self._leaves, self._structure = flatten(tree)
        self.start = handles(self._leaves)

    def _tree(self, values: list[Handle], is_final: bool = False) -> Any:
        leaves = arrays(values)
        for leaf, given in zip(leaves, self._leaves, strict=True):
            keep_role(leaf, given)
            if is_weak(given) and not is_final:
                weak(leaf)
        return unflatten(self._structure, leaves)

    def loop(self, run: Callable[[_Carry], list[Handle]]) -> Any:
        while True:
            try:
                return self._tree(run(self), is_final=True)
            except _Promoted:
                self.start = handles(self._leaves)

    def call(self, function: Callable[[Any], Any], values: list[Handle]) -> Any:
        with on(device_of(values[0])):
            return trace(lambda: function(self._tree(values)), _BODY_REFUSAL)

    def test(self, condition: Callable[[Any], Any], values: list[Handle]) -> list[Handle]:
        # The state is made before the trace begins, so that a write into it is refused.
        val = self._tree(values)
        with on(device_of(values[0])):
            return trace(lambda: handles([condition(val)]), _CONDITION_REFUSAL)

    def step(self, body: Callable[[Any], Any], values: list[Handle]) -> list[Handle]:
        what = f"{self._op}: the body's result"
        results = flatten_like(self._structure, self.call(body, values), what)
        olds = arrays(values)
        settled = list(map(_settled, self._leaves, olds, results))
        if any(map(operator.is_not, settled, self._leaves)):
            self._leaves = settled
            raise _Promoted
        for n, (old, new) in enumerate(zip(olds, results, strict=True)):
            dtype = result_type(old, new) if is_weak(new) else None
            results[n] = new = asarray(new, dtype=dtype, device=old.device)
            if (new.dtype, new.shape) != (old.dtype, old.shape):
                raise TypeError(
                    f"{what} has {new.dtype} {new.shape} in place of {old.dtype} {old.shape}"
                )
        return handles(results)


def _settled(first: Any, old: ndarray, new: Any) -> Any:
    """A leaf of `init_val`, in the dtype that it has once the body has made `new` of it."""
    if not is_weak(first):
        return first
    if not is_weak(new):
        return asarray(first, dtype=result_type(asarray(new), first), device=old.device)[()]
    dtype = result_type(old, new)
    return first if dtype == old.dtype else weak(asarray(first, dtype, device=old.device)[()])
