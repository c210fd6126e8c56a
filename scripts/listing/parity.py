"""Fails if Rust has a public name that TypeScript lacks, unless `parity.toml` gives the reason.

parity.py RUSTDOC.json LISTING.txt
"""

import re
import sys
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from rust import public_names

TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def spelling(path: str) -> str:
    """One form for `GridWrap`, `grid_wrap` and `"grid-wrap"`."""
    return re.sub(r"[-_ ]", "", path).lower()


def typescript_paths(listing: str) -> Iterator[str]:
    """Each export, `export.member`, and each parameter or string of either after a further dot."""
    for export, code in re.findall(r"(?m)^(\w+): (.*)", listing):
        member = re.match(r"{ (?:(?:get|static|readonly) )*(\w+)", code)
        path = f"{export}.{member[1]}" if member else export
        words = re.findall(r'"([^"]+)"|(\w+)\??:', code)
        yield from map(spelling, [path, *(f"{path}.{text or name}" for text, name in words)])


def is_same_name(name: str, paths: set[str]) -> bool:
    owner, _, member = name.partition("::")
    if not member:
        return not paths.isdisjoint(map(spelling, [owner, f"Functions.{owner}"]))
    places = TABLE["types"].get(owner, [owner])
    return any(spelling(f"{place}.{member}") in paths for place in places)


def faults(rust: set[str], paths: set[str]) -> Iterator[str]:
    missing = {name for name in rust if not is_same_name(name, paths)}
    gaps = [pattern for gap in TABLE["gaps"] for pattern in gap["names"] if gap["reason"]]
    for pattern in [*TABLE["renamed"], *gaps]:
        explained = {name for name in missing if fnmatchcase(name, pattern)}
        if not explained:
            yield f"{pattern} is in parity.toml, but is no name that TypeScript lacks"
        missing -= explained
    yield from (f"TypeScript lacks {name}" for name in sorted(missing))
    places = [place for places in TABLE["types"].values() for place in places]
    for path in [*places, *TABLE["renamed"].values()]:
        if spelling(path) not in paths:
            yield f"{path} is in parity.toml, but not in TypeScript"


if __name__ == "__main__":
    rust = public_names(Path(sys.argv[1]))
    if found := list(faults(rust, set(typescript_paths(Path(sys.argv[2]).read_text())))):
        sys.exit("\n".join(found))
    print(f"Each of Rust's {len(rust)} public names is in TypeScript, or is a gap with a reason")
