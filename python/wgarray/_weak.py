"""Python numbers that are on the device, such as the index of a loop."""

from __future__ import annotations

from . import _array
from ._dtypes import default_of, is_number, kind_of


class WeakArray(_array.ndarray):
    """An array with no axes that, like a Python number, takes the dtype of an array beside it.

    Arithmetic on it and other numbers gives another such array. JAX calls this a weak type.
    """

    __slots__ = ()

    @property
    def example(self) -> complex:
        """A Python number of the same kind."""
        return {"b": False, "f": 0.0, "c": 0j}.get(kind_of(self.dtype), 0)


def weak(x: _array.ndarray) -> _array.ndarray:
    """Marks a new array as a Python number, unless its values may not fit the default dtype."""
    if x.dtype.kind not in "iu" or x.itemsize <= default_of("i").itemsize:
        x.__class__ = WeakArray
    return x


def is_weak(x: object) -> bool:
    """Whether this is a Python number, on the host or on the device."""
    return is_number(x) or type(x) is WeakArray
