"""This library's dtype rules, and the wider dtypes that the oracle computes in."""

from typing import Any

import numpy as np

I32, U32, F32 = np.dtype("int32"), np.dtype("uint32"), np.dtype("float32")
KIND_RANK = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
WIDER = {"float16": "float64", "float32": "float64", "float64": "longdouble",
         "bfloat16": "float64", "complex64": "complex128", "complex128": "clongdouble"}  # fmt: skip


def promote(*operands: Any) -> np.dtype:
    """The higher kind wins; within a kind NumPy decides; plain numbers only raise the kind."""
    dtypes = [x.dtype for x in operands if isinstance(x, np.ndarray)]
    top = max(KIND_RANK[d.kind] for d in dtypes)
    result = np.result_type(*[d for d in dtypes if KIND_RANK[d.kind] >= min(top, 2)])
    if KIND_RANK[result.kind] > top:
        raise TypeError("no integer type holds both")
    if any(type(x) is complex for x in operands):
        return np.result_type(result if top >= 2 else F32, np.complex64)
    if top < 2 and any(type(x) is float for x in operands):
        return F32
    if top < 1 and any(type(x) is int for x in operands):
        return I32
    return result


def widen(x: np.ndarray) -> np.ndarray:
    return x.astype(WIDER.get(x.dtype.name, x.dtype))


def floating(dtype: np.dtype) -> np.dtype:
    return dtype if dtype.kind in "fc" else F32


def real_of(dtype: np.dtype) -> np.dtype:
    return np.finfo(dtype).dtype if dtype.kind == "c" else dtype


def accumulator(dtype: np.dtype) -> np.dtype:
    if dtype.kind in "fc" or dtype.itemsize >= 4:
        return dtype
    return U32 if dtype.kind == "u" else I32
