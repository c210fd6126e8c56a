"""The full tier's part `cases`: every case in the `gpu` tuning, and a fifth in `cpu`."""

import pytest
from settings import OPERATIONS, Setting

from suite import sample

# A group is cut into this many tests, so that the cores finish together.
SHARDS = 10
GROUPS = ["transforms", *OPERATIONS[::-1], "files"]


@pytest.mark.parametrize(("tuning", "one_in"), [("gpu", 1), ("cpu", 5)])
@pytest.mark.parametrize("group", ["large_linalg", "large"])
def test_large_cases(judge, seed, monkeypatch, group, tuning, one_in):
    # These spend their time running shaders and not compiling them, so the optimiser pays.
    monkeypatch.delenv("GALLIVM_PERF", raising=False)
    one_in = 1 if group == "large" else one_in
    judge(Setting("mesa26", tuning, "webgpu"), sample([group], seed, one_in))


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("group", GROUPS)
def test_every_case_in_the_gpu_tuning(judge, seed, group, shard):
    judge(Setting("mesa26", "gpu"), sample([group], seed, SHARDS, shard))


@pytest.mark.parametrize("group", GROUPS)
def test_a_fifth_in_the_cpu_tuning(judge, seed, group):
    judge(Setting("mesa26", "cpu"), sample([group], seed, 5))
