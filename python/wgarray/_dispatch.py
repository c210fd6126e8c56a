"""Finds the package's function for a method or for one of NumPy's, and writes results to `out`."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from . import _array

_MODULES = {
    "numpy": "wgarray",
    "numpy.fft": "wgarray.fft",
    "numpy.lib.stride_tricks": "wgarray",
    "numpy.linalg": "wgarray.linalg",
}

# NumPy's own code for these reads only attributes.
_OF_ATTRIBUTES = {np.shape, np.ndim, np.size, np.iscomplexobj, np.isrealobj, np.common_type}


def public(name: str) -> Any:
    """The package's function of that name."""
    return getattr(sys.modules["wgarray"], name)


def expect_ours(*outputs: object) -> None:
    """Raises unless the device can write into all of these."""
    for out in outputs:
        if not isinstance(out, _array.ndarray):
            name = f"{type(out).__module__}.{type(out).__name__}"
            raise TypeError(
                f"the output must be a wgarray array, not {name}; "
                "np.asarray copies a result to the host"
            )


def into(
    result: _array.ndarray, out: _array.ndarray | None, casting: Any = "same_kind"
) -> _array.ndarray:
    """Writes `result` into `out` and returns that, or returns `result` if `out` is `None`."""
    if out is None:
        return result
    expect_ours(out)
    if result.dtype != out.dtype and not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(
            f"cannot cast the output from {result.dtype} to {out.dtype} by the rule {casting!r}"
        )
    if result.shape != out.shape:
        raise ValueError(f"an output of shape {out.shape} cannot hold shape {result.shape}")
    out._assign(result)
    return out


def array_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    """Runs our function for one of NumPy's or SciPy's ufuncs."""
    if not all(map(_array.is_operand, inputs)):
        return NotImplemented
    name = ufunc.__name__
    module = "wgarray" if getattr(np, name, None) is ufunc else "wgarray.special"
    function = _found(module, name)
    if method != "__call__":
        function, name = getattr(function, method, None), f"{name}.{method}"
    if function is None:
        raise _lacking(name)
    if len(options.get("out", ())) == 1:
        (options["out"],) = options["out"]
    return function(*inputs, **options)


def array_function(
    theirs: Callable[..., Any], types: Collection[type], arguments: Any, options: dict[str, Any]
) -> Any:
    """Runs our function for one of NumPy's."""
    if not all(issubclass(each, _array.ndarray | np.ndarray) for each in types):
        return NotImplemented
    if theirs in _OF_ATTRIBUTES:
        return theirs.__wrapped__(*arguments, **options)  # type: ignore[attr-defined]
    module = _MODULES.get(theirs.__module__)
    function = module and _found(module, theirs.__name__)
    if not function:
        raise _lacking(f"{theirs.__module__}.{theirs.__name__}")
    return function(*arguments, **options)


def _found(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module) or importlib.import_module(module), name, None)


def _lacking(name: str) -> TypeError:
    return TypeError(f"wgarray has no {name}; to run it on the host, pass it np.asarray(x)")
