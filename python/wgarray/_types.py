"""Names for the types of arguments."""

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

__all__ = ["ArrayLike", "Arrays", "Axes", "DType", "DTypeLike", "HostArray", "Ints", "Scalar"]

Arrays: TypeAlias = Iterable[ArrayLike]
Axes: TypeAlias = int | Sequence[int] | None
DType: TypeAlias = np.dtype[Any]
HostArray: TypeAlias = NDArray[Any]
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Scalar: TypeAlias = complex | np.generic
