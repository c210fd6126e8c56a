"""NumPy's assertions, which copy their arguments to the host."""

import importlib
from typing import Any

from ._array import ndarray


def __getattr__(name: str) -> Any:
    if not name.startswith("assert_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def assertion(*arguments: Any, **options: Any) -> Any:
        # Imported this late because it brings in all of unittest.
        theirs = getattr(importlib.import_module("numpy.testing"), name)
        return theirs(*(x.get() if isinstance(x, ndarray) else x for x in arguments), **options)

    return assertion
