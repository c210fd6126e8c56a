"""Random programs of views and in-place writes leave the same arrays as in NumPy.

`SEED` chooses the programs. With `FUZZ_MINUTES`, the test draws programs for that long.
"""

import itertools
import os
import random
import time
from collections.abc import Iterable

import pytest
from view_programs import draw, shrink

PROGRAMS = 150
LINES = 16

SCRIPT = """\
import numpy as np
import wgarray

def program(m):
    {body}
    del m
    return locals()

ours = program(wgarray)
for name, theirs in program(np).items():
    np.testing.assert_array_equal(np.asarray(ours[name]), theirs, name, strict=True)
"""


def script(lines: list[str]) -> str:
    return SCRIPT.format(body="\n    ".join(lines))


def failure(lines: list[str]) -> str:
    """The error that a program's script raises, or an empty string."""
    try:
        exec(script(lines), {})  # noqa: S102
    except Exception as error:  # noqa: BLE001
        return f"{type(error).__name__}: {error}"
    return ""


def program_numbers() -> Iterable[int]:
    if minutes := os.environ.get("FUZZ_MINUTES"):
        end = time.monotonic() + 60 * float(minutes)
        return itertools.takewhile(lambda _: time.monotonic() < end, itertools.count())
    return range(PROGRAMS)


def test_random_programs_of_views_and_writes() -> None:
    seed = int(os.environ.get("SEED") or 0)
    for number in program_numbers():
        lines = draw(random.Random(f"{seed}/{number}"), LINES)
        if failure(lines):
            lines = shrink(lines, lambda fewer: bool(failure(fewer)))
            report = f"Program {number} of SEED={seed}:\n\n{script(lines)}\n{failure(lines)}"
            pytest.fail(report, pytrace=False)
