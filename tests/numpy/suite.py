"""Chooses cases, and judges a runner by them."""

import warnings
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cases import GROUPS
from cases.data import Cases, Rng
from judge import fault
from program import Case
from references.peer import Peer

Family = Callable[[Rng], Cases]
Ask = Callable[[dict[str, Any]], dict[str, Any]]


def families(groups: Iterable[str] = GROUPS) -> dict[str, Family]:
    """The families of those groups, by names such as `sorts.long_rows`."""
    chosen = (family for group in groups for family in GROUPS[group])
    return {f"{f.__module__.removeprefix('cases.')}.{f.__name__}": f for f in chosen}


def cases_of(family: Family, seed: int) -> Cases:
    """Run each case before taking the next, since a family may delete the files of the last."""
    # The oracle overflows and divides by zero on purpose.
    warnings.simplefilter("ignore", RuntimeWarning)
    return family(np.random.default_rng([seed, zlib.crc32(family.__name__.encode())]))


def sample(groups: Iterable[str], seed: int, one_in: int = 1, shard: int = 0) -> Cases:
    """About one case in `one_in`. That many consecutive seeds or shards choose every case."""
    for family in families(groups).values():
        for case in cases_of(family, seed):
            # The cache cases count on those before them, so they are always chosen.
            number = zlib.crc32(case.id.encode()) + seed + shard
            if case.id.startswith("cache/") or number % one_in == 0:
                yield case


def uncounted(case: Case) -> Case:
    """For a device with small or few bindings, which needs more kernels for the same values."""
    case.max_dispatches = case.max_compiles = case.baseline = None
    return case


def judged(case: Case, ask: Ask, peer: Peer | None = None) -> str | None:
    """Why the runner fails the case, or None."""
    most = 0
    if case.baseline:
        reply = ask(case.baseline.request())
        if why := fault(case.baseline, reply):
            return f"its baseline: {why}"
        most = reply["stats"]["dispatches"] + case.extra_kernels
    reply = ask(case.request())
    if why := fault(case, reply) or (peer and peer.fault(case, reply)):
        return why
    count = reply["stats"]["dispatches"] if case.baseline else 0
    return f"{count} dispatches, at most {most} allowed" if count > most else None
