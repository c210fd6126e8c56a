"""The two policies for dtypes, sums that overflow, and numbers that must not be rounded."""

import itertools
import os
import subprocess
import sys
from typing import Any

import numpy as np
import pytest
import wgarray as xp

DTYPES = [np.dtype(code) for code in "?bhilBHILefdFD"]
# float32 has steps of 128 here.
TIMES = [1_700_000_000 + 10 * n for n in range(10)]
gpu_dtypes = pytest.mark.usefixtures("gpu_dtypes")


def names(m: Any) -> dict[str, Any]:
    return {
        "m": m,
        "np": np,
        "f32": lambda x: m.asarray(np.float32(x)),
        "f64": lambda x: m.asarray(np.float64(x)),
        "i32": lambda x: m.asarray(np.int32(x)),
        "stamps": m.asarray(np.int32(TIMES)),
        "times": [float(time) for time in TIMES],
        "ramp": m.asarray(np.float32(range(10))),
        "tenths": m.asarray(np.float64([0.1, 0.3])),
    }


def both(code: str, **given: np.ndarray) -> list[list[np.ndarray]]:
    """The arrays that an expression gives here and in NumPy."""
    results = []
    for m in xp, np:
        result = eval(code, names(m) | {name: m.asarray(x) for name, x in given.items()})
        results.append([*map(np.asarray, result if isinstance(result, tuple) else [result])])
    return results


def test_the_defaults_are_numpys():
    assert xp.arange(100_000).sum().item() == 4_999_950_000
    assert int(xp.log(8192) / xp.log(2)) == 13
    assert xp.zeros(1).dtype == xp.random.default_rng(0).random().dtype == np.float64


def test_any_three_operands_promote_as_in_numpy():
    for operands in itertools.combinations_with_replacement([*DTYPES, True, 1, 1.0, 1j], 3):
        assert xp.result_type(*operands) == np.result_type(*operands), operands


@gpu_dtypes
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("int32", "float32", "float32"),
        ("int32", 0.5, "float32"),
        ("bool", 1, "int32"),
        ("int8", 1j, "complex64"),
        ("float16", 0.5, "float16"),
        ("int64", 0.5, "float32"),
        ("int64", "float16", "float16"),
        ("uint32", "int8", "int64"),
        ("float32", np.int64(2), "float32"),
        ("float32", np.float64(2), "float64"),
        ("float32", 10**39, "float32"),
    ],
)
def test_the_gpu_policy_is_that_of_rust(a, b, expected):
    x, y = xp.ones(1, dtype=a), xp.ones(1, dtype=b) if isinstance(b, str) else b
    assert [(x * y).dtype, (y * x).dtype, (x * y).dtype, xp.result_type(x, y)] == [expected] * 4


@gpu_dtypes
def test_uint64_beside_a_signed_integer_can_only_be_compared():
    large, negative = xp.asarray([2**63 + 1]), xp.asarray([-1])
    assert (negative < large).item()
    with pytest.raises(TypeError, match="uint64"):
        large + negative


def test_switching_dtypes_takes_effect_at_once():
    x = xp.asarray([1, 2], np.int32)

    def dtypes():
        return [y.dtype for y in (xp.asarray(1), xp.asarray([0.5]), x * 0.5, x.sum(), x.argmax())]

    assert dtypes() == ["int64", "float64", "float64", "int64", "int64"]
    assert xp.set_dtypes("gpu") == "numpy"
    try:
        assert dtypes() == ["int32", "float32", "float32", "int32", "int32"]
    finally:
        xp.set_dtypes("numpy")


