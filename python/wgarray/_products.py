"""Products of vectors, matrices and tensors, and convolutions."""

import string
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import as_int_tuple
from ._array import ndarray
from ._asarray import array_for, as_arrays, cast, cast_by_rule, common_arrays
from ._calls import conv, conv_transpose
from ._dtypes import holding
from ._outputs import write_out
from ._reductions import sum
from ._views import atleast_1d, diagonal, moveaxis

__all__ = [
    "conv", "conv_transpose", "convolve", "correlate", "cross", "dot", "einsum", "inner", "kron",
    "matmul", "matvec", "outer", "tensordot", "trace", "vdot", "vecdot", "vecmat",
]  # fmt: skip


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The matrix product over the last two axes, with the others broadcast."""
    return write_out(_calls.matmul(*common_arrays(x1, x2)), out)


def vecdot(
    x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None, *, axis: int = -1
) -> ndarray:
    """The dot product along an axis, with `x1` conjugated."""
    x1, x2 = common_arrays(x1, x2)
    return write_out(_calls.vecdot(x1, x2, axis), out)


def matvec(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Each matrix times its vector."""
    x1, x2 = common_arrays(x1, x2)
    return write_out(_calls.matmul(x1, x2[..., None])[..., 0], out)


def vecmat(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Each vector, conjugated, times its matrix."""
    x1, x2 = common_arrays(x1, x2)
    return write_out(_calls.matmul(_calls.conj(x1)[..., None, :], x2)[..., 0, :], out)


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[int | Sequence[int]] = 2
) -> ndarray:
    """Sums products over so many last axes of `x1` and first of `x2`, or over two lists of axes."""
    x1, x2 = common_arrays(x1, x2)
    return _calls.tensordot(
        x1, x2, [*map(as_int_tuple, axes)] if isinstance(axes, Sequence) else axes
    )


def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Sums products over the last axis of `a` and the last but one of `b`, or its only one."""
    a, b = common_arrays(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return write_out(a * b, out)
    return write_out(_calls.matmul(a, b) if b.ndim < 3 else tensordot(a, b, (-1, -2)), out)


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Sums products over the last axes."""
    a, b = common_arrays(a, b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The dot product of the flattened arrays, with `a` conjugated."""
    return vecdot(*map(_calls.flatten, common_arrays(a, b)))


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The matrix of each element of `a` times each of `b`."""
    return write_out(_calls.outer(*map(_calls.flatten, common_arrays(a, b))), out)


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The Kronecker product."""
    return _calls.kron(*common_arrays(a, b))


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> ndarray:
    """The cross product of 3-vectors. For 2-vectors, only the third component."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = common_arrays(a, b)
    a, b = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if a.shape[-1] == b.shape[-1] == 2:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return moveaxis(_calls.cross(a, b), -1, axisc)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """The sum of each diagonal in two axes."""
    return sum(diagonal(array_for(a, dtype), offset, axis1, axis2), -1, dtype, out)


def _subscripts(labels: Sequence[Any]) -> str:
    letters = string.ascii_uppercase + string.ascii_lowercase
    return "".join("..." if label is ... else letters[label] for label in labels)


def _sums(subscripts: str) -> bool:
    """Whether the subscripts of one operand sum over an axis."""
    given, arrow, kept = subscripts.partition("->")
    labels = list(filter(str.isalpha, given))
    return not set(labels) <= set(kept) if arrow else len(set(labels)) < len(labels)


def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    casting: str = "safe",
    optimize: Any = True,
) -> ndarray:
    """Sums products as subscripts such as "ij,jk->ik" say, or as a list after each operand does.

    The library always chooses the order of the products, whatever `optimize` is. As in NumPy,
    the result is a view if there is one operand and nothing is summed.
    """
    if isinstance(operands[0], str):
        subscripts, arrays = operands[0], operands[1:]
    else:
        subscripts, arrays = ",".join(map(_subscripts, operands[1::2])), operands[:-1:2]
        subscripts += f"->{_subscripts(operands[-1])}" if len(operands) % 2 else ""
    if dtype is not None:
        factors = cast_by_rule(arrays, dtype, casting)
    elif isinstance(out, ndarray):
        # As in NumPy, the output takes part in the promotion.
        factors = as_arrays([*arrays, out])
        wide = holding(*(x.dtype for x in factors))
        factors = [cast(x, wide) for x in factors[:-1]]
    else:
        factors = common_arrays(*arrays)
    result = _calls.einsum(subscripts, factors)
    if out is None and len(factors) == 1 and result.ndim and not _sums(subscripts):
        return factors[0]._view(lambda layout: np.einsum(subscripts, layout))
    result = _order.ordered_by(partial(np.einsum, subscripts), result, *factors)
    return write_out(result, out, "unsafe" if casting == "unsafe" else "same_kind")


def _vectors(function: str, a: ArrayLike, v: ArrayLike) -> list[ndarray]:
    vectors = [atleast_1d(x) for x in common_arrays(a, v)]
    if any(x.ndim > 1 or x.size == 0 for x in vectors):
        raise ValueError(f"{function} needs two vectors that are not empty")
    return vectors


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """The linear convolution of two vectors."""
    a, v = _vectors("convolve", a, v)
    return _calls.convolve(a, v, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """The convolution with `v` reversed and conjugated."""
    a, v = _vectors("correlate", a, v)
    return _calls.correlate(a, v, mode)
