"""Linear algebra on each matrix in the last two axes: the standard's extension, and NumPy's names.

`cholesky`, `inv` and the solvers wait for the device, so that a matrix that is singular or not
positive definite raises `LinAlgError` at the call. In a traced function they do not wait, and a
read of the result raises it. The forms `_with_status` never wait, and give a flag instead.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _products, _views
from ._arguments import as_number, axes_of, in_index_dtype
from ._array import ndarray
from ._asarray import as_arrays, asarray, cast, common_arrays, float_operand
from ._device import eval
from ._dtypes import float_dtype, holding, is_number, result_type
from ._products import matmul, tensordot, vecdot
from ._state import state
from ._types import Axes, DType
from ._views import matrix_transpose

__all__ = [
    "LinAlgError", "cho_factor", "cho_solve", "cholesky", "cholesky_with_status", "cond", "cross",
    "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "inv_with_status", "lstsq",
    "lu", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "solve_triangular", "solve_with_status",
    "svd", "svdvals", "tensordot", "tensorinv", "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip

Order = float | Literal["fro", "nuc"] | None


class EigResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class EighResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray


class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


def _matrices(x: ArrayLike) -> ndarray:
    x = float_operand(x)
    if x.ndim < 2:
        raise LinAlgError(f"an array of shape {x.shape} is not a matrix or a stack of them")
    return x


def _square(x: ArrayLike) -> ndarray:
    x = _matrices(x)
    if x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"the matrices of shape {x.shape} are not square")
    return x


def _system(a: ArrayLike, b: ArrayLike) -> tuple[ndarray, ndarray]:
    a, b = common_arrays(a, b)
    return _square(a), float_operand(b)


def _hermitian(x: ArrayLike, triangle: str) -> ndarray:
    """Matrices whose lower triangle holds what the named triangle of `x` defines."""
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return _square(x) if triangle.upper() == "L" else _calls.conj(_square(x).mT)


def _unrounded(*operands: ArrayLike) -> tuple[list[ndarray], DType]:
    """The operands of a fit, and the dtype of its result. Integers and lists become 64-bit floats,
    because the default float may round them.
    """
    arrays = as_arrays(operands)
    dtype = float_dtype(result_type(*arrays))
    wide = holding(dtype, np.float64)
    return [
        x if x.dtype == dtype and hasattr(given, "dtype") else asarray(given, wide, device=x.device)
        for x, given in zip(arrays, operands, strict=True)
    ], dtype


def _tolerance(x: ndarray, tolerance: ArrayLike | None) -> Any:
    if tolerance is None or is_number(tolerance):
        return tolerance
    return asarray(tolerance, device=x.device)


def _checked(result: ndarray) -> ndarray:
    """Waits for a result outside traced functions, so that a matrix that failed raises now."""
    if not state.is_tracing and result.size:
        eval(result)
        # Any one element reports the failure of any matrix in the stack.
        result.item(0)
    return result


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """The lower triangle `L` with `L Lᴴ = x`, or with `upper` its conjugate transpose."""
    return _checked(_calls.cholesky(_square(x), upper))


def cholesky_with_status(x: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """The lower `cholesky`, and for each matrix whether it succeeded. The others give NaN."""
    factor, succeeded = _calls.cholesky_with_status(_square(x))
    return factor, succeeded


def lu(a: ArrayLike) -> tuple[ndarray, ndarray, ndarray]:
    """The permutation `P` and the triangles `L` and `U` with `P L U = a`, as SciPy gives them."""
    permutation, lower, upper = _calls.lu(_matrices(a))
    return permutation, lower, upper


def qr(x: ArrayLike, /, mode: Literal["reduced", "complete", "r"] = "reduced") -> Any:
    """`Q` with orthonormal columns and the upper triangle `R` with `Q R = x`; "r" gives `R`."""
    factors = QRResult(*_calls.qr(_matrices(x), "reduced" if mode == "r" else mode))
    return factors.R if mode == "r" else factors


def det(x: ArrayLike, /) -> ndarray:
    """The determinant."""
    return _calls.det(_square(x))


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its magnitude."""
    return SlogdetResult(*_calls.slogdet(_square(x)))


