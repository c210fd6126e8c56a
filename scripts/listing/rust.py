"""Reads the crate's public items from rustdoc's JSON, for `parity.py`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]


class Crate:
    def __init__(self, file: Path) -> None:
        described = json.loads(file.read_text())
        self.index: dict[str, Item] = described["index"]
        self.root = self.index[str(described["root"])]

    def items(self, ids: Iterable[int | None]) -> list[Item]:
        """The items that belong to this crate and are not hidden."""
        found = [self.index.get(str(id)) for id in ids]
        own = [item for item in found if item and item["crate_id"] == 0]
        return [item for item in own if "doc(hidden)" not in str(item["attrs"])]

    def public(self, ids: Iterable[int | None]) -> list[Item]:
        return [item for item in self.items(ids) if item["visibility"] == "public"]

    def exports(self) -> Iterator[tuple[str, Item]]:
        """Each item of the crate's root, with the name that it has there."""
        for export in self.public(self.root["inner"]["module"]["items"]):
            if use := export["inner"].get("use"):
                yield from ((use["name"], item) for item in self.items([use["id"]]))
            else:
                yield export["name"], export

    def members(self, item: Item) -> Iterator[Item]:
        """A type's own methods, fields and variants, or a trait's items."""
        kind, inner = next(iter(item["inner"].items()))
        if kind == "trait":
            yield from self.items(inner["items"])
        if kind not in ("struct", "enum"):
            return
        yield from self.items(inner.get("variants", []))
        if isinstance(inner.get("kind"), dict):
            yield from self.public(inner["kind"].get("plain", {}).get("fields", []))
        for block in self.items(inner["impls"]):
            if block["inner"]["impl"]["trait"] is None:
                yield from self.public(block["inner"]["impl"]["items"])


def public_names(file: Path) -> set[str]:
    """Each export of the crate's root, and `Type::member` for its methods, fields and variants."""
    crate, names = Crate(file), set()
    for name, item in crate.exports():
        # Traits, modules and macros are how Rust spells things, and do nothing themselves.
        if item["inner"].keys() & {"struct", "enum", "function", "constant"}:
            names |= {f"{name}::{member['name']}" for member in crate.members(item)} or {name}
    return names
