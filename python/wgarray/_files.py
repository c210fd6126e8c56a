"""NumPy's `.npy`, `.npz` and text files, which NumPy itself reads and writes.

A file is written as a draft that then takes its place, so a failed save leaves the old file whole.
"""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from itertools import tee
from types import SimpleNamespace
from typing import IO, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import refuse
from ._array import ndarray
from ._asarray import asarray
from ._device import Device
from ._types import HostArray

__all__ = ["genfromtxt", "load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]

File = str | os.PathLike[str] | IO[bytes]

_BOM = "\ufeff"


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
    host = np.asarray(arr)

    def write(target: Any) -> None:
        with open(target, "wb") if isinstance(target, str) else nullcontext(target) as stream:
            # NumPy would write a real file through C's buffered stream, and miss a failure of the
            # last flush. Given only a `write` method, it lets every error through.
            writer: Any = SimpleNamespace(write=stream.write)
            np.save(writer, host, allow_pickle=allow_pickle)

    _write(file, ".npy", write)


def savez(file: File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike) -> None:
    """Writes arrays as a `.npz` file. Those without a keyword are named `arr_0`, `arr_1`..."""
    _archive(np.savez, file, args, allow_pickle, kwds)


def savez_compressed(
    file: File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike
) -> None:
    """As `savez`, with compression."""
    _archive(np.savez_compressed, file, args, allow_pickle, kwds)


def loadtxt(fname: Any, *args: Any, **kwargs: Any) -> ndarray:
    """The table in a text file, with NumPy's options. Its default dtype is NumPy's, `float64`.

    By default the file is UTF-8, with or without a byte-order mark, and `"` may quote a cell.
    """
    options = _text_options(np.loadtxt, fname, args, kwargs)
    comments = options.get("comments", "#")
    markers = [comments] if isinstance(comments, str | bytes) else list(comments or ())
    # NumPy supports quotes only beside at most one comment marker, of one character.
    if sum(map(len, markers)) <= 1 and '"' not in (*markers, options.get("delimiter")):
        options.setdefault("quotechar", '"')
    return asarray(np.loadtxt(**options))


def genfromtxt(fname: Any, *args: Any, **kwargs: Any) -> ndarray:
    """As `loadtxt`, for a table with missing values.

    NumPy's function has no option for quotes, so a quoted number is a `ValueError`. So is a table
    in which no cell is a number.
    """
    options = _text_options(np.genfromtxt, fname, args, kwargs)
    source = options.pop("fname")
    first, second = (source, source) if isinstance(source, str | os.PathLike) else tee(source)
    table = np.genfromtxt(first, **options)
    # NumPy fills a cell that it cannot parse, by default with NaN in a table of floats.
    fills_with_nan = table.dtype.kind in "fc" and options.get("filling_values") is None
    may_be_filled = np.isnan(table).any() if fills_with_nan else table.dtype.kind in "biufc"
    if table.size and may_be_filled and not options.get("converters"):
        as_text: dict[str, Any] = {"dtype": str, "usemask": True, "filling_values": None}
        with warnings.catch_warnings(action="ignore"):
            cells = np.genfromtxt(second, **options | as_text)
        _check_cells(np.ma.compressed(cells).tolist(), table.dtype.kind == "b")
    return asarray(table)


def savetxt(fname: Any, X: ArrayLike, *args: Any, **kwargs: Any) -> None:
    """Writes a vector or a matrix as text, with NumPy's options."""
    host = np.asarray(X)
    _write(fname, "", lambda target: np.savetxt(target, host, *args, **kwargs))


def _write(file: Any, ending: str, write: Callable[[Any], None]) -> None:
    """Calls `write` with a file object, or with the path of a draft that has the same ending."""
    if not isinstance(file, str | os.PathLike):
        write(file)
        return
    path = os.fsdecode(file)
    path = path if path.endswith(ending) else path + ending
    # A pipe, a terminal or a stream that is already open must not be replaced.
    is_stream = path.startswith(("/dev/std", "/dev/fd/", "/proc/"))
    if is_stream or (os.path.exists(path) and not os.path.isfile(path)):
        write(path)
    else:
        _core.replace_file(path, write)


def _text_options(
    read: Callable[..., Any], fname: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """All the arguments of NumPy's `read` by name, set to skip a byte-order mark."""
    if not isinstance(fname, str | os.PathLike):
        # The encoding does not apply to lines that are already decoded.
        fname = (line.removeprefix(_BOM) if isinstance(line, str) else line for line in fname)
    options = inspect.signature(read).bind(fname, *args, **kwargs).arguments
    return {**options, "encoding": options.get("encoding") or "utf-8-sig"}


def _parses(cell: str, is_bool: bool) -> bool:
    if is_bool:
        return cell.strip().lower() in ("true", "false")
    try:
        complex(cell)
    except ValueError:
        return False
    return True


def _check_cells(cells: list[str], is_bool: bool) -> None:
    """Raises if `genfromtxt` has taken numbers for missing values. No cell here is missing."""
    for cell in cells:
        if cell.startswith(_BOM) and _parses(cell[1:], is_bool):
            raise ValueError('genfromtxt: a byte-order mark needs encoding="utf-8-sig"')
        if '"' in cell and _parses(cell.strip(f'{_BOM} \t"'), is_bool):
            raise ValueError(f"genfromtxt cannot read the quoted number {cell}; use loadtxt")
    if cells and not any(_parses(cell, is_bool) for cell in cells):
        raise ValueError(
            f"genfromtxt: no cell can be parsed, and the first is {cells[0]!r}; "
            "check the delimiter and the encoding"
        )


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
    arrays = [np.asarray(array) for array in unnamed]
    _write(file, ".npz", lambda target: write(target, *arrays, **options, **on_host))
