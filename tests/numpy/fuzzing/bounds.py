"""How far a correct device may be from the oracle after one step.

The bound is absolute and holds for every element. It is zero wherever any order of evaluation
gives the same answer. A step that has no bound, such as `floor` of a rounded value, is `Unfit`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import oracle

Array = np.ndarray


class Unfit(Exception):
    """The step cannot be applied to these operands, or its result could not be judged."""


# These pass an error on and add none.
COPIES = ["getitem", "setitem", "flip", "permute_dims", "broadcast_to", "reshape", "concat",
          "stack", "roll", "pad", "tile", "repeat", "tril", "triu", "linalg.diagonal", "take",
          "take_along_axis", "where", "astype", "negative", "positive", "real", "imag", "conj",
          "complex"]  # fmt: skip
CHOICES = ["max", "min", "maximum", "minimum", "clip", "sort", "cumulative_max", "cumulative_min",
           "scatter_max", "scatter_min"]  # fmt: skip
# The limits of docs/numerics.md, for exact arguments.
ROUNDED = set(oracle.TO_FLOAT) - {"complex", "copysign"} | {"pow", "remainder"}
ULPS = {"f": 4, "c": 64}
# A device may lose the sign of a zero or a NaN.
SIGNED = ["divide", "reciprocal", "rsqrt", "atan2", "angle", "signbit", "copysign", "pow"]

# Each polynomial with its signs made positive. On magnitudes, that bounds every partial result.
MAJORANTS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.add,
    "multiply": np.multiply,
    "square": np.square,
    "fma": lambda a, b, c: a * b + c,
    "diff": lambda x, axis: 2 * x,
    "sum": np.sum,
    "mean": np.sum,
    "prod": np.prod,
    "cumulative_sum": lambda x, axis, **_: x.sum(axis),
    "cumulative_prod": lambda x, axis, **_: x.prod(axis),
    "scatter_add": oracle.OWN_RULE["scatter_add"],
    "matmul": np.matmul,
    "vecdot": np.vecdot,
    "einsum": np.einsum,
    "convolve": oracle.convolve,
    "correlate": oracle.correlate,
}


def require(condition: Any) -> None:
    if not condition:
        raise Unfit


def is_inexact(x: Array) -> bool:
    return x.dtype.kind in "fc"


def parts(x: Array) -> Array:
    """The real and imaginary parts along a new last axis, or a real array as it is."""
    return np.stack([x.real, x.imag], -1) if x.dtype.kind == "c" else x


def magnitude(x: Array) -> Array:
    """Zero for NaN and infinity, whose sums and products do not depend on the order."""
    size = np.abs(x.real.astype(float))
    if x.dtype.kind == "c":
        size = size + np.abs(x.imag)
    return np.where(np.isfinite(size), size, 0)


def largest(x: Array) -> float:
    return float(magnitude(x).max(initial=0))


def grain(x: Array) -> float:
    """A power of two that divides every element, or else zero."""
    size = magnitude(parts(x))
    return next((2.0**-k for k in (0, 1, 3, 6, 12) if not ((size * 2**k) % 1).any()), 0)


def conversion(x: Array, dtype: np.dtype) -> float:
    """The error of an operand that is brought to the dtype of a step."""
    if x.dtype == dtype:
        return 0
    size, info = largest(x), np.finfo(dtype)
    require(size < float(info.max) / 2)
    is_kept = size <= grain(x) / float(info.eps)
    return 0 if is_kept else size * float(info.eps) + float(info.tiny)


def bound(
    name: str,
    args: list[Any],
    kwargs: dict[str, Any],
    data: dict[int, list[Array]],
    error: float,
    result: Array,
) -> float:
    """`data` has the operands by position, without indices and masks; `error` is their worst."""
    operands = [x for group in data.values() for x in group]
    if not any(map(is_inexact, [*operands, result])):
        return 0
    if not is_inexact(result) and name == "astype":
        require(not error)
        return 0
    if name in ("var", "std", "linalg.vector_norm"):
        return spread_or_norm(name, operands[0], error, result)
    if name.endswith("prod") and not error and are_powers_of_two(operands[0]):
        return exact_product(operands[0], kwargs["axis"], result)
    numbers = [args[k] for k in data if np.isscalar(args[k])]
    arrays = [x for k in data if not np.isscalar(args[k]) for x in data[k]]
    dtype = result.dtype if name == "astype" else oracle.floating(oracle.promote(*arrays, *numbers))
    error += max(conversion(x, dtype) for x in operands)
    is_finite = all(np.isfinite(x).all() for x in operands)
    if name in COPIES or (dtype.kind == "f" and name in [*CHOICES, "abs"]):
        return error
    # `einsum` may sum before it multiplies, which changes what an infinity makes.
    require(is_finite or (dtype.kind == "f" and not error and name not in ("fma", "einsum")))
    info = np.finfo(dtype)
    eps, tiny = float(info.eps), float(info.tiny)
    require(largest(result) < float(info.max) / 2)

    if name in ("median", "quantile"):
        # NumPy's interpolation makes NaN of an infinity, even with a weight of zero.
        require(name == "median" or not np.isinf(operands[0]).any())
        require(largest(operands[0]) < float(info.max) / 2)
        return error + 4 * eps * largest(operands[0]) + tiny
    if kwargs.get("method") == "fft":
        require(is_finite and not error)
        a, v = (magnitude(x) for x in operands)
        require(a.sum() * v.sum() * (a.size + v.size) ** 2 < float(np.finfo(np.float32).max))
        size = np.linalg.norm(a) * v.sum() + a.sum() * np.linalg.norm(v)
        return 16 * min(eps, 2**-23) * size + eps * largest(result) + tiny
    if name in MAJORANTS:
        return polynomial(name, args, kwargs, {k: x for k, (x,) in data.items()}, error, info)
    if name.startswith("fft."):
        require(is_finite)
        norm = max(np.linalg.norm(magnitude(x)) for x in (operands[0], result))
        points = math.prod(kwargs.get("s") or [kwargs["n"]])
        require(norm * points < float(info.max))
        return 16 * float(np.finfo(result.dtype).eps) * norm + 2 * points * error + tiny

    require(not error)
    require(not any(((x != 0) & (np.abs(x) < tiny)).any() for x in operands))
    is_rounded = name in ROUNDED or (dtype.kind == "c" and name in ("abs", "sign"))
    if name in SIGNED or (is_rounded and dtype.kind == "c" and name not in ("abs", "sign")):
        require(is_finite and all(parts(x).all() for x in operands))
    if not is_rounded:
        return 0
    if dtype.kind == "c":
        require(np.isfinite(result).all())
    # `logaddexp` can cancel, and its error is then relative to its arguments.
    size = max(map(largest, [result, *operands] if name == "logaddexp" else [result]))
    return (ULPS[dtype.kind] + 1) * eps * size + tiny


def spread_or_norm(name: str, x: Array, error: float, result: Array) -> float:
    """Relative to the result, however large the mean or the squares of the elements are."""
    info, inner = np.finfo(result.dtype), np.finfo(np.result_type(result.dtype, np.float32))
    size, tiny = largest(result), float(inner.tiny)
    require(not error and size < float(info.max) / 2)
    if name != "linalg.vector_norm":
        # As in NumPy, the sum of the squared deviations must be in range.
        require(np.isfinite(result).all() or not np.isfinite(x).all())
        require(size < (float(inner.max) / (2 * x.size)) ** (0.5 if name == "std" else 1))
    floor = math.sqrt(x.size * tiny) if name == "std" else x.size * tiny
    return (32 * float(inner.eps) + float(info.eps)) * size + floor + float(info.smallest_subnormal)


def are_powers_of_two(x: Array) -> bool:
    """Or zeros, infinities and NaN."""
    return x.dtype.kind == "f" and bool(np.isin(np.frexp(magnitude(x))[0], [0, 0.5]).all())


def exact_product(x: Array, axis: Any, result: Array) -> float:
    """No order rounds powers of two, but the oracle's own partial products must stay in range."""
    exponents = np.log2(np.where(magnitude(x) > 0, magnitude(x), 1))
    if isinstance(axis, int):
        reach = 2 * np.abs(exponents.cumsum(axis)).max(initial=0)
    else:
        reach = np.abs(exponents).sum(axis).max(initial=0)
    require(reach < np.finfo(oracle.widen(x).dtype).maxexp - 2)
    require(not ((result != 0) & (np.abs(result) < np.finfo(result.dtype).tiny)).any())
    return 0


