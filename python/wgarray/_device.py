"""Devices: the default one, the current one, and what happens to them at `fork` and at exit."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from . import _core

if TYPE_CHECKING:
    from ._array import ndarray


class Device:
    """A GPU with its own queue and memory. It stays open until the program ends.

    Most programs need only `default_device()`. An option that is `None` follows the environment.
    """

    __module__ = "wgarray"

    def __init__(self, *, fast_math: bool | None = None, debug_floats: bool | None = None) -> None:
        self._gpu = _core.Gpu(fast_math, debug_floats)
        self._name = self._gpu.name()
        _opened.append(self)

    @property
    def name(self) -> str:
        """The adapter, its backend and its driver."""
        return self._name

    def synchronize(self) -> None:
        """Waits for all queued work, and raises any error that no read has reported."""
        self._gpu.sync()

    def stats(self) -> dict[str, int]:
        """Counts of dispatches, compiles and so on since the device opened, and bytes in use."""
        return dict(self._gpu.stats())

    def set_memory_budget(self, nbytes: int | None) -> None:
        """Makes it a `MemoryError` to hold more than `nbytes` on this device."""
        self._gpu.set_memory_budget(nbytes)

    def __repr__(self) -> str:
        return f"Device({self._name})"

    def __deepcopy__(self, memo: object) -> Device:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        # Another process has only its own default device.
        return default_device, ()


_opened: list[Device] = []
_default: Device | None = None
_opening = threading.Lock()
_current: ContextVar[Device | None] = ContextVar("device", default=None)
_UNCHANGED = nullcontext()


def default_device() -> Device:
    """The device of arrays for which no other is asked. It opens at the first call."""
    global _default
    if _default is None:
        with _opening:
            _default = _default or Device()
    return _default


def current_device() -> Device:
    """Where new arrays go."""
    return _current.get() or default_device()


def current_gpu() -> _core.Gpu:
    """The extension's side of `current_device`."""
    return current_device()._gpu


def device_of(handle: _core.Handle) -> Device:
    """The device that holds an array."""
    if len(_opened) == 1:
        return _opened[0]
    gpu = handle.gpu
    return next(device for device in _opened if device._gpu == gpu)


def check_device(device: object) -> Device:
    """`device`, if it is one."""
    if isinstance(device, Device):
        return device
    raise ValueError(f"{device!r} is not a wgarray device")


def on(device: Device | None) -> AbstractContextManager[None]:
    """Within a `with` block, new arrays go to `device`. `None` changes nothing."""
    is_current = device is None or check_device(device) is (_current.get() or _default)
    return _UNCHANGED if is_current else _switched(device)


@contextmanager
def _switched(device: Device | None) -> Iterator[None]:
    token = _current.set(device)
    try:
        yield
    finally:
        _current.reset(token)


def eval(*arrays: ndarray) -> None:
    """Queues the work that stores the arrays, so that they share kernels. It does not wait."""
    # A view has no elements of its own.
    handles = [_check_array(x)._owner._value for x in arrays]
    if handles:
        handles[0].gpu.eval(handles)


def _check_array(x: ndarray) -> ndarray:
    if not hasattr(x, "_owner"):
        raise TypeError(f"expected a wgarray array, not {type(x).__name__}")
    return x


def synchronize() -> None:
    """Waits for the queued work of every open device. Arrays that are still lazy stay so."""
    for device in _opened:
        device.synchronize()


def explain(x: ndarray, /, *, wgsl: bool = False) -> str:
    """The kernels that reading `x` would run now, and with `wgsl` their source. It runs nothing."""
    return _check_array(x)._value.explain(wgsl)


def _after_fork() -> None:
    global _opening
    _core.after_fork()
    # Another thread may have held the lock.
    _opening = threading.Lock()


@atexit.register
def _before_exit() -> None:
    # A driver may crash if the process ends while its threads are at work.
    for device in _opened if _core.before_exit() else ():
        for finish in device.synchronize, device._gpu.save_pipelines:
            with suppress(Exception):
                finish()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
