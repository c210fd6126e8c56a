"""Kernels with WGSL bodies, defined and called as CuPy's and PyCUDA's are."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _calls, _core
from ._array import asarray, ndarray
from ._device import Device, default_device, on
from ._dispatch import into
from ._dtypes import result_type
from ._kernel_text import KernelError, Parameter, Text, parameters, type_name, word
from ._number import TracedNumber
from ._tracing import arrays

__all__ = [
    "ElementwiseKernel",
    "ExclusiveScanKernel",
    "InclusiveScanKernel",
    "KernelError",
    "ReductionKernel",
    "ScanKernel",
]

_PLAIN = (bool, int, float, complex)
_NUMBERS = (*_PLAIN, TracedNumber)
_SIZE = Parameter("_size", np.dtype("int32"), Text.of("operation", ""))
# An assignment's operator, or an increment.
_ASSIGNS = r"\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)"


class CoreKernel:
    """A kernel of the core, which is made anew for each choice of dtypes."""

    def __init__(self, kind: str, name: str, texts: Mapping[str, Text], commutative: bool = False):
        """The keys of `texts` are the parts of a kernel as the core's errors call them."""
        self._kind, self._name, self._texts, self._commutative = kind, name, texts, commutative
        self._made: dict[tuple[Any, ...], _core.Kernel] = {}
        with located(name, texts):
            self._typed({})

    def __call__(
        self, inputs: Sequence[Any], types: Mapping[str, Any], **options: Any
    ) -> list[ndarray]:
        device = device_of(inputs)
        values = [x if type(x) in _PLAIN else asarray(x, device=device)._value for x in inputs]
        with located(self._name, self._texts):
            return arrays(self._typed(types).call(values, **options))

    def _typed(self, types: Mapping[str, Any]) -> _core.Kernel:
        key = tuple(types.items())
        if key not in self._made:
            codes = {part: text.code for part, text in self._texts.items()}
            names = [(letter, dtype.name) for letter, dtype in key]
            self._made[key] = _core.Kernel(self._kind, self._name, codes, names, self._commutative)
        return self._made[key]


@contextmanager
def located(name: str, texts: Mapping[str, Text]) -> Iterator[None]:
    """Turns the core's place for a mistake into the place where the user wrote it."""
    try:
        yield
    except _core.Mistake as mistake:
        part, line, column, message = mistake.args
        raise KernelError(name, *texts[part].place(line, column), message) from None


def device_of(args: Sequence[Any]) -> Device:
    """The device on which a kernel runs with these arguments."""
    return next((x.device for x in args if isinstance(x, ndarray)), None) or default_device()


