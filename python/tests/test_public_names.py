"""The package shows only its own names, and takes arguments in NumPy's and SciPy's order."""

import inspect
import pickle
from inspect import Parameter

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import wgarray as xp

MODULES = [xp.fft, xp.linalg, xp.ndimage, xp.nn, xp.random, xp.signal, xp.sparse, xp.special]


@pytest.mark.parametrize("module", MODULES)
def test_a_module_lists_only_its_public_names(module):
    assert dir(module) == sorted(module.__all__)
    assert all(hasattr(module, name) for name in dir(module))


def test_testing_has_only_numpys_assertions():
    assert "assert_allclose" in dir(xp.testing) and "importlib" not in dir(xp.testing)
    assert not hasattr(xp.testing, "assert_nonsense")


def test_a_pickled_generator_names_no_private_module():
    rng = xp.random.default_rng(1)
    saved = pickle.dumps(rng)
    assert b"wgarray._" not in saved
    assert pickle.loads(saved).random(2).tolist() == rng.random(2).tolist()


def positional(function):
    """The names of the parameters that go by position, with `None` for those that only do."""
    parameters = inspect.signature(function).parameters.values()
    return [
        None if p.kind is Parameter.POSITIONAL_ONLY else p.name
        for p in parameters
        if p.kind <= Parameter.POSITIONAL_OR_KEYWORD
    ]


@pytest.mark.parametrize(
    ("module", "original"),
    [(xp, np), (xp.fft, np.fft), (xp.linalg, np.linalg)]
    + [(xp.ndimage, scipy.ndimage), (xp.signal, scipy.signal)],
)
def test_arguments_are_in_the_original_order(module, original):
    # The standard names the bounds of `clip`.
    shared = set(dir(module)) & set(original.__all__) - {"clip"}
    functions = [name for name in shared if inspect.isfunction(getattr(module, name))]
    assert functions
    for name in functions:
        pairs = zip(*(positional(getattr(m, name)) for m in (module, original)), strict=False)
        assert all(None in pair or pair[0] == pair[1] for pair in pairs), name
