"""Bounds for means, spreads, order statistics and normalisations."""

import math

import numpy as np
from ml_dtypes import finfo

from oracles.dtypes import F32, widen

from .call import Call, grain, kind_of, largest, magnitude, require


def averaged(call: Call) -> float:
    """A mean in which each element has a weight of zero or more."""
    x, weights = call.data[0], call.kwargs.get("weights", np.ones(1))
    require(call.is_finite or kind_of(call.dtype) == "f")
    require((weights > 0).all())
    top = float(magnitude(x).sum()) * largest(weights)
    call.require_in_range(max(top, x.size * largest(weights)))
    if not call.error and top <= grain(x) * grain(weights) / call.eps:
        return 4 * call.eps * largest(call.result) + call.tiny
    return call.error + (2 * x.size * call.inner_eps + 4 * call.eps) * largest(x) + call.tiny


def spread_or_norm(call: Call) -> float:
    """Relative to the result, however large the mean or the squares of the elements are."""
    (x,), result, name = call.data, call.result, call.name
    info, inner = finfo(result.dtype), finfo(np.result_type(result.dtype, F32))
    size, tiny, is_root = largest(result), float(inner.tiny), name.endswith("std")
    require(not call.inherited and size < float(info.max) / 2)
    if name != "linalg.vector_norm":
        # As in NumPy, the sum of the squared deviations must be in range.
        require(np.isfinite(result).all() or not np.isfinite(x).all())
        require(size < (float(inner.max) / (2 * x.size)) ** (0.5 if is_root else 1))
    floor = math.sqrt(x.size * tiny) if is_root else x.size * tiny
    return (32 * float(inner.eps) + float(info.eps)) * size + floor + float(info.smallest_subnormal)


def order_statistic(call: Call) -> float:
    (x,) = call.data
    require(call.is_finite or not call.error)
    # NumPy's interpolation makes NaN of an infinity, even with a weight of zero.
    require(call.name.endswith("median") or not np.isinf(x).any())
    call.require_in_range(largest(x))
    return call.error + 4 * call.eps * largest(x) + call.tiny


def covariance(call: Call) -> float:
    """An error in a mean changes a covariance only by its square."""
    (x,), is_by_row = call.data, call.kwargs["rowvar"]
    rows = widen(x.astype(call.dtype)) if is_by_row else widen(x.astype(call.dtype)).T
    count, variances = rows.shape[1], rows.var(1)
    require(not call.error and count > 1)
    call.require_in_range(count * variances.max())
    relative = 2 * (count + 16) * call.inner_eps + 4 * call.eps
    shift = (16 * call.inner_eps * largest(x)) ** 2
    if call.name == "cov":
        return relative * largest(call.result) + shift + call.tiny
    require(variances.min() > 1000 * shift + call.tiny)
    return relative + 2 * shift / float(variances.min())


def exponential(call: Call) -> float:
    """`softmax` is accurate relative to its result, and the two logarithms also relative to 1."""
    size = largest(call.result)
    require(call.error < 0.01)
    call.require_in_range(2 * largest(call.data[0]))
    relative = 32 * call.inner_eps + call.eps
    if call.name == "softmax":
        return (3 * call.error + relative) * size + call.tiny
    return 2 * call.error + relative * max(size, 1)


def normalised(call: Call) -> float:
    """The errors of the elements and of their mean are divided by the smallest denominator."""
    x, axis = call.data[0].astype(float), call.kwargs["axis"]
    squares = x.var(axis) if call.name == "layer_norm" else (x * x).mean(axis)
    least = math.sqrt(squares.min() + call.kwargs["eps"])
    require(x.size * largest(x) ** 2 < float(finfo(F32).max) / 8)
    shift = 8 * call.inner_eps * largest(x) if call.name == "layer_norm" else 0
    relative = (2 * call.error + shift) / least + 32 * call.inner_eps + call.eps
    require(relative < 0.02)
    return relative * (2 + largest(call.result))


def attention(call: Call) -> float:
    """An error in a score is a relative error in the weight of a value."""
    q, k, v = map(magnitude, call.data)
    (keys, features), error = k.shape[-2:], call.error
    scale = call.kwargs.get("scale", features**-0.5)
    top = scale * largest(q @ k.mT)
    inherited = scale * largest((q + error) @ (k + error).mT) - top
    score = inherited + ((features + 4) * call.inner_eps + call.eps) * top
    call.require_in_range(max(top / scale, keys * largest(v)))
    require(score < 0.02)
    return (
        error + (3 * score + (keys + 32) * call.inner_eps + 2 * call.eps) * largest(v) + call.tiny
    )
