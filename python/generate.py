"""Writes `wgarray/_calls.py` and `wgarray/_ufuncs.py` from the extension's table of calls.

    python python/generate.py [--check] [EXTENSION]

EXTENSION is the built library, by default the one in the package's folder. With `--check`, nothing
is written, and a file that is out of date is an error.
"""

import argparse
import keyword
import re
import subprocess
import sys
import textwrap
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parent / "wgarray"

# For each type in the table, its annotation and the function of `_convert` that converts it.
TYPES = {
    "Array": ("ArrayLike", "array"),
    "Arrays": ("Iterable[ArrayLike]", "arrays"),
    "Operand": ("ArrayLike", "operand"),
    "Operands": ("Iterable[ArrayLike]", "operands"),
    "Scalar": ("Scalar", "plain"),
    "Bool": ("bool", "flag"),
    "Float": ("SupportsFloat", "plain"),
    **dict.fromkeys(["Int", "Count", "U64", "WideInt"], ("SupportsIndex", "integers")),
    **dict.fromkeys(["Ints", "Axes", "Shape"], ("Ints", "integers")),
    **dict.fromkeys(["Floats", "Matrix", "Interval", "Intervals"], ("ArrayLike", "plain")),
    **dict.fromkeys(["PadWidths", "ContractedAxes"], ("ArrayLike", "plain")),
    "Padding": ("str | ArrayLike", "plain"),
    "MatrixNorm": ("str | float", "plain"),
    "Index": ("object", "index"),
    **dict.fromkeys(["Text", "Choice"], ("str", "plain")),
    "DType": ("DTypeLike", "dtype_name"),
    "ArrayOr": ("str | ArrayLike", "word_or_array"),
}

# NumPy's names for elementwise functions, where they are not the standard's.
ALIASES = {
    **{f"arc{name}": f"a{name}" for name in ["sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh"]},
    "absolute": "abs",
    "bitwise_not": "bitwise_invert",
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "mod": "remainder",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "true_divide": "divide",
}

CALLS = '''\
"""A function for each row of the table of calls. `generate.py` writes this file.

`None` stands for a parameter's default. Dtypes promote as in the core, and no result aliases.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from . import _convert as _to
from ._array import ndarray, wrap
from ._core import Operation
from ._device import current_gpu
from ._types import ArrayLike, DTypeLike, Ints, Scalar
'''

UFUNCS = '''\
"""A ufunc for each elementwise function of the table of calls. `generate.py` writes this file."""

from ._ufunc import ufunc
'''


class Row(NamedTuple):
    name: str
    summary: str
    parameters: list[tuple[str, str, bool]]
    returns: str
    domain: str | None


def read_table(extension: Path) -> list[Row]:
    """The rows by name. The package is not imported, since it needs the files written here."""
    loader = ExtensionFileLoader("_core", str(extension))
    spec = spec_from_loader("_core", loader)
    assert spec
    core = module_from_spec(spec)
    loader.exec_module(core)
    # `_kernel_call.py` calls custom kernels by itself.
    return sorted(Row(*row) for row in core.operations() if row[0] != "call")


def result(row: Row, call: str) -> tuple[str, str]:
    """The annotation of a row's result, and the statements that return it from the `call`."""
    if row.returns == "One":
        # NumPy's creation functions never give a scalar.
        creates = row.name.endswith("_like") or any(p[1] == "Shape" for p in row.parameters)
        return "ndarray", f"return wrap({call})" + "._as_array()" * creates
    if row.returns == "List":
        return "tuple[ndarray, ...]", f"return tuple(map(wrap, {call}))"
    counted = re.fullmatch(r"Tuple\((\d)\)", row.returns)
    count = int(counted[1]) if counted else row.returns.count(",") + 1
    wrapped = ", ".join(f"wrap(handles[{n}])" for n in range(count))
    return f"tuple[{', '.join(['ndarray'] * count)}]", f"handles = {call}\n    return {wrapped}"


def function(row: Row) -> str:
    parameters, arguments = [], []
    summary, has_default = row.summary, False
    for name, kind, is_optional in row.parameters:
        name += "_" * keyword.iskeyword(name)
        annotation, convert = TYPES[re.split(r"\W", kind)[0]]
        if has_default and not is_optional and "*" not in parameters:
            parameters.append("*")
        has_default |= is_optional
        takes_none = (is_optional or kind == "Axes") and annotation != "object"
        parameters.append(f"{name}: {annotation}{' | None' * takes_none}{' = None' * is_optional}")
        # `start` is a position, and any other operand meets the row's arrays.
        meets = kind == "Operand" and name != "start"
        others = [p for p, k, _ in row.parameters if meets and p != name and k in ("Array", kind)]
        arguments.append(f"_to.{convert}({', '.join([name, *others])})")
        if words := re.search(r"words: \[(.*?)\]", kind):
            summary += f" `{name}`: {words[1]}."
    returns, body = result(row, f"_{row.name}({', '.join(arguments)})")
    lines = textwrap.wrap(summary.replace("\\", "\\\\"), 90)
    docstring = "\n    ".join(lines + [""] * (len(lines) > 1))
    return (
        f'_{row.name} = Operation("{row.name}", current_gpu)\n'
        f"def {row.name}({', '.join(parameters)}) -> {returns}:\n"
        f'    """{docstring}"""\n'
        f"    {body}\n"
    )


def calls(rows: list[Row]) -> str:
    # A row with one of these names would hide what the functions use.
    assert not {row.name for row in rows} & {"map", "tuple", "wrap", "bool", "str", "float"}
    return "\n".join([CALLS, *map(function, rows)])


def ufuncs(rows: list[Row]) -> str:
    # The table's own `clip` has optional bounds, which a ufunc cannot have.
    rows = [row for row in rows if row.domain and not any(p[2] for p in row.parameters)]
    names = sorted([row.name for row in rows] + list(ALIASES))
    lines = [UFUNCS, f"__all__ = {names}", ""]
    for row in rows:
        arguments = (row.name, len(row.parameters), row.domain, row.summary)
        lines.append(f"{row.name} = ufunc{arguments}")
    return "\n".join([*lines, "", *(f"{new} = {old}" for new, old in sorted(ALIASES.items()))])


def formatted(path: Path, source: str) -> str:
    for action in ["check", "--fix-only", "--select", "RUF022"], ["format"]:
        command = ["ruff", *action, "--quiet", "--stdin-filename", str(path)]
        source = subprocess.check_output(command, input=source, encoding="utf-8")
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("extension", nargs="?", type=Path, default=PACKAGE / "_core.abi3.so")
    options = parser.parse_args()
    rows = read_table(options.extension.resolve())
    for path, source in (
        (PACKAGE / "_calls.py", calls(rows)),
        (PACKAGE / "_ufuncs.py", ufuncs(rows)),
    ):
        source = formatted(path, source)
        if not options.check:
            path.write_text(source, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != source:
            sys.exit(f"{path} differs from the table of calls; run python/generate.py")


if __name__ == "__main__":
    main()
