"""Runs SciPy's or scikit-learn's own tests of the Array API with wgarray as the namespace.

    python python/tests/upstream/run.py scipy.stats scipy.fft [--cpu-seconds N] [PYTEST OPTIONS]
    python python/tests/upstream/run.py sklearn

Cases run in a fixed shuffled order, one of each test function before the second of any, so a run
that `--cpu-seconds` cuts short is a spread sample. `--case-seconds` likewise stops one case, which
is then counted as "stopped". Both suites expect NumPy's default dtypes.
"""

import argparse
import importlib
import os
import re
import signal
import sys
import time
import zlib
from collections import Counter
from pathlib import Path

import pytest

# The sign that a file has tests which take a namespace, by library.
SIGNS = {"scipy": r"\bxp[,)]", "sklearn": r"yield_namespace|parametrize_with_checks\(\s*list"}
STOPPED = "the time for one case is spent"


class Upstream:
    """The pytest plugin: it gives the tests wgarray, orders them, and counts the outcomes."""

    def __init__(self, cpu_seconds, case_seconds):
        self.cpu_seconds, self.case_seconds = cpu_seconds, case_seconds
        signal.signal(signal.SIGPROF, lambda *_: pytest.skip(STOPPED))
        self.cases = self.functions = 0
        self.outcomes, self.causes = Counter(), Counter()

    @pytest.hookimpl(tryfirst=True)
    def pytest_generate_tests(self, metafunc):
        if metafunc.module.__name__.startswith("scipy.") and "xp" in metafunc.fixturenames:
            # Known backends are skipped where a test is only for NumPy.
            sys.modules["scipy.conftest"].xp_known_backends.add("wgarray")
            namespace = importlib.import_module("wgarray")
            metafunc.definition.add_marker(
                pytest.mark.parametrize("xp", [namespace], indirect=True, ids=["wgarray"])
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        ours = [item for item in items if "wgarray" in item.name]
        ours.sort(key=lambda item: zlib.crc32(item.nodeid.encode()))
        seen, turn = Counter(), {}
        for item in ours:
            function = item.nodeid.partition("[")[0]
            turn[item] = seen[function]
            seen[function] += 1
        items[:] = sorted(ours, key=turn.get)
        self.cases, self.functions = len(items), len(seen)
        self.deadline = time.process_time() + self.cpu_seconds

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        signal.setitimer(signal.ITIMER_PROF, self.case_seconds)
        try:
            return (yield)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def pytest_runtest_teardown(self, item):
        if time.process_time() > self.deadline:
            item.session.shouldstop = "the time is spent"

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.outcomes["stopped" if STOPPED in report.longreprtext else report.outcome] += 1
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            words = (crash.message if crash else report.longreprtext).split()
            self.causes[re.sub(r"\d+", "N", " ".join(words))[:90]] += 1

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.section("wgarray")
        for cause, count in self.causes.most_common():
            terminalreporter.line(f"{count:5} {cause}")
        terminalreporter.line(
            f"Ran {self.outcomes.total()} of {self.cases} cases of {self.functions} functions: "
            + ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.most_common())
        )


def offer_to_sklearn():
    """Replaces the lists of namespaces that scikit-learn's tests are made from."""
    lists = importlib.import_module("sklearn.utils._array_api")
    lists.yield_namespaces = lambda *_, **__: iter(["wgarray"])
    lists.yield_namespace_device_dtype_combinations = lambda *_, **__: iter(
        [("wgarray", None, "float64"), ("wgarray", None, "float32")]
    )


def offer_to_scipy():
    """Makes `devices()` a list, as SciPy's fixture expects and as it was before version 2025.12."""
    info = type(importlib.import_module("wgarray").__array_namespace_info__())
    devices = info.devices
    info.devices = lambda self: list(devices(self))


def files_of(package):
    """The files of a package that have tests which take a namespace."""
    sign = SIGNS[package.partition(".")[0]]
    files = Path(importlib.import_module(package).__file__).parent.rglob("test_*.py")
    return [str(file) for file in sorted(files) if re.search(sign, file.read_text("utf-8"))]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("packages", nargs="+", help="scipy, sklearn, or parts of one of them")
    parser.add_argument("--cpu-seconds", type=float, default=float("inf"))
    parser.add_argument("--case-seconds", type=float, default=0)
    arguments, options = parser.parse_known_args()
    libraries = {package.partition(".")[0] for package in arguments.packages}
    if len(libraries) != 1 or not libraries <= SIGNS.keys():
        parser.error("name parts of either scipy or sklearn")
    os.environ["SCIPY_ARRAY_API"] = "1"
    library = libraries.pop()
    {"scipy": offer_to_scipy, "sklearn": offer_to_sklearn}[library]()
    root = str(Path(importlib.import_module(library).__file__).parent)
    files = [file for package in arguments.packages for file in files_of(package)]
    # This project's settings for pytest are not for these tests.
    settings = ["-c", os.devnull, "--rootdir", root, "--confcutdir", root]
    quiet = ["-q", "--tb=line", "--disable-warnings", "-p", "no:cacheprovider"]
    plugin = Upstream(arguments.cpu_seconds, arguments.case_seconds)
    return pytest.main([*files, *settings, *quiet, *options], [plugin])


if __name__ == "__main__":
    sys.exit(main())
