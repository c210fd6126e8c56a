"""`ndarray`, which adds NumPy's aliasing and operators to the core's arrays.

The core's arrays are immutable values. An `ndarray` that owns its elements holds one, and a write
replaces it. A view holds only its base and a layout, so it sees every write, and never keeps an old
value alive, which would stop the core from reusing the buffer.
"""

from __future__ import annotations

import importlib
import math
import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from enum import Enum
from functools import partial
from typing import Any, NoReturn, Self, cast

import numpy as np

from . import _layout, _state
from ._core import Handle, Positions
from ._device import Device, check_device, device_of
from ._dtypes import DTYPES, NUMBERS, as_dtype
from ._number import TracedNumber
from ._state import state
from ._types import DType, DTypeLike, HostArray

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class _Role(Enum):
    """Whether an array can be written, and whether with no axes it acts as a scalar."""

    # With no axes, a result stands for NumPy's scalar: it is hashable, and `+=` rebinds the name.
    RESULT = 0
    ARRAY = 1
    READ_ONLY = 2


_RESULT, _ARRAY, _READ_ONLY = _Role

# Threads may write to different parts of one base, and each write replaces the whole value.
_writing = threading.RLock()


def writing() -> AbstractContextManager[object]:
    """The lock to hold from reading an array until writing back a changed copy of it."""
    return _writing


def _renew_lock() -> None:
    global _writing
    _writing = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Flags:
    """What NumPy's `flags` tell of an array."""

    __slots__ = ("_array", "c_contiguous", "f_contiguous", "owndata")

    def __init__(self, x: ndarray) -> None:
        self.c_contiguous, self.f_contiguous = x._is_contiguous, x.T._is_contiguous
        self._array, self.owndata = x, x._layout is None

    @property
    def writeable(self) -> bool:
        return self._array._is_writeable

    @writeable.setter
    def writeable(self, write: bool) -> None:
        self._array.setflags(write)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name.lower())

    def __repr__(self) -> str:
        names = "C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE"
        return "".join(f"  {name} : {self[name]}\n" for name in names)


class _Mapped:
    """The base of views with one element for each of their parent's, such as the real parts.

    Such a view has its parent's layout. So it has NumPy's strides, which decide whether `ravel` and
    `reshape` copy, and a write touches only the elements of the view.
    """

    def __init__(
        self,
        parent: ndarray,
        dtype: DType,
        read: Callable[[ndarray], ndarray],
        merge: Callable[[ndarray, ndarray], ndarray],
    ) -> None:
        """`read` converts the parent's elements. `merge(old, new)` gives them after a write."""
        self.parent, self.dtype, self._read, self._merge = parent, dtype, read, merge
        self._source = parent if parent._layout is None else parent._base

    def _get(self, positions: Positions) -> Handle:
        return self._read(wrap(self._source._get(positions)))._value

    def _set(self, positions: Positions, new: Handle | complex) -> None:
        old = wrap(self._source._get(positions))
        fitted = wrap(self._read(old)._value.updated(_layout.whole(old.shape), new))
        self._source._set(positions, self._merge(old, fitted)._value)


class _Converted:
    """The base of views whose elements no layout of their parent describes.

    These are the views in a dtype of another size, and those at a position on the device.
    """

    def __init__(
        self,
        parent: ndarray,
        read: Callable[[ndarray], ndarray],
        write: Callable[[ndarray], ndarray],
    ) -> None:
        self.parent, self._read, self._write = parent, read, write
        whole = read(parent)
        self.dtype, self.shape = whole.dtype, whole.shape

    def _get(self, positions: Positions) -> Handle:
        return self._read(self.parent)._get(positions)

    def _set(self, positions: Positions, new: Handle | complex) -> None:
        whole = self._read(self.parent)
        whole._set(positions, new)
        self.parent._assign(self._write(whole))


class _Unavailable:
    """The base of an array that was unpickled in a process which cannot use a device."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError(self._reason)


def _operators(name: str) -> tuple[Callable[[ndarray, Any], ndarray], ...]:
    """The plain, reflected and in-place operators of a ufunc."""

    def plain(self: ndarray, other: Any) -> Any:
        return getattr(_ufuncs, name)._binary(self, other)

    def reflected(self: ndarray, other: Any) -> Any:
        return getattr(_ufuncs, name)._binary(other, self)

    def in_place(self: ndarray, other: Any) -> Any:
        return self._finish_in_place(getattr(_ufuncs, name)._binary(self, other))

    return plain, reflected, in_place


def _method(name: str) -> Callable[..., Any]:
    """The method that calls the package's function of the same name."""

    def method(self: ndarray, /, *arguments: Any, **options: Any) -> Any:
        return _dispatch.function_named(name)(self, *arguments, **options)

    method.__name__, method.__doc__ = name, f"`wgarray.{name}` of this array."
    return method


