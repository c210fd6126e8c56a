"""What each case would launch, found on a simulated device."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from settings import Setting

from kernels import trace
from program import Case
from runners import NATIVE, Runner
from suite import cases_of, families

# The choice among some templates depends on the size of a subgroup. This is lavapipe's.
SUBGROUP_SIZE = 8


@dataclass
class Plan:
    family: str
    case: str
    elements: int
    operations: set[str]
    kernels: list[dict[str, Any]]

    @cached_property
    def templates(self) -> set[str]:
        return {kernel["template"] for kernel in self.kernels}

    @cached_property
    def cost(self) -> int:
        """The length of the shaders, which predicts the time to compile them."""
        return sum(len(kernel["wgsl"]) for kernel in self.kernels)


def known() -> set[str]:
    """The name of every operation and every template. Only templates start with a capital."""
    listed = json.loads(subprocess.check_output([NATIVE, "--list"]))
    # `call` runs a user's own kernel, which NumPy cannot judge; tests/api/kernels.rs covers it.
    return {*listed["operations"], *listed["templates"]} - {"call"}


def simulator(setting: Setting, subgroup_size: int = SUBGROUP_SIZE) -> Runner:
    return setting.runner("--dry", str(subgroup_size))


def plan(family: str, case: Case, runner: Runner) -> Plan:
    traced = trace(case, runner)
    # A case whose shapes depend on its elements has run on the adapter, where its kernels may differ.
    kernels = [kernel for kernel in traced["kernels"] if kernel["wgsl"] and traced["simulated"]]
    elements = max(x.size for x in case.inputs.values() or [y.value for y in case.outputs])
    return Plan(family, case.id, elements, set(traced["operations"]), kernels)


def plans(groups: Iterable[str], runner: Runner, seed: int) -> Iterator[Plan]:
    """The plan of each case that computes something, and so is neither a refusal nor empty."""
    with closing(runner):
        for name, family in families(groups).items():
            for case in cases_of(family, seed):
                if case.error_words is None and all(x.value.size for x in case.outputs):
                    yield plan(name, case, runner)
