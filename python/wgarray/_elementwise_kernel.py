"""`ElementwiseKernel`: a WGSL body, defined and called as CuPy's and PyCUDA's are."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from . import _calls
from ._array import ndarray, writing
from ._asarray import device_among
from ._device import on
from ._kernel_call import (
    SIZE,
    CoreKernel,
    bind,
    core_inputs,
    core_signature,
    declaration,
    expect_count,
    is_declared,
    launch_shape,
    one_or_all,
    rewrite_indexing,
    write_flat,
)
from ._kernel_text import KernelError, Parameter, Text, parse_parameters, variable_pattern
from ._outputs import check_outputs

__all__ = ["ElementwiseKernel"]

# An assignment's operator, or an increment.
_ASSIGNS = r"\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)"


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
        inputs = parse_parameters(name, Text.of("in_params", in_params))
        outputs = parse_parameters(name, Text.of("out_params", out_params))
        self.nin, self.nout = len(inputs), len(outputs)
        self._returned: Callable[[list[ndarray]], Any] = (
            (lambda _: None) if no_return else tuple if return_tuple else one_or_all
        )
        self._define(name, inputs + outputs, outputs, Text.of("operation", operation), preamble)

    def _as_pycuda(
        self, arguments: str, operation: str, name: str = "kernel", *, preamble: str = ""
    ) -> None:
        listed, body = (
            parse_parameters(name, Text.of("arguments", arguments)),
            Text.of("operation", operation),
        )
        element = r"\s*\[(?:[^][]|\[[^][]*\])*\](?:\.\w+)?"
        outputs = [
            p
            for p in listed
            if p.is_indexed and body.has(variable_pattern(p.name) + element + _ASSIGNS)
        ]
        self.nin, self.nout, self._returned = len(listed), 0, lambda _: None
        if not is_declared("n", listed, body):
            body = body.sub(variable_pattern("n"), SIZE.name)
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
        body, self._tables = rewrite_indexing(listed, body)
        for output in outputs:
            if output.name in self._tables:
                reason = (
                    f"an output can only be used as `{output.name}[i]`; a RawKernel can scatter"
                )
                raise KernelError(name, *output.text.places[0], reason)
            if not _overwrites(body, output.name):
                body = output.text.instead(f"{output.name} = {output.name}_before; ") + body
        inputs = [
            p.declared(f"{p.name}_before") if p in outputs else declaration(p, self._tables)
            for p in listed
        ]
        signature = core_signature(
            [*inputs, SIZE.declared()], [p.declared() for p in outputs], body
        )
        texts = {"signature": signature, "body": body, "preamble": Text.of("preamble", preamble)}
        self._kernel = CoreKernel("elementwise", name, texts)

    def __call__(self, *args: Any, size: int | None = None) -> Any:
        """Runs the kernel. Outputs that are given are written in place, and others are made.

        `size` is the number of elements, where all the arrays are `raw`.
        """
        # A kernel may change only some elements of an output, but all of them are written back.
        with writing():
            return self._run(args, size)

    def _run(self, args: tuple[Any, ...], size: int | None) -> Any:
        name, listed = self.name, self._listed
        expect_count(name, args, self.nin, self.nin + self.nout)
        targets = [x for p, x in zip(listed, args, strict=False) if p in self._outputs]
        check_outputs(*targets)
        bound, types = bind(name, listed, args)
        if size is None:
            shape = launch_shape(name, listed, args, self._tables)
        elif any(x.ndim and not p.is_indexed for p, x in zip(listed, bound, strict=False)):
            raise ValueError(f"{name}: size is only for kernels whose arrays are all raw")
        else:
            shape = (operator.index(size),)
        with on(device_among(bound)):
            for p in listed[len(bound) :]:
                bound.append(
                    _calls.zeros(shape, types[p.kind] if isinstance(p.kind, str) else p.kind)
                )
        results = self._kernel(core_inputs(name, listed, bound, self._tables, shape), types)
        for parameter, result, target in zip(self._outputs, results, targets, strict=False):
            if not parameter.is_indexed and target.shape != shape:
                raise ValueError(
                    f"{name}: `{parameter.name}` has shape {target.shape}, not {shape}"
                )
            write_flat(result, target)
        return self._returned(targets or results)


def _overwrites(body: Text, name: str) -> bool:
    """Whether a body is sure to write an output before it reads it."""
    first = re.search(rf"{variable_pattern(name)}([^;]*)", body.code)
    if first is None:
        # One expression gives all the outputs.
        return not body.has(r";\s*\S|\{|(?<![=!<>])=(?!=)")
    is_reached = not body[: first.start()].has(r"\{|\breturn\b")
    return is_reached and bool(re.match(rf"\s*=(?!=)(?!(?s:.*){variable_pattern(name)})", first[1]))
