"""Names for the types of arguments."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike
from numpy.typing import NDArray

DType: TypeAlias = np.dtype[Any]
HostArray: TypeAlias = NDArray[Any]
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Scalar: TypeAlias = complex | np.generic
