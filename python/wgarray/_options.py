"""Arguments of SciPy's and NumPy's that need more than passing on to the table of calls."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._array import asarray, ndarray
from ._dtypes import result_type


def refuse(function: str, **is_given: bool) -> None:
    """Raises for the first argument that was given a value which wgarray does not support."""
    for name, given in is_given.items():
        if given:
            raise NotImplementedError(f"{function} does not support this value of {name}")


def beside(other: ArrayLike, x: ndarray) -> ndarray:
    """`other` on the device of `x`. A list of floats takes the precision of `x`, as one float does."""
    dtype = None
    if not hasattr(other, "dtype") and (kind := np.asarray(other).dtype.kind) in "fc":
        dtype = result_type(x, 1.0 if kind == "f" else 1j)
    return asarray(other, dtype=dtype, device=x.device)
