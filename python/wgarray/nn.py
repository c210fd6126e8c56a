"""The functions of neural networks. 16-bit floats are computed in `float32`, and rounded once."""

from ._calls import attention, gelu, layer_norm, rms_norm, silu
from .special import log_softmax, softmax

__all__ = ["attention", "gelu", "layer_norm", "log_softmax", "rms_norm", "silu", "softmax"]
