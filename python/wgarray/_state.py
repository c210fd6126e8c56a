"""What each thread is tracing. Arrays consult it when they are read or written."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._array import ndarray
    from ._types import HostArray

# The number of traces begun so far, in all threads. Each array records it when it is made, which
# tells the arrays that a traced function has made from those that it has captured.
epoch = 0


def next_epoch() -> int:
    """Begins an epoch. The arrays that exist so far have a smaller one."""
    global epoch
    epoch += 1
    return epoch


class Captures:
    """The arrays that a jitted function has read, and that have outlived its trace."""

    def __init__(self) -> None:
        self._epoch = next_epoch()
        self._versions: dict[int, tuple[weakref.ref[ndarray], int]] = {}
        self._on_host: dict[object, tuple[weakref.ref[HostArray], HostArray, bytes]] = {}
        self._variables: list[tuple[Callable[[], object], weakref.ref[object]]] = []

    def note(self, owner: ndarray) -> None:
        """Records a read of an array that owns its elements."""
        if owner in self:
            return
        # An array that the function made matters only while it lives, as a cached table does.
        key, versions = id(owner), self._versions
        forget = None if owner._epoch < self._epoch else lambda _: versions.pop(key, None)
        versions[key] = weakref.ref(owner, forget), owner._version

    def note_host(self, host: HostArray) -> None:
        """Records the bytes of a NumPy array, since nothing counts the writes into it."""
        owner = host
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        # This view does not keep the owner alive, so it is read only while the owner is held.
        view = np.asarray(SimpleNamespace(__array_interface__=host.__array_interface__))
        key, on_host = (id(owner), view.ctypes.data, view.shape, view.strides), self._on_host

        def forget(_: object) -> None:
            # An array that is freed during the trace was a temporary, and not a capture.
            if state.captures is self:
                on_host.pop(key, None)

        if key not in on_host:
            on_host[key] = weakref.ref(owner, forget), view, view.tobytes()

    def note_variable(self, getter: Callable[[], object]) -> None:
        """Records which array a variable names, since `w = w * 2` makes it name another."""
        self._variables.append((getter, weakref.ref(getter())))

    def __contains__(self, owner: ndarray) -> bool:
        return id(owner) in self._versions and self._versions[id(owner)][0]() is owner

    def have_changed(self) -> bool:
        """Whether an array was written since it was read, or was replaced."""
        for reference, version in list(self._versions.values()):
            owner = reference()
            if owner is None or owner._version != version:
                return True
        for upload, view, old in list(self._on_host.values()):
            host = upload()
            if host is None or view.tobytes() != old:
                return True
        return any(getter() is not array() for getter, array in self._variables)


class _State(threading.local):
    """What this thread is in the midst of tracing."""

    def __init__(self) -> None:
        self.is_tracing = False
        # A write into an array from before this epoch is a `TypeError` with the message `refusal`.
        self.epoch = 0
        self.refusal = ""
        # Set while `jit` traces.
        self.captures: Captures | None = None


state = _State()
