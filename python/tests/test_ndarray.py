"""Indexing, views, operators and methods of `ndarray`, each against the same code in NumPy."""

import copy
import itertools
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import wgarray as xp

Program = Callable[[Any], Any]


def same(ours: Any, theirs: Any) -> None:
    assert isinstance(ours, xp.ndarray)
    np.testing.assert_array_equal(ours.get(), np.asarray(theirs), strict=True)


def pair(*shape: int, dtype: Any = np.int32) -> tuple[Any, Any]:
    host = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    return xp.asarray(host), host


ROWS, MASK = np.array([2, 0, -1]), np.array([True, False, True])
s = np.s_
KEYS = [
    *(1, -1, s[1:], s[::-1], s[5:], s[..., 1], s[None, 1, ::-2], s[1, 2, 3], s[1, 2, 3, ...], ()),
    *(np.int64(1), s[: np.int8(2)], s[-(10**30) : 10**30], True, False, s[1, True]),
    *([2, 0], [], [[0], [1]], ROWS[:2], s[:, ROWS], s[[0, 1], :, [3, 1]], s[1, :, [0, 2]]),
    *(s[ROWS[:2, None], [0, 1], ::2], np.array(1), MASK, s[MASK, ..., 1], s[MASK, [0, 1]]),
    *([True, False, False], np.arange(60).reshape(3, 4, 5) % 3 == 0, s[None, MASK, None]),
]


def on_device(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(on_device, key))
    return xp.asarray(key) if isinstance(key, np.ndarray) else key


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize("place", [lambda key: key, on_device], ids=["host", "device"])
def test_indexing_and_assignment(key: Any, place: Program) -> None:
    x, host = pair(3, 4, 5)
    same(x[place(key)], host[key])
    for value in 7, -host[key]:
        x[place(key)] = value
        host[key] = value
        same(x, host)


@pytest.mark.parametrize(
    "key",
    [3, -4, s[0, 0, 0], s[..., ...], 1.0, "a", [1.5], [3], s[[0], 4], [True], s[[0, 1], [0, 1, 2]]],
)
def test_a_bad_index_is_an_index_error_at_once(key: Any) -> None:
    for x in pair(3, 4):
        with pytest.raises(IndexError):
            x[key]
        with pytest.raises(IndexError):
            x[key] = 0


VIEWS: list[Program] = [
    lambda a: a.T,
    lambda a: a[::-1],
    lambda a: a[..., 1:],
    lambda a: a[..., ::2],
    lambda a: a[None],
    lambda a: a[-1, ...] if a.ndim > 1 and len(a) else a,
    lambda a: a.reshape(-1),
    lambda a: a.reshape(a.shape[::-1]),
    lambda a: a.reshape(a.shape[::-1], order="F") if a.flags.f_contiguous else a,
    lambda a: a.ravel(),
    lambda a: a.swapaxes(0, -1),
    lambda a: a.view(),
    lambda a: a.copy(),
]


@pytest.mark.parametrize("seed", range(12))
def test_chains_of_views_alias_as_in_numpy(seed: int) -> None:
    choose = random.Random(seed).choice
    arrays = [pair(2, 3, 4)]
    for step in range(8):
        view = choose(VIEWS)
        arrays.append(tuple(map(view, choose(arrays[-2:]))))
        for x in choose(arrays):
            if step % 3 == 0:
                x += step
            elif step % 3 == 1:
                x[...] = x[::-1]
            elif x.size:
                x[[0]] = -step
    for x, host in arrays:
        same(x, host)


def test_an_element_is_a_value_and_an_array_with_no_axes_is_not() -> None:
    def program(m: Any, x: Any) -> list[Any]:
        x[0], x[2] = x[2], x[0]
        total = first = x[0]
        total += 10
        view, made = x[1, ...], m.zeros((), np.int32)
        for alias in view, made:
            alias += 5
        return [x, total, first, view, made]

    ours, theirs = (program(m, x) for m, x in zip((xp, np), pair(3), strict=True))
    for x, host in zip(ours, theirs, strict=True):
        same(x, host)
    assert {ours[1]: "found"}[12] == "found"
    with pytest.raises(TypeError, match="unhashable"):
        hash(ours[0])


def test_a_computed_position_gives_a_view() -> None:
    x, host = pair(3, 2)
    for a in x, host:
        row = a[a[:, 0].argmax()]
        row[0] = -1
        a[2, 1] = 9
        a[0] = row
    same(x, host)


