"""bfloat16 against ml_dtypes, and the functions of neural networks."""

import numpy as np
import pytest
import wgarray as xp
from ml_dtypes import bfloat16
from scipy import special

HOST = np.random.default_rng(0).normal(size=(3, 20)).astype(bfloat16)


@pytest.mark.parametrize(
    "formula",
    [
        lambda m, x: x.T[::-2],
        lambda m, x: x * 1.5 + x,
        lambda m, x: m.sqrt(abs(x)) / 3,
        lambda m, x: x + m.ones(20, "float16"),
        lambda m, x: x * m.arange(20, dtype="int8"),
        lambda m, x: x.astype("float32").astype(bfloat16),
        lambda m, x: m.where(x > 0, x, m.zeros(20, bfloat16)),
        lambda m, x: x.max(1),
        lambda m, x: x[:, :2].sum(1),
        lambda m, x: x[:, :2].mean(1),
    ],
)
def test_bfloat16_gives_what_ml_dtypes_does(formula):
    got = np.asarray(formula(xp, xp.asarray(HOST)))
    np.testing.assert_array_equal(got, formula(np, HOST), strict=True)


def test_bfloat16_is_a_float_that_can_be_saved_and_differentiated(tmp_path):
    x = xp.asarray(HOST)
    xp.save(tmp_path / "x.npy", x)
    assert xp.load(tmp_path / "x.npy").tolist() == HOST.tolist()
    assert xp.grad(lambda x: xp.sum(x * x))(x).tolist() == (2 * HOST).tolist()
    assert xp.finfo(x).eps == 2**-7
    assert xp.isdtype(x.dtype, ("bool", "real floating")) and xp.issubdtype(x.dtype, xp.floating)


def test_attention_is_its_formula_and_one_kernel():
    q = xp.asarray(host := HOST.astype("float32").T)
    scores = np.where(np.tri(20), host @ host.T / 3**0.5, -np.inf)
    got = xp.nn.attention(q, q, q, causal=True)
    assert "attention" in xp.explain(got)
    np.testing.assert_allclose(np.asarray(got), special.softmax(scores, 1) @ host, atol=1e-5)


def test_softmax_is_along_the_last_axis_as_in_jax():
    host = HOST.astype("float32")
    for name in "softmax", "log_softmax":
        got, wanted = getattr(xp.nn, name)(host), getattr(special, name)(host, -1)
        np.testing.assert_allclose(np.asarray(got), wanted, rtol=1e-5)


@pytest.mark.parametrize("host", [2**30 + np.arange(4, dtype="int32"), np.array([True, False])])
def test_softmax_subtracts_integers_before_it_rounds(host):
    for name in "softmax", "log_softmax":
        got, wanted = getattr(xp.nn, name)(host), getattr(special, name)(host.astype(float))
        np.testing.assert_allclose(np.asarray(got), wanted, rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
@pytest.mark.parametrize(("value", "count"), [(0.001, 1), (0.3, 7), (1000, 70_000)])
def test_a_masked_mean_in_16_bits_keeps_its_digits(dtype, value, count):
    x = xp.full(100_000, value, dtype)
    mean = xp.mean(x, where=xp.arange(100_000) < count)
    assert mean.dtype == dtype and mean == x[0]
