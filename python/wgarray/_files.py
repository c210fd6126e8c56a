"""NumPy's `.npy`, `.npz` and text files, which NumPy itself reads and writes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import refuse
from ._array import ndarray
from ._asarray import asarray
from ._device import Device
from ._types import HostArray

__all__ = ["genfromtxt", "load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]

File = str | os.PathLike[str] | IO[bytes]


class NpzFile(Mapping[str, ndarray]):
    """The arrays of an open `.npz` file. Each goes to the device when it is asked for."""

    def __init__(self, archive: np.lib.npyio.NpzFile[Any], device: Device | None) -> None:
        self._archive, self._device = archive, device
        self.files = archive.files

    def __getitem__(self, name: str) -> ndarray:
        member = self._archive[name]
        # NumPy gives the bytes of a member that is not a `.npy` file.
        if not isinstance(member, np.ndarray):
            raise TypeError(f"the member {name!r} of the archive is not an array")
        return _uploaded(member, self._device)

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file. Arrays that were read stay valid."""
        self._archive.close()


def load(
    file: File, mmap_mode: None = None, allow_pickle: bool = False, *, device: Device | None = None
) -> Any:
    """The array of a `.npy` file, or a mapping of those in a `.npz` file, with their own dtypes."""
    refuse("load", mmap_mode=mmap_mode, allow_pickle=allow_pickle or None)
    loaded = np.load(file)
    if isinstance(loaded, np.ndarray):
        return _uploaded(loaded, device)
    return NpzFile(loaded, device)


def save(file: File, arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes an array as a `.npy` file, and adds that ending to a name without it."""
    np.save(file, np.asarray(arr), allow_pickle=allow_pickle)


def savez(file: File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike) -> None:
    """Writes arrays as a `.npz` file. Those without a keyword are named `arr_0`, `arr_1`..."""
    _archive(np.savez, file, args, allow_pickle, kwds)


def savez_compressed(
    file: File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike
) -> None:
    """As `savez`, with compression."""
    _archive(np.savez_compressed, file, args, allow_pickle, kwds)


def loadtxt(fname: Any, *args: Any, **kwargs: Any) -> ndarray:
    """The table in a text file, with NumPy's options. Its default dtype is NumPy's, `float64`."""
    return asarray(np.loadtxt(fname, *args, **kwargs))


def genfromtxt(fname: Any, *args: Any, **kwargs: Any) -> ndarray:
    """As `loadtxt`, for a table with missing values."""
    return asarray(np.genfromtxt(fname, *args, **kwargs))


def savetxt(fname: Any, X: ArrayLike, *args: Any, **kwargs: Any) -> None:
    """Writes a vector or a matrix as text, with NumPy's options."""
    np.savetxt(fname, np.asarray(X), *args, **kwargs)


def _uploaded(loaded: HostArray, device: Device | None) -> ndarray:
    # NumPy saves bfloat16 as two plain bytes.
    return asarray(loaded.view("bfloat16") if loaded.dtype == "V2" else loaded, device=device)


def _archive(
    write: Callable[..., None],
    file: File,
    unnamed: tuple[ArrayLike, ...],
    allow_pickle: bool,
    named: dict[str, ArrayLike],
) -> None:
    # Before version 2.2, NumPy would store the keyword as an array.
    options = {} if allow_pickle else {"allow_pickle": False}
    on_host = {name: np.asarray(array) for name, array in named.items()}
    write(file, *map(np.asarray, unnamed), **options, **on_host)