def test_parts_and_bytes_alias() -> None:
    z, host = pair(2, 3, dtype=np.complex64)
    for a in z, host:
        real = a.real
        a.imag = 2
        a.T.imag[1] += 1
        real[0, ::2] = -1
        a.view(np.float32)[1, 1] = 9
        a[1].real *= 2
        a.flat[::4] = [7, 8j]
    same(z, host)
    same(z.real, host.real)


@pytest.mark.parametrize(
    "flattened",
    [
        lambda z: z.real.ravel(),
        lambda z: z.imag[1].ravel(),
        lambda z: z.real.reshape(-1),
        lambda z: z[:, :2].real.reshape(-1),
        lambda z: z.T.imag.T.reshape(-1),
        lambda z: z.T.view(np.int64).ravel(),
        lambda z: z.T.view(np.int64).ravel("K"),
    ],
)
def test_flattened_parts_are_views_only_where_numpys_are(flattened: Program) -> None:
    z, host = pair(2, 3, dtype=np.complex64)
    for a in z, host:
        flattened(a)[1:] = 0
        flattened(a)[0] = 8
    same(z, host)


def test_parts_have_numpys_strides_and_flags() -> None:
    for part in lambda z: z.real, lambda z: z.T.imag, lambda z: z.real.T.imag:
        ours, theirs = map(part, pair(2, 3, dtype=np.complex64))
        assert ours.strides == theirs.strides
        for flag in "C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE":
            assert ours.flags[flag] == theirs.flags[flag]


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_ravel_in_memory_order_of_a_broadcast_view(axes: tuple[int, ...]) -> None:
    x, host = (np.broadcast_to(a, (2, 3, 4)).transpose(axes) for a in pair(3, 4))
    same(x.ravel("K"), host.ravel("K"))


def test_unstack_and_flip_give_scalars_where_numpy_does() -> None:
    x, host = pair(3)
    ours, theirs = ([*np.unstack(a), np.flip(a[1, ...])] for a in (x, host))
    x[...] = host[...] = 9
    for element, expected in zip(ours, theirs, strict=True):
        same(element, expected)


def test_a_write_that_repeats_no_values_changes_nothing() -> None:
    x, host = pair(2, 2)
    for a in x, host:
        a.put([1, 2], a[:0])
        a.flat[::2] = a[:0]
        np.putmask(a, a > 0, a[:0])
        np.fill_diagonal(a, a[:0])
        with pytest.raises(ValueError):
            np.place(a, a > 0, a[:0])
    same(x, host)


def test_isclose_does_not_round_integers_beside_floats() -> None:
    host, near = 1_700_000_000 + np.arange(4, dtype=np.int32), np.float32([1.7e9])
    same(xp.isclose(xp.asarray(host), near, 0, 1), np.isclose(host, near, 0, 1))


def test_broadcast_and_diagonal_views_are_read_only() -> None:
    x, _ = pair(2, 2)
    for view in xp.broadcast_to(x, (3, 2, 2)), x.diagonal(), xp.broadcast_to(x, (3, 2, 2))[0]:
        assert not view.flags.writeable
        for write in lambda a: a.__iadd__(1), lambda a: a.fill(0), lambda a: a.__setitem__([0], 1):
            with pytest.raises(ValueError, match="read-only"):
                write(view)
    x[0, 0] = 8
    assert view.tolist() == [[8, 1], [2, 3]]


@pytest.mark.parametrize(
    "subscripts",
    ["iij->ij", "iii->i", "...ii -> i...", "ijk->kij", "kji", "i...", "ijk->ij", "iij", "iii"],
)
def test_einsum_gives_a_view_where_numpy_does(subscripts: str) -> None:
    results = []
    for m in xp, np:
        x = m.arange(27, dtype="float32").reshape(3, 3, 3)
        y = m.einsum(subscripts, x[::-1])
        y += 100
        m.einsum(x[0], [0, 0], [0])[:] *= 2
        assert not m.einsum("ii->i", m.broadcast_to(x[0], (3, 3))).flags.writeable
        results.append((x, y))
    for ours, theirs in zip(*results, strict=True):
        same(ours, theirs)


