#!/usr/bin/env python3
"""Writes first.toml: cheap cases that together run every operation and every template.

scripts/test choose
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from plans import Plan, known, plans, simulator
from settings import OPERATIONS, Setting

FILE = Path(__file__).with_name("first.toml")
HEAD = """\
# The cases of the first tier, by setting and family, with the operations and templates that each is
# there for. `scripts/test choose` writes this file.
"""
# A later setting gets only the templates that no earlier one uses.
SETTINGS = {"gpu": Setting(), "gpu-webgpu": Setting(limits="webgpu"), "cpu": Setting(tuning="cpu")}
# A smaller case would leave most of a kernel's threads idle, so it is a last resort.
FEW_ELEMENTS = 24
# A step that only makes a view has no shader, but its case still costs about this much.
LEAST_COST = 2000


def cover(candidates: list[Plan], wanted: set[str]) -> list[tuple[Plan, set[str]]]:
    """Greedily takes the case that covers the most for its cost, and removes that from `wanted`."""

    def gain(plan: Plan) -> set[str]:
        return (plan.operations | plan.templates) & wanted

    def merit(plan: Plan) -> tuple[bool, float]:
        return plan.elements >= FEW_ELEMENTS, len(gain(plan)) / (plan.cost + LEAST_COST)

    chosen = []
    while candidates := [plan for plan in candidates if gain(plan)]:
        best = max(candidates, key=merit)
        chosen.append((best, gain(best)))
        wanted -= gain(best)
    return chosen


def main() -> int:
    wanted, text = known(), HEAD
    for name, setting in SETTINGS.items():
        # A cache case counts on the cases before it.
        found = plans(OPERATIONS, simulator(setting), seed=0)
        candidates = [plan for plan in found if not plan.case.startswith("cache/")]
        tables = defaultdict(list)
        for plan, covered in cover(candidates, wanted):
            tables[plan.family].append(f"{json.dumps(plan.case)} = {json.dumps(sorted(covered))}\n")
        for family, lines in sorted(tables.items()):
            text += f'\n[{name}."{family}"]\n{"".join(sorted(lines))}'
    FILE.write_text(text)
    if wanted:
        print(f"no case covers {', '.join(sorted(wanted))}; add one", file=sys.stderr)
    return int(bool(wanted))


if __name__ == "__main__":
    sys.exit(main())
