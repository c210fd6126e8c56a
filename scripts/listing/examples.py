"""Fails if a public Rust function has neither an example nor a link to an item that has one.

examples.py RUSTDOC.json
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rust import Crate, Item


def functions(crate: Crate) -> Iterator[tuple[str, Item]]:
    for name, export in crate.exports():
        members = [(f"{name}::{member['name']}", member) for member in crate.members(export)]
        yield from (pair for pair in [(name, export), *members] if "function" in pair[1]["inner"])


def has_example(item: Item) -> bool:
    """Whether its documentation has a block of Rust. Only a block of another language names one."""
    return "" in re.findall(r"(?ms)^ *```(\w*).*?^ *```", item["docs"] or "")


def is_shown(crate: Crate, function: Item) -> bool:
    return any(map(has_example, [function, *crate.items(function["links"].values())]))


if __name__ == "__main__":
    crate = Crate(Path(sys.argv[1]))
    public = dict(functions(crate))
    if bare := sorted(name for name, item in public.items() if not is_shown(crate, item)):
        sys.exit("\n".join(f"{name} has no example, and no link to one" for name in bare))
    print(f"Each of Rust's {len(public)} public functions has an example, or a link to one")
