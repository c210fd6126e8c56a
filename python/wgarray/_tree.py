"""Nested tuples, lists and dicts, as a flat list of leaves and a structure that rebuilds them.

As in JAX, `None` is a container with no leaves.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

# `None` for a leaf. Otherwise the container's type, its keys, and the structures of its items.
Structure: TypeAlias = "tuple[type, tuple[Any, ...] | range, tuple[Structure, ...]] | None"

_DICTS = (dict, OrderedDict)


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    """The leaves of a tree, and its structure, which is hashable."""
    leaves: list[Any] = []
    return leaves, _collect(tree, leaves)


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    """The tree with these leaves."""
    return _build(structure, iter(leaves))


def flatten_like(
    structure: Structure, tree: Any, what: str, *, is_prefix: bool = False
) -> list[Any]:
    """The leaves of a tree that must have `structure`. An error calls the tree `what`.

    In a prefix, one leaf or `None` may stand for all the leaves of a container.
    """
    keys = _keys(tree)
    if not keys and (is_prefix and (keys is None or tree is None)):
        return [tree] * _count(structure)
    if structure is None and keys is None:
        return [tree]
    if structure is None or keys is None or set(keys) != set(structure[1]):
        given = _describe(flatten(tree)[1])
        raise TypeError(f"{what} must have the structure {_describe(structure)}, not {given}")
    items = zip(structure[1], structure[2], strict=True)
    parts = (flatten_like(item, tree[key], what, is_prefix=is_prefix) for key, item in items)
    return [leaf for part in parts for leaf in part]


def _keys(tree: Any) -> tuple[Any, ...] | range | None:
    kind = type(tree)
    if kind is tuple or kind is list or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return range(len(tree))
    if kind in _DICTS:
        return tuple(tree)
    return () if tree is None else None


def _collect(tree: Any, leaves: list[Any]) -> Structure:
    keys = _keys(tree)
    if keys is None:
        leaves.append(tree)
        return None
    return type(tree), keys, tuple([_collect(tree[key], leaves) for key in keys])


def _build(structure: Structure, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, parts = structure
    items = [_build(part, leaves) for part in parts]
    if kind in _DICTS:
        return kind(zip(keys, items, strict=True))
    return None if kind is type(None) else getattr(kind, "_make", kind)(items)


def _count(structure: Structure) -> int:
    return 1 if structure is None else sum(map(_count, structure[2]))


def _describe(structure: Structure) -> str:
    return repr(unflatten(structure, [...] * _count(structure))).replace("Ellipsis", "*")
