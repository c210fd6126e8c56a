"""The benchmark's NumPy programs give NumPy's answers with only the import changed."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import wgarray

bench = runpy.run_path(str(Path(__file__).parents[1] / "bench" / "programs.py"))


@pytest.mark.parametrize("name", bench["PROGRAMS"])
def test_a_program_gives_numpys_answer(name):
    program = bench["PROGRAMS"][name]
    answer, expected = (program.bind(module, tiny=True)() for module in (wgarray, np))
    assert (answer.shape, answer.dtype) == (expected.shape, expected.dtype)
    assert bench["distance"](answer, expected) <= program.tolerance