MIXED = [
    "m.where(x > 1, x, y)", "m.clip(x, y, 9)", "m.concat([x, y])", "x @ y", "m.outer(x, y)",
    "m.einsum('i,i', x, y)", "m.kron(x, y)", "m.convolve(x, y)", "m.cross(x, y)",
    "m.average(x, weights=y)", "m.cov(x, y)", "m.trapezoid(x, y)", "m.gradient(x, y)",
    "m.interp(x, y, x)", "m.diff(x, prepend=y)", "m.select([x > 1], [x], y)", "m.union1d(x, y)",
    "m.histogram(x, y)", "m.histogram(x, 2, density=True)", "m.histogram2d(x, y, 2)",
    "m.polyval(x, y)", "m.linspace(x, y, 2)", "m.float_power(x, y)", "m.divmod(x, y)",
    "m.mean(x), m.std(x), m.median(x), m.quantile(x, 0.3), m.ptp(x), m.cumsum(x), m.prod(x)",
    "m.linalg.norm(x), m.fft.fft(x), m.sinc(x), m.trace(m.diag(x)), m.vander(x), m.unwrap(x)",
]  # fmt: skip


@pytest.mark.parametrize("code", MIXED)
def test_functions_give_numpys_dtypes(code):
    for a, b in itertools.product(["int32", "int64", "float32", "float64"], repeat=2):
        given = {"x": np.array([1, 2, 4], a), "y": np.array([1, 3, 4], b)}
        results = [
            eval(code, {"m": m} | {k: m.asarray(v) for k, v in given.items()}) for m in (xp, np)
        ]
        ours, theirs = ([x.dtype for x in (r if isinstance(r, tuple) else [r])] for r in results)
        assert ours == theirs, (a, b)


LISTS_BESIDE_FLOAT64 = [
    "tenths == [0.1, 0.3]", "[0.1, 0.3] - tenths", "m.maximum(tenths, [0.2, 0.2])",
    "m.where([True, False], [0.7, 0.7], tenths)", "m.clip([0.1, 0.7], tenths, 0.9)",
    "m.clip(tenths, [0.2, 0.2], None)", "tenths @ [0.1, 0.7]", "m.append(tenths, [0.7])",
    "m.asarray([tenths, [0.1, 0.7]])", "m.select([tenths > 0.2], [[0.7, 0.7]], tenths)",
    "m.average(tenths, weights=[0.1, 0.7])", "m.interp(0.2, [0.1, 0.3], tenths)",
    "m.interp(tenths, [0, 1], [0.1, 0.7])", "m.trapezoid([0.1, 0.7], tenths)",
    "m.gradient([0.1, 0.7], tenths)", "m.isin(tenths, [0.3])", "m.searchsorted([0.1, 0.3], tenths)",
    "m.polyval([0.1, 0.7], tenths)", "m.linspace([0.1, 0.7], tenths, 3)",
    "m.histogram(tenths, 2, weights=[0.1, 0.7])", "m.linalg.solve([[0.1, 0], [0, 0.7]], tenths)",
    "m.mean([0.1, 0.7], dtype=float)", "m.var([0.1, 0.7], dtype=float)",
    "m.sum([0.1, 0.7], dtype=float)", "m.nansum([0.1, 0.7], dtype=float)",
    "m.sum([16777217.0], dtype=int)", "m.cumprod([0.1, 0.7], dtype=float)",
    "m.cumsum([0.1, 0.7], out=tenths)", "m.abs([-0.1], dtype=float)",
    "m.hstack([[0.1], [0.7]], dtype=float)", "m.cov([0.1, 0.7], dtype=float)",
    "m.trace([[0.1]], dtype=float)", "m.interp(f32([1.7e9]), [1.7e9 - 1, 1.7e9 + 1], tenths)", "m.linspace([0.1], [0.7], 3, dtype=float)",
]  # fmt: skip


@pytest.mark.parametrize("code", LISTS_BESIDE_FLOAT64)
def test_a_list_keeps_64_bits_beside_float64(code, dtype_mode):
    for ours, theirs in zip(*both(code), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-14)


