"""What the tiers share: the seed, and the judging of many cases within one test."""

import os
import sys
from contextlib import closing

import pytest

from runners import Runner
from suite import judged, uncounted


@pytest.fixture(scope="session")
def seed():
    return int(os.environ.get("SEED") or 0)


@pytest.fixture
def log(tmp_path):
    """The path of a runner's messages. pytest's own capture ends with the subtest that started it."""
    path = tmp_path / "runner.log"
    path.touch()
    yield path
    print(path.read_text(errors="replace"), file=sys.stderr)


@pytest.fixture
def judge(subtests, record_property, seed, log):
    """Runs cases in a setting, each as a subtest, and returns the operations and templates that ran."""

    def run(setting, cases, peer=None):
        ran, count = set(), 0

        def ask(request):
            reply = runner.ask(request | {"trace": True})
            # Only the runner of the Rust API traces.
            if traced := reply.get("trace"):
                ran.update(traced["operations"], (k["template"] for k in traced["kernels"]))
            return reply

        with log.open("a") as file, closing(Runner(*setting.launch(), file)) as runner:
            for case in cases:
                if reason := setting.excuse(case):
                    record_property("excused", f"{case.id} in {setting.runtime}: {reason}")
                    continue
                count += 1
                with subtests.test(case.id):
                    case = case if setting.counts_kernels else uncounted(case)
                    if why := judged(case, ask, peer):
                        replay = setting.replay(case.id, seed, *["--jax"] * bool(peer))
                        pytest.fail(f"{why}\n{replay}", pytrace=False)
        record_property("cases", count)
        assert count, "no case was chosen"
        return ran

    return run


def pytest_terminal_summary(terminalreporter):
    """Says how many cases ran, and names each one that was left out."""
    reports = (report for group in terminalreporter.stats.values() for report in group)
    # A test's last report has all that the test recorded.
    ends = (report for report in reports if getattr(report, "when", None) == "teardown")
    recorded = [pair for report in ends for pair in report.user_properties]
    for excuse in sorted({value for name, value in recorded if name == "excused"}):
        terminalreporter.line(f"Left out {excuse}")
    for compiled in sorted(value for name, value in recorded if name == "compiled"):
        terminalreporter.line(f"Compiled {compiled}")
    terminalreporter.line(f"Ran {sum(n for name, n in recorded if name == 'cases')} NumPy cases")
