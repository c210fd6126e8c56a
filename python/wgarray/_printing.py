"""The text of an array, by NumPy's print options. Of a large array, only the edges are read."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from . import _array, _calls


def text(x: _array.ndarray, form: Callable[[object], str]) -> str:
    """`form`, which is `repr` or `str`, of the same array in NumPy."""
    try:
        return _text(x, form)
    except ValueError as error:
        if "has no elements and cannot be read" not in str(error):
            raise
        return f"<traced {x.dtype} array of shape {x.shape}>"


def _text(x: _array.ndarray, form: Callable[[object], str]) -> str:
    options = np.get_printoptions()
    if x.size <= options["threshold"]:
        return form(x.get())
    edge, edges = options["edgeitems"], x
    for axis, length in enumerate(x.shape):
        if length > 2 * edge + 1:
            # NumPy puts dots for the one element too many.
            before = (slice(None),) * axis
            ends = edges[(*before, slice(edge + 1))], edges[(*before, slice(length - edge, None))]
            edges = _calls.concat(ends, axis)
    host = edges.get()
    with np.printoptions(threshold=0):
        return form(host).replace(f"shape={host.shape}", f"shape={x.shape}")
