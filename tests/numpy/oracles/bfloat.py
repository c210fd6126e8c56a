"""bfloat16, which NumPy lacks. `ml_dtypes` defines its values, casts and arithmetic.

Any other operation is that of float32, rounded once.
"""

from collections.abc import Callable, Iterator
from typing import Any

import ml_dtypes
import numpy as np

from .dtypes import F32

BF16 = np.dtype(ml_dtypes.bfloat16)
OWN = ["add", "subtract", "multiply", "divide", "sqrt", "nextafter", "floor_divide"]
AS_BITS = ["view", "getitem", "flip", "matrix_transpose", "reshape", "load"]
# These have one float operand that only places or picks elements, and has no say in the dtype.
PLACING = {"sort_by_key": 1, "ndimage.map_coordinates": 1, "histogram": 0, "random.choice": "p"}


def leaves(arg: Any) -> Iterator[Any]:
    if isinstance(arg, tuple | list):
        yield from (leaf for inner in arg for leaf in leaves(inner))
    else:
        yield arg


def is_bfloat(leaf: Any) -> bool:
    return leaf.dtype == BF16 if isinstance(leaf, np.ndarray) else str(leaf) == BF16.name


def widened(arg: Any) -> Any:
    if isinstance(arg, tuple | list):
        return type(arg)(map(widened, arg))
    if not is_bfloat(arg):
        return arg
    return arg.astype(F32) if isinstance(arg, np.ndarray) else F32.name


def extended(dispatch: Callable[..., Any], name: str, args: list[Any], kwargs: Any) -> Any:
    """What `dispatch` would give, if NumPy had bfloat16."""
    given = list(leaves([args, list(kwargs.values())]))
    if name in AS_BITS or not any(map(is_bfloat, given)):
        return dispatch(name, args, kwargs)
    if name == "astype":
        return args[0].astype(BF16) if is_bfloat(args[1]) else dispatch(name, widened(args), kwargs)
    data = [x for at, x in [*enumerate(args), *kwargs.items()] if at != PLACING.get(name)]
    has_others = any(isinstance(x, np.ndarray) and x.dtype.kind in "fc" for x in leaves(data))
    if name in OWN and not has_others:
        return getattr(np, name)(*(np.asarray(x).astype(BF16) for x in args))
    results = dispatch(name, widened(args), {key: widened(x) for key, x in kwargs.items()})
    return [
        x.astype(BF16) if x.dtype == F32 and not has_others else x
        for x in map(np.asarray, leaves(results))
    ]
