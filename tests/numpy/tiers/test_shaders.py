"""The full tier's part `shaders`: the checks of every case that compile and run no shader."""

import subprocess
import sys
from contextlib import closing

import pytest
from settings import OPERATIONS, Setting

from kernels import trace
from runners import NATIVE, ROOT
from suite import sample


def test_the_kernel_diff_of_a_runner_with_itself_is_empty():
    """Otherwise the diff of two commits would show changes that neither made."""
    subprocess.run([sys.executable, ROOT / "tests/numpy/kernels.py", NATIVE, NATIVE], check=True)


@pytest.mark.parametrize("tuning", ["gpu", "cpu"])
@pytest.mark.parametrize("backend", ["metal", "dx12"])
def test_every_shader_translates(seed, backend, tuning):
    """The runner panics at a shader that naga cannot translate, and `trace` then raises."""
    with closing(Setting(backend, tuning).runner("--dry")) as runner:
        cases = sample([*OPERATIONS, "transforms", "files"], seed)
        assert sum(len(trace(case, runner)["kernels"]) for case in cases)
