"""The full tier's part `compilers`: real GPU compilers get the suite's shaders, and nothing runs."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import pytest
from cards import CARDS
from choose import SETTINGS
from compilers import Dxc, Mesa
from plans import SUBGROUP_SIZE, known
from test_first import CHOSEN, chosen

from cases import GROUPS
from kernels import SHADERS, digest, trace
from program import Case
from suite import sample

# DXC is slower than Mesa's compilers, so it gets only this many shaders of each template.
DXC_SHADERS_PER_TEMPLATE = 25

# For the source of each distinct shader, its template and the first case that has it.
Shaders = dict[str, tuple[str, str]]


def shaders_of(cases: Iterable[Case], card: str, setting: str = "gpu") -> Shaders:
    """The shaders that the card would get."""
    found: Shaders = {}
    with closing(replace(SETTINGS[setting], runtime="mesa26").runner("--like", card)) as runner:
        for case in cases:
            for kernel in trace(case, runner)["kernels"]:
                if kernel["wgsl"]:
                    found.setdefault(kernel["wgsl"], (kernel["template"], case.id))
    return found


def first_tier(card: str) -> Shaders:
    """These cover every template, given the size of subgroup for which the cases were chosen."""
    card, found = json.dumps(json.loads(card) | {"subgroup_sizes": [SUBGROUP_SIZE] * 2}), {}
    for setting, tables in CHOSEN.items():
        cases = (case for family in tables for case in chosen(setting, family))
        found |= shaders_of(cases, card, setting)
    return found


def some_of_each_template(shaders: Shaders, count: int, seed: int) -> Shaders:
    by_template = defaultdict(list)
    for wgsl in random.Random(seed).sample(list(shaders), len(shaders)):
        by_template[shaders[wgsl][0]].append(wgsl)
    return {wgsl: shaders[wgsl] for some in by_template.values() for wgsl in some[:count]}


@pytest.fixture
def compile_all(subtests, record_property, log):
    """Gives each shader to a compiler. Each failure is a subtest, with the compiler's message."""

    def run(name: str, compiler: Mesa | Dxc, shaders: Shaders) -> None:
        SHADERS.mkdir(parents=True, exist_ok=True)
        for wgsl, (template, case) in shaders.items():
            start = log.stat().st_size
            if why := compiler.failure(wgsl):
                message = log.read_bytes()[start:][:2000].decode(errors="replace")
                with subtests.test(f"{template} in {case}"):
                    pytest.fail(f"{SHADERS / digest(wgsl)}.wgsl: {why}\n{message}", pytrace=False)
        record_property("compiled", f"{len(shaders)} shaders with the compiler for {name}")
        wanted = {word for word in known() if word[0].isupper()}
        if "COOPERATIVE_MATRIX" not in compiler.card:
            wanted.remove("ProductCooperative")
        assert not wanted - {template for template, _ in shaders.values()}

    return run


@pytest.mark.parametrize("name", CARDS)
def test_mesa_compiles_every_shader(compile_all, log, seed, name):
    with log.open("a") as file, closing(Mesa(name, file)) as mesa:
        compile_all(name, mesa, first_tier(mesa.card) | shaders_of(sample(GROUPS, seed), mesa.card))


def test_dxc_compiles_shaders_of_every_template(compile_all, log, seed, tmp_path):
    every = shaders_of(sample(GROUPS, seed), Dxc.card)
    some = some_of_each_template(every, DXC_SHADERS_PER_TEMPLATE, seed)
    with log.open("a") as file, closing(Dxc(tmp_path, file)) as dxc:
        compile_all("DX12", dxc, first_tier(dxc.card) | some)
