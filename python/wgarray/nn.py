"""The functions of neural networks. 16-bit floats are computed in `float32`, and rounded once."""

from numpy.typing import ArrayLike

from . import special
from ._array import ndarray
from ._calls import attention, gelu, layer_norm, rms_norm, silu
from ._types import Axes

__all__ = ["attention", "gelu", "layer_norm", "log_softmax", "rms_norm", "silu", "softmax"]


def softmax(x: ArrayLike, axis: Axes = -1) -> ndarray:
    """`exp(x)`, scaled to add up to 1 along `axis`. As in JAX, the default is the last axis."""
    return special.softmax(x, axis)


def log_softmax(x: ArrayLike, axis: Axes = -1) -> ndarray:
    """`log(softmax(x, axis))`, without underflow."""
    return special.log_softmax(x, axis)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