class ndarray:
    """An array on a device, which behaves as NumPy's does. `asarray` and its like make one.

    Operations are lazy and fuse. Reading an array, as `np.asarray(x)`, `float(x)` and `print`
    do, waits for the device. So do a result whose shape depends on the data, and a call that must
    check its data in order to raise an exception, such as `linalg.solve`.
    """

    __slots__ = (
        "__weakref__",
        "_base",
        "_epoch",
        "_handle",
        "_is_permuted",
        "_layout",
        "_order",
        "_positions",
        "_role",
        "_version",
    )
    __module__ = "wgarray"
    __array_priority__ = 100.0

    # An owner has a handle and no layout. A view has a base, a layout, and the same
    # layout in the core's form, `_positions`.
    _handle: Handle
    _layout: HostArray | None
    _base: ndarray | _Mapped | _Converted
    _positions: Positions
    _role: _Role
    # Whether the strides are out of row-major order. If an owner's are, `_order` lists its axes from
    # the largest stride down. That changes the positions of its views, but not its handle.
    _is_permuted: bool
    _order: tuple[int, ...] | None
    # An owner also has the epoch in which it was made, and a count of the writes into it.
    _epoch: int
    _version: int

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make an array with wgarray.asarray, wgarray.zeros or their like")

    # Values and views

    @property
    def _value(self) -> Handle:
        """The elements as they are now."""
        if self._layout is None:
            if state.captures is not None:
                state.captures.note(self)
            return self._handle
        return self._base._get(self._positions)

    def _get(self, positions: Positions) -> Handle:
        """The elements of a view whose base is this array."""
        return self._value.viewed(positions, self._order)

    def _set(self, positions: Positions, new: Handle | complex) -> None:
        """Writes the elements of a view whose base is this array."""
        self._handle = self._handle.updated(positions, new, self._order)
        self._version += 1

    @property
    def _owner(self) -> ndarray:
        if self._layout is None:
            return self
        return self._base if isinstance(self._base, ndarray) else self._base.parent._owner

    @property
    def _own_layout(self) -> HostArray:
        if self._layout is None:
            return _layout.dense(self._handle.shape, self._order)
        return self._layout

    @property
    def _spacing(self) -> int:
        """The bytes from one position to the next. For real parts, that is twice `itemsize`."""
        if self._layout is not None and isinstance(self._base, _Mapped):
            return self._base.parent._spacing
        return self.itemsize

    @property
    def _is_contiguous(self) -> bool:
        has_gaps = self._spacing != self.itemsize and self.size > 1
        return not has_gaps and _layout.is_dense(self._own_layout)

    @property
    def _is_scalar(self) -> bool:
        return self._role is _RESULT and not self._handle.shape

    @property
    def _is_writeable(self) -> bool:
        if self._layout is None:
            return self._role is not _READ_ONLY
        return self._role is not _READ_ONLY and _layout.is_writeable(self._layout)

    def _as_array(self) -> ndarray:
        """Marks this new array as one that stays an array even with no axes."""
        self._role = _ARRAY
        return self

    def _view(self, change: Callable[[HostArray], HostArray]) -> ndarray:
        """The view that `change` makes of a NumPy array with this layout and no data."""
        return self._with_layout(change(self._own_layout))

    def _with_layout(self, layout: HostArray, base: _Mapped | _Converted | None = None) -> ndarray:
        view = _new(ndarray)
        view._base = base or (self if self._layout is None else self._base)
        view._layout, view._positions = layout, Positions(layout, _layout.ORIGIN)
        view._is_permuted = view._positions.is_permuted
        view._role = _ARRAY if self._is_writeable else _READ_ONLY
        return view

    def _converted(self, base: _Converted) -> ndarray:
        return self._with_layout(_layout.dense(base.shape), base)

    def _mapped(
        self,
        dtype: DType,
        read: Callable[[ndarray], ndarray],
        merge: Callable[[ndarray, ndarray], ndarray],
    ) -> ndarray:
        return self._with_layout(self._own_layout, _Mapped(self, dtype, read, merge))

    def _is_same_view(self, other: Any) -> bool:
        return (
            type(other) is ndarray
            and other._layout is not None
            and other._base is self._base
            and other._positions == self._positions
        )

    # Writes

    def _fitted(self, value: Any) -> ndarray | complex:
        """`value` as an array or a Python number to write here, converted as NumPy would."""
        dtype = self.dtype
        if isinstance(value, ndarray):
            _warn_of_discarding(value.dtype, dtype)
            return value
        if type(value) in NUMBERS or isinstance(value, np.generic):
            number: complex = np.array(value, dtype).item()
            return number
        return _asarray.asarray(value, dtype=dtype, device=self.device)

    def _assign(self, value: Any) -> None:
        """`self[...] = value`."""
        if not self._is_writeable:
            raise ValueError("assignment destination is read-only")
        value = self._fitted(value)
        new = value._value if isinstance(value, ndarray) else value
        if state.is_tracing and self._owner._epoch < state.epoch:
            raise TypeError(state.refusal)
        with _writing:
            if self._layout is None:
                self._set(_layout.whole(self._handle.shape, self._order), new)
            else:
                self._base._set(self._positions, new)

    def _update(self, change: Callable[..., ndarray], *arguments: Any) -> None:
        """`self[...] = change(self, *arguments)`, with no other thread's write in between."""
        with _writing:
            self._assign(change(self, *arguments))

    def _finish_in_place(self, result: Any) -> Any:
        """Ends an in-place operator whose plain form gave `result`."""
        if result is NotImplemented:
            return result
        if self._layout is None and self._role is not _READ_ONLY:
            old, new = self._handle, result._value
            shape = old.shape
            if not shape and self._role is _RESULT:
                # The caller rebinds its name, and a jitted function may have captured that name.
                if not state.is_tracing:
                    self._version += 1
                return result
            if old.code == new.code and shape == new.shape and self._epoch >= state.epoch:
                new.note_write_over(old)
                self._handle = new
                self._version += 1
                return self
        return _outputs.write_out(result, self)

    def __getitem__(self, key: Any) -> ndarray:
        return _subscript.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _subscript.put(self, key, value)

    def fill(self, value: Any) -> None:
        """Sets every element to one value."""
        if np.ndim(value):
            raise ValueError("fill takes a single value")
        self._assign(value)

    def sort(self, axis: int = -1, *arguments: Any, **options: Any) -> None:
        """Sorts in place along an axis."""
        self._assign(
            _dispatch.function_named("sort")(self, operator.index(axis), *arguments, **options)
        )

    def partition(self, kth: Any, axis: int = -1, **options: Any) -> None:
        """Partitions in place along an axis."""
        self._assign(
            _dispatch.function_named("partition")(self, kth, operator.index(axis), **options)
        )

    def setflags(self, write: bool | None = None) -> None:
        """Makes this array read-only, or writeable again."""
        if write and self._layout is not None:
            may_write = self._owner._is_writeable and _layout.is_writeable(self._layout)
            if not may_write:
                raise ValueError("this view cannot be made writeable")
        if write is not None:
            self._role = _ARRAY if write else _READ_ONLY

    # Attributes

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return DTYPES[self._handle.code] if self._layout is None else self._base.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._handle.shape if self._layout is None else self._layout.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all the elements."""
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The step in bytes along each axis that NumPy would have."""
        return tuple(stride * self._spacing for stride in self._own_layout.strides)

    @property
    def flags(self) -> Flags:
        """Whether the array is contiguous, owns its elements, and can be written."""
        return Flags(self)

    @property
    def base(self) -> ndarray | None:
        """The array that owns the elements of this view."""
        return None if self._layout is None else self._owner

    @property
    def device(self) -> Device:
        """Where the elements are."""
        return device_of(self._owner._handle)

    @property
    def T(self) -> ndarray:
        """The view with the axes reversed."""
        return self._with_layout(self._own_layout.T)

    @property
    def mT(self) -> ndarray:
        """The view with the last two axes swapped."""
        return self._with_layout(self._own_layout.mT)

    @property
    def real(self) -> ndarray:
        """The view of the real parts."""
        if self.dtype.kind != "c":
            return self
        dtype = np.finfo(self.dtype).dtype
        return self._mapped(dtype, _calls.real, lambda z, new: _calls.complex(new, _calls.imag(z)))

    @real.setter
    def real(self, value: Any) -> None:
        self.real._assign(value)

    @property
    def imag(self) -> ndarray:
        """The view of the imaginary parts, which for real numbers is read-only."""
        if self.dtype.kind != "c":
            zeros = _order.copied(_calls.zeros_like(self), self, "A")
            zeros.setflags(write=False)
            return zeros
        dtype = np.finfo(self.dtype).dtype
        return self._mapped(dtype, _calls.imag, lambda z, new: _calls.complex(_calls.real(z), new))

    @imag.setter
    def imag(self, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError("a real array has no imaginary part to set")
        self.imag._assign(value)

    @property
    def flat(self) -> _subscript.Flat:
        """The elements in row-major order, to index, assign to or iterate over."""
        return _subscript.Flat(self)

    @flat.setter
    def flat(self, value: Any) -> None:
        self.flat[:] = value

    # Shapes and copies

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> ndarray:
        """The elements under another shape: a view where the layout allows one, or else a copy."""
        if not shape:
            raise TypeError("reshape needs a shape")
        lengths = _convert.integers(shape[0] if len(shape) == 1 else shape)
        if self._is_fortran(order):
            return self.T.reshape(np.ravel(lengths)[::-1].tolist(), copy=copy).T
        if not copy:
            try:
                return self._with_layout(self._own_layout.reshape(lengths, copy=False))
            except ValueError:
                if copy is not None:
                    raise
        return _calls.reshape(self, lengths)._as_array()

    def _is_fortran(self, order: str | None) -> bool:
        if order not in (None, "C", "F", "A"):
            raise ValueError(f'order must be "C", "F" or "A", not {order!r}')
        if order == "A":
            return self.flags.f_contiguous and not self.flags.c_contiguous
        return order == "F"

    def ravel(self, order: str = "C") -> ndarray:
        """The elements along one axis: a view if they are contiguous, or else a copy."""
        if order == "K":
            return self.transpose(_layout.memory_order(self._own_layout)).ravel()
        x = self.T if self._is_fortran(order) else self
        return x.reshape(-1, copy=not x._is_contiguous)

    def flatten(self, order: str = "C") -> ndarray:
        """A copy of the elements along one axis."""
        return self.ravel(order).copy()

    def transpose(self, *axes: Any) -> ndarray:
        """The view with the axes in another order, by default reversed."""
        return self._with_layout(self._own_layout.transpose(*axes))

    def swapaxes(self, axis1: int, axis2: int) -> ndarray:
        """The view with two axes swapped."""
        return self._with_layout(self._own_layout.swapaxes(axis1, axis2))

    def squeeze(self, axis: Any = None) -> ndarray:
        """The view without some or all axes of length 1."""
        return self._with_layout(self._own_layout.squeeze(axis))

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
        """The read-only view of a diagonal."""
        return self._with_layout(self._own_layout.diagonal(offset, axis1, axis2))

    def view(self, dtype: DTypeLike | None = None) -> ndarray:
        """A view of the same bytes, as elements of `dtype`."""
        own = self.dtype
        other = own if dtype is None else as_dtype(dtype)
        if other == own:
            return self._with_layout(self._own_layout)
        read, write = partial(_calls.view, dtype=other), partial(_calls.view, dtype=own)
        if other.itemsize == own.itemsize:
            return self._mapped(other, read, lambda _, new: write(new))
        return self._converted(_Converted(self, read, write))

    def copy(self, order: str = "C") -> ndarray:
        """An array with these elements that sees no later write. It moves no data."""
        copy = _order.copied(wrap(self._value), self, order)
        return copy if self._role is _RESULT else copy._as_array()

    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: Any = "unsafe", *, copy: bool = True
    ) -> ndarray:
        """The elements in another dtype. A float saturates as an integer, and NaN becomes 0."""
        dtype = as_dtype(dtype)
        if dtype == self.dtype:
            return self.copy(order) if copy else self
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"cannot cast {self.dtype} to {dtype} by the rule {casting!r}")
        _warn_of_discarding(self.dtype, dtype)
        return _order.copied(_calls.astype(self, dtype), self, order)

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> ndarray:
        return self.copy("K")

    def to_device(self, device: Device, /, *, stream: None = None) -> ndarray:
        """This array on `device`. Going to another one copies through the host."""
        if stream is not None:
            raise ValueError("wgarray has no streams")
        return _asarray.asarray(self, device=check_device(device))

    # The host

    def get(self) -> HostArray:
        """Waits for the elements, and copies them into a NumPy array."""
        return _interop.download(self._value)

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        return self.get().tolist()

    def tobytes(self, order: Any = "C") -> bytes:
        """The bytes of the elements."""
        return self.get().tobytes("F" if order == "A" and self._is_fortran("A") else order)

    def item(self, *index: Any) -> Any:
        """The only element, or the one at a flat or full index, as a Python number."""
        if index:
            key = index[0] if len(index) == 1 else index
            return (self if isinstance(key, tuple) else self.reshape(-1))[key].item()
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return self.get().item()

    def _number(self) -> Any:
        if self.shape:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self.get().item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of an array of {self.size} elements is ambiguous; "
                "use x.any() or x.all()"
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return int(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._number(), ndigits)

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'wgarray.ndarray'")
        return hash(self.item())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[ndarray]:
        if not self.shape:
            raise TypeError("iteration over a 0-d array")
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return is_operand(value) and bool(_calls.any(self == value))

    def __repr__(self) -> str:
        return _printing.text(self, repr)

    def __str__(self) -> str:
        return _printing.text(self, str)

    def __format__(self, spec: str) -> str:
        if self.shape or not spec:
            return super().__format__(spec)
        return format(self.item(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return _new, (ndarray,), np.asarray(self)

    def __setstate__(self, host: HostArray) -> None:
        self._role, self._epoch, self._version = _ARRAY, _state.epoch, 0
        self._is_permuted, self._order = False, None
        try:
            self._handle, self._layout = _interop.upload(host), None
            _order.in_order_of(self, host)
        except RuntimeError as error:
            # A pool of processes hangs if a worker fails to unpickle its task, so the error
            # waits until the array is used.
            self._layout = _layout.dense(host.shape)
            self._base = cast(ndarray, _Unavailable(str(error)))

    # Other libraries

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("an array on a device cannot become NumPy's without a copy")
        return np.asarray(
            self.T.get().T if self._is_permuted and self.flags.f_contiguous else self.get(), dtype
        )

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the Array API is not supported")
        return sys.modules.get("wgarray") or importlib.import_module("wgarray")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.array_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self, func: Callable[..., Any], types: Collection[type], args: Any, kwargs: dict[str, Any]
    ) -> Any:
        return _dispatch.array_function(func, types, args, kwargs)

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _interop.to_dlpack(self, stream, copy, max_version=max_version, dl_device=dl_device)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return _interop.DLPACK_HOST

    # Operators

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__ = _operators("less")[0]
    __le__ = _operators("less_equal")[0]
    __gt__ = _operators("greater")[0]
    __ge__ = _operators("greater_equal")[0]
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]

    def __neg__(self) -> ndarray:
        return _ufuncs.negative(self)

    def __pos__(self) -> ndarray:
        return _ufuncs.positive(self)

    def __abs__(self) -> ndarray:
        return _ufuncs.abs(self)

    def __invert__(self) -> ndarray:
        return _ufuncs.bitwise_invert(self)

    def __divmod__(self, other: Any) -> tuple[ndarray, ndarray]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[ndarray, ndarray]:
        return other // self, other % self

    def __matmul__(self, other: Any) -> ndarray:
        if not is_operand(other):
            return NotImplemented
        product: ndarray = _dispatch.function_named("matmul")(self, other)
        return product

    def __rmatmul__(self, other: Any) -> ndarray:
        if not is_operand(other):
            return NotImplemented
        return _asarray.asarray(other, device=self.device) @ self

    def __imatmul__(self, other: Any) -> Self:
        product = self.__matmul__(other)
        if product is not NotImplemented and product.shape != self.shape:
            raise ValueError(f"an output of shape {self.shape} cannot hold shape {product.shape}")
        updated: Self = self._finish_in_place(product)
        return updated

    # Methods that are the package's functions

    def compress(self, condition: Any, *arguments: Any, **options: Any) -> Any:
        """`wgarray.compress` of this array."""
        return _dispatch.function_named("compress")(condition, self, *arguments, **options)

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argpartition = _method("argpartition")
    argsort = _method("argsort")
    choose = _method("choose")
    clip = _method("clip")
    conj = conjugate = _method("conj")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    nonzero = _method("nonzero")
    prod = _method("prod")
    put = _method("put")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    std = _method("std")
    sum = _method("sum")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")


_new = object.__new__
_OPERANDS = (ndarray, *NUMBERS, TracedNumber, np.ndarray, np.generic, list, tuple, range)


def wrap(handle: Handle) -> ndarray:
    """A new array that owns the elements of `handle`."""
    x = _new(ndarray)
    x._handle = handle
    x._layout = x._order = None
    x._is_permuted = False
    x._role = _RESULT
    x._epoch = _state.epoch
    x._version = 0
    return x


def is_operand(x: Any) -> bool:
    """Whether an operator takes `x`. If not, the operator defers to the other operand's."""
    return isinstance(x, _OPERANDS) and getattr(x, "__array_ufunc__", True) is not None


def _warn_of_discarding(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind not in "cb":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=3)


# These modules import this one, and use each other only when called.
from . import (
    _asarray,
    _calls,
    _convert,
    _dispatch,
    _interop,
    _order,
    _outputs,
    _printing,
    _subscript,
    _ufuncs,
)
