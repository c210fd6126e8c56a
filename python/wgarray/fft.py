"""Discrete Fourier transforms: the standard's extension, with NumPy's arguments."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _order
from ._arguments import as_int_tuple, as_number
from ._array import ndarray
from ._asarray import asarray, float_operand
from ._device import Device, on
from ._dtypes import dtype_or_float
from ._outputs import write_out
from ._types import Axes

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

Norm = Literal["backward", "ortho", "forward"] | None


class _OneAxis(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = "backward",
        out: ndarray | None = None,
    ) -> ndarray: ...


class _ManyAxes(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = ...,
        norm: Norm = "backward",
        out: ndarray | None = None,
    ) -> ndarray: ...


def _named(function: Any, name: str, doc: str | None) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


def _along_one(call: Callable[..., ndarray]) -> _OneAxis:
    def transform(
        x: ArrayLike,
        /,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = "backward",
        out: ndarray | None = None,
    ) -> ndarray:
        if n is not None and n < 1:
            raise ValueError(f"{call.__name__}: cannot transform {n} points")
        x = float_operand(x)
        return write_out(_order.copied(call(x, n, axis, norm), x), out)

    _named(transform, call.__name__, call.__doc__)
    return transform


def _along_many(call: Callable[..., ndarray], default: tuple[int, int] | None = None) -> _ManyAxes:
    def transform(
        x: ArrayLike,
        /,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = default,
        norm: Norm = "backward",
        out: ndarray | None = None,
    ) -> ndarray:
        x = float_operand(x)
        result = call(x, None if s is None else as_int_tuple(s), axes, norm)
        return write_out(_order.copied(result, x), out)

    if default is None:
        _named(transform, call.__name__, call.__doc__)
    else:
        _named(transform, call.__name__[:-1] + "2", f"`{call.__name__}` of the last two axes.")
    return transform


fft = _along_one(_calls.fft)
ifft = _along_one(_calls.ifft)
rfft = _along_one(_calls.rfft)
irfft = _along_one(_calls.irfft)
hfft = _along_one(_calls.hfft)
ihfft = _along_one(_calls.ihfft)
fftn = _along_many(_calls.fftn)
ifftn = _along_many(_calls.ifftn)
rfftn = _along_many(_calls.rfftn)
irfftn = _along_many(_calls.irfftn)
fft2 = _along_many(_calls.fftn, (-2, -1))
ifft2 = _along_many(_calls.ifftn, (-2, -1))
rfft2 = _along_many(_calls.rfftn, (-2, -1))
irfft2 = _along_many(_calls.irfftn, (-2, -1))


def fftfreq(
    n: int, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> ndarray:
    """The frequency of each element of a transform of `n` samples that are `d` apart."""
    with on(device):
        return _calls.fftfreq(n, as_number(d), dtype_or_float(dtype))


def rfftfreq(
    n: int, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> ndarray:
    """As `fftfreq`, for the elements that `rfft` gives."""
    with on(device):
        return _calls.rfftfreq(n, as_number(d), dtype_or_float(dtype))


def fftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    """Moves the zero frequency to the middle of each axis."""
    return _calls.fftshift(asarray(x), axes)


def ifftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    """Undoes `fftshift`."""
    return _calls.ifftshift(asarray(x), axes)


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
