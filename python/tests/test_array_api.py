"""Holds the namespace to the Array API standard, with array-api-strict as its reference."""

import inspect
import itertools
import math
import operator
from enum import Enum
from inspect import Parameter

import array_api_strict as strict
import numpy as np
import pytest
import wgarray as xp
from wgarray import _calls, _core

DTYPES = list(strict.__array_namespace_info__().dtypes())
NUMERIC = [name for name in DTYPES if name != "bool"]


def functions(module):
    members = inspect.getmembers(module, inspect.isfunction)
    public = getattr(module, "__all__", ())
    return {name: f for name, f in members if name in public and "strict_flags" not in name}


STANDARD = [
    pytest.param(ours, name, function, id=f"{ours.__name__}.{name}")
    for ours, theirs in [(xp, strict), (xp.linalg, strict.linalg), (xp.fft, strict.fft)]
    for name, function in functions(theirs).items()
]
ELEMENTWISE = {
    name: len(inspect.signature(function).parameters)
    for name, function in functions(strict).items()
    if function.__module__.endswith("_elementwise_functions") and name != "clip"
}


@pytest.fixture(autouse=True)
def latest_standard():
    with strict.ArrayAPIStrictFlags(api_version=xp.__array_api_version__):
        yield


def name_of(dtype):
    return str(dtype).rpartition(".")[2]


@pytest.mark.parametrize(("module", "name", "reference"), STANDARD)
def test_signature_accepts_every_standard_call(module, name, reference):
    ours = inspect.signature(getattr(module, name)).parameters
    for place, theirs in enumerate(inspect.signature(reference).parameters.values()):
        if theirs.kind == Parameter.KEYWORD_ONLY:
            own = ours[theirs.name]
            assert own.kind in (Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
        else:
            own = list(ours.values())[place]
            assert own.kind in (theirs.kind, Parameter.POSITIONAL_OR_KEYWORD)
            assert own.name == theirs.name or theirs.kind != Parameter.POSITIONAL_OR_KEYWORD
        if theirs.default is not Parameter.empty and not isinstance(theirs.default, Enum):
            assert own.default == theirs.default


def test_constants():
    assert (xp.e, xp.pi, xp.inf, xp.newaxis) == (math.e, math.pi, math.inf, None)
    assert math.isnan(xp.nan)
    assert all(xp.zeros(1, dtype=getattr(xp, name)).dtype == name for name in DTYPES)
    assert xp.zeros(1).__array_namespace__(api_version="2025.12") is xp


def test_inspection_tells_the_truth(dtype_mode):
    info = xp.__array_namespace_info__()
    x = xp.asarray([1.0])
    assert info.default_dtypes(device=x.device) == {
        "real floating": x.dtype,
        "complex floating": xp.asarray(1j).dtype,
        "integral": xp.arange(1).dtype,
        "indexing": xp.argsort(x).dtype,
    }
    assert x.dtype == ("float64" if dtype_mode == "numpy" else "float32")
    assert info.devices() == (info.default_device(),) == (x.device,)
    assert sorted(info.dtypes()) == sorted(DTYPES)
    assert list(info.dtypes(kind=("bool", "real floating"))) == ["bool", "float32", "float64"]
    most = info.capabilities()["max dimensions"]
    assert xp.zeros((1,) * most).ndim == most
    with pytest.raises(ValueError, match="32"):
        xp.zeros((1,) * (most + 1))


@pytest.mark.parametrize("name", NUMERIC)
def test_limits_are_python_numbers(name):
    function = "iinfo" if "int" in name else "finfo"
    ours = getattr(xp, function)(xp.zeros(1, dtype=name))
    for field, expected in vars(getattr(strict, function)(getattr(strict, name))).items():
        value = getattr(ours, field)
        if field == "dtype":
            assert value == name_of(expected)
        else:
            assert (value, type(value)) == (expected, type(expected))


def standard_results(function, operands):
    """For each choice of operands that the standard allows, our result and the reference's."""
    for choice in operands:

        def call(module, choice=choice):
            made = [module.ones(2, dtype=getattr(module, x)) if x in DTYPES else x for x in choice]
            return function(module, *made)

        try:
            expected = call(strict)
            if all(x in DTYPES for x in choice):
                strict.result_type(*(getattr(strict, x) for x in choice))
        except (TypeError, ValueError):
            continue
        yield choice, call(xp), expected


PAIRS = [
    pair
    for pair in itertools.product([*DTYPES, True, 1, 1.0, 1j], repeat=2)
    if any(x in DTYPES for x in pair)
]
OTHER_BINARY = {
    "where": lambda xp, a, b: xp.where(xp.asarray(True), a, b),
    "concat": lambda xp, a, b: xp.concat([a[:], b[:]]),
    "stack": lambda xp, a, b: xp.stack([a[:], b[:]]),
    "matmul": lambda xp, a, b: xp.matmul(a[:], b[:]),
    "vecdot": lambda xp, a, b: xp.vecdot(a[:], b[:]),
    "tensordot": lambda xp, a, b: xp.tensordot(a[:], b[:], axes=1),
    "outer": lambda xp, a, b: xp.linalg.outer(a[:], b[:]),
    "isin": lambda xp, a, b: xp.isin(a, b),
    "result_type": lambda xp, a, b: xp.zeros(1, dtype=xp.result_type(a, b)),
}


@pytest.mark.parametrize("name", [*ELEMENTWISE, *OTHER_BINARY])
def test_promotion(name, dtype_mode):
    function = OTHER_BINARY.get(name, lambda xp, *operands: getattr(xp, name)(*operands))
    operands = [(x,) for x in DTYPES] if ELEMENTWISE.get(name) == 1 else PAIRS
    results = list(standard_results(function, operands))
    assert results
    for choice, ours, theirs in results:
        assert (ours.dtype, ours.shape) == (name_of(theirs.dtype), theirs.shape), choice


@pytest.mark.parametrize("name", ["sum", "prod", "cumulative_sum", "cumulative_prod"])
def test_totals_have_at_least_the_default_width(name, dtype_mode):
    for dtype in map(np.dtype, NUMERIC):
        width = max(dtype.itemsize, 8 if dtype_mode == "numpy" else 4)
        expected = f"{dtype.kind}{width}" if dtype.kind in "iu" else dtype
        assert getattr(xp, name)(xp.ones(2, dtype=dtype)).dtype == expected
        assert getattr(xp, name)(xp.ones(2, dtype="i1"), dtype=dtype).dtype == dtype


def test_integers_give_the_default_float(dtype_mode):
    for function in (xp.mean, xp.std, xp.median, xp.cov, xp.gradient, xp.linalg.norm, xp.sinc):
        for dtype in xp.int32, xp.int64:
            assert function(xp.ones(3, dtype=dtype)).dtype == xp.ones(1).dtype


def test_tuples_have_the_standard_fields():
    for path in [
        "unique_all",
        "unique_counts",
        "unique_inverse",
        "eig",
        "eigh",
        "qr",
        "slogdet",
        "svd",
    ]:
        ours, theirs = (
            getattr(module if "unique" in path else module.linalg, path)(module.eye(2))
            for module in (xp, strict)
        )
        assert ours._fields == theirs._fields
        assert [x.shape for x in ours] == [x.shape for x in theirs]


SPECIAL = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0]


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", [name for name in ELEMENTWISE if "bitwise" not in name])
def test_special_values(name, dtype):
    operands = np.meshgrid(*[np.array(SPECIAL, dtype)] * ELEMENTWISE[name])
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(*operands)
    ours = np.asarray(getattr(xp, name)(*map(xp.asarray, operands)))
    np.testing.assert_allclose(ours, expected, rtol=8 * np.finfo(dtype).eps)
    # The standard leaves open which of two equal zeros is the larger, and the sign of `sign(-0)`.
    if name not in ("maximum", "minimum", "sign"):
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(ours[zeros]), np.signbit(expected[zeros]))


