"""Draws random programs of views and writes, as lines of Python over a namespace `m`.

Each line is a guess, and is kept only if NumPy runs it. So a guess need not know NumPy's rules.
"""

import math
import random
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

DTYPES = ["int32", "float32", "complex64"]
SHAPES = [(6,), (3, 4), (4, 4), (2, 3, 4), (3, 1, 2)]
# The products of whole numbers up to this size are exact in float32.
LARGEST = 1000

# A name in braces is filled in by the method of `Guess` with that name.
VIEWS = [
    *["{x}[{basic}]"] * 8,
    "{x}.T", "{x}.mT", "{x}.transpose({axes})", "{x}.swapaxes({axis}, {axis})",
    "m.moveaxis({x}, {axis}, {axis})", "m.flip({x})", "m.flip({x}, {axis})", "m.rot90({x})",
    "{x}.reshape({new_shape})", "{x}.reshape({new_shape}, order='F')", "{x}.reshape(-1)",
    "{x}.ravel()", "{x}.ravel('F')", "{x}.ravel('K')", "{x}.squeeze()",
    "m.expand_dims({x}, {axis})", "m.atleast_2d({x})", "{x}.diagonal({number})",
    "{x}.real", "{x}.real", "{x}.imag", "{x}.imag", "{x}.view()", "m.asarray({x})",
    "m.split({x}, 2, {axis})[{number}]", "m.array_split({x}, 3, {axis})[{number}]",
    "m.unstack({x}, axis={axis})[{number}]", "m.broadcast_to({x}, (2, *{x}.shape))",
    "m.lib.stride_tricks.sliding_window_view({x}, 2, {axis})",
    "m.ascontiguousarray({x})", "m.asfortranarray({x})",
]  # fmt: skip
COPIES = ["{x}.copy()", "{x}.copy('F')", "{x}.flatten()", "{x}.flat[{flat_slice}]"]
# New arrays. Their memory order decides whether a later `ravel` or `reshape` is a view.
RESULTS = [
    "{x} + {source}", "{x} * 2", "-{x}", "{x}.sum({axis}, {x}.dtype)", "m.array({x})",
    "{x}.astype('{dtype}')", "{x}[{advanced}]", "m.where({mask}, {x}, {source})",
    "m.ones_like({x})", "{x}.copy('A')", "m.cumsum({x}, {axis}, {x}.dtype)", "m.sort({x}, {axis})",
    "m.concat([{x}, {x}], {axis})", "m.stack([{x}, {x}], {axis})", "m.roll({x}, 1, {axis})",
    "m.diff({x}, 1, {axis})", "m.pad({x}, 1)", "{x}.max({axis}, keepdims=True)",
]  # fmt: skip
WRITES = [
    *["{x}[{basic}] = {source}"] * 4,
    *["{x}[{advanced}] = {unshared}"] * 3,
    "{x}[...] = {source}", "{x}[1:] = {x}[:-1]", "{x}[..., :-1] = {x}[..., 1:]",
    "{x}[{mask}] = {number}", "{x}[{x}.real > {number}] = {number}",
    "{x} += {source}", "{x} -= {source}", "{x} *= {source}", "{x}[{basic}] += {source}",
    "{x}[{advanced}] += {source}", "{x}[{advanced}] *= {number}",
    "m.add({x}, {source}, out={x})", "m.negative({source}, out={x})",
    "m.multiply({source}, 2, out={x}, where={mask})", "m.cumsum({x}, {axis}, {x}.dtype, {x})",
    "m.add.at({x}, [0, -1, 0], {number})", "{x}.fill({number})", "{x}.sort({axis})",
    "{x}.put({places}, {unshared})", "{x}.flat[{flat_slice}] = {unshared}",
    "{x}.flat[{places}] = {number}", "m.putmask({x}, {mask}, {unshared})",
    "m.copyto({x}, {source})", "m.copyto({x}, {unshared}, where={mask})",
    "m.fill_diagonal({x}, {number})", "{x}.real = {unshared}", "{x}.imag = {unshared}",
]  # fmt: skip
# The forms of a line, with the weight of each kind.
LINES = [
    (1, ["{name} = {new}"]),
    (8, [f"{{name}} = {view}" for view in VIEWS]),
    (3, [f"{{name}} = {result}" for result in COPIES + RESULTS]),
    (9, WRITES),
    (1, ["read_{name} = np.array({x})"]),
    (1, ["del {x}"]),
]


