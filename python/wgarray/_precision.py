"""Keeps the digits of Python's floats where they are compared or subtracted.

Under the `gpu` policy a list of floats becomes `float32`, in which the time stamps of two minutes
are all equal. Under NumPy's policy, nothing here changes what `as_arrays` gives.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._array import ndarray
from ._asarray import as_arrays, asarray, common_arrays, in_default_dtype, leaf_types, widest_float
from ._dtypes import NUMBERS, default_float
from ._types import DType


def exact_dtype(operands: Sequence[Any]) -> DType:
    """The precision of Python's floats among operands that are compared or subtracted.

    They are not rounded, except beside an array of floats, which was rounded itself.
    """
    widest = widest_float(operands)
    return np.dtype(np.float64) if widest is None else widest


def exact_arrays(*operands: Any) -> list[ndarray]:
    """Operands that are compared or subtracted, as arrays that each keep their own dtype."""
    if all(isinstance(x, ndarray) for x in operands):
        return list(operands)
    return as_arrays(operands, exact_dtype(operands))


def crowded_dtype(operands: Sequence[Any]) -> DType | None:
    """`float64` if rounding would move the floats of these lists by much of the gap between two."""
    if default_float() == np.float64:
        return None
    lists = [
        np.ravel(x) for x in operands if isinstance(x, list | tuple) and leaf_types(x) <= NUMBERS
    ]
    values = np.unique(np.concat(lists)) if lists else np.empty(0)
    if values.dtype.kind != "f" or len(values := values[np.isfinite(values)]) < 2:
        return None
    errors = abs(in_default_dtype(values) - values)
    is_crowded = (np.maximum(errors[:-1], errors[1:]) > 1e-3 * np.diff(values)).any()
    return values.dtype if is_crowded else None


def table_arrays(*operands: Any) -> list[ndarray]:
    """As `exact_arrays`, for a table and the values that are looked up in it.

    A crowded list, such as one of time stamps, is not rounded even beside an array of floats.
    """
    crowded = crowded_dtype(operands)
    return exact_arrays(*operands) if crowded is None else as_arrays(operands, crowded)


def distinct_arrays(*operands: Any) -> list[ndarray]:
    """As `common_arrays`, but a crowded list keeps 64 bits, so that its elements stay distinct."""
    return common_arrays(*as_arrays(operands, crowded_dtype(operands)))


def default_dtype_of(obj: Any) -> DType:
    """The dtype that `asarray` gives. Python's numbers are not uploaded to find it."""
    if isinstance(obj, ndarray):
        return obj.dtype
    is_plain = leaf_types(obj) <= NUMBERS
    return (in_default_dtype(np.asarray(obj)) if is_plain else asarray(obj)).dtype
