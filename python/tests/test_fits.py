"""`lstsq`, `pinv` and `polyfit` give NumPy's answer on the same data."""

import numpy as np
import pytest
import wgarray as xp
from numpy.testing import assert_allclose

YEARS = np.arange(2000, 2021, dtype=np.int32)
NOISE = np.random.default_rng(0).normal(size=21).astype(np.float32)


@pytest.fixture(params=["gpu", "numpy"], autouse=True)
def policy(request):
    previous = xp.set_dtypes(request.param)
    yield request.param
    xp.set_dtypes(previous)


@pytest.mark.parametrize(
    "a",
    [
        np.vander(YEARS, 2).astype(np.float32),
        np.vander(YEARS, 2).astype(np.int32),
        np.c_[YEARS + 2**24, 2**24 - YEARS].astype(np.int32),
        [[1, 1e5 + year / 7] for year in range(21)],
        np.c_[YEARS, YEARS, YEARS**0].astype(np.float32),
    ],
)
def test_integers_and_lists_are_not_rounded(a, policy):
    dtype = np.float32 if policy == "gpu" else np.result_type(np.asarray(a), NOISE)
    ours, theirs = xp.linalg.lstsq(a, NOISE), np.linalg.lstsq(a, NOISE)
    assert ours[0].dtype == ours[1].dtype == ours[3].dtype == dtype
    for got, want in zip(ours[:3], theirs[:3], strict=True):
        assert_allclose(np.asarray(got), want, rtol=1e-5)
    want = np.linalg.pinv(np.float64(a))
    assert_allclose(np.asarray(xp.linalg.pinv(a)), want, rtol=1e-5, atol=1e-6 * abs(want).max())


@pytest.mark.parametrize("options", [{}, {"rtol": 1e-9}, {"rcond": 1e-3}])
def test_pinv_has_numpys_cutoffs(options):
    a = np.diag(np.float32([1, 1e-5, 1e-8, 1e-12, 1e-20]))
    got = xp.linalg.pinv(a, **options)
    assert_allclose(np.asarray(got), np.linalg.pinv(a, **options), rtol=1e-6)


def test_stacked_right_sides_keep_their_residuals_apart():
    a, b = np.vander(YEARS[:6], 2).astype(np.float32), NOISE[:18].reshape(3, 6, 1) * [1, 2]
    residuals = np.asarray(xp.linalg.lstsq(a, b)[1])
    assert_allclose(residuals, [np.linalg.lstsq(a, sides)[1] for sides in b], rtol=1e-6)
    assert xp.linalg.lstsq(a * 0, b)[1].shape == (3, 0)


@pytest.mark.parametrize(
    ("x", "degree", "options"),
    [
        (YEARS, 3, {}),
        (YEARS, 2, {"w": abs(NOISE)}),
        (YEARS.astype(np.float32), 1, {}),
        (YEARS.astype(np.float32), 2, {"rcond": 1e-12}),
        ((YEARS + 1_700_000_000).tolist(), 1, {}),
    ],
)
def test_polyfit(x, degree, options, policy):
    fit = xp.polyfit(x, NOISE, degree, **options)
    assert fit.dtype == (np.float32 if policy == "gpu" else np.float64)
    assert_allclose(np.asarray(fit), np.polyfit(x, NOISE, degree, **options), rtol=1e-5)


def test_polyfit_of_float16_has_the_cutoff_of_float32():
    fit = xp.polyfit(YEARS.astype(np.float16), (YEARS / 2 - 993).astype(np.float16), 1)
    assert_allclose(np.asarray(fit), [0.5, -993], rtol=1e-6)


def test_polyfit_warns_where_numpy_does():
    fits = []
    for module in (xp, np):
        with pytest.warns(np.exceptions.RankWarning):
            fits.append(np.asarray(module.polyfit(YEARS.astype(np.float32), NOISE, 3)))
    assert_allclose(*fits, rtol=1e-5)
