"""Sparse matrices in compressed rows, under the names of `scipy.sparse`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._array import ndarray
from ._asarray import asarray, asarray_like, common_arrays
from ._device import on

__all__ = ["csr_array", "issparse"]


def issparse(x: object) -> bool:
    """Whether `x` is a sparse matrix of wgarray."""
    return isinstance(x, csr_array)


def _length(indices: ndarray) -> int:
    """The length of the shortest axis that holds these indices."""
    if indices.size == 0:
        raise ValueError("cannot infer the shape of a matrix with no entries")
    return int(indices.max()) + 1


def _compressed(source: Any, shape: Any, dtype: DTypeLike | None) -> tuple[Any, Any]:
    """The three arrays and the shape of whatever `csr_array` is made from."""
    if hasattr(source, "tocsr"):
        other = source.tocsr()
        return _compressed((other.data, other.indices, other.indptr), other.shape, dtype)
    if not isinstance(source, tuple):
        dense = asarray(source, dtype=dtype)
        return _calls.csr_from_dense(dense), dense.shape
    if len(source) == 3:
        data, indices, indptr = asarray(source[0], dtype=dtype), *map(_indices, source[1:])
        shape = shape or (indptr.size - 1, _length(indices))
        return _calls.csr_from_arrays(data, indices, indptr, shape), shape
    if len(source) != 2:
        raise ValueError("a tuple is a shape, (data, (row, col)) or (data, indices, indptr)")
    if np.isscalar(source[1]):
        return _compressed(([], [], np.zeros(source[0] + 1, np.int32)), source, dtype)
    rows, columns = map(_indices, source[1])
    shape = shape or (_length(rows), _length(columns))
    return _calls.csr_from_triplets(asarray(source[0], dtype=dtype), rows, columns, shape), shape


def _indices(given: Any) -> ndarray:
    return asarray(given, dtype=None if len(given) else np.int32)


class csr_array:
    """A matrix in compressed rows, of any dtype but `bool`.

    It is made from a dense matrix, a sparse one (SciPy's too), a shape, `(data, (row, col))` or
    `(data, indices, indptr)`. It never shares later writes with those, whatever `copy` says.
    """

    ndim = 2
    # Makes a dense array on the left of an operator leave the work to this class.
    __array_ufunc__ = None

    data: ndarray
    indices: ndarray
    indptr: ndarray
    shape: tuple[int, ...]

    def __init__(
        self,
        arg1: Any,
        shape: tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        (self.data, self.indices, self.indptr), found = _compressed(arg1, shape, dtype)
        self.shape = tuple(map(operator.index, found))
        if shape is not None and tuple(shape) != self.shape:
            raise ValueError(f"the matrix has the shape {self.shape}, not {shape}")

    @classmethod
    def _of(cls, arrays: tuple[ndarray, ...], shape: tuple[int, ...]) -> csr_array:
        """The matrix of arrays that need no check."""
        matrix = cls.__new__(cls)
        (matrix.data, matrix.indices, matrix.indptr), matrix.shape = arrays, shape
        return matrix

    def _with_data(self, data: ndarray) -> csr_array:
        return self._of((data, self.indices.copy(), self.indptr.copy()), self.shape)

    def _parts(self) -> tuple[ndarray, ndarray, ndarray, tuple[int, ...]]:
        return self.data, self.indices, self.indptr, self.shape

    def __repr__(self) -> str:
        return f"<csr_array of dtype {self.dtype}, shape {self.shape} and {self.nnz} entries>"

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the entries."""
        return self.data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros included."""
        return self.data.size

    def transpose(self) -> csr_array:
        """The transpose, in compressed rows too. It costs a sort, so keep it for reuse."""
        return self._of(_calls.csr_transpose(*self._parts()), self.shape[::-1])

    T = property(transpose)

    def toarray(self) -> ndarray:
        """The dense form, on the device."""
        return _calls.csr_to_dense(*self._parts())

    todense = toarray

    def tocsr(self) -> csr_array:
        """This matrix."""
        return self

    def diagonal(self, k: int = 0) -> ndarray:
        """The `k`th diagonal, as a dense vector."""
        return _calls.csr_diagonal(*self._parts(), k)

    def astype(self, dtype: DTypeLike) -> csr_array:
        """The matrix with its entries cast."""
        return self._with_data(self.data.astype(dtype))

    def copy(self) -> csr_array:
        """A matrix that does not see later writes to this one's arrays."""
        return self._with_data(self.data.copy())

    def sum(self, axis: int | None = None) -> ndarray:
        """The sum of all entries, or the dense vector of the sums along an axis."""
        total: ndarray = self.data.sum()
        if axis is None:
            return total
        matrix = self if np.lib.array_utils.normalize_axis_index(axis, 2) else self.transpose()
        return matrix.dot(_calls.broadcast_to(_calls.ones_like(total), matrix.shape[1:]))

    def dot(self, other: ArrayLike) -> ndarray:
        """The product with a dense vector or matrix."""
        if hasattr(other, "tocsr"):
            raise NotImplementedError("there is no product of two sparse matrices")
        data, dense = common_arrays(self.data, other)
        return _calls.csr_matmul(data, self.indices, self.indptr, self.shape, dense)

    __matmul__ = dot

    def __rmatmul__(self, other: ArrayLike) -> ndarray:
        return self.transpose().dot(asarray_like(self.data, other).T).T

    def __mul__(self, factor: Any) -> csr_array:
        return self._with_data(self.data * _check_scalar(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> csr_array:
        return self._with_data(self.data / _check_scalar(divisor))

    def __neg__(self) -> csr_array:
        return self._with_data(-self.data)

    def __add__(self, other: csr_array) -> csr_array:
        """The sum of two sparse matrices. Entries that cancel stay, as zeros."""
        if not isinstance(other, csr_array):
            return NotImplemented
        if other.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        data = _calls.concat(common_arrays(self.data, other.data))
        rows = _calls.concat([self._rows(), other._rows()])
        columns = _calls.concat([self.indices, other.indices])
        return self._of(_calls.csr_from_triplets(data, rows, columns, self.shape), self.shape)

    def __sub__(self, other: csr_array) -> csr_array:
        if not isinstance(other, csr_array):
            return NotImplemented
        # Negating unsigned entries before they are widened would wrap at the wrong width.
        return self + other._with_data(-common_arrays(self.data, other.data)[1])

    def _rows(self) -> ndarray:
        """The row of each entry."""
        with on(self.data.device):
            entries = _calls.arange(0, self.nnz, 1, dtype=np.dtype(np.int32))
        return _calls.searchsorted(self.indptr[1:], entries, "right")


def _check_scalar(number: Any) -> Any:
    if not np.isscalar(number) and getattr(number, "ndim", None) != 0:
        raise NotImplementedError("a sparse matrix is multiplied or divided only by a number")
    return number


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
