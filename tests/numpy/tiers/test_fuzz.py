"""The full tier's part `fuzz`: ten minutes of random programs, on two cores."""

import os
import subprocess
import sys

import pytest
from settings import Setting

from runners import ROOT


@pytest.mark.parametrize(
    ("setting", "minutes", "options"),
    [
        (Setting("mesa26"), 7, ["--family=3"]),
        (Setting("mesa26"), 4, ["--transforms"]),
        (Setting(limits="webgpu"), 3, ["--family=3"]),
        (Setting(tuning="cpu"), 3, ["--family=3"]),
    ],
    ids=str,
)
def test_random_programs(seed, setting, minutes, options):
    command, env = setting.launch()
    fuzz = [sys.executable, ROOT / "tests/numpy/fuzz.py", f"--seed={seed}", f"--minutes={minutes}"]
    subprocess.run([*fuzz, *options, "--", *command], env=os.environ | env, check=True)


def test_random_views_and_writes_in_python():
    pytest_run = [sys.executable, "-m", "pytest", ROOT / "python/tests/test_view_programs.py"]
    subprocess.run(pytest_run, env=os.environ | {"FUZZ_MINUTES": "3"}, check=True)