TIME_STAMPS = [
    f"m.{call}".replace("TIMES", times)
    for times in ["times", "stamps"]
    for call in [
        "interp(1700000015.0, TIMES, ramp)", "interp([1700000015.5], TIMES, ramp)",
        "interp(stamps + 5, TIMES, ramp)", "trapezoid(ramp, TIMES)", "gradient(ramp, TIMES)",
        "gradient(TIMES)", "diff(TIMES)", "ediff1d(TIMES)", "ptp(TIMES)", "histogram(TIMES, 3)",
        "histogram(TIMES, [1700000000.0, 1700000050.0, 1700000100.0])",
        "histogram(TIMES, 3, density=True)", "histogram2d(TIMES, ramp, 3)",
        "searchsorted(TIMES, [1700000025.0])", "searchsorted(TIMES, 1700000025.0)",
        "digitize([1700000025.0], TIMES)", "isin(TIMES, [1700000020.0])",
        "isin(TIMES, 1700000020.0)", "less(TIMES, [1700000025.0])", "less(TIMES, 1700000025.0)",
        "isclose(1700000020.0, TIMES, 0, 1)", "array_equal(TIMES, times[::-1])",
        "setdiff1d(stamps, [1700000020.0])", "subtract(TIMES, [1700000000.5])",
        "intersect1d(TIMES, [1700000020.0, 1700000025.0])", "union1d(times, [1.5])", "unique(TIMES)",
        "argmax(TIMES)", "argsort(TIMES[::-1])", "searchsorted(TIMES, f32([1.7e9]), 'right')",
    ]
]  # fmt: skip


@pytest.mark.parametrize("code", TIME_STAMPS)
def test_times_are_not_rounded_before_they_are_compared_or_subtracted(code, dtype_mode):
    for ours, theirs in zip(*both(code), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-9 if abs(theirs).max() > 1e9 else 1e-6)


@gpu_dtypes
def test_a_list_is_rounded_as_the_floats_beside_it_were():
    x = xp.asarray([0.1, 0.2])
    assert (x == [0.1, 0.2]).all() and xp.isin(x, [0.1, 0.2]).all()
    results = xp.diff([0.1, 0.3]), xp.trapezoid(x, [0.1, 0.3]), xp.interp(0.15, [0.1, 0.3], x)
    assert [y.dtype for y in results] == [np.float32] * 3


OVERFLOWS = [
    "x.sum()", "m.nansum(x)", "x.sum(where=x > 0)", "x[:1].sum(initial=2**30)", "m.add.reduce(x)",
    "x.cumsum()", "m.add.accumulate(x)", "m.trace(m.diag(x))", "m.segment_sum(x, [0, 0, 0], 1)",
    "m.histogram(x, 1, weights=x)[0]", "x.sum(out=x[0, ...])",
]  # fmt: skip


@gpu_dtypes
@pytest.mark.parametrize("code", OVERFLOWS)
def test_a_sum_that_does_not_fit_is_an_error_at_the_read(code):
    total = eval(code, {"m": xp, "x": xp.full(3, 2**30)})
    with pytest.raises(OverflowError, match="int64"):
        total.tolist()


@pytest.mark.parametrize(
    "code",
    [
        "x.sum(dtype='int32')", "x.cumsum(dtype='int32')", "x.sum(dtype='int64')",
        "x.sum(out=m.zeros((), 'int64'))", "x.cumsum(out=m.zeros(3, 'int64'))",
        "x[:2].cumprod(out=m.zeros(2, 'int64'))", "m.add.accumulate(x, out=m.zeros(3, 'int64'))",
        "m.add.reduce(x, out=m.zeros((), 'int64'))", "(x > 0).cumsum(out=m.zeros(3, 'uint32'))",
        "m.einsum('i,i', x, x, out=m.zeros((), 'int64'))", "m.einsum('i->', x)",
        "f32([1e8, 1, 1]).cumsum(out=m.zeros(3, 'float64'))",
        "f32([1e8, 1, 0]).mean(out=m.zeros((), 'float64'))",
    ],
)  # fmt: skip
def test_a_dtype_or_an_output_decides_the_width_of_a_sum(code, dtype_mode):
    [ours], [theirs] = both(code, x=np.full(3, 2**30, np.int32))
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    ("name", "x", "index", "values"),
    [
        ("maximum", np.uint8([5, 5]), [0, 1], np.int32([-1, 9])),
        ("minimum", np.int8([5, 5]), [0, 1], np.int32([300, -9])),
        ("subtract", np.int32([5, -5]), [0, 1], np.float32([1.5, 1.5])),
        ("subtract", np.int64([5]), [0, 0], np.uint8([1, 200])),
        ("add", np.int32([5]), [0, 0], 1.0),
        ("add", np.int32([-5]), [0], 0.5),
        ("add", np.float32([1]), [0], np.float64([-1 + 2**-40])),
        ("add", np.uint8([200]), [0, 0], np.int32([100, -1])),
    ],
)
def test_at_operates_before_it_casts(name, x, index, values, dtype_mode):
    ours, theirs = xp.asarray(x), x.copy()
    getattr(xp, name).at(ours, index, values)
    getattr(np, name).at(theirs, index, values)
    np.testing.assert_array_equal(ours.get(), theirs, strict=True)


