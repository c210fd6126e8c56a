"""Turns the parameters and arguments of a user's kernel into those of the core's kernels."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _calls, _core
from ._array import ndarray
from ._asarray import asarray, device_among
from ._device import on
from ._dtypes import NUMBERS, is_number, kind_of, result_type
from ._kernel_text import KernelError, Parameter, Text, variable_pattern
from ._outputs import write_out
from ._tracing import arrays

SIZE = Parameter("_size", np.dtype("int32"), Text.of("operation", ""))


class CoreKernel:
    """A kernel of the core, which is made anew for each choice of dtypes."""

    def __init__(self, kind: str, name: str, texts: Mapping[str, Text], commutative: bool = False):
        """The keys of `texts` are the parts of a kernel as the core's errors call them."""
        self._kind, self._name, self._texts, self._commutative = kind, name, texts, commutative
        self._made: dict[tuple[Any, ...], _core.Kernel] = {}
        with locating_mistakes(name, texts):
            self._typed({})

    def __call__(
        self, inputs: Sequence[Any], types: Mapping[str, Any], **options: Any
    ) -> list[ndarray]:
        device = device_among(inputs)
        values = [x if type(x) in NUMBERS else asarray(x, device=device)._value for x in inputs]
        with locating_mistakes(self._name, self._texts):
            return arrays(self._typed(types).call(values, **options))

    def _typed(self, types: Mapping[str, Any]) -> _core.Kernel:
        key = tuple(types.items())
        if key not in self._made:
            codes = {part: text.code for part, text in self._texts.items()}
            names = [(letter, dtype.name) for letter, dtype in key]
            self._made[key] = _core.Kernel(self._kind, self._name, codes, names, self._commutative)
        return self._made[key]


@contextmanager
def locating_mistakes(name: str, texts: Mapping[str, Text]) -> Iterator[None]:
    """Turns the core's place for a mistake into the place where the user wrote it."""
    try:
        yield
    except _core.Mistake as mistake:
        part, line, column, message = mistake.args
        if re.search(r"\b[fiu]64\b", message):
            message += "; NumPy's default dtypes have 64 bits, and most of WGSL needs 32"
        raise KernelError(name, *texts[part].place(line, column), message) from None


def bind(
    name: str, listed: Sequence[Parameter], args: Sequence[Any]
) -> tuple[list[ndarray], dict[str, Any]]:
    """An array for each argument, and the dtype that each letter stands for."""
    device = device_among(args)
    args = [x if is_number(x) else asarray(x, device=device) for x in args]
    pairs = list(zip(listed, args, strict=False))
    letters = sorted({p.kind for p, _ in pairs if isinstance(p.kind, str)})
    types = {k: result_type(*(x for p, x in pairs if str(p.kind) == k)) for k in letters}
    for parameter in listed:
        if isinstance(parameter.kind, str) and parameter.kind not in types:
            raise TypeError(f"{name}: no argument gives a dtype for {parameter.kind}")

    def bound(parameter: Parameter, x: Any) -> ndarray:
        dtype = types[parameter.kind] if isinstance(parameter.kind, str) else parameter.kind
        own, rank = result_type(x), {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
        if rank[kind_of(own)] > rank[kind_of(dtype)]:
            raise TypeError(f"{name}: `{parameter.name}` is {dtype}, and cannot take {own}")
        return asarray(x, dtype=dtype, device=device)

    return [bound(*pair) for pair in pairs], types


def expect_count(name: str, args: Sequence[Any], *counts: int) -> None:
    """Raises unless there are so many arguments."""
    if len(args) not in counts:
        wanted = " or ".join(map(str, dict.fromkeys(counts)))
        raise TypeError(f"{name}: takes {wanted} arguments, not {len(args)}")


def core_signature(inputs: Sequence[Text], outputs: Sequence[Text], end: Text) -> Text:
    """The signature `inputs -> outputs`. A mistake in its punctuation is reported at `end`."""
    return sum([*inputs, end.instead("-> "), *outputs], end.instead(""))


def is_declared(name: str, listed: Sequence[Parameter], text: Text) -> bool:
    """Whether the user has a parameter or a variable of this name."""
    return any(p.name == name for p in listed) or text.has(rf"\b(let|var|const)\s+{name}\b")


def rewrite_indexing(listed: Sequence[Parameter], text: Text) -> tuple[Text, set[str]]:
    """A body in the core's terms, and the indexed parameters that it uses as tables.

    An array that is only ever indexed by `i` is one element, so that it fuses.
    """
    has_index, tables = not is_declared("i", listed, text), set()
    for name in (p.name for p in listed if p.is_indexed):
        own = rf"{variable_pattern(name)}\s*\[\s*i\s*\]"
        if not (has_index and text.has(own)) or text.sub(own, "").has(variable_pattern(name)):
            tables.add(name)
            text = text.sub(rf"{variable_pattern(name)}\.size\(\)", f"i32({name}_length)")
        else:
            text = text.sub(own, name)
    text = text.sub(r"\b(_in)?_ind\.size\(\)", SIZE.name)
    return (text.sub(variable_pattern("i"), "i32(index)") if has_index else text), tables


def declaration(parameter: Parameter, tables: set[str]) -> Text:
    """A parameter in the core's signature, with an axis if it is among the tables."""
    return parameter.declared(axes=f"{parameter.name}_length" * (parameter.name in tables))


def launch_shape(
    name: str, listed: Sequence[Parameter], args: Sequence[Any], tables: set[str]
) -> tuple[int, ...]:
    """The shape over which a kernel runs: its first pointer's, or else the broadcast shape of the
    arrays that are not raw."""
    pairs = sorted(zip(listed, args, strict=False), key=lambda pair: pair[0].name in tables)
    for parameter, x in pairs:
        if parameter.is_pointer:
            return tuple(np.shape(x))
    each = [np.shape(x) for p, x in pairs if not p.is_raw and not is_number(x)]
    if not each and any(p.is_raw for p in listed):
        raise ValueError(f"{name}: all the arrays are raw, so the call needs a size")
    return np.broadcast_shapes(*each)


def _elements(name: str, parameter: Parameter, x: ndarray, shape: tuple[int, ...]) -> ndarray:
    """`x[i]` for each row-major position `i` in `shape`."""
    size = math.prod(shape)
    if x.size < size:
        raise ValueError(f"{name}: `{parameter.name}` has {x.size} elements, but needs {size}")
    return x if x.shape == shape else x.reshape(-1)[:size].reshape(shape)


def core_inputs(
    name: str,
    listed: Sequence[Parameter],
    args: Sequence[ndarray],
    tables: set[str],
    shape: tuple[int, ...],
) -> list[ndarray]:
    """The arguments as the core takes them, and last `_size`, which also carries the shape."""
    inputs = [
        _elements(name, p, x, shape) if p.is_indexed and p.name not in tables else x
        for p, x in zip(listed, args, strict=True)
    ]
    with on(device_among(inputs)):
        return [*inputs, _calls.full(shape, min(math.prod(shape), 2**31 - 1), SIZE.kind)]


def write_flat(result: ndarray, output: ndarray) -> None:
    """Writes a result over the first elements of an output, in row-major order."""
    if result.size < output.size:
        whole = output.reshape(-1).copy()
        whole[: result.size] = result.reshape(-1)
        result = whole
    write_out(result.reshape(output.shape), output)


def one_or_all(results: Sequence[ndarray]) -> Any:
    """The only result, or else a tuple of them."""
    return results[0] if len(results) == 1 else tuple(results)
