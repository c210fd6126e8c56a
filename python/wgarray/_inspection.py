"""What a program can ask about the namespace and about an array, with no work on the device."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Axes, axes_of, refuse
from ._array import asarray, ndarray
from ._device import Device, checked, default_device
from ._dtypes import default_complex, default_float, default_int, index_dtype
from ._types import HostArray

__all__ = [
    "__array_namespace_info__", "errstate", "may_share_memory", "ndim", "seterr", "shape",
    "shares_memory", "size",
]  # fmt: skip

_STANDARD_DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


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
        checked(device or default_device())
        return {
            "real floating": default_float(),
            "complex floating": default_complex(),
            "integral": default_int(),
            "indexing": index_dtype(),
        }

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes of some kinds, by name. `float16` is not among them."""
        checked(device or default_device())
        kinds: Any = ("bool", "numeric") if kind is None else kind
        dtypes = map(np.dtype, _STANDARD_DTYPES)
        return {dtype.name: dtype for dtype in dtypes if np.isdtype(dtype, kinds)}


def __array_namespace_info__() -> NamespaceInfo:
    """The capabilities, devices and dtypes of the namespace."""
    return NamespaceInfo()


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


def _quiet(function: str, actions: dict[str, Any]) -> dict[str, Any]:
    for name, action in actions.items():
        refuse(function, **{name: None if action in ("ignore", "warn") else action})
    return actions


def errstate(**actions: Any) -> np.errstate:
    """NumPy's context, for the host's arithmetic. The device's neither warns nor raises."""
    return np.errstate(**_quiet("errstate", actions))


def seterr(**actions: Any) -> Any:
    """`errstate` for the rest of the program. Returns the previous actions."""
    return np.seterr(**_quiet("seterr", actions))


def _addresses(x: ndarray) -> HostArray:
    """A NumPy array of bytes at the positions of `x` in its base. Nothing may read it."""
    layout = x._own_layout
    interface = {**layout.__array_interface__, "strides": layout.strides, "typestr": "|u1"}
    del interface["descr"]
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _overlap(test: Callable[..., bool], a: object, b: object) -> bool:
    if not (isinstance(a, ndarray) and isinstance(b, ndarray) and a._owner is b._owner):
        return False
    # The positions of a view in another dtype cannot be compared.
    is_plain = all(x._layout is None or x._base is x._owner for x in (a, b))
    return test(_addresses(a), _addresses(b)) if is_plain else True


def may_share_memory(a: object, b: object, /) -> bool:
    """Whether two arrays are views of one whose bounds overlap."""
    return _overlap(np.may_share_memory, a, b)


def shares_memory(a: object, b: object, /) -> bool:
    """Whether two arrays have an element in common. Views in another dtype always count."""
    return _overlap(np.shares_memory, a, b)
