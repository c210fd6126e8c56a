"""The functions of neural networks, by their definitions in 64 bits or more."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .dtypes import floating, promote, widen


def rounded_once(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    def run(x: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        dtype = floating(x.dtype)
        return np.asarray(function(widen(x.astype(dtype)), *args, **kwargs)).astype(dtype)

    return run


def gelu(x: np.ndarray, approximate: bool = False) -> np.ndarray:
    if approximate:
        return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    return x * special.ndtr(x.astype(float))


def log_softmax(x: np.ndarray, axis: Any = None) -> np.ndarray:
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def rms_norm(x: np.ndarray, axis: Any = -1, eps: float = 1e-5) -> np.ndarray:
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + eps)


def layer_norm(x: np.ndarray, axis: Any = -1, eps: float = 1e-5) -> np.ndarray:
    return rms_norm(x - x.mean(axis, keepdims=True), axis, eps)


def attention(
    q: np.ndarray,
    k: np.ndarray,
    v: np.ndarray,
    mask: np.ndarray | None = None,
    scale: float | None = None,
    causal: bool = False,
) -> np.ndarray:
    dtype = floating(promote(q, k, v))
    q, k, v = (widen(x.astype(dtype)) for x in (q, k, v))
    scores = q @ k.mT * (max(q.shape[-1], 1) ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if causal:
        queries, keys = scores.shape[-2:]
        scores = np.where(np.tri(queries, keys, keys - queries, bool), scores, -np.inf)
    sees_none = np.isneginf(scores).all(-1, keepdims=True)
    return np.where(sees_none, 0, np.exp(log_softmax(scores, -1)) @ v).astype(dtype)


RULES = {
    "attention": attention,
    "silu": rounded_once(lambda x: x / (1 + np.exp(-x))),
    **{f.__name__: rounded_once(f) for f in (gelu, log_softmax, rms_norm, layer_norm)},
}
