"""The operations and transformations of JAX, in 64 bits on the CPU."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import permutations
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax import scipy as jsp

from oracles.windows import each, pairs, sliding_window_view
from program import Case

from .interpreter import Arrays, Function, Interpreter, doubled

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_disable_most_optimizations", True)


def scan(function: Callable[..., Any], x: Any, axis: int, reverse=False, **options: Any) -> Any:
    if options:
        raise NotImplementedError(f"scans with {min(options)}")
    return function(x, axis % x.ndim, reverse)


def setitem(x: Any, key: tuple[Any, ...], value: Any) -> Any:
    if getattr(key[0], "dtype", None) == np.bool_:
        return jnp.where(key[0], value, x)
    return x.at[key].set(value)


def conv(x: Any, w: Any, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups=1) -> Any:
    rank = x.ndim - 2
    padding = "SAME" if padding == "same" else pairs(padding, rank)
    options = {"rhs_dilation": each(dilation, rank), "feature_group_count": groups}
    return lax.conv_general_dilated(x, w, each(stride, rank), padding, **options)


def csr_matmul(data: Any, indices: Any, indptr: Any, shape: Any, x: Any) -> Any:
    from jax.experimental.sparse import BCOO

    rows = jnp.searchsorted(indptr, jnp.arange(len(data)), side="right") - 1
    return BCOO((data, jnp.stack([rows, indices], 1)), shape=shape) @ x


def windows(x: Any, *args: Any, **options: Any) -> Any:
    return x.ravel()[sliding_window_view(np.arange(x.size).reshape(x.shape), *args, **options)]


def convolve(x: Any, v: Any, **options: Any) -> Any:
    return (jnp.convolve if x.ndim == 1 else jsp.signal.convolve)(x, v, **options)


def det(a: Any) -> Any:
    """By Leibniz's formula. JAX's own fails on no rows, and has NaN for a second derivative at a zero pivot."""
    n = a.shape[-1]
    columns = np.array(list(permutations(range(n))), int)
    signs = np.linalg.det(np.eye(n)[columns])
    return jnp.prod(a[..., np.arange(n), columns], -1) @ signs


def any_method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, method="", **options: function(*args, **options)


OWN_NAMES: dict[str, Callable[..., Any]] = {
    "eval": lambda x: x,
    "stop_gradient": lax.stop_gradient,
    "getitem": lambda x, key: x[key],
    "setitem": setitem,
    "scatter_add": lambda x, key, values: x.at[key].add(values),
    "scatter_add_unordered": lambda x, key, values: x.at[key].add(values),
    "scatter_min": lambda x, key, values: x.at[key].min(values),
    "scatter_max": lambda x, key, values: x.at[key].max(values),
    "cumulative_sum": partial(scan, lax.cumsum),
    "cumulative_prod": partial(scan, lax.cumprod),
    "cumulative_min": partial(scan, lax.cummin),
    "cumulative_max": partial(scan, lax.cummax),
    "complex": lambda re, im: lax.complex(*jnp.broadcast_arrays(re, im)),
    "fma": lambda a, b, c: a * b + c,
    "polar": lambda size, angle: size * jnp.exp(1j * angle),
    "lgamma": jsp.special.gammaln,
    "rsqrt": lax.rsqrt,
    "sigmoid": jax.nn.sigmoid,
    "softmax": jax.nn.softmax,
    "top_k": lax.top_k,
    "bincount": lambda x, length, weights=None: jnp.bincount(x, weights, length=length),
    "histogram": lambda x, **options: jnp.histogram(x, **options)[0],
    "convolve": any_method(convolve),
    "correlate": any_method(jnp.correlate),
    "signal.convolve": any_method(jsp.signal.convolve),
    "signal.correlate": any_method(jsp.signal.correlate),
    "signal.stft": lambda x, **options: jsp.signal.stft(x, **options)[-1],
    "signal.istft": lambda x, **options: jsp.signal.istft(x, **options)[-1],
    "conv": conv,
    "quantile": lambda x, q, **options: jnp.quantile(x, jnp.asarray(q), **options),
    "gradient": lambda f, spacing=(): jnp.gradient(f, *spacing),
    "linalg.lu": lambda a: [part.astype(a.dtype) for part in jsp.linalg.lu(a)],
    "linalg.det": det,
    "sliding_window_view": windows,
    "csr_matmul": csr_matmul,
}


def counterpart(name: str) -> Callable[..., Any]:
    if name in OWN_NAMES:
        return OWN_NAMES[name]
    for module in (jnp, jsp, jsp.special, jax.ops):
        if found := reduce(lambda at, part: getattr(at, part, None), name.split("."), module):
            return found
    raise NotImplementedError(name)


def is_inexact(x: Any) -> bool:
    return jnp.issubdtype(x.dtype, jnp.inexact)


class Jax(Interpreter):
    """JAX gives integers tangents of a dtype of its own, `float0`."""

    def outputs(self, case: Case) -> list[Any]:
        inputs = {name: doubled(x) for name, x in case.inputs.items()}
        return jax.jit(partial(self.run, case.program()))(inputs)

    def apply(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> list[Any]:
        result = counterpart(name)(*args, **kwargs)
        return list(result) if isinstance(result, tuple | list) else [result]

    def jvp(self, f: Function, xs: Arrays, tangents: Arrays) -> list[Any]:
        ys, slopes = jax.jvp(f, xs, tangents)
        return ys + [
            t if is_inexact(y) else jnp.zeros_like(y) for y, t in zip(ys, slopes, strict=True)
        ]

    def vjp(self, f: Function, xs: Arrays, cotangents: Arrays) -> list[Any]:
        ys, pullback = jax.vjp(f, *xs)
        given = [c if is_inexact(c) else np.zeros(c.shape, jax.dtypes.float0) for c in cotangents]
        return ys + list(pullback(given))

    def vmap(self, f: Function, xs: Arrays) -> list[Any]:
        return jax.vmap(f)(*xs)

    def checkpoint(self, f: Function, xs: Arrays) -> list[Any]:
        return jax.checkpoint(f)(*xs)
