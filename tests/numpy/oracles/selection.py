"""Partitions, and order statistics that leave NaN out."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .dtypes import I32, floating, widen


def without_nan(function: Callable[..., Any]) -> Callable[..., np.ndarray]:
    def run(x: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        wide = widen(x) if x.dtype.kind in "fc" else x.astype(float)
        # NumPy warns of a line with no numbers, whose result is NaN.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return np.asarray(function(wide, *args, **kwargs)).astype(floating(x.dtype))

    return run


RULES = {
    "partition": np.partition,
    "argpartition": lambda *args, **kwargs: np.argpartition(*args, **kwargs).astype(I32),
    "nanmedian": without_nan(np.nanmedian),
    "nanquantile": without_nan(np.nanquantile),
}
