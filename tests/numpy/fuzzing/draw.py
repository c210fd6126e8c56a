"""The choices that one step of a program makes."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from ml_dtypes import finfo

from cases.data import ALL, INTS, Rng, spread, whole
from program import Var

from .bounds.call import epsilon, kind_of
from .trace import Trace

Shape = tuple[int, ...]


@dataclass
class Draw:
    """`form` repeats for every program of a formula, and `size` for those of one layout."""

    trace: Trace
    pool: list[Var]
    form: Random
    size: Random
    rng: Rng

    def op(self, name: str, *args: Any, **kwargs: Any) -> Var:
        """Adds a step. Of several results, it returns any one."""
        results = self.trace.ops(name, *args, **kwargs)
        return results[int(self.form.random() * len(results))]

    def pick(self, options: str) -> str:
        return self.form.choice(options.split())

    def chance(self, probability: float) -> bool:
        return self.form.random() < probability

    def side(self) -> int:
        sides = [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 33]
        return self.size.choices(sides, [1, 3, *[4] * 9, 2, 1])[0]

    def shape(self, rank: int, is_large: bool) -> Shape:
        sides = [self.side() for _ in range(rank)]
        if is_large:
            count, long = int(2000 * 25 ** self.size.random() ** 2), self.size.randrange(rank)
            if rank > 1 and self.size.random() < 0.4:
                sides[long - 1] = self.size.choice([32, 45, 64, 130])
            sides = [max(side, 1) for side in sides]
            sides[long] = max(count * sides[long] // math.prod(sides), 1)
        return tuple(sides)

    def axis(self, x: Var) -> int:
        return self.size.randrange(-x.value.ndim, x.value.ndim)

    def axes(self, x: Var, count: int) -> Shape:
        return tuple(self.size.sample(range(x.value.ndim), min(count, x.value.ndim)))

    def slice(self, length: int) -> slice:
        step = self.size.choice([None, None, None, -1, -1, 2, -2, 3])
        low = self.size.choice([None, self.size.randint(0, length // 2)])
        high = self.size.choice([None, -1, length + 2, self.size.randint(length // 2, length)])
        return slice(high, low, step) if step and step < 0 else slice(low, high, step)

    def key(self, x: Var) -> tuple[Any, ...]:
        key: list[Any] = [self.slice(length) for length in x.value.shape]
        if key and self.chance(0.25):
            axis = self.axis(x)
            key[axis] = self.size.randrange(-x.value.shape[axis], x.value.shape[axis])
        if self.chance(0.15):
            key.insert(self.size.randint(0, len(key)), None)
        return (*key, ...)

    def values(self, shape: Shape, dtype: str) -> np.ndarray:
        """Mostly small whole numbers, which make ties and on which arithmetic is exact."""
        style, x = self.form.random(), whole(self.rng, shape, dtype, self.form.choice([2, 9, 60]))
        kind = kind_of(x.dtype)
        if style < 0.2 and kind == "i":
            return spread(self.rng, shape, dtype)
        if style < 0.2 and kind in "fc":
            return np.asarray(x / 2, dtype)
        if style < 0.3 and kind == "f":
            special = self.rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
            return np.where(self.rng.random(shape) < 0.1, special, x).astype(dtype)
        return x

    def harsh(self, shape: Shape, dtype: Any) -> Var:
        """An input far from zero, or with zeros, an outlier, infinities or NaN in a few places."""
        dtype, style = np.dtype(dtype), self.pick("offset offset outlier zeros special")
        x = whole(self.rng, shape, dtype.name)
        if dtype.kind in "iu":
            ends = [np.iinfo(dtype).min + 9, np.iinfo(dtype).max - 9]
            x += ends[self.rng.integers(2)]
        elif dtype.kind != "b" and style != "special":
            x = np.asarray(x + self.rng.choice([-0.5, 0.01, 0.25]) / epsilon(dtype), dtype)
        if style == "special" and kind_of(dtype) == "f" and x.size:
            x.flat[self.rng.integers(0, x.size, 2)] = self.rng.choice([np.nan, np.inf, -np.inf], 2)
        elif style == "zeros":
            x[self.rng.random(shape) < 0.2] = 0
        elif style == "outlier":
            x.flat[:1] = 0
        return self.trace.variable(x)

    def powers(self, shape: Shape, dtype: Any) -> Var:
        """A real input of powers of two over the whole range, in pairs that cancel, and a few zeros."""
        top, size = finfo(dtype).maxexp - 3, math.prod(shape)
        exponents = np.outer(self.rng.integers(top // 2, top, size), [1, -1]).ravel()[:size]
        signs = self.rng.choice([1, -1, 0], size, p=[0.49, 0.49, 0.02])
        return self.trace.variable((np.exp2(exponents) * signs).astype(dtype).reshape(shape))

    def input(self, shape: Shape, dtype: Any) -> Var:
        return self.trace.variable(self.values(shape, np.dtype(dtype).name))

    def dtype(self) -> str:
        return self.form.choice([*ALL, "bfloat16", "float32", "float32", "int32"])

    def scalar(self, x: Var) -> Any:
        n, kind = int(self.rng.integers(1, 6)), kind_of(x.value.dtype)
        if x.value.dtype.kind == "u":
            return n
        return {"b": n > 2, "i": n - 3, "f": n - 2.5, "c": complex(n, 3 - n)}[kind]

    def like(self, x: Var, shape: Shape | None = None) -> Var:
        """An array of this dtype and shape: an earlier one if any fits."""
        shape = x.value.shape if shape is None else shape
        fits = [v for v in self.pool if (v.value.dtype, v.value.shape) == (x.value.dtype, shape)]
        choice, fresh = self.form.random(), self.input(shape, x.value.dtype)
        others = [v for v in fits if v is not x]
        return others[int(choice * len(others))] if others else fresh

    def partner(self, x: Var) -> Any:
        """A number, or an array that broadcasts to `x` and may have another dtype."""
        way = self.pick("scalar like like earlier earlier broadcast")
        if way == "scalar":
            return self.scalar(x)
        if way == "like":
            return self.like(x)
        other, shape = self.form.choice(self.pool), x.value.shape
        ends = list(zip(other.value.shape[::-1], shape[::-1], strict=False))
        if (
            way == "earlier"
            and other.value.ndim <= len(shape)
            and all(a in (1, b) for a, b in ends)
        ):
            return other
        thin = [self.size.choice([1, n, n]) for n in shape[self.size.randint(0, 1) :]]
        return self.input(tuple(thin), self.dtype() if self.chance(0.4) else x.value.dtype)

    def mask(self, shape: Shape) -> Var:
        density = self.size.choice([0.02, 0.5, 0.5, 0.95])
        return self.trace.variable(np.asarray(self.rng.random(shape) < density))

    def indices(self, shape: Shape, length: int, signed: bool = True) -> Var:
        """Positions on an axis, which half of the time are computed on the device."""
        dtype = self.form.choice(["int32"] * 8 + INTS)
        top = min(length, np.iinfo(dtype).max)
        if top and self.chance(0.5):
            return self.op("remainder", self.input(shape, dtype), top)
        low = -top if signed and dtype[0] == "i" else 0
        return self.trace.variable(np.asarray(self.rng.integers(low, top, shape, dtype)))
