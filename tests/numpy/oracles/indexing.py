"""Slices whose start is an array."""

from typing import Any

import numpy as np


def window(x: np.ndarray, start: Any, length: int, axis: int) -> tuple[slice, ...]:
    first = int(start) + (x.shape[axis] if start < 0 else 0)
    if not 0 <= first <= x.shape[axis] - length:
        raise IndexError("the slice does not fit")
    return (slice(None),) * (axis % x.ndim) + (slice(first, first + length),)


def dynamic_slice(x: np.ndarray, start: Any, length: int, axis: int = 0) -> np.ndarray:
    return x[window(x, start, length, axis)]


def dynamic_assign(x: np.ndarray, start: Any, value: Any, axis: int = 0) -> np.ndarray:
    result, value = x.copy(), np.array(value, ndmin=x.ndim)
    result[window(x, start, value.shape[axis], axis)] = value
    return result


RULES = {"dynamic_slice": dynamic_slice, "dynamic_assign": dynamic_assign}
