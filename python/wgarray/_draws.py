"""Random draws inside `jit`, where a generator's state is among the numbers of each call."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ._convert import TracedSeed
from ._number import Numbers

if TYPE_CHECKING:
    from ._array import ndarray
    from ._generator import Philox


class Draws:
    """The generators that one traced function draws from."""

    def __init__(self, numbers: Numbers):
        # Generators that the function makes restart in each call, so their draws are fixed.
        self.own: set[Philox] = set()
        self._numbers = numbers
        self._seeds: dict[Philox, TracedSeed] = {}
        self._counts: dict[Philox, int] = {}

    def draw(self, generator: Philox, call: Callable[..., ndarray], *arguments: object) -> ndarray:
        """As `Philox._draw`, but from the state that the generator has when the function runs."""
        counts = self._counts
        if generator not in counts:
            start = self._numbers.varying(0, lambda: generator._reserve(counts[generator]))
            words = ((start >> shift) & 0xFFFFFFFF for shift in (0, 32, 64, 96))
            self._seeds[generator] = TracedSeed(x.to_array(np.uint32)._value for x in words)
            counts[generator] = 0
        result = call(self._seeds[generator], counts[generator], *arguments)
        counts[generator] += 1
        return result
