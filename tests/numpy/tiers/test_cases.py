"""The full tier's part `cases`: every case in the `gpu` tuning, and a fifth in `cpu`."""

from itertools import islice

import pytest
from settings import OPERATIONS, Setting

from suite import sample

# A group is cut into this many tests, so that the cores finish together.
SHARDS = 10
GROUPS = ["transforms", *OPERATIONS[::-1], "files"]


@pytest.mark.parametrize(("tuning", "fifth"), [*(("gpu", n) for n in range(5)), ("cpu", 0)])
def test_large_cases(judge, seed, monkeypatch, tuning, fifth):
    # These spend their time running shaders and not compiling them, so the optimiser pays.
    monkeypatch.delenv("GALLIVM_PERF", raising=False)
    cases = sample(["large", "large_linalg"], seed)
    judge(Setting("mesa26", tuning, "webgpu"), islice(cases, (seed + fifth) % 5, None, 5))


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("group", GROUPS)
def test_every_case_in_the_gpu_tuning(judge, seed, group, shard):
    judge(Setting("mesa26", "gpu"), sample([group], seed, SHARDS, shard))


@pytest.mark.parametrize("group", GROUPS)
def test_a_fifth_in_the_cpu_tuning(judge, seed, group):
    judge(Setting("mesa26", "cpu"), sample([group], seed, 5))
