"""Differences, derivatives and integrals of sampled functions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _calls, _order
from ._arguments import array_and_axis, as_number
from ._array import ndarray
from ._asarray import array_for, asarray, cast, common_arrays, device_among, float_operand, promote
from ._dtypes import float_dtype, is_number, result_type
from ._manipulation import concat
from ._precision import default_dtype_of, exact_arrays
from ._scans import cumulative_sum
from ._types import Axes
from ._views import broadcast_to

__all__ = ["diff", "ediff1d", "gradient", "trapezoid", "unwrap"]


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """The differences between neighbours along an axis, taken `n` times."""
    if n < 0:
        raise ValueError(f"diff: the order {n} is negative")
    if isinstance(x, ndarray) and prepend is None and append is None:
        x, axis = array_and_axis(x, axis)
        return _order.elementwise(_calls.diff(x, n, axis), x)
    given = [part for part in (prepend, x, append) if part is not None] if n else [x]
    parts = common_arrays(*exact_arrays(*given))
    x, axis = array_and_axis(parts[bool(n) and prepend is not None], axis)
    edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    joined = concat([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    return cast(diff(joined, n, axis), result_type(*map(default_dtype_of, given)))


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> ndarray:
    """The differences of the flattened array, with values put after and before them."""
    steps = cast(diff(exact_arrays(ary)[0].ravel()), default_dtype_of(ary))
    parts = (part for part in (to_begin, steps, to_end) if part is not None)
    return _calls.concat([_calls.flatten(asarray(part, dtype=steps.dtype)) for part in parts])


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = math.tau
) -> ndarray:
    """Removes the jumps of more than half a period, or than `discont`, by adding whole periods."""
    given, axis = array_and_axis(p, axis)
    p = given if isinstance(period, int) else given + 0.0
    steps = diff(p, 1, axis)
    # A jump of exactly half a period keeps its sign.
    turns = _calls.sign(steps) * _calls.ceil(abs(steps) / period - 0.5)
    turns = cast(_calls.where(abs(steps) < (discont or 0), 0, turns), p.dtype)
    all_turns = cumulative_sum(turns, axis=axis, dtype=p.dtype, include_initial=True)
    return _order.copied((p - period * all_turns).copy(), given)


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Any:
    """The derivative along each axis, a tuple for several. `varargs` are steps or coordinates."""
    dtype = float_dtype(default_dtype_of(f))
    (x,) = map(float_operand, exact_arrays(f))
    spacing = [
        promote(x, step)[1] if is_number(step) else _coordinates(x, step) for step in varargs
    ]
    slopes = _calls.gradient(x, spacing or None, axis, edge_order)
    slopes = tuple(_order.copied(cast(slope, dtype), x) for slope in slopes)
    return slopes[0] if len(slopes) == 1 else slopes


def _coordinates(samples: ndarray, given: ArrayLike) -> ndarray:
    """The coordinates of samples, which are subtracted in their own dtype before they are rounded."""
    return float_operand(array_for(given, np.float64, samples.device))


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: Any = 1.0, axis: int = -1) -> ndarray:
    """The integral by the trapezoidal rule, of samples at the coordinates `x` or `dx` apart."""
    if x is None:
        return _calls.trapezoid(float_operand(y), None, as_number(dx), axis)
    dtype = float_dtype(result_type(default_dtype_of(y), default_dtype_of(x)))
    samples = float_operand(array_for(y, dtype, device_among([x])))
    return cast(_calls.trapezoid(samples, _coordinates(samples, x), None, axis), dtype)
