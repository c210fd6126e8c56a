"""The objects that make arrays from slices: `mgrid`, `ogrid`, `r_` and `c_`."""

from typing import Any

from ._arguments import refuse
from ._array import ndarray
from ._asarray import asarray
from ._creation import arange, linspace, meshgrid
from ._dtypes import is_number, result_type
from ._manipulation import column_stack, concat, stack
from ._views import atleast_1d

__all__ = ["c_", "mgrid", "ogrid", "r_"]


def _range(bounds: slice, dtype: Any = None) -> ndarray:
    """The values of a slice. An imaginary step is a count, and includes the stop."""
    start = 0 if bounds.start is None else bounds.start
    if isinstance(bounds.step, complex):
        values: ndarray = linspace(start, bounds.stop, int(abs(bounds.step)), dtype=dtype)
        return values
    return arange(start, bounds.stop, bounds.step, dtype)


class _Grid:
    """Indexed by slices, gives the coordinates of the points that they span."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return _range(key)
        dtype = result_type(*map(_range, key))
        grids = meshgrid(*(_range(part, dtype) for part in key), indexing="ij", sparse=self._sparse)
        return grids if self._sparse else stack(grids)


class _Joiner:
    """Indexed by arrays, numbers and slices, joins them as rows or as columns."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getitem__(self, key: Any) -> ndarray:
        items = key if isinstance(key, tuple) else (key,)
        refuse(self._name, directive=items[0] if isinstance(items[0], str) else None)
        parts = [_range(item) if isinstance(item, slice) else item for item in items]
        dtype = result_type(*(part if is_number(part) else asarray(part) for part in parts))
        parts = [atleast_1d(asarray(part, dtype=dtype)) for part in parts]
        return concat(parts) if self._name == "r_" else column_stack(parts)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
r_ = _Joiner("r_")
c_ = _Joiner("c_")
