"""The functions of neural networks. 16-bit floats are computed in `float32`, and rounded once."""

from numpy.typing import ArrayLike

from . import _calls, special
from ._array import ndarray
from ._asarray import as_float, common_arrays
from ._types import Axes

__all__ = ["attention", "gelu", "layer_norm", "log_softmax", "rms_norm", "silu", "softmax"]


def attention(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    mask: ArrayLike | None = None,
    scale: float | None = None,
    causal: bool | None = None,
) -> ndarray:
    """`softmax(q @ kᵀ * scale + mask) @ v` over the last two axes.

    A bool mask is true where a query sees a key.
    """
    q, k, v = map(as_float, common_arrays(q, k, v))
    return _calls.attention(q, k, v, mask, scale, causal)


def gelu(x: ArrayLike, approximate: bool | None = None) -> ndarray:
    """Each element times the normal distribution function of it, or its approximation by `tanh`."""
    return _calls.gelu(as_float(x), approximate)


def silu(x: ArrayLike) -> ndarray:
    """Each element times its sigmoid."""
    return _calls.silu(as_float(x))


def layer_norm(x: ArrayLike, axis: Axes = None, eps: float | None = None) -> ndarray:
    """`(x - mean) / sqrt(variance + eps)` along the axes; by default, along the last."""
    return _calls.layer_norm(as_float(x), axis, eps)


def rms_norm(x: ArrayLike, axis: Axes = None, eps: float | None = None) -> ndarray:
    """`x / sqrt(mean(x²) + eps)` along the axes; by default, along the last."""
    return _calls.rms_norm(as_float(x), axis, eps)


def softmax(x: ArrayLike, axis: Axes = -1) -> ndarray:
    """`exp(x)`, scaled to add up to 1 along `axis`. As in JAX, the default is the last axis."""
    return special.softmax(x, axis)


def log_softmax(x: ArrayLike, axis: Axes = -1) -> ndarray:
    """`log(softmax(x, axis))`, without underflow."""
    return special.log_softmax(x, axis)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
