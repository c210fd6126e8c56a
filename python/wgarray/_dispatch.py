"""Finds the package's function for a method of `ndarray`, or for a function of NumPy's."""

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

# NumPy's own code for these functions needs no elements, and so works as it is.
_READS_ONLY_ATTRIBUTES = {np.shape, np.ndim, np.size, np.iscomplexobj, np.isrealobj, np.common_type}


def function_named(name: str) -> Any:
    """The package's function of that name."""
    return getattr(sys.modules["wgarray"], name)


def array_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    """Runs the package's counterpart of a ufunc of NumPy or SciPy."""
    if not all(map(_array.is_operand, inputs)):
        return NotImplemented
    name = ufunc.__name__
    module = "wgarray" if getattr(np, name, None) is ufunc else "wgarray.special"
    function = _lookup(module, name)
    if method != "__call__":
        function, name = getattr(function, method, None), f"{name}.{method}"
    if function is None:
        raise _missing(name)
    if len(options.get("out", ())) == 1:
        (options["out"],) = options["out"]
    return function(*inputs, **options)


def array_function(
    original: Callable[..., Any], types: Collection[type], arguments: Any, options: dict[str, Any]
) -> Any:
    """Runs the package's counterpart of a function of NumPy."""
    if not all(issubclass(each, _array.ndarray | np.ndarray) for each in types):
        return NotImplemented
    if original in _READS_ONLY_ATTRIBUTES:
        return original.__wrapped__(*arguments, **options)  # type: ignore[attr-defined]
    module = _MODULES.get(original.__module__)
    function = module and _lookup(module, original.__name__)
    if not function:
        raise _missing(f"{original.__module__}.{original.__name__}")
    return function(*arguments, **options)


def _lookup(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module) or importlib.import_module(module), name, None)


def _missing(name: str) -> TypeError:
    return TypeError(f"wgarray has no {name}; to run it on the host, pass it np.asarray(x)")
