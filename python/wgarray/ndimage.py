"""Image filters and geometric transforms, under the names of `scipy.ndimage`.

A filter has one `mode` for all axes, and a `footprint` is a full box. Transforms interpolate at
`order` 0 or 1, which need no `prefilter`, so SciPy's default order of 3 is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls
from ._arguments import refuse
from ._array import ndarray
from ._asarray import asarray, asarray_like
from ._types import Ints

__all__ = [
    "affine_transform", "convolve", "convolve1d", "correlate", "correlate1d", "gaussian_filter",
    "gaussian_filter1d", "laplace", "map_coordinates", "maximum_filter", "maximum_filter1d",
    "median_filter", "minimum_filter", "minimum_filter1d", "shift", "sobel", "uniform_filter",
    "uniform_filter1d", "zoom",
]  # fmt: skip

Output = ndarray | DTypeLike | None
Floats = float | Sequence[float]


def _apply(
    call: Callable[..., ndarray], input: ArrayLike, output: Output, *arguments: Any, **options: Any
) -> ndarray:
    """Runs a function of `_calls`, and gives its result the dtype or the array `output`."""
    image, name = asarray(input), "ndimage." + call.__name__.removeprefix("ndimage_")
    refuse(name, mode=None if isinstance(options["mode"], str) else options["mode"])
    if output is None:
        return call(image, *arguments, **options)
    dtype = output.dtype if isinstance(output, ndarray) else np.dtype(output)
    wide = np.promote_types(image.dtype, dtype)
    # SciPy rounds to the output's integers after each pass, which one last cast cannot repeat.
    refuse(name, output=dtype if dtype.kind in "biu" and wide != dtype else None)
    result = call(image.astype(wide, copy=False), *arguments, **options).astype(dtype, copy=False)
    if not isinstance(output, ndarray):
        return result
    if output.shape != result.shape:
        raise RuntimeError(f"output has the shape {output.shape}, not {result.shape}")
    output[...] = result
    return output


def _box(name: str, size: Ints | None, footprint: ArrayLike | None) -> Ints:
    """The size of a window that is given in either way."""
    if footprint is not None:
        flags = np.asarray(footprint)
        refuse(f"ndimage.{name}", footprint=None if flags.all() else footprint)
        return flags.shape
    if size is None:
        raise RuntimeError("no footprint or filter size provided")
    return size


def _transform(
    call: Callable[..., ndarray], input: ArrayLike, output: Output, *arguments: Any, **options: Any
) -> ndarray:
    if options["order"] > 1:
        raise NotImplementedError(f"{call.__name__} supports order 0 and 1: give one of those")
    return _apply(call, input, output, *arguments, **options)


def _weighted(
    call: Callable[..., ndarray],
    input: ArrayLike,
    weights: ArrayLike,
    output: Output,
    mode: str,
    cval: float,
    origin: Ints,
    axes: Ints | None,
    skip_zeros: bool = True,
) -> ndarray:
    image = asarray(input)
    options = {"mode": mode, "cval": cval, "origin": origin, "axes": axes, "skip_zeros": skip_zeros}
    return _apply(call, image, output, asarray_like(image, weights), **options)


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The sum of each window's elements times `weights`. A weight of 0 hides even a NaN."""
    return _weighted(_calls.ndimage_correlate, input, weights, output, mode, cval, origin, axes)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """`correlate` along one axis. As in SciPy, a weight of 0 hides no NaN here."""
    arguments = input, weights, output, mode, cval, origin, axis
    return _weighted(_calls.ndimage_correlate, *arguments, skip_zeros=False)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """As `correlate`, with `weights` reversed."""
    return _weighted(_calls.ndimage_convolve, input, weights, output, mode, cval, origin, axes)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """As `correlate1d`, with `weights` reversed."""
    arguments = input, weights, output, mode, cval, origin, axis
    return _weighted(_calls.ndimage_convolve, *arguments, skip_zeros=False)


def gaussian_filter(
    input: ArrayLike,
    sigma: Floats,
    order: Ints = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The blur by a Gaussian of standard deviation `sigma`, or its derivative of some `order`."""
    refuse("ndimage.gaussian_filter", radius=radius)
    return _apply(
        _calls.gaussian_filter,
        input,
        output,
        sigma,
        order,
        mode=mode,
        cval=cval,
        truncate=truncate,
        axes=axes,
    )


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: None = None,
) -> ndarray:
    """`gaussian_filter` along one axis."""
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis
    )


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The mean of the window around each element."""
    return _apply(
        _calls.uniform_filter, input, output, size, mode=mode, cval=cval, origin=origin, axes=axes
    )


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """`uniform_filter` along one axis."""
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The middle element of the window around each element: of two, the larger."""
    box = _box("median_filter", size, footprint)
    return _apply(
        _calls.median_filter, input, output, box, mode=mode, cval=cval, origin=origin, axes=axes
    )


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The smallest element of the window around each element."""
    box = _box("minimum_filter", size, footprint)
    return _apply(
        _calls.minimum_filter, input, output, box, mode=mode, cval=cval, origin=origin, axes=axes
    )


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """`minimum_filter` along one axis."""
    return minimum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The largest element of the window around each element."""
    box = _box("maximum_filter", size, footprint)
    return _apply(
        _calls.maximum_filter, input, output, box, mode=mode, cval=cval, origin=origin, axes=axes
    )


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """`maximum_filter` along one axis."""
    return maximum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The difference `[-1, 0, 1]` along `axis`, smoothed by `[1, 2, 1]` along the other `axes`."""
    return _apply(_calls.sobel, input, output, axis, mode=mode, cval=cval, axes=axes)


def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    *,
    axes: Ints | None = None,
) -> ndarray:
    """The sum of the second differences along the axes."""
    return _apply(_calls.laplace, input, output, mode=mode, cval=cval, axes=axes)


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The values at `coordinates`, whose first axis runs over the axes of `input`."""
    image = asarray(input)
    return _transform(
        _calls.map_coordinates,
        image,
        output,
        asarray_like(image, coordinates),
        order=order,
        mode=mode,
        cval=cval,
    )


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: ArrayLike = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The value at `matrix` times each index of the result, plus `offset`."""
    if output_shape is None and isinstance(output, ndarray):
        output_shape = output.shape
    mapping = matrix, offset, output_shape
    return _transform(
        _calls.affine_transform, input, output, *mapping, order=order, mode=mode, cval=cval
    )


def shift(
    input: ArrayLike,
    shift: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The image moved by `shift` elements along each axis."""
    image = asarray(input)
    offset = -np.asarray(shift, dtype=float)
    return affine_transform(image, [1] * image.ndim, offset, image.shape, output, order, mode, cval)


def zoom(
    input: ArrayLike,
    zoom: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> ndarray:
    """The image with each length multiplied by its factor."""
    return _transform(
        _calls.zoom,
        input,
        output,
        zoom,
        order=order,
        mode=mode,
        cval=cval,
        grid_mode=grid_mode,
    )


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