def test_results_and_copies_never_alias() -> None:
    x, host = pair(4)
    others = [+x, x.copy(), copy.copy(x), copy.deepcopy(x), x.flatten(), x.astype(x.dtype)]
    others += [xp.asarray(x, copy=True), pickle.loads(pickle.dumps(x)), x.reshape(4, copy=True)]
    x[0] = 9
    for other in others:
        same(other, host)
    assert xp.asarray(x) is x
    with pytest.raises(ValueError, match="copy"):
        x.reshape(2, 2).T.reshape(4, copy=False)


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
)
def test_operators(name: str) -> None:
    x, host = pair(2, 2)
    x, host, other = x + 1, host + 1, np.array([2, 3], np.int32)
    for form in "", "r", "i":
        ours, theirs = (getattr(a, f"__{form}{name}__")(other) for a in (x, host))
        same(ours, theirs)
        assert (ours is x) == (form == "i")


def test_matrix_product_and_numpy_on_the_left() -> None:
    x, host = pair(2, 2, dtype=np.float32)
    same(host @ x, host @ host)
    same(host / (x + 2), host / (host + 2))
    same(np.float32(2) < x, host > 2)
    same([[1, 0], [0, 1]] @ x, [[1, 0], [0, 1]] @ host)
    alias = x[:]
    x @= x
    same(alias, host @ host)


def test_in_place_operators_cast_and_broadcast_as_in_numpy() -> None:
    for x in pair(3):
        with pytest.raises(TypeError):
            x += 0.5
        with pytest.raises(TypeError):
            x /= 2
        with pytest.raises(ValueError):
            x += np.ones((2, 3), np.int32)
        with pytest.raises(OverflowError):
            x[0] = 2**31
        with pytest.raises(TypeError):
            x[0] = 1j
        x += np.ones(3, np.int64)
        x[0] = -2.7
        assert (x.dtype, x.tolist()) == (np.int32, [-2, 2, 3])


def test_an_operator_leaves_other_types_their_say() -> None:
    class Other:
        __array_ufunc__ = None

        def __radd__(self, x: object) -> str:
            return "theirs"

    x, _ = pair(2)
    assert x + Other() == "theirs"
    with pytest.raises(TypeError):
        x * "a"


def test_conversions_to_python() -> None:
    x, host = pair(2, 3)
    assert (len(x), x.ndim, x.size, x.nbytes, x.T.strides) == (2, 2, 6, 24, host.T.strides)
    assert [row.tolist() for row in x] == host.tolist()
    assert (x.item(4), x.item(1, 2), int(x[1, 0]), complex(x[0, 1])) == (4, 5, 3, 1)
    assert ("abcdef"[x[1, 1]], f"{x[1, 2] / 2:.2f}", f"{x[0]}") == ("e", "2.50", "[0 1 2]")
    assert 5 in x and 6 not in x and x[0, 1] and not x[0, 0]
    for convert, error in (bool, ValueError), (float, TypeError), (xp.ndarray.item, ValueError):
        with pytest.raises(error):
            convert(x)
    for convert in len, iter, range:
        with pytest.raises(TypeError):
            convert(xp.asarray(1.0))


@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (2000,), (8, 7, 30), (2, 1000)])
def test_printing_is_numpys(shape: tuple[int, ...]) -> None:
    x, host = pair(*shape, dtype=np.float32)
    assert (repr(x), str(x)) == (repr(host), str(host))


def test_methods_take_numpys_arguments() -> None:
    programs: list[Program] = [
        lambda a: a.sum(0),
        lambda a: a.max(axis=1, keepdims=True),
        lambda a: a.mean(),
        lambda a: a.dot(a.mT),
        lambda a: a.clip(1, 4),
        lambda a: a.cumsum(1),
        lambda a: a.compress([False, True], 0),
        lambda a: a.T.ravel("K"),
        lambda a: a.flatten("F"),
        lambda a: a.transpose(1, 0)[None].squeeze(),
        lambda a: a.astype(np.uint8),
        lambda a: (a[:, ::-1].sort(), a)[1],
    ]
    for program in programs:
        same(*map(program, pair(2, 3, dtype=np.float32)))


def test_updates_in_a_loop_reuse_the_buffer() -> None:
    size = 1 << 16
    x, device = xp.asarray(np.zeros(size, np.float32)), xp.default_device()
    tail = x[1:]

    def peak(steps: int) -> int:
        most = 0
        for step in range(steps):
            x[step] = step
            x.__iadd__(1)
            tail.__imul__(1)
            xp.eval(x)
            stats = device.stats()
            most = max(most, stats["bytes_live"])
        return most

    before = device.stats()["bytes_live"]
    peak(5)
    created = device.stats()["buffers_created"]
    assert peak(100) - before < x.nbytes
    assert device.stats()["buffers_created"] - created < 10
    assert x[:2].tolist() == [100, 100]
