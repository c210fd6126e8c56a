"""Reductions and scans with WGSL bodies, defined and called as CuPy's and PyCUDA's are."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._array import ndarray
from ._asarray import asarray
from ._kernel_call import (
    SIZE,
    CoreKernel,
    bind,
    core_inputs,
    core_signature,
    declaration,
    expect_count,
    launch_shape,
    one_or_all,
    rewrite_indexing,
)
from ._kernel_text import (
    KernelError,
    Parameter,
    Text,
    parse_parameters,
    type_name,
    variable_pattern,
)
from ._outputs import check_outputs, write_out

__all__ = ["ExclusiveScanKernel", "InclusiveScanKernel", "ReductionKernel", "ScanKernel"]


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
        inputs = parse_parameters(name, Text.of("in_params", in_params))
        outputs = parse_parameters(name, Text.of("out_params", out_params))
        finish = Text.of("post_map_expr", post_map_expr).sub(variable_pattern("a"), "acc")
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
        texts["map expression"], self._tables = rewrite_indexing(inputs, texts["map expression"])
        declared = [*(declaration(p, self._tables) for p in inputs), SIZE.declared()]
        # A reduction's finish can use only inputs with no axes, which `_size` is not.
        for old, new in ("_in_ind", "_in_size"), ("_out_ind", "_out_size"):
            declared.append(SIZE.declared(new))
            if "final expression" in texts:
                texts["final expression"] = texts["final expression"].sub(
                    rf"\b{old}\.size\(\)", new
                )
        end = texts["map expression"]
        texts["signature"] = core_signature(declared, [p.declared() for p in outputs], end)
        self._kernel = CoreKernel(self._KIND, name, texts, commutative)

    def _fold(self, args: Sequence[Any], out: Any, axis: Any, **options: Any) -> Any:
        name, count = self.name, len(self._inputs)
        if out is not None:
            expect_count(name, args, count)
            args = [*args, *(out if isinstance(out, tuple) else [out])]
        expect_count(name, args, count, count + len(self._outputs))
        check_outputs(*args[count:])
        bound, types = bind(name, self._inputs + self._outputs, args)
        shape = launch_shape(name, self._inputs, args, self._tables)
        inputs = core_inputs(name, self._inputs, bound[:count], self._tables, shape)
        axes = range(len(shape)) if axis is None else normalize_axis_tuple(axis, len(shape))
        kept = [1 if n in axes and self._KIND != "scan" else size for n, size in enumerate(shape)]
        for sizes in shape, kept:
            size = min(math.prod(sizes), 2**31 - 1)
            inputs.append(asarray(size, dtype=SIZE.kind, device=inputs[0].device))
        results = self._kernel(inputs, types, axes=list(axes), **options)
        for result, target in zip(results, args[count:], strict=False):
            if target.shape != result.shape:
                raise ValueError(f"{name}: an output has shape {target.shape}, not {result.shape}")
            write_out(result, target)
        return one_or_all(args[count:] or results)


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
            inputs = parse_parameters(name, Text.of("arguments", arguments))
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
            combine = combine.sub(variable_pattern("([ab])"), r"\1._out").sub(r"[;\s]+$", "")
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
