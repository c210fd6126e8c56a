"""The first tier: the cases of first.toml, which run every operation and template, and a sample."""

import re
import tomllib
from contextlib import closing

import pytest
from choose import FILE, SETTINGS
from plans import known, plan, simulator
from settings import Setting

from kernels import trace
from suite import cases_of, families, sample

CHOSEN = tomllib.loads(FILE.read_text())
AGAIN = "run `scripts/test choose`"


def chosen(setting, family):
    """These take seed 0, since some cases draw their shapes, and shapes choose the templates."""
    return (case for case in cases_of(families()[family], 0) if case.id in CHOSEN[setting][family])


@pytest.mark.parametrize(
    ("group", "one_in"),
    [("core", 4), ("dtypes", 16), ("primitives", 40), ("algebra", 40), ("signal", 60),
     ("linalg", 60), ("transforms", 40), ("files", 1)],
)  # fmt: skip
def test_a_sample(judge, seed, group, one_in):
    judge(Setting(), sample([group], seed, one_in))


def test_every_operation_and_template_has_a_case():
    covered = set()
    for setting, tables in CHOSEN.items():
        with closing(simulator(SETTINGS[setting])) as runner:
            for family in tables:
                for case in chosen(setting, family):
                    planned = plan(family, case, runner)
                    covered |= planned.operations | planned.templates
    missing = ", ".join(sorted(known() - covered))
    assert not missing, f"the first tier lacks {missing}; add a case if there is none, and {AGAIN}"


@pytest.mark.parametrize("backend", ["metal", "dx12"])
def test_shaders_translate(backend):
    """The runner panics at MSL or HLSL that it knows to be invalid, and `trace` then raises."""
    with closing(Setting().runner(f"--{backend}", "--dry")) as runner:
        for setting, tables in CHOSEN.items():
            for family in tables:
                for case in chosen(setting, family):
                    trace(case, runner)
        # The types in these shaders coincide at some sizes only.
        for case in cases_of(families()["small.every_size"], 0):
            trace(case, runner)


@pytest.mark.parametrize("seed", [0])
@pytest.mark.parametrize(("setting", "family"), [(s, f) for s in CHOSEN for f in CHOSEN[s]])
def test_chosen_cases(judge, log, setting, family):
    table = CHOSEN[setting][family]
    assert {case.id for case in chosen(setting, family)} == table.keys(), AGAIN
    ran = judge(SETTINGS[setting], chosen(setting, family))
    missed = {name for names in table.values() for name in names} - ran
    # The cases were chosen for this adapter. Another has other features, and so other kernels.
    if re.search(r"llvmpipe .*256 bits\), vulkan", log.read_text(errors="replace")):
        assert missed <= {"ProductCooperative"}, AGAIN
    if missed:
        pytest.skip(f"this adapter does not run {', '.join(sorted(missed))}")
