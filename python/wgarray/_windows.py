"""NumPy's windows, which are symmetric."""

import numpy as np

from . import _calls
from ._array import ndarray
from ._asarray import cast
from ._creation import linspace, zeros
from ._dtypes import default_float

__all__ = ["bartlett", "blackman", "hamming", "hanning", "kaiser"]


def _window(name: str, length: int) -> ndarray:
    return _calls.get_window(name, max(length, 0), False, default_float())


def bartlett(M: int) -> ndarray:
    """The triangular window of `M` samples."""
    return _window("bartlett", M)


def blackman(M: int) -> ndarray:
    """Blackman's window of `M` samples."""
    return _window("blackman", M)


def hamming(M: int) -> ndarray:
    """Hamming's window of `M` samples."""
    return _window("hamming", M)


def hanning(M: int) -> ndarray:
    """Hann's window of `M` samples."""
    return _window("hann", M)


def kaiser(M: int, beta: float) -> ndarray:
    """Kaiser's window of `M` samples."""
    places = linspace(-1, 1, max(M, 0), dtype=np.float64) if M != 1 else zeros(1, np.float64)
    window = _calls.i0(beta * _calls.sqrt(1 - places**2)) / _calls.i0(np.float64(beta))
    return cast(window, default_float())
