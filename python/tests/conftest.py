"""What all the Python tests share."""

import os
from collections.abc import Iterator

import pytest
from wgarray._dtypes import set_dtypes

# The kernels are many and tiny, so lavapipe's optimiser would take most of the time.
os.environ.setdefault("GALLIVM_PERF", "nopt")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: takes too long for every run of CI")


@pytest.fixture
def gpu_dtypes() -> Iterator[None]:
    """Switches to the GPU's 32-bit defaults for one test."""
    previous = set_dtypes("gpu")
    yield
    set_dtypes(previous)


@pytest.fixture(params=["gpu", "numpy"])
def dtype_mode(request: pytest.FixtureRequest) -> Iterator[str]:
    """Runs a test under each choice of default dtypes."""
    previous = set_dtypes(request.param)
    yield request.param
    set_dtypes(previous)