# The rows that no public function has the name of, and where each stands.
RENAMED = {
    "assign": "ndarray.__setitem__",
    "csr_diagonal": "sparse.csr_array.diagonal",
    "csr_from_arrays": "sparse.csr_array",
    "csr_from_dense": "sparse.csr_array",
    "csr_from_triplets": "sparse.csr_array",
    "csr_matmul": "sparse.csr_array.__matmul__",
    "csr_scale": "sparse.csr_array.__mul__",
    "csr_to_dense": "sparse.csr_array.toarray",
    "csr_transpose": "sparse.csr_array.transpose",
    "dynamic_assign": "dynamic_update_slice_in_dim",
    "lfilter_with_state": "signal.lfilter",
    "ndimage_convolve": "ndimage.convolve",
    "ndimage_correlate": "ndimage.correlate",
    "random_beta": "random.Generator.beta",
    "random_gamma": "random.Generator.gamma",
    "repeat_by": "repeat",
    "slice": "ndarray.__getitem__",
    "sobol": "random.Sobol",
}


def test_every_row_of_the_table_is_public():
    modules = xp, xp.linalg, xp.fft, xp.special, xp.signal, xp.ndimage, xp.nn
    public = {name for space in (*modules, xp.random.Generator, xp.ndarray) for name in dir(space)}
    rows = {name[1:] for name, row in vars(_calls).items() if isinstance(row, _core.Operation)}
    assert rows - public == set(RENAMED)
    for path in RENAMED.values():
        assert callable(operator.attrgetter(path)(xp))
