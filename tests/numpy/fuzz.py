#!/usr/bin/env python3
"""Runs random programs through a runner, fused and unfused, and holds both against NumPy."""

import argparse
import os
import shlex
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fuzzing.generate import favouring, generate
from fuzzing.moves import MOVES
from fuzzing.shrink import shrink
from fuzzing.trace import Trace
from fuzzing.transforms import Checks, traceable
from runners import Runner

MOST_FAILURES = 20
PROGRESS_EVERY = 1000


@dataclass
class Coverage:
    formulas: set[int] = field(default_factory=set)
    ops: Counter[str] = field(default_factory=Counter)
    dtypes: Counter[str] = field(default_factory=Counter)
    outputs: Counter[str] = field(default_factory=Counter)
    programs: Counter[str] = field(default_factory=Counter)

    def add(self, trace: Trace) -> None:
        steps = [(step.name, step.results[0].value.dtype.name) for step in trace.steps]
        self.formulas.add(hash(tuple(steps)))
        self.ops.update(name for name, _ in steps)
        self.dtypes.update(dtype for _, dtype in steps)
        self.outputs.update("bounded" if trace.errors[var] else "exact" for var in trace.outputs)
        arrays = [var.value for step in trace.steps for var in step.operands() + step.results]
        self.programs["an empty array"] += any(x.size == 0 for x in arrays)
        self.programs["a 0-d array"] += any(x.ndim == 0 for x in arrays)
        self.programs["2,000 elements or more"] += any(x.size >= 2000 for x in arrays)

    def show(self) -> None:
        for title, counts in [
            (f"steps of {len(self.ops)} operations", self.ops),
            (f"steps of {len(self.dtypes)} dtypes", self.dtypes),
            ("outputs", self.outputs),
            ("programs with", self.programs),
        ]:
            print(f"{title}: {', '.join(f'{name} {n}' for name, n in counts.most_common())}")


@dataclass
class Tester:
    runner: Runner
    compiles: int = 0

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        reply = self.runner.ask(request)
        self.compiles += reply.get("stats", {}).get("compiles", 0)
        return reply

    def fault(self, trace: Trace, fused: bool) -> str | None:
        return trace.fault(self.ask(trace.request(fused)))


def failure(trace: Trace, checks: dict[str, Callable[[Trace], str | None]]) -> str | None:
    """The first fault and the shortest program found that has one, or None."""
    for name, fault in checks.items():
        if why := fault(trace):
            short = shrink(trace, lambda t, fault=fault: bool(fault(t)))
            return f"{name}: {fault(short) or f'not repeatable: {why}'}\n{short}\n"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=100)
    parser.add_argument(
        "--minutes", type=float, default=0, help="run this long; ignores --programs"
    )
    parser.add_argument("--start", type=int, default=0, help="the number of the first program")
    parser.add_argument("--family", type=int, default=1, help="programs that share a formula")
    parser.add_argument(
        "--layouts", type=int, help="sets of shapes in a family; default: all differ"
    )
    parser.add_argument("--favour", help="draw the moves that match this pattern more often")
    parser.add_argument("--transforms", action="store_true", help="check jvp, vjp and vmap instead")
    parser.add_argument("runner", nargs="*", help="after --; without one, print the programs")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    layouts = args.layouts or args.family
    replay = f"--seed {args.seed} --family {args.family} --layouts {layouts} --programs 1 --start"
    moves = favouring(args.favour) if args.favour else MOVES
    if args.favour:
        replay = f"--favour {shlex.quote(args.favour)} {replay}"
    tester, coverage, done, failed = Tester(Runner(args.runner)), Coverage(), 0, 0
    transforms = Checks(tester.ask)
    if args.transforms:
        replay = f"--transforms {replay}"
        checks = {"transposition": transforms.transposition, "vmap": transforms.batch}
    else:
        checks = {
            "fused": partial(tester.fault, fused=True),
            "unfused": partial(tester.fault, fused=False),
        }
    deadline = time.monotonic() + 60 * args.minutes
    while failed < MOST_FAILURES and (
        time.monotonic() < deadline if args.minutes else done < args.programs
    ):
        number, done = args.start + done, done + 1
        trace = generate(args.seed, number, args.family, layouts, moves)
        trace = traceable(trace) if args.transforms else trace
        coverage.add(trace)
        if not args.runner:
            print(f"# {number}\n{trace}\n")
        elif why := failure(trace, checks):
            failed += 1
            print(f"FAIL {replay} {number}\n{why}", flush=True)
        if done % PROGRESS_EVERY == 0:
            print(f"{done} programs, {failed} failed, {tester.compiles} compiles", flush=True)
    tester.runner.close()
    coverage.show()
    for what, count in transforms.counts.most_common():
        print(f"{what}: {count}")
    drawn = (args.start + done - 1) // args.family - args.start // args.family + 1
    print(
        f"{drawn} formulas drawn, {len(coverage.formulas)} distinct lists of operations and dtypes"
    )
    own, runner = sum(os.times()[:2]), sum(os.times()[2:4])
    print(f"{tester.compiles} compiles; CPU time {own:.0f} s here and {runner:.0f} s in the runner")
    print(f"{done - failed} passed, {failed} failed")
    return 0 if done and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
