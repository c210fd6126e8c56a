"""Prints the crate's public API, given the folder of its rustdoc pages.

Rustdoc's JSON needs an unstable flag and a second run, and leaves signatures to be printed.
"""

import html
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from syntax import head_and_body, one_line, split

HEADER = """\
# The crate's public API on native targets, with all features. `scripts/api --write` makes this file.
# Each line starts with the item that it belongs to. Blanket impls of other crates are left out."""

NUMBER = r"\b(Complex<f\d+>|(?:[iuf](?:8|16|32|64|size)|bool)\b)"
OPERATOR = r"\b((?:Add|Sub|Mul|Div|Rem|BitAnd|BitOr|BitXor|Shl|Shr)(?:Assign)?)(?=<)"
COMMON = r"\b(Clone|Copy|Debug|Default|Display|Eq|Hash|PartialEq|Send|Sync|Unpin)(?= for)"
UNPROMISED = r"\b(Freeze|UnsafeUnpin|(Ref)?UnwindSafe|StructuralPartialEq) for"
SEALED = "cannot be implemented outside this crate"


def text(markup: str) -> str:
    markup = re.sub(r"<summary.*?</summary>|<a [^>]*class=\"tooltip\".*?</a>", "", markup)
    return one_line(html.unescape(re.sub(r"<[^>]*>", "", re.sub("</?div", " <div", markup))))


def declaration(page: str) -> Iterator[str]:
    found = re.search(r'<pre class="rust item-decl">(.*?)</pre>', page, re.DOTALL)
    if not found:
        sys.exit("error: this rustdoc's pages have another form than scripts/listing/rust.py reads")
    code = text(re.sub(r"// (Required|Provided) methods?", "", found[1])).replace("pub ", "")
    head, body = head_and_body(code)
    is_trait = head.startswith("trait")
    yield f"sealed {head}" if is_trait and SEALED in page else head
    if not head.startswith("macro_rules"):
        yield from (f"{{ {member} }}" for member in split(body, ";}" if is_trait else ","))


def impls(page: str) -> Iterator[tuple[str, list[str]]]:
    """The header of each impl, and the declarations in it."""
    own = page.partition('<h2 id="blanket-implementations"')[0]
    own = re.sub(r'<section id="variant\..*?</section>', "", own, flags=re.DOTALL)
    for block in own.split('<h3 class="code-header">')[1:]:
        members = re.findall(r'<h4 class="code-header">(.*?)</h4>', block, re.DOTALL)
        yield text(block.partition("</h3>")[0]), [text(member) for member in members]


def collapsed(lines: Iterable[str], pattern: str, placeholder: str) -> Iterator[str]:
    """Joins lines that differ only in the first word that fits `pattern`."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line in lines:
        code, mark, note = line.partition(" // ")
        word = found[1] if (found := re.search(pattern, code)) else ""
        form = re.sub(rf"\b{re.escape(word)}(?!\w)", placeholder, code) if word else code
        groups[form + mark + note][word] = line
    for form, group in groups.items():
        if len(group) == 1:
            yield from group.values()
        else:
            yield f"{form} // {placeholder}: {' '.join(sorted(group))}"


def item(page: str, seen: set[str]) -> Iterator[str]:
    """An impl is on the page of each type that it names, so `seen` has those listed already."""
    yield from declaration(page)
    traits = []
    for header, members in impls(page):
        if " for " not in header:
            bounds = f" // {header}" if "<" in header else ""
            yield from (member.replace("pub ", "") + bounds for member in members)
        elif header not in seen and not re.search(UNPROMISED, header):
            seen.add(header)
            types = "; ".join(member for member in members if member.startswith("type "))
            traits.append(f"{header} {{ {types} }}" if types else header)
    for pattern, placeholder in [(NUMBER, "$N"), (OPERATOR, "$Op"), (COMMON, "$Trait")]:
        traits = list(collapsed(traits, pattern, placeholder))
    yield from traits


def listing(folder: Path) -> Iterator[str]:
    seen: set[str] = set()
    links = re.findall(r'<li><a href="(\w+\.\w+\.html)">(\w+)<', (folder / "all.html").read_text())
    for link, name in sorted(links, key=lambda pair: pair[1]):
        page = (folder / link).read_text()
        is_own = page.partition('class="src" href="')[2].startswith("../src/wgarray/")
        yield from (f"{name}: {line}" for line in (item(page, seen) if is_own else ["re-export"]))
    for crate in re.findall(r'id="reexport\.(\w+)"', (folder / "index.html").read_text()):
        yield f"{crate}: re-export"
    prelude = (folder / "prelude/index.html").read_text()
    for names in re.findall(r'id="reexport\.(\w+)"|title="\w+ wgarray::prelude::(\w+)"', prelude):
        yield f"prelude: {''.join(names)}"


if __name__ == "__main__":
    print(HEADER, *sorted(set(listing(Path(sys.argv[1])))), sep="\n")
