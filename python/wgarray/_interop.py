"""Copies between NumPy's memory and a device's, directly or through DLPack."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _array, _asarray, _core
from ._device import Device, current_gpu
from ._dtypes import DTYPES, NAMES, as_dtype
from ._types import HostArray

# DLPack's name for the host, through which arrays are exchanged.
DLPACK_HOST = (1, 0)


class CopyNeeded(BufferError, ValueError):
    """`copy=False` cannot be honoured. The standard asks for each of the two bases."""


def upload(host: HostArray) -> _core.Handle:
    """Copies an array of any strides and byte order to the current device."""
    dtype, gpu = as_dtype(host.dtype), current_gpu()
    if not host.flags.c_contiguous or host.dtype != dtype:
        gpu.expect_room(host.shape, NAMES[dtype])
    data = np.ascontiguousarray(host, dtype).reshape(-1).view(np.uint8)
    return gpu.upload(data, host.shape, NAMES[dtype])


def download(handle: _core.Handle) -> HostArray:
    """Waits for the elements of an array."""
    return np.asarray(handle.read()).view(DTYPES[handle.code]).reshape(handle.shape)


def to_dlpack(x: _array.ndarray, stream: Any, copy: bool | None, **options: Any) -> Any:
    """The capsule of a copy on the host."""
    if stream is not None:
        raise ValueError("wgarray exports through the host, which has no streams")
    if copy is False:
        raise CopyNeeded("wgarray exports through the host, which needs a copy")
    return x.get().__dlpack__(copy=copy, **options)


def from_dlpack(
    x: Any, /, *, device: Device | None = None, copy: bool | None = None
) -> _array.ndarray:
    """Copies another library's array to the device, through the host."""
    if not isinstance(x, _array.ndarray):
        is_on_host = tuple(x.__dlpack_device__()) == DLPACK_HOST
        if copy is False:
            raise CopyNeeded("wgarray imports through the host, which needs a copy")
        x = np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu")
    return _asarray.asarray(x, device=device, copy=copy)


def asnumpy(x: Any, /) -> HostArray:
    """Waits for an array, and copies it to the host."""
    return np.asarray(x)
