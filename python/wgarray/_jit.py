"""`jit`: a Python function is traced and compiled once for each signature, and then only queued."""

from __future__ import annotations

import enum
import functools
import inspect
import sys
import threading
import types
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import nullcontext
from typing import Any, ParamSpec, TypeVar, overload

import numpy as np

from . import _core
from ._array import ndarray, writing
from ._asarray import asarray, device_among
from ._device import on
from ._dtypes import default_float
from ._generator import Generator
from ._names import variables
from ._number import Numbers, TracedNumber
from ._order import labelled, order_of
from ._state import Captures, state
from ._tracing import arrays, handles, is_scalar, trace
from ._tree import Structure, flatten, unflatten
from ._ufunc import ufunc

__all__ = ["jit"]

P = ParamSpec("P")
R = TypeVar("R")

# The signatures that one function keeps.
CACHE_SIZE = 32

_REFUSAL = "jit: the function writes into an array that is not among its arguments"

_NUMBERS = (int, float, complex)
_ARRAYS = (ndarray, np.ndarray, np.number, np.bool)
# Values that cannot change, and are a part of the signature without being named static.
_STATIC = (bool, str, bytes, type, np.dtype, enum.Enum, types.FunctionType, ufunc, np.ufunc)


@overload
def jit(
    fun: Callable[P, R],
    /,
    *,
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
) -> Callable[P, R]: ...
@overload
def jit(
    *, static_argnums: int | Iterable[int] = (), static_argnames: str | Iterable[str] = ()
) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
def jit(
    fun: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
) -> Any:
    """`fun`, compiled once for each structure, shape and dtype of its arguments.

    A Python number may change from call to call at no cost, but cannot steer Python; a static
    argument can, and each of its values compiles anew. So does a change to a wgarray or NumPy
    array that the function captures, so pass an array that changes often as an argument. A
    generator draws afresh in each call, and other captures are fixed when the function is traced.
    A write into an argument changes the caller's array.
    """
    if fun is None:
        return functools.partial(
            jit, static_argnums=static_argnums, static_argnames=static_argnames
        )
    static = _static_parameters(fun, static_argnums, static_argnames)
    cache: OrderedDict[object, _Compiled] = OrderedDict()
    lock = threading.Lock()

    @functools.wraps(fun)
    def jitted(*args: Any, **kwargs: Any) -> Any:
        if state.is_tracing:
            return fun(*args, **kwargs)
        call = _Call(args, kwargs, static)
        with lock:
            compiled = cache.get(call.signature)
            if compiled is not None:
                cache.move_to_end(call.signature)
        # A call that must run as plain Python needs no new trace, even if a capture has changed.
        if compiled is None or (compiled.captures.have_changed() and compiled.suits(call)):
            compiled = _Compiled(fun, call)
            with lock:
                cache[call.signature] = compiled
                if len(cache) > CACHE_SIZE:
                    cache.popitem(last=False)
        return compiled.run(call) if compiled.suits(call) else fun(*args, **kwargs)

    return jitted


