"""NumPy's assertions, which copy their arguments to the host."""

import importlib
from typing import Any

from ._array import ndarray


def __dir__() -> list[str]:
    # Imported this late because `numpy.testing` brings in all of unittest.
    names = dir(importlib.import_module("numpy.testing"))
    return [name for name in names if name.startswith("assert_")]


def __getattr__(name: str) -> Any:
    if not name.startswith("assert_") or name not in __dir__():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    original = getattr(importlib.import_module("numpy.testing"), name)

    def assertion(*arguments: Any, **options: Any) -> Any:
        return original(*(x.get() if isinstance(x, ndarray) else x for x in arguments), **options)

    return assertion
