"""Parses and rewrites the texts that define a user's kernel.

Each character remembers where the user wrote it, so that a mistake is reported there.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._dtypes import DTYPES

# The argument that the user wrote, a line and a column.
Place = tuple[str, int, int]

_WGSL = {
    dtype: {"b": "bool", "V": "bf16"}.get(dtype.kind, f"{dtype.kind}{8 * dtype.itemsize}")
    for dtype in DTYPES
}
_C_INTEGERS = {"char": 1, "short": 2, "int": 4, "long": 8, "long int": 8, "long long": 8}
_TYPES: dict[str, np.dtype[Any]] = {
    **{name: dtype for dtype, name in _WGSL.items()},
    **{dtype.name + suffix: dtype for dtype in _WGSL for suffix in ("", "_t")},
    **{name: np.dtype(f"i{size}") for name, size in _C_INTEGERS.items()},
    **{f"unsigned {name}": np.dtype(f"u{size}") for name, size in _C_INTEGERS.items()},
    "signed char": np.dtype("i1"),
    "unsigned": np.dtype("u4"),
    "size_t": np.dtype("u8"),
    "half": np.dtype("f2"),
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
    "complex<float>": np.dtype("c8"),
    "complex<double>": np.dtype("c16"),
}


class KernelError(ValueError):
    """A mistake in a kernel, at a `line` and `column` of the constructor's argument `part`."""

    __module__ = "wgarray"

    def __init__(self, kernel: str, part: str, line: int, column: int, message: str):
        super().__init__(kernel, part, line, column, message)
        self.kernel, self.part, self.line, self.column = kernel, part, line, column
        self.message = message

    def __str__(self) -> str:
        return f"{self.kernel}: in {self.part}, at {self.line}:{self.column}: {self.message}"


@dataclass(frozen=True)
class Text:
    """Code, with the place of each character and of its end."""

    code: str
    places: Sequence[Place]

    @staticmethod
    def of(part: str, code: str) -> Text:
        """What the user wrote as the argument `part`, with its comments blanked."""
        if not isinstance(code, str):
            raise TypeError(f"{part} must be a string, not {type(code).__name__}")
        lines = enumerate(code.split("\n"), 1)
        places = [(part, n, k + 1) for n, line in lines for k in range(len(line) + 1)]
        return Text(_without_comments(code), places)

    def __getitem__(self, span: slice) -> Text:
        start, stop, _ = span.indices(len(self.code))
        return Text(self.code[span], self.places[start : stop + 1])

    def __add__(self, other: Text | str) -> Text:
        other = (
            Text(other, [self.places[-1]] * (len(other) + 1)) if isinstance(other, str) else other
        )
        return Text(self.code + other.code, [*self.places[:-1], *other.places])

    def instead(self, code: str) -> Text:
        """Other code, whose mistakes are reported at the start of this text."""
        return Text(code, [self.places[0]] * (len(code) + 1))

    def sub(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Text:
        """As `re.sub`."""
        result, end = self[:0], 0
        for match in re.finditer(pattern, self.code):
            code = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            result += self[end : match.start()] + self[match.start() :].instead(code)
            end = match.end()
        return result + self[end:]

    def has(self, pattern: str) -> bool:
        """Whether a regular expression matches anywhere."""
        return re.search(pattern, self.code) is not None

    def place(self, line: int, column: int) -> Place:
        """Where the user wrote what is at a line and a column of the code."""
        start = sum(len(before) + 1 for before in self.code.split("\n")[: line - 1])
        return self.places[min(start + column - 1, len(self.code))]


def _without_comments(code: str) -> str:
    """Blanks the comments, which nest. One that never ends is left for the core to report."""
    letters, depth, start, resume = list(code), 0, 0, 0
    for match in re.finditer(r"//|/\*|\*/", code):
        at = match.start()
        if at < resume or (match[0] == "//" and depth) or (match[0] == "*/" and not depth):
            continue
        start = start if depth else at
        depth += {"/*": 1, "*/": -1, "//": 0}[match[0]]
        if not depth:
            resume = (code + "\n").index("\n", at) if match[0] == "//" else match.end()
            letters[start:resume] = re.sub(".", " ", code[start:resume])
    return "".join(letters)


def variable_pattern(name: str) -> str:
    """The pattern for a variable, as against a field of that name."""
    return rf"(?<![\w.]){name}(?!\w)"


def type_name(kind: Any) -> str:
    """The core's name for a dtype, or for a type as a list of parameters names it."""
    if isinstance(kind, str) and re.fullmatch("[A-Z]", kind):
        return kind
    dtype = _TYPES[kind] if isinstance(kind, str) and kind in _TYPES else np.dtype(kind)
    if dtype not in _WGSL:
        raise TypeError(f"a kernel cannot have the dtype {dtype}")
    return _WGSL[dtype]


@dataclass(frozen=True)
class Parameter:
    """One item of a list of parameters."""

    name: str
    # A dtype, or the capital letter that stands for one.
    kind: np.dtype[Any] | str
    text: Text
    is_raw: bool = False
    is_pointer: bool = False

    @property
    def is_indexed(self) -> bool:
        return self.is_raw or self.is_pointer

    def declared(self, name: str = "", axes: str = "") -> Text:
        """The parameter in the core's signature."""
        axes = axes and f"[{axes}]"
        return self.text.instead(f"{name or self.name}{axes}: {type_name(self.kind)}, ")


def parse_parameters(kernel: str, text: Text) -> list[Parameter]:
    """Parses a list such as `float32 x, raw T y` or `float a, const float *x`."""
    found: list[Parameter] = []
    for item in re.finditer(r"[^,\s][^,]*", text.code):
        own = text[item.start() : item.end()]
        *words, name = re.findall(r"\*|[^\s*]+", own.code.replace("pycuda::", ""))
        kind = " ".join(w for w in words if w not in ("raw", "const", "*", "__restrict__"))
        if not kind or not name.isidentifier():
            raise KernelError(kernel, *own.places[0], "expected a type and then a name")
        if kind not in _TYPES and not re.fullmatch("[A-Z]", kind):
            reason = f"`{kind}` is no dtype, nor a capital letter that stands for one"
            raise KernelError(kernel, *own.places[0], reason)
        at = own[own.code.rindex(name) :]
        found.append(Parameter(name, _TYPES.get(kind, kind), at, "raw" in words, "*" in words))
    return found
