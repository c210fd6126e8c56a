"""The full tier's part `settings`: samples on the other runtimes, and with other limits."""

import json
import os
import subprocess
from itertools import islice

import numpy as np
import pytest
from settings import OPERATIONS, Setting, tool, validated

from program import single
from references.peer import Peer
from runners import Runner
from suite import sample

# Each runtime, and the number of cases of which it runs one.
RUNTIMES = {
    "chromium": 120, "firefox": 200, "deno": 200, "opengl": 200, "adapter": 60, "mesa26": 60,
    "python": 100, "validated": 150, "wgpu30": 200,
}  # fmt: skip
TUNINGS, LIMITS = ["gpu", "cpu"], ["adapter", "webgpu", "1MiB"]

# Any two of a runtime, a tuning and limits meet in some setting, in half as many as all triples.
PAIRS = [
    (Setting(runtime, TUNINGS[(row + column) % 2], limits), one_in)
    for row, (runtime, one_in) in enumerate(RUNTIMES.items())
    for column, limits in enumerate(LIMITS)
]
RARE = [Setting("downlevel"), Setting(limits="64KiB"), Setting("metal"), Setting("dx12")]
SAMPLES = [*PAIRS, *((setting, 120) for setting in RARE)]


@pytest.mark.parametrize(("setting", "one_in"), SAMPLES, ids=str)
def test_a_sample(judge, seed, monkeypatch, setting, one_in):
    if setting.runtime == "adapter":
        # Users' lavapipe optimises, which can reorder arithmetic.
        monkeypatch.delenv("GALLIVM_PERF", raising=False)
    shard = SAMPLES.index((setting, one_in))
    judge(setting, sample([*OPERATIONS, "transforms"], seed, one_in, shard))


def test_large_arrays_in_a_browser(judge, seed):
    judge(Setting("chromium", limits="webgpu"), islice(sample(["large"], seed), seed % 4, None, 4))


def test_special_values_in_fast_math(judge, seed):
    cases = (case for case in sample(OPERATIONS, seed) if "/special" in case.id)
    judge(Setting(math="fast"), cases)


def test_transformations_against_jax(judge, seed, monkeypatch):
    monkeypatch.syspath_prepend(tool("JAX"))
    # For the command that replays a failure.
    monkeypatch.setenv("PYTHONPATH", tool("JAX"))
    judge(Setting("mesa26"), sample(["transforms"], seed, 10), peer=Peer())


def test_the_validation_layer_checks_synchronisation_and_fails_a_case(capfd):
    """Without its filter, the layer objects to any shader with a local array."""
    command, env = validated()
    unfiltered = env.pop("VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER")
    runner = Runner(command, env | {"VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,info"})
    assert "crash" in runner.ask(single("sum", "sum", np.ones(100, "float32")).request())
    messages = capfd.readouterr().err
    assert unfiltered in messages and "- Synchronization" in messages


def test_interop_under_the_validation_layer():
    """Buffers, textures, prepared functions and custom kernels, which have no NumPy cases."""
    (*prefix, _), env = validated()
    runner = f"target.'cfg(all())'.runner = {json.dumps(prefix)}"
    cargo = ["cargo", "test", "--features", tool("FEATURES"), "--config", runner, "--test", "api"]
    filters = ["interop::", "prepared::", "kernels::"]
    subprocess.run([*cargo, "--", *filters], env=os.environ | env, check=True)