def test_at_refuses_fractions_that_numpy_would_truncate_one_by_one():
    x = xp.zeros(1, np.int32)
    with pytest.raises(TypeError, match="several fractions"):
        xp.add.at(x, [0, 0], 0.5)
    assert x.tolist() == [0]


def test_emulated_float64_warns_once_at_the_callers_line():
    program = """import wgarray as xp
large = xp.ones(10**6)
xp.ones(100).sum(), large.astype("float32").sum()
large.sum()
large * 2
"""
    command = [sys.executable, "-W", "always", "-c", program]
    environment = os.environ | {"WGARRAY_LIMITS": "webgpu"}
    warned = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    (line,) = [line for line in warned.stderr.splitlines() if "Warning" in line]
    assert line.startswith("<string>:4: RuntimeWarning") and 'set_dtypes("gpu")' in line


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_a_loops_numbers_take_the_dtype_of_an_array_as_in_a_plain_loop(dtype, dtype_mode):
    def body(i, state):
        t, total, x = state
        step = i + t if dtype == "int8" else i * 0.25 + t
        return (
            t + (1 if dtype == "int8" else 0.5),
            total + x.max(),
            xp.where(x < i + 9, x + step, t),
        )

    expected = start = 0, 0, xp.asarray([1, 20], dtype)
    for i in range(1, 4):
        expected = body(i, expected)
    t, *arrays = xp.fori_loop(1, 4, body, start)
    assert t == expected[0] and type(t) is xp.ndarray
    for ours, theirs in zip(arrays, expected[1:], strict=True):
        np.testing.assert_array_equal(ours.get(), theirs.get(), strict=True)


def test_arithmetic_on_a_loops_index_does_not_wrap():
    assert xp.fori_loop(0, 3, lambda i, _: i * 2**30 * 4, 0).item() == 2**33


def test_a_loops_numbers_are_right_or_refused(dtype_mode):
    assert xp.fori_loop(0, 4, lambda i, total: total + ((i > 1) + (i > 0)), 0).item() == 5
    small = xp.zeros(2, np.uint8)
    assert xp.fori_loop(254, 256, lambda i, _: small + i, small).tolist() == [255, 255]
    with pytest.raises(OverflowError, match="uint8"):
        xp.fori_loop(255, 257, lambda i, _: small + i, small).tolist()
    with pytest.raises(ValueError, match="negative integer powers"):
        xp.fori_loop(0, 4, lambda i, total: total + 2**-i, 0.0).item()


def test_a_traced_float_is_compared_with_integers_exactly(dtype_mode):
    stamps = xp.asarray(TIMES, np.int32)
    places = xp.jit(lambda t: (xp.searchsorted(stamps, t), (stamps < t).sum()))(TIMES[0] + 0.5)
    assert [place.item() for place in places] == [1, 1]


@pytest.mark.parametrize("name", ["gelu", "silu", "layer_norm", "rms_norm", "softmax"])
def test_nn_gives_the_default_float_for_integers(name, dtype_mode):
    assert getattr(xp.nn, name)(xp.arange(3)).dtype == xp.ones(1).dtype
