"""Sums of integers at the limits of 32 bits: one that just fits, and one that does not."""

from itertools import product
from typing import Any

import numpy as np

from program import Case, single, uploaded

from .data import Cases, Rng

# Each dtype with a limit of its sum, and the dtype that the error must name.
LIMITS = [
    ("int32", 2**31 - 1, "int64"),
    ("int32", -(2**31), "int64"),
    ("uint32", 2**32 - 1, "uint64"),
]


def adding_to(rng: Rng, total: int, count: int, dtype: str) -> np.ndarray:
    """Integers of one sign with that sum."""
    cuts = np.sort(rng.integers(0, abs(total), count - 1))
    return (np.diff(cuts, prepend=0, append=abs(total)) * np.sign(total)).astype(dtype)


def refused(id: str, name: str, *args: Any, naming: str, **kwargs: Any) -> Case:
    c = Case(id)
    named = {key: uploaded(c, x) for key, x in kwargs.items()}
    return c.refuse(name, *uploaded(c, args), naming=f"{name} {naming}", **named)


def sums(rng: Rng) -> Cases:
    for (dtype, limit, wider), count in product(LIMITS, [3, 70_001]):
        id, beyond = f"overflow/sum/{limit}/{count}", limit + np.sign(limit)
        yield single(f"{id}/fits", "sum", adding_to(rng, limit, count, dtype))
        yield refused(id, "sum", adding_to(rng, beyond, count, dtype), naming=wider)
    large = rng.integers(2**30, 2**31, (3, 500)).astype("int32")
    yield single("overflow/sum/cancels", "sum", np.hstack([large, 1 - large]), axis=1)
    yield refused("overflow/sum/columns", "sum", large, axis=0, naming="int64")
    yield single("overflow/sum/wraps", "sum", large, dtype="int32")
    for count in [65_537, 65_538]:
        c = Case(f"overflow/sum/uint16/{count}")
        white = c.op("broadcast_to", c.input(np.array(65_535, "uint16")), (count,))
        yield (
            c.refuse("sum", white, naming="uint64")
            if count > 65_537
            else c.expect(c.op("sum", white))
        )


def running_sums(rng: Rng) -> Cases:
    name = "cumulative_sum"
    for (dtype, limit, wider), count in product(LIMITS, [5, 20_011]):
        id, beyond = f"overflow/{name}/{limit}/{count}", limit + np.sign(limit)
        yield single(f"{id}/fits", name, adding_to(rng, limit, count, dtype))
        yield refused(id, name, adding_to(rng, beyond, count, dtype), naming=wider)
    half = 2**30
    yield refused(f"overflow/{name}/midway", name, np.int32([half, half, -half]), naming="int64")
    x, starts = np.full((2, 4), half, "int32"), np.array([1, 0, 1, 0], bool)
    for reverse in False, True:
        # No result of an exclusive scan holds the total of a line or of a segment.
        id, options = f"overflow/{name}/{reverse}", {"exclusive": True, "reverse": reverse}
        yield single(f"{id}/lines", name, x, axis=0, **options)
        yield refused(f"{id}/long lines", name, x, axis=1, **options, naming="int64")
        c = Case(f"{id}/segments")
        segments = c.input(starts ^ reverse)
        yield c.expect(c.op(name, c.input(x), axis=1, segments=segments, **options))
    ids = np.int32([0, 1, 2, 0])
    yield refused(f"overflow/{name}/ids", name, x, axis=1, segment_ids=ids, naming="int64")


def sums_by_segment(rng: Rng) -> Cases:
    name = "segment_sum"
    for (dtype, limit, wider), count in product(LIMITS, [3, 70_001]):
        id, beyond = f"overflow/{name}/{limit}/{count}", limit + np.sign(limit)
        ids = np.tile(np.int32([0, 2]), count)
        fitting, excessive = (adding_to(rng, total, count, dtype) for total in (limit, beyond))
        yield single(f"{id}/fits", name, fitting.repeat(2), ids, 3)
        yield refused(id, name, np.stack([fitting, excessive], 1).ravel(), ids, 3, naming=wider)
    large = rng.integers(2**30, 2**31, (3000, 2)).astype("int32")
    ids = np.tile(rng.integers(0, 5, 3000), 2).astype("int32")
    yield single(f"overflow/{name}/cancels", name, np.vstack([large, 1 - large]), ids, 5)
    yield refused(
        "overflow/bincount", "bincount", ids[:3000], 5, weights=large[:, 0], naming="int64"
    )
