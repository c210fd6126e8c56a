"""Arrays made from a shape or from another array's shape, and plain copies."""

import numpy as np

from .dtypes import F32

RULES = {
    "zeros": lambda shape, dtype=F32: np.zeros(shape, dtype),
    "ones": lambda shape, dtype=F32: np.ones(shape, dtype),
    "zeros_like": np.zeros_like,
    "ones_like": np.ones_like,
    "full_like": np.full_like,
    # A device has no uninitialised memory to hand out, so these give zeros.
    "empty": lambda shape, dtype=F32: np.zeros(shape, dtype),
    "empty_like": np.zeros_like,
    "copy": np.copy,
    "flatten": np.ravel,
}