class Guess:
    """The random parts of one line, which works on the array named `x`."""

    def __init__(self, rng: random.Random, arrays: dict[str, Any], name: str) -> None:
        self.rng, self.arrays, self.name = rng, arrays, name
        # NumPy's scalars can be sources, but have no views and take no writes.
        names = [name for name, x in arrays.items() if isinstance(x, np.ndarray)]
        # Favouring the latest arrays makes longer chains of views.
        self.x = rng.choice(names + names[-2:] * 2) if names else "missing"
        self.array = arrays.get(self.x, np.empty(0))
        # The elements that the line selects, which a source must fit.
        self.target = self.array

    def __getitem__(self, part: str) -> Any:
        found = getattr(self, part)
        return found() if callable(found) else found

    def number(self) -> int:
        return self.rng.randint(-2, 3)

    def dtype(self) -> str:
        return self.rng.choice(DTYPES)

    def axis(self) -> int:
        return self.rng.choice(range(-self.array.ndim, self.array.ndim))

    def axes(self) -> list[int]:
        return self.rng.sample(range(self.array.ndim), self.array.ndim)

    def new(self) -> str:
        shape, dtype = self.rng.choice(SHAPES), self.dtype()
        # The elements fall and rise, so that a sort moves them.
        elements = f"np.arange({math.prod(shape)}).reshape({shape}) * 7 % 25"
        elements += " * (1 - 2j)" if dtype == "complex64" else ""
        uploaded = f"m.asarray({elements}, '{dtype}')"
        uploaded = self.rng.choice([uploaded, uploaded, f"m.asarray(({elements}).T, '{dtype}')"])
        formula = f"m.arange({math.prod(shape)}, dtype='int32').reshape({shape})"
        return self.rng.choice([uploaded, uploaded, formula, f"m.ones({shape}, '{dtype}')"])

    def new_shape(self) -> tuple[int, ...]:
        return *(self.rng.randint(1, 4) for _ in range(self.rng.randint(1, 2))), -1

    def slice(self, length: int) -> str:
        start, stop = (self.rng.choice(["", "", self.rng.randint(-length, length)]) for _ in "ab")
        return f"{start}:{stop}{self.rng.choice(['', '', ':2', ':-1', ':-2'])}"

    def flat_slice(self) -> str:
        return self.slice(self.array.size)

    def positions(self, length: int) -> str:
        """An index array without repeats, since NumPy does not promise which write wins."""
        chosen = self.rng.sample(range(length), min(length, 2))
        return self.placed([n - self.rng.choice([0, length]) for n in chosen], "int32")

    def places(self) -> str:
        return self.positions(self.array.size)

    def flags(self, shape: tuple[int, ...]) -> str:
        flags = [self.rng.randint(0, 1) for _ in range(math.prod(shape))]
        return self.placed(np.reshape(flags, shape).tolist(), "bool")

    def mask(self) -> str:
        return self.flags(self.array.shape)

    def placed(self, elements: Any, dtype: str) -> str:
        """An array on the host or on the device."""
        return f"{self.rng.choice(['np', 'm'])}.asarray({elements}, '{dtype}')"

    def basic_parts(self) -> list[str]:
        return [
            self.rng.choice([":", self.slice(n), self.slice(n), str(self.rng.randint(-n, n))])
            for n in self.array.shape
        ]

    def index(self, parts: list[str]) -> str:
        if self.rng.random() < 0.3:
            parts.insert(self.rng.randint(0, len(parts)), self.rng.choice(["None", "..."]))
        text = ", ".join(parts) or "..."
        self.target = eval(f"x[{text}]", {"x": self.array, "m": np, "np": np})
        return text

    def basic(self) -> str:
        return self.index(self.basic_parts()[: self.rng.randint(1, 4)])

    def advanced(self) -> str:
        parts = self.basic_parts()
        for axis in self.axes()[: self.rng.randint(1, 2)]:
            length = self.array.shape[axis]
            parts[axis] = self.rng.choice([self.positions(length), self.flags((length,))])
        return self.index(parts)

    def cut(self, name: str) -> str:
        """A view of an array that broadcasts to the target, if the array is large enough."""
        shape = self.arrays[name].shape
        wanted = (1,) * len(shape) + self.target.shape
        parts = []
        for length, count in zip(shape, wanted[len(wanted) - len(shape) :], strict=True):
            count = count if count <= length else 1
            start = self.rng.randint(0, max(length - count, 0))
            parts.append(f"{start}:{start + count}")
        return f"{name}[{', '.join(parts)}]" if parts else name

    def source(self) -> str:
        """A value to write, which often overlaps the target."""
        if self.rng.random() < 0.25:
            return str(self.number())
        text = self.cut(self.rng.choice([self.x, *self.arrays]))
        text = self.rng.choice([text, text, f"m.flip({text})", f"({text} + 1)"])
        # Between vectors that overlap with different strides, NumPy reads elements that it has
        # already overwritten.
        value = eval(text, {"m": np, **self.arrays})
        is_unsafe = self.target.ndim == 1 and value.strides[-1:] != self.target.strides
        return f"{text}.copy()" if is_unsafe and np.shares_memory(value, self.target) else text

    def unshared(self) -> str:
        """A value for the writes in which NumPy does not guard against overlap."""
        text = self.source()
        is_shared = np.shares_memory(eval(text, {"m": np, **self.arrays}), self.array)
        return f"{text}.copy()" if is_shared else text


