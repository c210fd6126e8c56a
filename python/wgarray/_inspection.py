"""What a program can ask about the namespace and about an array, with no work on the device."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import axes_of
from ._array import ndarray
from ._asarray import asarray
from ._device import Device, check_device, default_device
from ._dtypes import DTYPES, default_float, default_int, default_of
from ._types import Axes

__all__ = ["__array_namespace_info__", "isscalar", "ndim", "shape", "size"]


class NamespaceInfo:
    """The standard's inspection utilities. Every device gives the same answers."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional parts of the standard that work."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """The device of new arrays, which this call opens if need be."""
        return default_device()

    def devices(self) -> tuple[Device, ...]:
        """The devices that need no options to open."""
        return (default_device(),)

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, np.dtype[Any]]:
        """The dtypes of new arrays and of indices, which follow `WGARRAY_DTYPES`."""
        if device is not None:
            check_device(device)
        return {
            "real floating": default_float(),
            "complex floating": default_of("c"),
            "integral": default_int(),
            "indexing": default_int(),
        }

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes of some kinds, by name. The 16-bit floats are not among them."""
        if device is not None:
            check_device(device)
        kinds: Any = ("bool", "numeric") if kind is None else kind
        dtypes = (dtype for dtype in DTYPES if not dtype.name.endswith("float16"))
        return {dtype.name: dtype for dtype in dtypes if np.isdtype(dtype, kinds)}


def __array_namespace_info__() -> NamespaceInfo:
    """The capabilities, devices and dtypes of the namespace."""
    return NamespaceInfo()


def isscalar(element: object) -> bool:
    """Whether this is a number, or an array that stands for NumPy's scalar, as a sum does."""
    return element._is_scalar if isinstance(element, ndarray) else np.isscalar(element)


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The length of each axis."""
    return asarray(a).shape


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return asarray(a).ndim


def size(a: ArrayLike, axis: Axes = None) -> int:
    """The number of elements, in all or along some axes."""
    a = asarray(a)
    return math.prod(a.shape[axis] for axis in axes_of(a, axis))
