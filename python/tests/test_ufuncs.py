"""Promotion, the options and methods of ufuncs, and NumPy's functions on our arrays."""

import itertools
import pickle
from typing import Any

import numpy as np
import pytest
import wgarray as xp
from wgarray import _ufuncs

DTYPES = [np.dtype(code) for code in "?bhilBHILefdFD"]


def outcome(function: Any, *operands: Any) -> Any:
    """The dtype of the result, or the type of the error. Nothing runs on the device."""
    try:
        return function(*operands).dtype
    except TypeError:
        return TypeError


UFUNCS = [name for name in _ufuncs.__all__ if isinstance(getattr(np, name, None), np.ufunc)]


@pytest.mark.parametrize("name", UFUNCS)
def test_every_ufunc_promotes_as_numpys(name: str) -> None:
    theirs = getattr(np, name)
    arrays = [(xp.empty(0, dtype=dtype), np.empty(0, dtype)) for dtype in DTYPES]
    numbers = [(number, number) for number in (True, 2, 2.0, 2j, np.float32(2), np.uint8(2))]
    for operands in itertools.product(arrays + numbers, repeat=theirs.nin):
        ours, host = zip(*operands, strict=True)
        if any(isinstance(x, np.ndarray) for x in host):
            expected = outcome(theirs, *host)
            # The second call takes the short path.
            assert [outcome(getattr(xp, name), *ours) for _ in range(2)] == [expected] * 2, host


def test_a_repeated_call_gives_what_the_first_did() -> None:
    host = np.int16([-7, 3])
    x = xp.asarray(host)
    for _ in range(2):
        assert (x / np.float64(3)).tolist() == (host / 3).tolist()
        assert (np.int64(2**40) - x).tolist() == [2**40 + 7, 2**40 - 3]
        assert (x**2).tolist() == [49, 9]
        with pytest.raises(ValueError, match="negative"):
            x**-1


def test_64_bit_integers_are_not_rounded_to_float32() -> None:
    x = xp.asarray([2**40 + 1])
    assert (x.dtype, (x / 1).item(), (x + 0.5).item()) == (np.int64, 2**40 + 1, 2**40 + 1.5)
    assert (x < 10**50).item()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_numpy_arrays_keep_their_dtype_in_any_layout(dtype: Any) -> None:
    host = np.arange(12).reshape(3, 4).astype(dtype)
    for source in host.T[::-1], host.astype(dtype.newbyteorder()), host[:0], host[1, 1]:
        back = np.asarray(xp.asarray(source))
        np.testing.assert_array_equal(back, np.asarray(source, dtype), strict=True)
        assert back.flags.writeable


def test_asarray_of_lists_and_of_what_it_cannot_hold() -> None:
    x = xp.asarray([1.0, 2.0])
    assert xp.asarray([x, [3, x[0]]]).tolist() == [[1, 2], [3, 1]]
    assert xp.asarray([np.float64(1)]).dtype == np.float64
    for source, error in (["a"], TypeError), ([[1], []], ValueError), (2**70, OverflowError):
        with pytest.raises(error):
            xp.asarray(source)
    with pytest.raises(OverflowError):
        xp.asarray([300], dtype=xp.uint8)
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(np.ones(2), copy=False)


def test_out_where_and_dtype() -> None:
    def program(m: Any) -> list[Any]:
        x, out = m.asarray(np.int8([100, 2, 3])), m.zeros((2, 3), dtype=m.float32)
        assert m.add(x, x, out, dtype=m.int16) is out
        m.negative(x, out=out[1], where=[True, False, True])
        m.divide(x, 2, out=x, casting="unsafe")
        with pytest.raises(TypeError):
            m.sqrt(out, out=x)
        with pytest.raises(ValueError):
            m.abs(out, out=out[0])
        return [x.tolist(), out.tolist(), m.reciprocal(x).tolist()]

    assert program(xp) == program(np)


def test_methods_of_ufuncs() -> None:
    def program(m: Any) -> list[Any]:
        x = m.asarray(np.int32([[1, 5], [3, 2]]))
        results = [m.add.reduce(x), m.maximum.accumulate(x, 1), m.subtract.outer(x, x[0])]
        results += [m.logical_xor.reduce(x > 2, axis=None), m.multiply.accumulate(x)]
        m.add.at(x[1], [0, 0, 1], 2)
        m.minimum.at(x, ([0], [1]), [4])
        return [result.tolist() for result in [*results, x]]

    assert program(xp) == program(np)
    assert pickle.loads(pickle.dumps(xp.sin)) is xp.sin
    with pytest.raises(TypeError, match=r"no subtract\.reduce"):
        xp.subtract.reduce(xp.ones(2))


def test_numpys_functions_stay_on_the_device(monkeypatch: pytest.MonkeyPatch) -> None:
    host = np.float32([[3, 4], [1, 2]])
    programs: list[Any] = [
        np.sin,
        np.linalg.norm,
        np.add.reduce,
        lambda a: np.concatenate([a, host]),
        lambda a: np.sum(a, axis=0),
        lambda a: np.power(host, a),
        lambda a: np.fft.fft(a),
        lambda a: np.multiply(a, 2, out=a.copy()),
    ]
    x = xp.asarray(host)
    with monkeypatch.context() as patch:
        patch.delattr(xp.ndarray, "get")
        results = [program(x) for program in programs]
        assert (np.shape(x), np.ndim(x), np.iscomplexobj(x)) == ((2, 2), 2, False)
    for result, program in zip(results, programs, strict=True):
        assert isinstance(result, xp.ndarray)
        np.testing.assert_allclose(result.get(), program(host), rtol=1e-6, strict=True)


def test_what_we_lack_is_a_type_error() -> None:
    x, host = xp.ones(2), np.ones(2)
    for lacking in np.isnat, np.busday_count, np.lib.scimath.sqrt:
        with pytest.raises(TypeError, match=f"wgarray has no .*{lacking.__name__}"):
            lacking(*[x] * (2 if lacking is np.busday_count else 1))
    with pytest.raises(TypeError, match="must be a wgarray array"):
        host += x


def test_dlpack_copies_both_ways() -> None:
    host = np.arange(6, dtype=np.int16).reshape(2, 3).T
    x = xp.from_dlpack(host)
    np.testing.assert_array_equal(np.from_dlpack(x[::-1]), host[::-1], strict=True)
    with pytest.raises(BufferError):
        np.from_dlpack(x, copy=False)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_composed_functions_at_special_values(dtype: Any) -> None:
    x = np.array([0, -0.0, 0.3, -0.33, 2, -2, -4.5, np.inf, -np.inf, np.nan], dtype)
    formulas: list[Any] = [
        lambda m, x: m.fmod(x[:, None], x),
        lambda m, x: m.modf(x)[0],
        lambda m, x: m.logaddexp2(x[:, None], x),
        lambda m, x: m.sinc(x[2:4]),
    ]
    for formula in formulas:
        with np.errstate(all="ignore"):
            ours, theirs = formula(xp, xp.asarray(x)).get(), formula(np, x)
        np.testing.assert_allclose(ours, theirs, rtol=8 * np.finfo(dtype).eps, strict=True)
        if formula in formulas[:2]:
            assert (np.signbit(ours) == np.signbit(theirs))[theirs == 0].all()
