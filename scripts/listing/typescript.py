"""Prints the npm package's public API, given the folder of its declaration files."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER = """\
# The npm package's public API. `scripts/api --write` makes this file.
# Each line starts with the item that it belongs to. Device extends Functions and NDArray extends
# Methods, whose optional arguments may also come by name in a last object."""

TABLES = ["Functions", "Methods"]
# The rows of those tables that are listed only as the methods of `Csr` and `NDArray`.
METHOD_ONLY = ("csr_", "dynamic_assign(")


def one_line(code: str) -> str:
    code = " ".join(code.split())
    return re.sub(r"\( |,? \)|,$", lambda found: found[0].strip(", "), code)


def split(code: str, ends: str) -> list[str]:
    """Cuts after each of the characters `ends` that leaves no bracket open."""
    parts, start, depth = [], 0, 0
    for at, letter in enumerate(code):
        depth += (letter in "([{") - (letter in ")]}")
        if depth == 0 and letter in ends:
            parts.append(code[start : at + 1])
            start = at + 1
    return [line for part in [*parts, code[start:]] if (line := one_line(part).strip(";,"))]


def head_and_body(code: str) -> tuple[str, str]:
    head, _, body = code.partition(" {")
    return head, body.removesuffix("}")


def exports(index: Path) -> Iterator[tuple[Path, list[str] | None]]:
    """Each file that the package exports from, and the names unless it exports them all."""
    for names, file in re.findall(r'export (?:type )?(.*) from "(.*)\.js"', index.read_text()):
        wanted = None if names == "*" else re.findall(r"(\w+)(?:,| })", names) + TABLES
        yield index.parent / f"{file}.d.ts", wanted


def declarations(file: Path) -> Iterator[tuple[str, str]]:
    """The name and the code of each export."""
    source = re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.DOTALL)
    for part in re.split(r"(?m)^export (?:declare )?", source)[1:]:
        code = split(part, ";" if part.startswith(("type", "function", "const")) else "}")[0]
        if found := re.match(r"\w+ (\w+)", code):
            yield found[1], code


def lines(name: str, code: str) -> Iterator[str]:
    if not code.startswith(("class", "interface")):
        yield code
        return
    head, body = head_and_body(code)
    yield head
    for member in split(body, ";"):
        is_implied = name in TABLES and ("options: {" in member or member.startswith(METHOD_ONLY))
        if not is_implied and not member.startswith(("#private", "private ")):
            yield f"{{ {member} }}"


def listing(folder: Path) -> Iterator[str]:
    for file, wanted in exports(folder / "index.d.ts"):
        for name, code in declarations(file):
            if wanted is None or name in wanted:
                yield from (f"{name}: {line}" for line in lines(name, code))


if __name__ == "__main__":
    print(HEADER, *sorted(set(listing(Path(sys.argv[1])))), sep="\n")
