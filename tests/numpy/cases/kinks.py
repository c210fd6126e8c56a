"""The stated gradients at points where differences say nothing: ties, kinks and infinities."""

import math

import numpy as np

from program import Case
from references.interpreter import disagreement

from .data import Cases, Rng
from .formulas import applied

INF, NAN = np.inf, np.nan
SATURATED = "JAX computes the slope from the result, which has rounded to 1"
ZERO_TIMES = "zero times anything is zero"

# fmt: off
# A formula, its `x`, the gradient of the sum of its results, and why JAX has another.
GRADIENTS = [
    ("max(x)", [1, 3, 3, 3], [0, 1 / 3, 1 / 3, 1 / 3], ""),
    ("min(x)", [1, 3, 1], [0.5, 0, 0.5], ""),
    ("max(x)", [-INF, -INF], [0.5, 0.5], ""),
    ("max(x)", [1, NAN], [0, 0], "JAX gives NaN"),
    ("maximum(x, 1.0)", [NAN], [0], ""),
    ("median(x)", [1, 2, 2, 2, 5], [0, 1 / 3, 1 / 3, 1 / 3, 0], "JAX picks one of the ties"),
    ("cumulative_max(x, axis=0)", [1, 1], [1.5, 0.5], ""),
    ("std(x)", [2, 2], [0, 0], ZERO_TIMES),
    ("nanmax(x)", [2, NAN, 2], [0.5, 0, 0.5], ""),
    ("maximum(x, 0.0)", [-1, 0, 1], [0, 0.5, 1], ""),
    ("minimum(x, x)", [2], [1], ""),
    ("clip(x, 0.0, 1.0)", [-1, 0, 0.5, 1, 2], [0, 0.5, 1, 0.5, 0], ""),
    ("scatter_max(x[:1], s[astype(x[1:] * 0, 'int32')], x[1:])", [2, 2, 1, 2], [1 / 3, 1 / 3, 0, 1 / 3], ""),
    ("sort(x)[0] + 2 * sort(x)[1]", [1, 1, 5], [1, 2, 0], ""),
    ("top_k(x, 1)[0]", [1, 5, 5], [0, 1, 0], ""),
    ("abs(x)", [-2, 0, 2], [-1, 0, 1], "JAX's slope at 0 is 1"),
    ("abs(x * 1j)", [0], [0], ""),
    ("hypot(x, x)", [0], [0], "JAX's slope at 0 is 1"),
    ("linalg.vector_norm(x)", [0, 0], [0, 0], ZERO_TIMES),
    ("sign(x) + floor(x) + round(x)", [0, 0.5, 1], [0, 0, 0], ""),
    ("x ** 2", [0], [0], ""),
    ("x ** 1", [0], [1], ""),
    ("x ** 0", [0], [0], ""),
    ("x ** 2.5", [0], [0], ""),
    ("x ** 0.5", [0], [INF], ""),
    ("x[0] ** x[1]", [0, 2], [0, 0], ""),
    ("x[0] ** x[1]", [0, 1], [1, 0], ""),
    ("x[0] ** x[1]", [0, 0], [0, 0], ZERO_TIMES),
    ("x ** 3.0", [-2], [12], ""),
    ("sqrt(x)", [0], [INF], ""),
    ("xlogy(0.0, x)", [0, 1], [0, 0], ZERO_TIMES),
    ("prod(x)", [2, 0, 3], [0, 6, 0], ""),
    ("prod(x)", [0, 0, 3], [0, 0, 0], ""),
    ("logsumexp(x)", [-INF, 1, 1], [0, 0.5, 0.5], ""),
    ("logsumexp(x)", [1000, 1000], [0.5, 0.5], ""),
    ("logsumexp(x)", [-INF, -INF], [0, 0], ZERO_TIMES),
    ("softmax(x, axis=0)[1]", [-INF, 1, 1], [0, 0.25, -0.25], ""),
    ("logaddexp(x[0], x[1])", [-INF, 1], [0, 1], ""),
    ("logaddexp(x[0], x[1])", [1000, 1000], [0.5, 0.5], ""),
    ("sigmoid(x) + tanh(x)", [-1000, 1000], [0, 0], ""),
    ("sigmoid(x) * 1e22", [-50, 50], [1e22 * math.exp(-50)] * 2, SATURATED),
    ("tanh(x) * 1e22", [-25, 25], [4e22 * math.exp(-50)] * 2, SATURATED),
    ("where(x > 0, sqrt(x), 0.0)", [-1, 0, 4], [0, 0, 0.25], ZERO_TIMES),
    ("where(x > 0, x * log(x), 0.0)", [0, 1], [0, 1], ZERO_TIMES),
    ("where(x > 0, 1 / x, x)", [0, 2], [1, -0.25], ZERO_TIMES),
    ("x * stop_gradient(x * x)", [3], [9], ""),
    ("linalg.det(reshape(x, (2, 2)))", [1, 2, 2, 4], [4, -2, -2, 1], ""),
    ("linalg.det(reshape(x, (4, 4)))", [0] * 16, [0] * 16, ""),
    ("linalg.det(reshape(x, (2, 2)))", [0, 1, 0, 2], [2, 0, -1, 0], ""),
    ("grad(x, lambda x: linalg.det(reshape(x, (2, 2))))[0]", [1, 2, 2, 4], [0, 0, 0, 1], ""),
    ("linalg.eigvalsh(reshape(x, (2, 2)))", [1, 0, 0, 1], [1, 0, 0, 1], ""),
    ("linalg.svdvals(reshape(x, (2, 2)))", [1, 0, 0, 1], [1, 0, 0, 1], ""),
]
# fmt: on


def stated(formula: str, x: list[float], gradient: list[float], unlike_jax: str) -> Case:
    """By reverse mode, and by forward mode along each axis in turn."""
    case = Case(f"kinks/{formula}/{x}", unlike_jax=unlike_jax)
    arrays = {"x": case.input(x, "float64"), "units": case.input(np.eye(len(x)))}
    f = f"lambda x: sum({formula})"
    both = f"grad(x, {f}), vmap(units, lambda t: jvp(x, t, {f})[1])"
    case.verify = lambda *outputs: disagreement(case, outputs, [gradient] * 2, 1e-12)
    return case.expect(*applied(case, both, arrays))


def stated_gradients(rng: Rng) -> Cases:
    return (stated(*row) for row in GRADIENTS)