def solve(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The solution of `x1 X = x2`, where `x2` is one vector or a stack of matrices."""
    return _checked(_calls.solve(*_system(x1, x2)))


def solve_with_status(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """`solve`, and for each matrix whether it succeeded. The others give NaN."""
    solution, succeeded = _calls.solve_with_status(*_system(x1, x2))
    return solution, succeeded


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
) -> ndarray:
    """`solve` with one triangle of `a`, as in SciPy. `trans` is "T" for `aᵀ`, or "C" for `aᴴ`."""
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    a, b = _system(a, b)
    if trans not in (0, "N"):
        a, lower = _calls.conj(a.mT) if trans in (2, "C") else a.mT, not lower
    return _checked(_calls.solve_triangular(a, b, lower, unit_diagonal))


def cho_factor(a: ArrayLike, lower: bool = False) -> tuple[ndarray, bool]:
    """The upper or `lower` Cholesky factor, and `lower`: SciPy's first argument of `cho_solve`."""
    return cholesky(a, upper=not lower), lower


def cho_solve(c_and_lower: tuple[ArrayLike, bool], b: ArrayLike) -> ndarray:
    """`solve` with a matrix that is given by its Cholesky factor, as in SciPy."""
    factor, lower = c_and_lower
    factor, b = _system(factor, b)
    # Between the two solves, a stack of vectors would be taken for a matrix.
    columns = b[:, None] if b.ndim == 1 else b
    columns = solve_triangular(factor, columns, "N" if lower else "C", lower)
    columns = solve_triangular(factor, columns, "C" if lower else "N", lower)
    return columns[..., 0] if b.ndim == 1 else columns


def tensorsolve(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The `x` with `tensordot(a, x, x.ndim) = b`."""
    a, b = common_arrays(a, b)
    return solve(a.reshape((b.size, -1)), b.reshape(-1)).reshape(a.shape[b.ndim :])


def tensorinv(a: ArrayLike, ind: int = 2) -> ndarray:
    """The inverse under `tensordot` over `ind` axes."""
    a = asarray(a)
    return inv(a.reshape((math.prod(a.shape[:ind]), -1))).reshape(a.shape[ind:] + a.shape[:ind])


def inv(x: ArrayLike, /) -> ndarray:
    """The inverse."""
    return _checked(_calls.inv(_square(x)))


def inv_with_status(x: ArrayLike, /) -> tuple[ndarray, ndarray]:
    """`inv`, and for each matrix whether it succeeded. The others give NaN."""
    inverse, succeeded = _calls.inv_with_status(_square(x))
    return inverse, succeeded


def matrix_power(x: ArrayLike, /, n: int) -> ndarray:
    """The product of `n` copies of the matrix, or for a negative `n` of its inverse."""
    x = asarray(x)
    floats = _square(x)
    return _checked(_calls.matrix_power(floats, n)) if n < 0 else _calls.matrix_power(x, n)


def eigh(x: ArrayLike, /, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one triangle."""
    return EighResult(*_calls.eigh(_hermitian(x, UPLO)))


def eigvalsh(x: ArrayLike, /, UPLO: str = "L") -> ndarray:
    """The eigenvalues of `eigh` alone."""
    return _calls.eigvalsh(_hermitian(x, UPLO))


def eig(x: ArrayLike, /) -> EigResult:
    """The eigenvalues and eigenvectors, always complex. The host computes them."""
    return EigResult(*_calls.eig(_square(x)))


def eigvals(x: ArrayLike, /) -> ndarray:
    """The eigenvalues of `eig` alone."""
    return _calls.eigvals(_square(x))


def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """`U`, the descending singular values and `Vᴴ`; without `compute_uv`, the values alone."""
    return SVDResult(*_calls.svd(_matrices(x), full_matrices)) if compute_uv else svdvals(x)


def svdvals(x: ArrayLike, /) -> ndarray:
    """The descending singular values."""
    return _calls.svdvals(_matrices(x))


def _for_svd(x: ArrayLike, hermitian: bool) -> ndarray:
    """The matrices; if `hermitian`, those that their lower triangles define."""
    if not hermitian:
        return _matrices(x)
    x = _square(x)
    return _calls.tril(x) + _calls.conj(_calls.tril(x, -1).mT)


def pinv(
    x: ArrayLike,
    /,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> ndarray:
    """The pseudo-inverse. Singular values up to `rtol` times the largest count as zero.

    `rcond` is NumPy's name for `rtol`. The default is NumPy's 1e-15, or `min(m, n)` times the ε of
    `float64` if that is more.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("rcond and rtol are one argument, and cannot both be given")
    (x,), dtype = _unrounded(x)
    x = _for_svd(x, hermitian)
    return cast(_calls.pinv(x, _tolerance(x, rtol if rcond is None else rcond)), dtype)


def matrix_rank(
    x: ArrayLike,
    /,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> ndarray:
    """How many singular values exceed `tol`, or else `rtol` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("tol and rtol cannot both be given")
    x = _for_svd(_views.atleast_2d(x), hermitian)
    if tol is None:
        return in_index_dtype(_calls.matrix_rank(x, _tolerance(x, rtol)))
    values = svdvals(x)
    limit = asarray(tol, dtype=values.dtype, device=x.device)
    return in_index_dtype(_calls.count_nonzero(values > limit[..., None], -1))


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The shortest least-squares solution, its squared residuals, the rank and the singular values.

    As in NumPy, only a tall matrix of full rank has residuals. So for a tall one this waits for the
    rank, except in a traced function, where a tall matrix always has residuals, as in JAX.
    """
    (a, b), dtype = _unrounded(a, b)
    solution, residuals, rank, values = _calls.lstsq(_matrices(a), b, as_number(rcond))
    if a.ndim == 2:
        rows, columns = a.shape
        has_residuals = rows > columns and (state.is_tracing or int(rank) == columns)
        residuals = residuals[..., : None if has_residuals else 0]
    real = np.ones((), dtype).real.dtype
    return cast(solution, dtype), cast(residuals, real), rank, cast(values, real)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The cross product of the 3-vectors along an axis."""
    x1, x2 = common_arrays(x1, x2)
    return _calls.cross(x1, x2, axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The matrix of each element of one vector times each of another."""
    return _calls.outer(*common_arrays(x1, x2))


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """A read-only view of each matrix's diagonal, `offset` above the main one."""
    return _views.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """The sum of each diagonal."""
    return _products.trace(x, offset, -2, -1, dtype)


def multi_dot(arrays: Sequence[ArrayLike]) -> ndarray:
    """The product of matrices, in a cheap order. The first and the last may be vectors."""
    factors = common_arrays(*arrays)
    if len(factors) < 2:
        raise ValueError("multi_dot needs at least two arrays")
    labels = [[n, n + 1] for n in range(len(factors))]
    labels[0], labels[-1] = labels[0][-factors[0].ndim :], labels[-1][: factors[-1].ndim]
    return _products.einsum(*(item for pair in zip(factors, labels, strict=True) for item in pair))


def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> ndarray:
    """The `ord`-norm over some axes; by default, the Euclidean length of all."""
    return _calls.vector_norm(float_operand(x), axis, keepdims, float(ord))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Order = "fro") -> ndarray:
    """A norm of each matrix: "fro", "nuc", or of order ±1, ±2 or ±inf."""
    return _calls.matrix_norm(float_operand(x), keepdims, ord)


def norm(x: ArrayLike, ord: Order = None, axis: Axes = None, keepdims: bool = False) -> ndarray:
    """The vector norm over one axis, or the matrix norm over two; by default, of all elements."""
    x = asarray(x)
    axes = axes_of(x, axis)
    if ord is None and (axis is None or len(axes) in (1, 2)):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if len(axes) == 1 and isinstance(ord, int | float | np.number):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"there is no norm of order {ord!r} over {len(axes)} axes")
    norms = matrix_norm(_views.moveaxis(x, axes, (-2, -1)), ord=ord)
    return _views.expand_dims(norms, axes) if keepdims else norms


def cond(x: ArrayLike, p: Order = None) -> ndarray:
    """The condition number in the matrix norm `p`; by default, in the spectral norm."""
    if p in (None, 2, -2):
        values = svdvals(x)
        largest, least = values[..., 0], values[..., -1]
        return least / largest if p == -2 else _calls.where(least == 0, math.inf, largest / least)
    inverse, succeeded = inv_with_status(x)
    return _calls.where(succeeded, matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p), math.inf)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
