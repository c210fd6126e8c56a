"""A sample of the cases through the Python package, and through the npm package in Chromium."""

import pytest
from settings import OPERATIONS, Setting

from suite import sample


@pytest.mark.parametrize("group", [*OPERATIONS, "transforms"])
def test_python(judge, seed, group):
    judge(Setting("python"), sample([group], seed, 25))


@pytest.mark.parametrize("group", [*OPERATIONS, "transforms"])
def test_web(judge, seed, group):
    judge(Setting("chromium"), sample([group], seed, 100))
