"""`RawKernel`: a whole compute shader, launched as CuPy's and PyCUDA's are."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._array import ndarray, writing
from ._asarray import asarray, device_among
from ._device import Device
from ._kernel_call import CoreKernel, expect_count, locating_mistakes, one_or_all, write_flat
from ._kernel_text import KernelError, Text
from ._state import state
from ._tracing import arrays, handles

__all__ = ["RawKernel"]

Sides = int | Sequence[int]

# With any attributes: `var<storage, read_write> name: type;`.
_VARIABLE = re.compile(
    r"(?P<attributes>(?:@\w+\s*\([^)]*\)\s*)*)\bvar\s*<\s*(?P<space>storage|uniform)\s*"
    r"(?:,\s*(?P<access>\w+)\s*)?>\s*(?P<name>\w+)\s*:(?P<type>[^;]*);"
)
_ATTRIBUTE = r"@\w+\s*(?:\([^)]*\)\s*)?"
# The dtypes whose bytes an element of each WGSL type can be.
_DTYPES = {
    "f16": ["float16"],
    "f32": ["float32", "complex64"],
    "f64": ["float64", "complex128"],
    "i32": ["int32"],
    "i64": ["int64"],
    "u32": ["uint32"],
    "u64": ["uint64"],
}


class RawKernel:
    """The entry point `name` of a WGSL module, whose threads may share memory and use atomics.

    Its arguments are the module's `var<storage>` and `var<uniform>`, in the order of the text.
    They need no `@group` or `@binding`, and the entry point no `@workgroup_size`.

    With a `signature`, such as `"x[n]: T -> y[n]: T"`, the module has no such variables but calls
    `load_x` and `store_y`. Such a kernel is lazy, fuses, and can be traced.
    """

    def __init__(self, code: str, name: str, *, signature: str | None = None):
        self.code, self.name = code, name
        self._text, self._signature = Text.of("code", code), signature
        self._variables = list(_VARIABLE.finditer(self._text.code))
        self._compiled: dict[Any, Any] = {}
        entry = re.search(rf"((?:{_ATTRIBUTE})+)fn\s+{re.escape(name)}\b", self._text.code)
        if entry is None or "@compute" not in entry[1]:
            raise KernelError(name, "code", 1, 1, f"there is no `@compute` function `{name}`")
        self._attributes = entry[1]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Launches a `grid` of workgroups, each a `block` of threads, and writes in place.

        CuPy's form is `kernel(grid, block, args)`, and PyCUDA's `kernel(*args, grid=, block=)`.
        """
        # A kernel may change only some elements of an output, but all of them are written back.
        with writing():
            if "block" in kwargs and "args" not in kwargs:
                return self._launch(**{"grid": 1, **kwargs}, args=args)
            return self._launch(*args, **kwargs)

    def _launch(self, grid: Sides, block: Sides, args: Sequence[Any]) -> Any:
        if self._signature is not None:
            return self._call_hooks(self._signature, _sides(grid), _sides(block), args)
        name, variables, block = self.name, self._variables, _sides(block)
        if state.is_tracing:
            raise TypeError(f"{name}: only a RawKernel with a signature can be traced")
        expect_count(name, args, len(variables))
        device = device_among(args)
        bound = [self._bound(*pair, device) for pair in zip(variables, args, strict=True)]
        if (device, block) not in self._compiled:
            self._compiled[device, block] = self._compile(device, block)
        results = self._compiled[device, block].launch(handles(bound), _sides(grid))
        written = [x for v, x in zip(variables, args, strict=True) if v["access"] == "read_write"]
        for result, target in zip(arrays(results), written, strict=True):
            target[...] = result
        return None

    def _bound(self, variable: re.Match[str], x: Any, device: Device) -> ndarray:
        """An argument as an array, whose bytes the shader will read as the variable's type."""
        what = f"{self.name}: `{variable['name']}`"
        if variable["access"] == "read_write" and not isinstance(x, ndarray):
            raise TypeError(f"{what} is written, so it must be a wgarray array")
        scalar = re.search(r"\b(?:([fiu](?:16|32|64))|(?:vec|mat\dx)\d([fiu]))\b", variable["type"])
        dtypes = _DTYPES.get(scalar[1] or f"{scalar[2]}32", []) if scalar else []
        if isinstance(x, np.ndarray | np.void) and x.dtype.names:
            x = np.frombuffer(x.tobytes(), np.uint8)
        elif dtypes and isinstance(x, int | float | np.number | tuple | list):
            if np.asarray(x).dtype.kind == "f" and not dtypes[0].startswith("float"):
                raise TypeError(f"{what} is {dtypes[0]}, and cannot take a float")
            x = np.array(np.asarray(x).tolist(), dtypes[0])
        x = asarray(x, device=device)
        if x.device != device or x.size == 0:
            raise ValueError(f"{what} is {'on another device' if x.size else 'empty'}")
        # Words may hold packed bytes.
        is_packed = dtypes == ["uint32"] and x.dtype.itemsize < 4
        if dtypes and x.dtype.name not in dtypes and not is_packed:
            raise TypeError(f"{what} holds {dtypes[0]}, not {x.dtype}")
        array: ndarray = x
        return array

    def _compile(self, device: Device, block: tuple[int, ...]) -> _core.Shader:
        text = self._text
        for n, variable in reversed(list(enumerate(self._variables))):
            start, end = variable.span("attributes")
            text = text[:start] + text[start:].instead(f"@group(0) @binding({n}) ") + text[end:]
        bindings = [
            "uniform" if variable["space"] == "uniform" else variable["access"] or "read"
            for variable in self._variables
        ]
        text = self._sized(text, block)
        with locating_mistakes(self.name, {"source": text}):
            return _core.Shader(device._gpu, text.code, self.name, bindings)

    def _sized(self, text: Text, block: tuple[int, ...]) -> Text:
        """The module, with `block` as the size of the entry point's workgroups."""
        size = re.search(r"@workgroup_size\s*\(([^)]*)\)", self._attributes)
        if size is None:
            attribute = f"@workgroup_size{block} "
            return text.sub(rf"(?=\bfn\s+{re.escape(self.name)}\b)", attribute)
        # The compiler knows the values of constants, so it does the comparing.
        sides = [*filter(str.strip, size[1].split(",")), "1", "1"]
        same = " && ".join(f"({own}) == {n}" for own, n in zip(sides, block, strict=False))
        numbers = [int(side.strip(" ui")) for side in sides if re.fullmatch(r" *\d+[ui]? *", side)]
        if len(numbers) == len(sides) and tuple(numbers[:3]) != block:
            raise ValueError(f"{self.name}: the block {block} is not its {size[0]}")
        if len(numbers) == len(sides):
            return text
        return text + text[text.code.index(size[0]) :].instead(f"\nconst_assert({same});")

    def _call_hooks(
        self, signature: str, grid: tuple[int, ...], block: tuple[int, ...], args: Sequence[Any]
    ) -> Any:
        if block not in self._compiled:
            texts = {"signature": Text.of("signature", signature)}
            texts["source"] = self._sized(self._text, block)
            self._compiled[block] = CoreKernel("raw", self.name, texts)
        nin, nout = (side.count(":") for side in signature.split("->"))
        expect_count(self.name, args, nin, nin + nout)
        results = self._compiled[block](args[:nin], {}, grid=grid)
        for result, target in zip(results, args[nin:], strict=False):
            if not isinstance(target, ndarray) or target.size < result.size:
                raise ValueError(
                    f"{self.name}: an output must be an array of {result.size} or more"
                )
            write_flat(result, target)
        return one_or_all(args[nin:] or results)


def _sides(given: Sides) -> tuple[int, ...]:
    """A grid or a block, with three sides."""
    sides = [*map(operator.index, given if isinstance(given, Sequence) else [given])]
    if not 1 <= len(sides) <= 3 or not all(0 < side < 2**32 for side in sides):
        raise ValueError(f"a grid or a block has one to three positive sides, not {given}")
    return (*sides, 1, 1)[:3]
