"""Sparse matrices, each given as SciPy's `data`, `indices` and `indptr`, and its shape."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from .dtypes import I32, promote, widen

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]
Shape = Sequence[int]


def matrix(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: Shape) -> csr_array:
    a = csr_array((widen(data), indices.astype(I32), indptr.astype(I32)), tuple(shape))
    a.check_format()
    return a


def arrays(a: csr_array, dtype: np.dtype) -> Arrays:
    return a.data.astype(dtype), a.indices.astype(I32), a.indptr.astype(I32)


def from_triplets(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: Shape
) -> Arrays:
    return arrays(coo_array((widen(values), (rows, columns)), tuple(shape)).tocsr(), values.dtype)


def matmul(data: np.ndarray, *rest: Any) -> np.ndarray:
    *pattern, x = rest
    dtype = promote(data, x)
    return (matrix(data.astype(dtype), *pattern) @ widen(x.astype(dtype))).astype(dtype)


def diagonal(data: np.ndarray, *pattern: Any, k: int = 0) -> np.ndarray:
    return matrix(data, *pattern).diagonal(k).astype(data.dtype)


def scale(data: np.ndarray, *rest: Any) -> Arrays:
    *pattern, factor = rest
    dtype = promote(data, factor)
    return arrays(matrix(data.astype(dtype), *pattern) * np.array(factor, dtype).flat[0], dtype)


RULES = {
    "csr_from_triplets": from_triplets,
    "csr_from_dense": lambda x: arrays(csr_array(widen(x)), x.dtype),
    "csr_from_arrays": lambda data, *pattern: arrays(matrix(data, *pattern), data.dtype),
    "csr_matmul": matmul,
    "csr_transpose": lambda data, *pattern: arrays(matrix(data, *pattern).T.tocsr(), data.dtype),
    "csr_diagonal": diagonal,
    "csr_to_dense": lambda data, *pattern: matrix(data, *pattern).toarray().astype(data.dtype),
    "csr_scale": scale,
}