def _bind(
    name: str, listed: Sequence[Parameter], args: Sequence[Any]
) -> tuple[list[ndarray], dict[str, Any]]:
    """An array for each argument, and the dtype that each letter stands for."""
    device = device_of(args)
    args = [x if type(x) in _NUMBERS else asarray(x, device=device) for x in args]
    pairs = list(zip(listed, args, strict=False))
    letters = sorted({p.kind for p, _ in pairs if isinstance(p.kind, str)})
    types = {k: result_type(*(x for p, x in pairs if p.kind is k)) for k in letters}
    for parameter in listed:
        if isinstance(parameter.kind, str) and parameter.kind not in types:
            raise TypeError(f"{name}: no argument gives a dtype for {parameter.kind}")

    def bound(parameter: Parameter, x: Any) -> ndarray:
        dtype = types[parameter.kind] if isinstance(parameter.kind, str) else parameter.kind
        own, rank = result_type(x), {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
        if rank[own.kind] > rank[dtype.kind]:
            raise TypeError(f"{name}: `{parameter.name}` is {dtype}, and cannot take {own}")
        return asarray(x, dtype=dtype, device=device)

    return [bound(*pair) for pair in pairs], types


def _expect_count(name: str, args: Sequence[Any], *counts: int) -> None:
    if len(args) not in counts:
        wanted = " or ".join(map(str, dict.fromkeys(counts)))
        raise TypeError(f"{name}: takes {wanted} arguments, not {len(args)}")


def _expect_outputs(name: str, outputs: Sequence[Any]) -> None:
    for output in outputs:
        if not isinstance(output, ndarray):
            raise TypeError(f"{name}: an output must be a wgarray array, not {type(output)}")


def _signature(inputs: Sequence[Text], outputs: Sequence[Text], end: Text) -> Text:
    return sum([*inputs, end.instead("-> "), *outputs], end.instead(""))


def _is_declared(name: str, listed: Sequence[Parameter], text: Text) -> bool:
    return any(p.name == name for p in listed) or text.has(rf"\b(let|var|const)\s+{name}\b")


def _elementwise(listed: Sequence[Parameter], text: Text) -> tuple[Text, set[str]]:
    """A body in the core's terms, and the indexed parameters that it uses as tables.

    An array that is only ever indexed by `i` is one element, so that it fuses.
    """
    has_index, tables = not _is_declared("i", listed, text), set()
    for name in (p.name for p in listed if p.is_indexed):
        own = rf"{word(name)}\s*\[\s*i\s*\]"
        if not (has_index and text.has(own)) or text.sub(own, "").has(word(name)):
            tables.add(name)
            text = text.sub(rf"{word(name)}\.size\(\)", f"i32({name}_length)")
        else:
            text = text.sub(own, name)
    text = text.sub(r"\b(_in)?_ind\.size\(\)", _SIZE.name)
    return (text.sub(word("i"), "i32(index)") if has_index else text), tables


def _declared(parameter: Parameter, tables: set[str]) -> Text:
    return parameter.declared(axes=f"{parameter.name}_length" * (parameter.name in tables))


def _shape(
    name: str, listed: Sequence[Parameter], args: Sequence[Any], tables: set[str]
) -> tuple[int, ...]:
    """The shape over which a kernel runs: that of its first pointer, or of all but raw arrays."""
    pairs = sorted(zip(listed, args, strict=False), key=lambda pair: pair[0].name in tables)
    for parameter, x in pairs:
        if parameter.is_pointer:
            return tuple(np.shape(x))
    each = [np.shape(x) for p, x in pairs if not p.is_raw and type(x) not in _NUMBERS]
    if not each and any(p.is_raw for p in listed):
        raise ValueError(f"{name}: all the arrays are raw, so the call needs a size")
    return np.broadcast_shapes(*each)


def _elements(name: str, parameter: Parameter, x: ndarray, shape: tuple[int, ...]) -> ndarray:
    """`x[i]` for each row-major position `i` in `shape`."""
    size = math.prod(shape)
    if x.size < size:
        raise ValueError(f"{name}: `{parameter.name}` has {x.size} elements, but needs {size}")
    return x if x.shape == shape else x.reshape(-1)[:size].reshape(shape)


def _inputs(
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
    with on(device_of(inputs)):
        return [*inputs, _calls.full(shape, min(math.prod(shape), 2**31 - 1), _SIZE.kind)]


def write_flat(result: ndarray, output: ndarray) -> None:
    """Writes a result over the first elements of an output, in row-major order."""
    if result.size < output.size:
        whole = output.reshape(-1).copy()
        whole[: result.size] = result.reshape(-1)
        result = whole
    into(result.reshape(output.shape), output)


def _one_or_all(results: Sequence[ndarray]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


class ElementwiseKernel:
    """A function of each element, in WGSL. It broadcasts and fuses like a built-in one.

    CuPy's form is `ElementwiseKernel(in_params, out_params, operation, name, preamble=...)`, and
    PyCUDA's, whose list has pointers, is `ElementwiseKernel(arguments, operation, name)`.
    """

    def __init__(self, *args: Any, **kwargs: Any):
        is_pycuda = "*" in str(args[0]) if args else "arguments" in kwargs
        define: Callable[..., None] = self._as_pycuda if is_pycuda else self._as_cupy
        define(*args, **kwargs)

    def _as_cupy(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
    ) -> None:
        inputs = parameters(name, Text.of("in_params", in_params))
        outputs = parameters(name, Text.of("out_params", out_params))
        self.nin, self.nout = len(inputs), len(outputs)
        self._returned: Callable[[list[ndarray]], Any] = (
            (lambda _: None) if no_return else tuple if return_tuple else _one_or_all
        )
        self._define(name, inputs + outputs, outputs, Text.of("operation", operation), preamble)

    def _as_pycuda(
        self, arguments: str, operation: str, name: str = "kernel", *, preamble: str = ""
    ) -> None:
        listed, body = (
            parameters(name, Text.of("arguments", arguments)),
            Text.of("operation", operation),
        )
        element = r"\s*\[(?:[^][]|\[[^][]*\])*\](?:\.\w+)?"
        outputs = [
            p for p in listed if p.is_indexed and body.has(word(p.name) + element + _ASSIGNS)
        ]
        self.nin, self.nout, self._returned = len(listed), 0, lambda _: None
        if not _is_declared("n", listed, body):
            body = body.sub(word("n"), _SIZE.name)
        self._define(name, listed, outputs, body, preamble)

    def _define(
        self,
        name: str,
        listed: list[Parameter],
        outputs: list[Parameter],
        body: Text,
        preamble: str,
    ) -> None:
        self.name, self._listed, self._outputs = name, listed, outputs
        if not outputs:
            raise KernelError(name, *body.places[0], "the kernel has no output")
        body, self._tables = _elementwise(listed, body)
        for output in outputs:
            if output.name in self._tables:
                reason = (
                    f"an output can only be used as `{output.name}[i]`; a RawKernel can scatter"
                )
                raise KernelError(name, *output.text.places[0], reason)
            if not _overwrites(body, output.name):
                body = output.text.instead(f"{output.name} = {output.name}_before; ") + body
        inputs = [
            p.declared(f"{p.name}_before") if p in outputs else _declared(p, self._tables)
            for p in listed
        ]
        signature = _signature([*inputs, _SIZE.declared()], [p.declared() for p in outputs], body)
        texts = {"signature": signature, "body": body, "preamble": Text.of("preamble", preamble)}
        self._kernel = CoreKernel("elementwise", name, texts)

    def __call__(self, *args: Any, size: int | None = None) -> Any:
        """Runs the kernel. Outputs that are given are written in place, and others are made.

        `size` is the number of elements, where all the arrays are `raw`.
        """
        name, listed = self.name, self._listed
        _expect_count(name, args, self.nin, self.nin + self.nout)
        targets = [x for p, x in zip(listed, args, strict=False) if p in self._outputs]
        _expect_outputs(name, targets)
        bound, types = _bind(name, listed, args)
        if size is None:
            shape = _shape(name, listed, args, self._tables)
        elif any(x.ndim and not p.is_indexed for p, x in zip(listed, bound, strict=False)):
            raise ValueError(f"{name}: size is only for kernels whose arrays are all raw")
        else:
            shape = (operator.index(size),)
        with on(device_of(bound)):
            for p in listed[len(bound) :]:
                bound.append(
                    _calls.zeros(shape, types[p.kind] if isinstance(p.kind, str) else p.kind)
                )
        results = self._kernel(_inputs(name, listed, bound, self._tables, shape), types)
        for parameter, result, target in zip(self._outputs, results, targets, strict=False):
            if not parameter.is_indexed and target.shape != shape:
                raise ValueError(
                    f"{name}: `{parameter.name}` has shape {target.shape}, not {shape}"
                )
            write_flat(result, target)
        return self._returned(targets or results)


def _overwrites(body: Text, name: str) -> bool:
    """Whether a body surely has no use for what an output held before."""
    first = re.search(rf"{word(name)}([^;]*)", body.code)
    if first is None:
        # One expression gives all the outputs.
        return not body.has(r";\s*\S|\{|(?<![=!<>])=(?!=)")
    is_reached = not body[: first.start()].has(r"\{|\breturn\b")
    return is_reached and bool(re.match(rf"\s*=(?!=)(?!(?s:.*){word(name)})", first[1]))


class _Fold:
    """What reductions and scans share: a map, an operator, a neutral element and a finish."""

    _KIND: str

    def __init__(self, *args: Any, **kwargs: Any):
        first = args[0] if args else kwargs.get("in_params")
        is_cupy = isinstance(first, str) and len(first.split()) > 1
        define: Callable[..., None] = self._as_cupy if is_cupy else self._as_pycuda
        self._is_cupy = is_cupy
        define(*args, **kwargs)

    def _as_pycuda(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError

    def _as_cupy(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: Any,
        name: str = "reduce_kernel",
        reduce_type: Any = None,
        reduce_dims: bool = True,
        preamble: str = "",
        *,
        commutative: bool = False,
    ) -> None:
        inputs = parameters(name, Text.of("in_params", in_params))
        outputs = parameters(name, Text.of("out_params", out_params))
        finish = Text.of("post_map_expr", post_map_expr).sub(word("a"), "acc")
        for output in outputs:
            if output.is_indexed:
                raise KernelError(name, *output.text.places[0], "this output cannot be raw")
        try:
            first = outputs[0].kind if outputs else "T"
            accumulator = type_name(first if reduce_type is None else reduce_type)
        except (TypeError, SyntaxError, ValueError):
            accumulator = reduce_type
        texts = {
            "map expression": Text.of("map_expr", map_expr),
            "reduce expression": Text.of("reduce_expr", reduce_expr),
            "neutral element": Text.of("identity", _literal(identity, accumulator)),
            "final expression": finish,
            "accumulator": Text.of("reduce_type", accumulator),
            "preamble": Text.of("preamble", preamble),
        }
        self._define(name, inputs, outputs, texts, commutative)

    def _define(
        self,
        name: str,
        inputs: list[Parameter],
        outputs: list[Parameter],
        texts: dict[str, Text],
        commutative: bool = False,
    ) -> None:
        self.name, self._inputs, self._outputs = name, inputs, outputs
        texts["map expression"], self._tables = _elementwise(inputs, texts["map expression"])
        declared = [*(_declared(p, self._tables) for p in inputs), _SIZE.declared()]
        # A reduction's finish can use only inputs with no axes, which `_size` is not.
        self._counts = {"_in_ind": "_in_size", "_out_ind": "_out_size"}
        for old, new in self._counts.items():
            declared.append(_SIZE.declared(new))
            if "final expression" in texts:
                texts["final expression"] = texts["final expression"].sub(
                    rf"\b{old}\.size\(\)", new
                )
        end = texts["map expression"]
        texts["signature"] = _signature(declared, [p.declared() for p in outputs], end)
        self._kernel = CoreKernel(self._KIND, name, texts, commutative)

    def _fold(self, args: Sequence[Any], out: Any, axis: Any, **options: Any) -> Any:
        name, count = self.name, len(self._inputs)
        if out is not None:
            _expect_count(name, args, count)
            args = [*args, *(out if isinstance(out, tuple) else [out])]
        _expect_count(name, args, count, count + len(self._outputs))
        _expect_outputs(name, args[count:])
        bound, types = _bind(name, self._inputs + self._outputs, args)
        shape = _shape(name, self._inputs, args, self._tables)
        inputs = _inputs(name, self._inputs, bound[:count], self._tables, shape)
        axes = range(len(shape)) if axis is None else normalize_axis_tuple(axis, len(shape))
        kept = [1 if n in axes and self._KIND != "scan" else size for n, size in enumerate(shape)]
        for sizes in shape, kept:
            size = min(math.prod(sizes), 2**31 - 1)
            inputs.append(asarray(size, dtype=_SIZE.kind, device=inputs[0].device))
        results = self._kernel(inputs, types, axes=list(axes), **options)
        for result, target in zip(results, args[count:], strict=False):
            if target.shape != result.shape:
                raise ValueError(f"{name}: an output has shape {target.shape}, not {result.shape}")
            into(result, target)
        return _one_or_all(args[count:] or results)


def _literal(value: Any, kind: str) -> str:
    """A neutral element that is given as a number, or as WGSL."""
    if value is None:
        raise TypeError("a reduction needs a neutral element")
    if value in (math.inf, -math.inf):
        return f"{'highest' if value > 0 else 'lowest'}_{kind}()"
    return str(value).lower() if isinstance(value, bool | np.bool) else str(value)


def _parameter(name: str, dtype: Any, is_pointer: bool = False) -> Parameter:
    """A parameter that PyCUDA's forms imply."""
    return Parameter(name, np.dtype(dtype), Text.of("dtype", ""), is_pointer=is_pointer)


class ReductionKernel(_Fold):
    """A reduction in WGSL, into which the maps before and after it fuse.

    CuPy's form is `ReductionKernel(in_params, out_params, map_expr, reduce_expr, post_map_expr,
    identity, name, reduce_type)`, and PyCUDA's is `ReductionKernel(dtype_out, neutral,
    reduce_expr, map_expr, arguments)`. Elements meet in order, unless `commutative=True`.
    """

    _KIND = "reduction"

    def _as_pycuda(
        self,
        dtype_out: Any,
        neutral: Any,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: str | None = None,
        name: str = "reduce_kernel",
        *,
        preamble: str = "",
        commutative: bool = False,
    ) -> None:
        inputs = [_parameter("in", dtype_out, is_pointer=True)]
        if arguments is not None:
            inputs = parameters(name, Text.of("arguments", arguments))
        first = next((p.name for p in inputs if p.is_indexed), "in")
        texts = {
            "map expression": Text.of("map_expr", map_expr or f"{first}[i]"),
            "reduce expression": Text.of("reduce_expr", reduce_expr),
            "neutral element": Text.of("neutral", _literal(neutral, type_name(dtype_out))),
            "preamble": Text.of("preamble", preamble),
        }
        self._define(name, inputs, [_parameter("_out", dtype_out)], texts, commutative)

    def __call__(
        self,
        *args: Any,
        out: ndarray | tuple[ndarray, ...] | None = None,
        axis: int | Sequence[int] | None = None,
        keepdims: bool = False,
    ) -> Any:
        """Reduces the arguments, which broadcast together, along some axes or all."""
        return self._fold(args, out, axis, keepdims=bool(keepdims))


class ScanKernel(_Fold):
    """A scan in WGSL.

    PyCUDA's form is `ScanKernel(dtype, scan_expr, neutral)`, which scans its argument in place
    unless it is given an output. The other is CuPy's form of a `ReductionKernel`.
    """

    _KIND = "scan"
    _EXCLUSIVE = False

    def _as_pycuda(
        self,
        dtype: Any,
        scan_expr: str,
        neutral: Any = None,
        name_prefix: str = "scan",
        *,
        preamble: str = "",
    ) -> None:
        combine, self._has_neutral = Text.of("scan_expr", scan_expr), neutral is not None
        texts = {"preamble": Text.of("preamble", preamble)}
        if neutral is None:
            # A flag marks the accumulators that hold nothing yet.
            kind, blame = type_name(dtype), combine.instead
            texts["accumulator"] = blame(f"_out: {kind}, is_set: bool")
            texts["map expression"] = blame("Accumulator(_in, true)")
            texts["neutral element"] = blame("Accumulator()")
            combine = combine.sub(word("([ab])"), r"\1._out").sub(r"[;\s]+$", "")
            start = "if !a.is_set { return b; } if !b.is_set { return a; } return Accumulator("
            combine = blame(start) + combine + ", true);"
        else:
            texts["map expression"] = combine.instead("_in")
            texts["neutral element"] = Text.of("neutral", _literal(neutral, type_name(dtype)))
        texts["reduce expression"] = combine
        self._define(name_prefix, [_parameter("_in", dtype)], [_parameter("_out", dtype)], texts)

    def __call__(
        self,
        *args: Any,
        out: ndarray | tuple[ndarray, ...] | None = None,
        output_ary: ndarray | None = None,
        axis: int = -1,
        exclusive: bool | None = None,
        reverse: bool = False,
    ) -> Any:
        """Combines each element with all before it along an axis, or after it in `reverse`."""
        exclusive = self._EXCLUSIVE if exclusive is None else bool(exclusive)
        out = output_ary if out is None else out
        if not self._is_cupy:
            if exclusive and not self._has_neutral:
                raise TypeError(f"{self.name}: an exclusive scan needs a neutral element")
            if out is None and len(args) == 1:
                out = args[0]
        axis = operator.index(axis)
        return self._fold(args, out, axis, exclusive=exclusive, reverse=bool(reverse))


class InclusiveScanKernel(ScanKernel):
    """PyCUDA's name for a `ScanKernel`."""


class ExclusiveScanKernel(ScanKernel):
    """A `ScanKernel` that leaves each element out of its own result."""

    _EXCLUSIVE = True