def _static_parameters(
    fun: Callable[..., Any], argnums: int | Iterable[int], argnames: str | Iterable[str]
) -> set[int | str]:
    """The positions and names of the static parameters, which a call may pass either way."""
    static: set[int | str] = {argnums} if isinstance(argnums, int) else {*argnums}
    static |= {argnames} if isinstance(argnames, str) else {*argnames}
    if not static:
        return static
    known: set[int | str] = set()
    takes_any: set[type] = set()
    for n, (name, parameter) in enumerate(inspect.signature(fun).parameters.items()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            takes_any.add(int if parameter.kind is parameter.VAR_POSITIONAL else str)
            continue
        ways: set[int | str] = {name} if parameter.kind is parameter.KEYWORD_ONLY else {n, name}
        known |= ways
        if ways & static:
            static |= ways
    for way in static - known:
        if type(way) not in takes_any or (isinstance(way, int) and way < 0):
            raise ValueError(f"jit: the function has no parameter {way!r} to be static")
    return static


class _Static:
    """A static argument, which stays one leaf even if it is a tuple."""

    __slots__ = ("value",)

    def __init__(self, value: Any):
        self.value = value


def _static_key(value: Any) -> object:
    """A key that tells apart equal values with other effects: 1, 1.0 and True, or 0.0 and -0.0."""
    if isinstance(value, float | complex | np.inexact):
        return type(value), np.asarray(value).tobytes()
    return type(value), value


class _Call:
    """The arguments of one call, sorted by kind."""

    def __init__(self, args: Sequence[Any], kwargs: dict[str, Any], static: set[int | str]):
        if static:
            args = [_Static(x) if n in static else x for n, x in enumerate(args)]
            kwargs = {name: _Static(x) if name in static else x for name, x in kwargs.items()}
        self._leaves, self._structure = flatten((args, kwargs))
        self.arrays: list[Any] = []
        self.numbers: list[Any] = []
        kinds = tuple(map(self._classify, self._leaves))
        self.device = device_among(self.arrays)
        self.signature = self._structure, kinds, self.device, default_float()

    def _classify(self, leaf: Any) -> object:
        """Adds a leaf to the arrays or the numbers, and gives its part of the signature."""
        if type(leaf) in _NUMBERS:
            self.numbers.append(leaf)
            return type(leaf).__name__
        if isinstance(leaf, _ARRAYS):
            self.arrays.append(leaf)
            return leaf.dtype, leaf.shape, is_scalar(leaf), order_of(leaf)
        if type(leaf) is _Static:
            leaves, structure = flatten(leaf.value)
            if not all(isinstance(x, Hashable) for x in leaves):
                raise ValueError(f"jit: a static argument must be hashable, not {leaf.value!r}")
            return "static", structure, tuple(map(_static_key, leaves))
        if isinstance(leaf, (*_STATIC, Generator)):
            return "static", type(leaf), leaf
        raise TypeError(
            f"jit: a {type(leaf).__name__} is no array or number; name it in static_argnums"
        )

    def values(self) -> list[_core.Handle]:
        """The values of the arrays, on the device."""
        device = self.device
        return handles(x if type(x) is ndarray else asarray(x, device=device) for x in self.arrays)

    def replaced(self, arrays: Iterable[Any], numbers: Iterable[Any]) -> Any:
        """`(args, kwargs)`, with other arrays and numbers."""
        arrays, numbers = iter(arrays), iter(numbers)

        def replace(leaf: Any) -> Any:
            if type(leaf) in _NUMBERS:
                return next(numbers)
            if isinstance(leaf, _ARRAYS):
                return next(arrays)
            return leaf.value if type(leaf) is _Static else leaf

        return unflatten(self._structure, map(replace, self._leaves))

    def is_aliased(self, n: int, captures: Captures) -> bool:
        """Whether the nth array may share memory with another argument or a captured array."""
        x, others = self.arrays[n], self.arrays[:n] + self.arrays[n + 1 :]
        if isinstance(x, ndarray):
            owners = (y._owner for y in others if isinstance(y, ndarray))
            return x._owner in captures or any(owner is x._owner for owner in owners)
        return any(isinstance(y, np.ndarray) and np.may_share_memory(x, y) for y in others)


class _Compiled:
    """A function that is traced and compiled for one signature."""

    def __init__(self, fun: Callable[..., Any], call: _Call):
        recorder = _core.Recorder(call.device._gpu)
        self.captures = Captures()
        placeholders = [recorder.array(value) for value in call.values()]
        self._numbers = Numbers(
            call.numbers, lambda dtype: arrays([recorder.number(dtype.name)])[0]
        )
        record = functools.partial(self._trace, fun, call, placeholders)
        getters = list(variables(fun))
        for value in (getter() for getter in getters):
            if type(value) is np.ndarray and not value.dtype.hasobject:
                self.captures.note_host(value)
        with on(call.device):
            self._function = recorder.finish(
                lambda: trace(record, _REFUSAL, captures=self.captures)
            )
        for getter in getters:
            if isinstance(getter(), ndarray | np.ndarray):
                self.captures.note_variable(getter)

    def _trace(
        self, fun: Callable[..., Any], call: _Call, placeholders: list[_core.Handle]
    ) -> list[_core.Handle]:
        pairs = zip(arrays(placeholders), call.arrays, strict=True)
        arguments = [
            x if is_scalar(given) else labelled(x._as_array(), order_of(given))
            for x, given in pairs
        ]
        args, kwargs = call.replaced(arguments, self._numbers.arguments)
        containers = flatten((args, kwargs))
        try:
            result = fun(*args, **kwargs)
        finally:
            self._numbers.close()
        _expect_unchanged(containers, flatten((args, kwargs)))

        # The arguments that the function writes into are its first outputs.
        outputs = handles(arguments)
        self.written = [n for n, value in enumerate(outputs) if value is not placeholders[n]]
        outputs = [outputs[n] for n in self.written]
        self._orders: dict[int, tuple[int, ...] | None] = {}
        places = {id(x): n for n, x in enumerate(arguments)}

        def origin(leaf: Any) -> tuple[str, Any]:
            if type(leaf) is TracedNumber and leaf.numbers is self._numbers:
                return "number", leaf.place
            if id(leaf) in places:
                return "argument", places[id(leaf)]
            if not isinstance(leaf, ndarray | np.ndarray):
                return "constant", leaf
            outputs.extend(handles([asarray(leaf, device=call.device)]))
            self._orders[len(outputs) - 1] = order_of(leaf)
            return "output", len(outputs) - 1

        leaves, self._structure = flatten(result)
        self._origins = [origin(leaf) for leaf in leaves]
        return outputs

    def suits(self, call: _Call) -> bool:
        """Whether the arrays that the trace writes into are as it took them to be.

        A write would miss an alias. And where there are gaps, `ravel` copies but did not in the trace.
        """
        return not any(
            call.is_aliased(n, self.captures) or _has_gaps(call.arrays[n]) for n in self.written
        )

    def run(self, call: _Call) -> Any:
        numbers = self._numbers.evaluate(call.numbers)
        parameters = self._numbers.parameters(numbers)
        # The function may change only some elements of an argument, but all are written back.
        with writing() if self.written else nullcontext():
            replaced = [
                (n, k) for k, n in enumerate(self.written) if _may_overwrite(call.arrays[n])
            ]
            outputs = arrays(self._function.run(call.values(), parameters, replaced))
            for n, output in zip(self.written, outputs, strict=False):
                call.arrays[n][...] = output
        for n, order in self._orders.items():
            labelled(outputs[n], order)
        sources = {"number": numbers, "argument": call.arrays, "output": outputs}
        leaves = [x if kind == "constant" else sources[kind][x] for kind, x in self._origins]
        return unflatten(self._structure, leaves)


def _has_gaps(x: Any) -> bool:
    """Whether no order of an array's axes makes it contiguous."""
    if type(x) is ndarray and x._layout is None:
        return False
    return not x.transpose(order_of(x) or tuple(range(x.ndim))).flags.c_contiguous


def _may_overwrite(x: Any) -> bool:
    """Whether a write into `x` replaces its handle, and no copy of `x` shares that handle."""
    is_owner = type(x) is ndarray and x._layout is None and x._is_writeable
    # The second reference is the argument of `getrefcount`.
    return is_owner and sys.getrefcount(x._handle) == 2


def _expect_unchanged(
    before: tuple[list[Any], Structure], after: tuple[list[Any], Structure]
) -> None:
    """Raises if the function has changed its lists or dicts, which are copies of the caller's."""
    if before[1] != after[1] or [*map(id, before[0])] != [*map(id, after[0])]:
        raise TypeError(
            "jit: the function changes a list or a dict among its arguments; "
            "write into the arrays in it, or return a new one"
        )
