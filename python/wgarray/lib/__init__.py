"""The part of `numpy.lib` that programs import by that path."""

from . import stride_tricks

__all__ = ["stride_tricks"]
