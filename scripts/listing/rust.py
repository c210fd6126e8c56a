"""Reads the crate's public names from rustdoc's JSON, for `parity.py`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]


def public_names(file: Path) -> set[str]:
    """Each export of the crate's root, and `Type::member` for its methods, fields and variants."""
    crate = json.loads(file.read_text())

    def items(ids: list[int | None]) -> list[Item]:
        """Those of this crate that are not hidden."""
        found = [crate["index"].get(str(id)) for id in ids]
        own = [item for item in found if item and item["crate_id"] == 0]
        return [item for item in own if "doc(hidden)" not in str(item["attrs"])]

    def public(ids: list[int | None]) -> list[Item]:
        return [item for item in items(ids) if item["visibility"] == "public"]

    def members(item: Item) -> Iterator[Item]:
        kind, inner = next(iter(item["inner"].items()))
        if kind not in ("struct", "enum"):
            return
        yield from items(inner.get("variants", []))
        if isinstance(inner.get("kind"), dict):
            yield from public(inner["kind"].get("plain", {}).get("fields", []))
        for block in items(inner["impls"]):
            if block["inner"]["impl"]["trait"] is None:
                yield from public(block["inner"]["impl"]["items"])

    names = set()
    for export in public(crate["index"][str(crate["root"])]["inner"]["module"]["items"]):
        use = export["inner"].get("use")
        for item in items([use["id"]]) if use else [export]:
            # Traits, modules and macros are how Rust spells things, and do nothing themselves.
            if item["inner"].keys() & {"struct", "enum", "function", "constant"}:
                name = use["name"] if use else item["name"]
                names |= {f"{name}::{member['name']}" for member in members(item)} or {name}
    return names
