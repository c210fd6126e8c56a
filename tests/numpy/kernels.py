#!/usr/bin/env python3
"""Lists the kernels that each case launches, or shows where those of two runners differ.

The runners simulate a GPU, so no shader is compiled or run. `scripts/kernels` builds the runners.
"""

import argparse
import difflib
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from cases import GROUPS
from program import Case
from runners import TARGET, Runner
from suite import cases_of, families

SHADERS = TARGET / "kernels/shaders"
# The few cases that run on a software adapter must get a GPU's kernels too.
TUNING = {"WGARRAY_TUNING": os.environ.get("WGARRAY_TUNING") or "gpu"}
Listing = list[str]


def trace(case: Case, runner: Runner) -> dict[str, Any]:
    """The operations that a case calls and the kernels that it launches."""
    reply = runner.ask(case.request() | {"trace": True})
    if "trace" not in reply:
        raise RuntimeError(f"{case.id}: {reply}")
    return dict(reply["trace"])


def digest(wgsl: str) -> str:
    """A hash that ignores comments and spacing. The source is saved under that name."""
    code = " ".join(re.sub(r"//.*", "", wgsl).split())
    name = hashlib.sha256(code.encode()).hexdigest()[:10]
    if not (path := SHADERS / f"{name}.wgsl").exists():
        path.write_text(wgsl, "utf-8")
    return name


def listing(case: Case, runner: Runner) -> Listing:
    """A line with the number of launches, and then a line for each run of equal launches."""
    traced = trace(case, runner)
    labels = [
        f"{digest(k['wgsl']) if k['wgsl'] else '-':10} {k['name']}" for k in traced["kernels"]
    ]
    runs = [(labels[kernel], len(list(run))) for kernel, run in groupby(traced["launches"])]
    lines = [f"  {label}" + f" × {count}" * (count > 1) for label, count in runs]
    return [f"  launches: {len(traced['launches'])}", *lines]


def listings(binaries: list[Path], only: str, family: str) -> list[tuple[str, list[Listing]]]:
    """The name of each of a family's cases, with its listing from each runner."""
    # New runners keep a listing from depending on the families before it.
    runners = [Runner([str(binary), "--dry"], TUNING) for binary in binaries]
    cases = (case for case in cases_of(families()[family], seed=0) if only in case.id)
    found = [(f"{family} {case.id}", [listing(case, r) for r in runners]) for case in cases]
    for runner in runners:
        runner.close()
    return found


def changes(old: Listing, new: Listing) -> Iterator[str]:
    lines = difflib.unified_diff(old, new, n=0, lineterm="")
    return (line for line in lines if line.startswith(("+ ", "- ")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS, help="default: all")
    parser.add_argument("--only", default="", help="list the cases whose id contains this")
    parser.add_argument("runners", nargs="+", type=Path, help="one runner, or the old and the new")
    args = parser.parse_args()
    SHADERS.mkdir(parents=True, exist_ok=True)
    total, changed = 0, 0
    with ProcessPoolExecutor() as pool:
        work = partial(listings, args.runners, args.only)
        for family in pool.map(work, families(args.group or GROUPS)):
            for name, (old, *new) in family:
                lines = list(changes(old, *new)) if new else old
                total, changed = total + 1, changed + bool(new and lines)
                if lines:
                    print(name, *lines, sep="\n")
    verdict = f", of which {changed} changed" * (len(args.runners) > 1)
    print(f"{total} cases{verdict}. Each shader is in {SHADERS}, under its hash.", file=sys.stderr)
    return int(changed > 0 or total == 0)


if __name__ == "__main__":
    sys.exit(main())
