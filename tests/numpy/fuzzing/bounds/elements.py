"""Bounds for steps that move, choose, compare or map elements."""

import numpy as np

import oracle

from .call import Call, epsilon, is_inexact, kind_of, largest, parts, require

# The limits of docs/numerics.md, for exact arguments.
ULPS = {"f": 4, "c": 64}
# A device may lose the sign of a zero or a NaN, and these functions depend on it.
SIGNED = [
    "divide",
    "reciprocal",
    "rsqrt",
    "atan2",
    "angle",
    "signbit",
    "copysign",
    "pow",
    "gamma",
    "digamma",
]
# These can cancel. Their error is then relative to their arguments, or to 1.
CANCELLING = ["logaddexp", "lgamma", "digamma"]


def copied(call: Call) -> float:
    """The step passes an error on, and adds none but that of a conversion."""
    if not is_inexact(call.result):
        require(not call.inherited)
        return 0
    return call.error


def chosen(call: Call) -> float:
    """A maximum or a sort moves no further than its operands do, unless they are complex."""
    return copied(call) if kind_of(call.result.dtype) == "f" else exact(call)


def exact(call: Call) -> float:
    """The result may jump, so the operands must be exact."""
    if call.is_whole or not call.data:
        return 0
    require(not call.error)
    require(call.is_finite or kind_of(call.dtype) == "f")
    require(not any(((x != 0) & (np.abs(x) < call.tiny)).any() for x in call.data))
    call.require_in_range(largest(call.result) if is_inexact(call.result) else 0)
    if call.name in SIGNED:
        require_no_zero(call)
    return 0


def require_no_zero(call: Call) -> None:
    require(call.is_finite and all(parts(x).all() for x in call.data))


def rounded(call: Call) -> float:
    """A function of exact arguments that is accurate to a few ULP."""
    if call.is_whole:
        return 0
    exact(call)
    kind = kind_of(call.dtype)
    if kind == "c" and call.name not in ("abs", "sign"):
        # The sign of a zero part chooses the side of a branch cut.
        require_no_zero(call)
    require(call.result.dtype.kind != "c" or np.isfinite(call.result).all())
    size = largest(call.result)
    if call.name in CANCELLING:
        size = max(size, 1, *map(largest, call.data))
    return (ULPS[kind] + 1) * call.eps * size + call.tiny


def absolute(call: Call) -> float:
    return rounded(call) if call.data[0].dtype.kind == "c" else copied(call)


def sign(call: Call) -> float:
    return rounded(call) if call.data[0].dtype.kind == "c" else exact(call)


def activation(call: Call) -> float:
    """`gelu` and `silu` multiply by a factor from 0 to 1, and their slopes are below 2."""
    size = largest(call.data[0])
    call.require_in_range(size)
    return 2 * call.error + (8 * call.inner_eps + call.eps) * size + call.tiny


def closeness(call: Call) -> float:
    """No pair of elements may lie within a rounding error of the tolerance."""
    require(not call.error)
    call.require_in_range(2 * max(map(largest, call.data)))
    narrow, wide = (
        oracle.apply(call.name, call.args, {k: tol * scale for k, tol in call.kwargs.items()})[0]
        for scale in (1 - 8 * call.eps, 1 + 8 * call.eps)
    )
    require((narrow == wide).all())
    return 0


def tabulated(call: Call) -> float:
    """A range or a window, which the library computes from plain numbers."""
    return 4 * epsilon(call.result.dtype) * max(largest(call.result), 1)
