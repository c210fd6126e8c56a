"""Writes a result into the array that a caller passes as `out`."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _array


def check_outputs(*outputs: object) -> None:
    """Raises unless every output is a wgarray array."""
    for out in outputs:
        if not isinstance(out, _array.ndarray):
            name = f"{type(out).__module__}.{type(out).__name__}"
            raise TypeError(
                f"the output must be a wgarray array, not {name}; "
                "np.asarray copies a result to the host"
            )


def write_out(
    result: _array.ndarray, out: _array.ndarray | None, casting: Any = "same_kind"
) -> _array.ndarray:
    """Writes `result` into `out` and returns `out`, or returns `result` if `out` is `None`."""
    if out is None:
        return result
    check_outputs(out)
    if result.dtype != out.dtype and not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(
            f"cannot cast the output from {result.dtype} to {out.dtype} by the rule {casting!r}"
        )
    if result.shape != out.shape:
        raise ValueError(f"an output of shape {out.shape} cannot hold shape {result.shape}")
    out._assign(result)
    return out
