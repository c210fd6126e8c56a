"""NumPy's indexing and assignment. A basic index makes a view, and any other is the core's work."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from . import _array, _asarray, _calls, _order
from ._dtypes import NUMBERS
from ._number import TracedNumber
from ._state import state
from ._types import HostArray

_BASIC = frozenset({int, slice, type(None), type(...)})
_INVALID = (
    "only integers, slices (`:`), ellipsis (`...`), None and integer or boolean arrays "
    "are valid indices"
)


def get(x: _array.ndarray, key: Any) -> _array.ndarray:
    """`x[key]`."""
    if type(key) is _array.ndarray and key.dtype.kind in "iu" and key.shape and x.shape:
        return _order.ordered_by(operator.getitem, _calls.take(x, key, 0), x, key)
    parts, is_basic = _parts(key)
    if is_basic:
        layout = _sliced(x, parts)
        if layout.ndim or ... in parts:
            return x._with_layout(layout)
        # NumPy gives one element as a scalar, which later writes to `x` do not change.
        return _array.wrap(x._with_layout(layout)._value)
    index = advanced_index(x, parts)
    if any(_is_mask(part) or type(part) is bool for part in index):
        return _in_order(_calls.get(x, index), x, index)
    taken = _calls.slice(x, index)
    if taken.ndim and all(map(_is_basic_in_numpy, key if isinstance(key, tuple) else [key])):
        read, write = partial(_calls.slice, index=index), partial(_calls.assign, x, index)
        return x._converted(_array._Converted(x, read, write))
    return _in_order(taken, x, index)


def _in_order(taken: _array.ndarray, x: _array.ndarray, index: list[Any]) -> _array.ndarray:
    """`taken`, in NumPy's memory order for `x[index]`, which has the indexed axes outermost."""
    if taken.ndim < 2 or taken.size == 0:
        return taken
    return _order.in_order_of(taken, _order.sample(x)[tuple(map(_sample_part, index))])


def _sample_part(part: Any) -> Any:
    if isinstance(part, _array.ndarray):
        sample = _order.sample(part)
        return sample == 0 if _is_mask(part) else sample
    if type(part) is slice:
        return slice(None)
    return 0 if type(part) in (int, TracedNumber) else part


def put(x: _array.ndarray, key: Any, value: Any) -> None:
    """`x[key] = value`."""
    parts, is_basic = _parts(key)
    if is_basic:
        view = x._with_layout(_sliced(x, parts))
        # `x[key] += 1` ends by assigning the view to itself.
        if not (view._is_same_view(value) and view._is_writeable):
            view._assign(value)
    else:
        x._update(_calls.assign, advanced_index(x, parts), x._fitted(value))


def _sliced(x: _array.ndarray, parts: tuple[Any, ...]) -> HostArray:
    return x._own_layout[parts if ... in parts else (*parts, ...)]


def _is_basic_in_numpy(part: Any) -> bool:
    """Whether a part gives a view in NumPy, where `argmax` and arguments are plain integers."""
    if isinstance(part, _array.ndarray):
        return part._is_scalar
    return type(part) in _BASIC or isinstance(part, np.integer | TracedNumber)


def _parts(key: Any) -> tuple[tuple[Any, ...], bool]:
    """The parts of an index, and whether all are integers, slices, `None` or `...`."""
    parts = key if isinstance(key, tuple) else (key,)
    if _BASIC.issuperset(map(type, parts)):
        return parts, True
    parts = tuple(map(_part, parts))
    return parts, _BASIC.issuperset(map(type, parts))


def _part(part: Any) -> Any:
    if type(part) in _BASIC:
        return part
    if not isinstance(part, _array.ndarray | np.ndarray):
        if isinstance(part, bool | np.bool_):
            return bool(part)
        if hasattr(part, "__index__") and type(part) is not TracedNumber:
            return operator.index(part)
        if type(part) in NUMBERS or isinstance(part, str):
            raise IndexError(_INVALID)
        part = _asarray.asarray(part) if _asarray.holds_arrays(part) else np.asarray(part)
        part = part if part.size else part.astype(np.int32)
    if part.dtype.kind not in "biu":
        raise IndexError(_INVALID)
    return part


def _is_mask(part: Any) -> bool:
    return hasattr(part, "dtype") and part.dtype.kind == "b"


def _span(part: Any) -> int:
    """How many axes a part of an index takes, unless it is the ellipsis."""
    if part is None or part is ... or type(part) is bool:
        return 0
    return part.ndim if _is_mask(part) else 1


def advanced_index(x: _array.ndarray, key: Any) -> list[Any]:
    """An index for `_calls`. Its parts on the host are checked at once, which needs no wait."""
    parts, _ = _parts(key)
    shape, axis = x.shape, 0
    taken = sum(map(_span, parts))
    if taken > len(shape):
        raise IndexError(f"too many indices: the array has {len(shape)} axes, not {taken}")
    if sum(part is ... for part in parts) > 1:
        raise IndexError("an index can have only one ellipsis")
    checked: list[Any] = []
    for part in parts:
        if isinstance(part, np.ndarray):
            checked += _uploaded(x, part, axis)
        else:
            checked += [_check_position(part, shape, axis) if type(part) is int else part]
        axis += len(shape) - taken if part is ... else _span(part)
    shapes = [p.shape for p in checked if isinstance(p, _array.ndarray) and not _is_mask(p)]
    if len(shapes) > 1:
        try:
            np.broadcast_shapes(*shapes)
        except ValueError:
            raise IndexError(f"index arrays of shapes {shapes} do not broadcast") from None
    return checked


def _check_position(position: int, shape: tuple[int, ...], axis: int) -> int:
    if not -shape[axis] <= position < shape[axis]:
        size = shape[axis]
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {size}")
    return position


def _uploaded(x: _array.ndarray, part: HostArray, axis: int) -> list[Any]:
    """What stands in an index for a NumPy array that starts at `axis`."""
    if state.captures is not None:
        state.captures.note_host(part)
    if not _is_mask(part):
        for extreme in (part.min(), part.max()) if part.size else ():
            _check_position(int(extreme), x.shape, axis)
        positions = [part]
    elif part.ndim == 0:
        return [bool(part)]
    elif part.shape != x.shape[axis : axis + part.ndim]:
        raise IndexError(f"a mask of shape {part.shape} does not fit {x.shape} at axis {axis}")
    else:
        positions = list(part.nonzero())
    dtype = np.int32 if max(x.shape) < 2**31 else np.int64
    return [_asarray.asarray(along, dtype=dtype, device=x.device) for along in positions]


class Flat:
    """`x.flat`: the elements of an array in row-major order."""

    def __init__(self, x: _array.ndarray) -> None:
        self.base = x

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[_array.ndarray]:
        return iter(self.base.reshape(-1))

    def __getitem__(self, key: Any) -> _array.ndarray:
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        self.base._update(_with_flat, key, self.base._fitted(value))


def _with_flat(x: _array.ndarray, key: Any, value: Any) -> _array.ndarray:
    """What `x` holds after `x.flat[key] = value`."""
    elements = x.flatten()
    if isinstance(value, _array.ndarray) and value.ndim:
        if value.size == 0:
            return x
        # The values repeat, or are cut short, to fill the selection.
        target = elements[key]
        repeats = -(-target.size // value.size)
        value = _calls.tile(value.ravel(), repeats)[: target.size].reshape(target.shape)
    elements[key] = value
    return elements.reshape(x.shape)
