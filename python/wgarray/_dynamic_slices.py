"""Slices whose start may be an array, with JAX's signatures."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from . import _calls
from ._array import ndarray
from ._asarray import asarray, asarray_like, cast

__all__ = [
    "dynamic_slice", "dynamic_slice_in_dim", "dynamic_update_slice", "dynamic_update_slice_in_dim",
]  # fmt: skip


def dynamic_slice_in_dim(
    operand: ArrayLike, start_index: int | ndarray, slice_size: int, axis: int = 0
) -> ndarray:
    """A slice whose start may be an array. One that does not fit is an error at the read."""
    return _calls.dynamic_slice(asarray(operand), start_index, slice_size, axis)


def dynamic_update_slice_in_dim(
    operand: ArrayLike, update: ArrayLike, start_index: int | ndarray, axis: int
) -> ndarray:
    """A new array, with `update` written along an axis from a start that may be an array."""
    x = asarray(operand)
    return _calls.dynamic_assign(x, start_index, cast(asarray_like(x, update), x.dtype), axis)


def dynamic_slice(
    operand: ArrayLike, start_indices: Sequence[int | ndarray], slice_sizes: Sequence[int]
) -> ndarray:
    """`dynamic_slice_in_dim` along every axis."""
    x = asarray(operand)
    for axis, start, size in zip(range(x.ndim), start_indices, slice_sizes, strict=True):
        x = dynamic_slice_in_dim(x, start, size, axis)
    return x


def dynamic_update_slice(
    operand: ArrayLike, update: ArrayLike, start_indices: Sequence[int | ndarray]
) -> ndarray:
    """A new array, with `update` written from a start on each axis."""
    blocks = [asarray(operand)]
    result = asarray_like(blocks[0], update)
    cuts = list(zip(range(blocks[0].ndim), start_indices, result.shape, strict=True))
    for axis, start, size in cuts[:-1]:
        blocks.append(dynamic_slice_in_dim(blocks[-1], start, size, axis))
    for axis, start, _ in reversed(cuts):
        result = dynamic_update_slice_in_dim(blocks[axis], result, start, axis)
    return result
