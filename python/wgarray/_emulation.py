"""The warning about emulated `float64`. The extension calls it for each large operation."""

import inspect
import os
import warnings

# These only make or move elements, or are the cast that the warning recommends.
_NO_ARITHMETIC = frozenset({
    "assign", "astype", "broadcast_arrays", "broadcast_to", "concat", "copy", "flatten", "flip",
    "full", "full_like", "get", "ones_like", "reshape", "slice", "stack", "take", "view",
    "zeros_like",
})  # fmt: skip

_MESSAGE = (
    "this device emulates float64, which can make a program tens of times slower. Use float32 "
    'arrays, as x.astype("float32") gives, or make them the default with wgarray.set_dtypes("gpu")'
)

_has_warned = False


def warn(operation: str) -> None:
    """Warns once in a process, at the line that called the package."""
    global _has_warned
    if _has_warned or operation in _NO_ARITHMETIC:
        return
    _has_warned = True
    package = os.path.dirname(__file__) + os.sep
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(_MESSAGE, RuntimeWarning, stacklevel=level)
