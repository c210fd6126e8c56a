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
    """A file for a runner's messages. pytest's own capture ends with the subtest that started it."""
    with (tmp_path / "runner.log").open("a+", errors="replace") as file:
        yield file
        file.seek(0)
        print(file.read(), file=sys.stderr)


@pytest.fixture
def judge(subtests, seed, log):
    """Runs cases in a setting, each as a subtest, and returns the operations and templates that ran."""

    def run(setting, cases, peer=None):
        ran, count = set(), 0

        def ask(request):
            reply = runner.ask(request | {"trace": True})
            # Only the runner of the Rust API traces.
            if traced := reply.get("trace"):
                ran.update(traced["operations"], (k["template"] for k in traced["kernels"]))
            return reply

        with closing(Runner(*setting.launch(), log)) as runner:
            for case in cases:
                count += 1
                with subtests.test(case.id):
                    if reason := setting.excuse(case):
                        pytest.skip(reason)
                    if why := judged(
                        case if setting.counts_kernels else uncounted(case), ask, peer
                    ):
                        pytest.fail(f"{why}\n{setting.replay(case.id, seed)}", pytrace=False)
        assert count, "no case was chosen"
        return ran

    return run
