"""A write that fails leaves the old value, and too little memory is an error that harms nothing."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import wgarray as xp

Write = Callable[[Any, Any], object]


def add_in_place(x: Any, at: Any) -> None:
    x[at] += 1


def add_to_row(x: Any, at: Any) -> None:
    x[at.max()] += 1


def assign(x: Any, at: Any) -> None:
    x[at] = -1


def assign_flat(x: Any, at: Any) -> None:
    x.flat[at] = -1


def assign_too_many(x: Any, at: Any) -> None:
    x[x > 5] = at


BAD_WRITES: list[Write] = [
    assign,
    add_in_place,
    add_to_row,
    assign_flat,
    assign_too_many,
    lambda x, at: assign(x.T[1:], at),
    lambda x, at: xp.put(x, at, [1, 2]),
    lambda x, at: xp.put_along_axis(x, at[None], -1, 1),
    lambda x, at: xp.add.at(x, at, 1),
    lambda x, at: xp.maximum.at(x, at, 99),
    xp.jit(assign),
    xp.jit(add_in_place),
]


@pytest.mark.parametrize("write", BAD_WRITES)
@pytest.mark.parametrize("waits", [False, True])
def test_a_bad_index_leaves_the_old_value_and_raises_once(write: Write, waits: bool) -> None:
    old = np.arange(12, dtype="float32").reshape(3, 4)
    x = xp.asarray(old)
    with pytest.raises((IndexError, ValueError)):
        write(x, xp.asarray([0, 99], dtype="int32"))
        xp.eval(x)
        xp.synchronize() if waits else x.tolist()
    xp.synchronize()
    assert x.tolist() == old.tolist()


def test_an_index_error_that_a_loop_raised_is_not_raised_again() -> None:
    x = xp.arange(5, dtype="float32")
    start = xp.asarray(0, dtype="int32"), xp.zeros((), "float32")
    with pytest.raises(IndexError):
        xp.while_loop(lambda s: x[s[0]] >= 0, lambda s: (s[0] + 1, x[s[0] * 2]), start)
    xp.synchronize()


def shift(x: Any) -> None:
    x[1:] += x[:-1]


def add_reversed(x: Any) -> None:
    x += x[::-1]


def clear_by_mask(x: Any) -> None:
    x[x[::-1] > 5] = 0


@pytest.mark.parametrize(
    "write",
    [shift, add_reversed, clear_by_mask, lambda x: x.sort(), lambda x: xp.add(x, x[::-1], out=x)],
)
def test_a_write_that_runs_out_of_memory_is_undone(write: Callable[[Any], object]) -> None:
    device, old = xp.Device(), np.arange(100_000, 0, -1, dtype="float32")
    device.set_memory_budget(450_000)
    x = xp.asarray(old, device=device)
    with pytest.raises(MemoryError, match="a write was undone"):
        write(x)
        xp.eval(x)
    np.testing.assert_array_equal(x.get(), old)


def test_jit_writes_a_row_in_place_unless_a_copy_needs_the_old_one() -> None:
    device = xp.Device()
    device.set_memory_budget(600_000)
    cache = xp.asarray(np.zeros((1000, 100), "float32"), device=device)

    @xp.jit
    def put(cache: Any, at: Any) -> None:
        cache[at] = 1

    for at in range(3):
        put(cache, at)
    assert float(cache.sum()) == 300

    device.set_memory_budget(None)
    copy, row = cache.copy(), cache[3]
    put(cache, 3)
    assert [float(x.sum()) for x in (copy, cache, row)] == [300, 400, 100]


def test_too_large_an_upload_is_refused_before_it_is_copied() -> None:
    device = xp.Device()
    device.set_memory_budget(1 << 20)
    tracemalloc.start()
    try:
        with pytest.raises(MemoryError):
            xp.asarray(np.broadcast_to(np.float32(1), 10_000_000), device=device)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
