"""The full tier's part `races`: each template that uses workgroup memory, under a race detector.

These settings include those of the first tier, where every template must have a case.
"""

import random
from collections import defaultdict

import numpy as np
import pytest
from plans import plans, simulator
from settings import OPERATIONS, Setting

from program import single
from suite import cases_of, families

CASES_PER_TEMPLATE = 3
# A smaller case may leave a kernel with one busy thread, which cannot race.
FEW_ELEMENTS = 1000
# Each further kernel of a case is another slow compile.
FEW_KERNELS = 3


def with_workgroup_memory(setting, subgroup_size, seed):
    """Some cases for each such template. The seed chooses among those that suit best."""
    candidates = defaultdict(list)
    simulated = Setting(tuning=setting.tuning, limits=setting.limits)
    for plan in plans(OPERATIONS, simulator(simulated, subgroup_size), seed):
        for template in {k["template"] for k in plan.kernels if "var<workgroup>" in k["wgsl"]}:
            candidates[template].append(plan)
    # lavapipe has cooperative matrices only with subgroups of 8.
    if subgroup_size != 8:
        candidates.pop("ProductCooperative", None)
    # With subgroups of 16, lavapipe overruns its own stack when it compiles `f64`.
    if subgroup_size == 16:
        for template, some in candidates.items():
            some[:] = [plan for plan in some if all("f64" not in k["wgsl"] for k in plan.kernels)]
            assert some, f"{template} needs a case without f64"
    rng = random.Random(seed)

    def rank(plan):
        return plan.elements < FEW_ELEMENTS, max(len(plan.kernels), FEW_KERNELS), rng.random()

    return {name: sorted(some, key=rank)[:CASES_PER_TEMPLATE] for name, some in candidates.items()}


@pytest.mark.parametrize("subgroup_size", [4, 8, 16, None])
@pytest.mark.parametrize("tuning", ["gpu", "cpu"])
def test_no_template_races(judge, log, seed, tuning, subgroup_size):
    # WebGPU's default limits come with no subgroups.
    size, limits = (subgroup_size, "adapter") if subgroup_size else (8, "webgpu")
    setting = Setting(f"races{size}", tuning, limits)
    chosen = with_workgroup_memory(setting, size, seed)
    wanted = {(plan.family, plan.case) for some in chosen.values() for plan in some}
    cases = (
        case
        for name, family in families(OPERATIONS).items()
        for case in cases_of(family, seed)
        if (name, case.id) in wanted
    )
    assert chosen.keys() <= judge(setting, cases)
    assert f"{32 * size} bits" in log.read_text(), "the subgroups had another size"


def test_the_detector_catches_a_missing_barrier(capfd):
    runner = Setting("races8").runner("--without-barriers")
    reply = runner.ask(single("tiles", "matrix_transpose", np.eye(256, dtype="float32")).request())
    runner.close()
    assert "crash" in reply
    assert "DataRace" in capfd.readouterr().err