def arrays_in_numpy(lines: list[str]) -> dict[str, Any] | None:
    """The arrays that a program leaves, or `None` if NumPy refuses it or might round."""
    names: dict[str, Any] = {}
    for line in lines:
        try:
            with warnings.catch_warnings(action="error"):
                exec(line, {"m": np, "np": np}, names)  # noqa: S102
        except (AttributeError, IndexError, NameError, TypeError, ValueError, Warning):
            return None
        if any(
            x.dtype not in DTYPES or x.ndim > 4 or (abs(x) > LARGEST).any() for x in names.values()
        ):
            return None
    return {name: x for name, x in names.items() if not name.startswith("read_")}


def draw(rng: random.Random, length: int) -> list[str]:
    """A program of so many lines."""
    lines: list[str] = []
    arrays: dict[str, Any] = {}
    weights, kinds = zip(*LINES, strict=True)
    while len(lines) < length:
        form = rng.choice(rng.choices(kinds, weights)[0])
        # Several tries keep the forms that seldom fit from being rare.
        for _ in range(4):
            guess = Guess(rng, arrays, f"a{len(lines)}")
            # NumPy lets a few writes into a read-only array pass, such as those of `add.at`.
            if form in WRITES and not guess.array.flags.writeable:
                continue
            try:
                line = form.format_map(guess)
            except (IndexError, KeyError):
                continue
            if guess.target.size == 0 and arrays and rng.random() < 0.9:
                continue
            if after := arrays_in_numpy([*lines, line]):
                lines, arrays = [*lines, line], after
                break
    return lines


def shrink(lines: list[str], fails: Callable[[list[str]], bool]) -> list[str]:
    """Drops lines from a failing program until each one that is left is needed."""
    for n in reversed(range(len(lines))):
        fewer = lines[:n] + lines[n + 1 :]
        if arrays_in_numpy(fewer) is not None and fails(fewer):
            return shrink(fewer, fails)
    return lines
