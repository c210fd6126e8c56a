"""Finds the variables that a function reads from outside itself, for `jit` to watch."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any


def variables(function: Any, seen: set[int] | None = None) -> Iterator[Callable[[], Any]]:
    """A getter for each global or enclosing variable of a function, and of those that it names."""
    seen = set() if seen is None else seen
    function = function.__func__ if isinstance(function, MethodType) else function
    function = function.func if isinstance(function, partial) else function
    if not isinstance(function, FunctionType) or id(function) in seen:
        return
    seen.add(id(function))
    cells = [partial(_contents, cell) for cell in function.__closure__ or ()]
    names = _global_names(function.__code__) & function.__globals__.keys()
    for getter in [*cells, *(partial(function.__globals__.get, name) for name in names)]:
        yield getter
        # A library's function is followed only where it wraps another, as the result of `grad` does.
        value = getter()
        is_own = isinstance(value, FunctionType) and value.__globals__ is function.__globals__
        if getter in cells or is_own or (isinstance(value, FunctionType) and value.__closure__):
            yield from variables(value, seen)


def _contents(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):
        return cell.cell_contents


def _global_names(code: CodeType) -> set[str]:
    nested = (_global_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*nested)