def polynomial(
    name: str,
    args: list[Any],
    kwargs: dict[str, Any],
    data: dict[int, Array],
    error: float,
    info: np.finfo,
) -> float:
    def peak(of: Callable[[Array], Array]) -> float:
        sized = [of(data[k]) if k in data else arg for k, arg in enumerate(args)]
        return float(np.max(MAJORANTS[name](*sized, **kwargs), initial=0))

    # At least one, since a zero factor hides the size of the others.
    top = peak(lambda x: np.maximum(magnitude(x), 1))
    require(top < float(info.max) / 2)
    unit = math.prod(map(grain, data.values())) ** (2 if name == "square" else 1)
    is_product = name.endswith("prod")
    require(not is_product or (unit == 1 and not error))
    if not error and top <= unit / float(info.eps) and unit >= info.tiny and name != "mean":
        return 0
    inherited = peak(lambda x: np.maximum(magnitude(x), 1) + error) - top
    terms = peak(lambda x: np.ones(x.shape))
    # Only a factor above one rounds a product. Sums of `f16` are made in `f32`, and rounded once.
    eps = float(info.eps)
    drift = 4 * math.log2(top + 1) * eps if is_product else 2 * terms * min(eps, 2**-23)
    total = 2 * inherited + (4 * eps + drift) * (top + inherited)
    require(top + total < float(info.max))
    return total / max(terms, 1) if name == "mean" else total
