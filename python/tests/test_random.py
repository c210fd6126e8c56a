"""`wgarray.random`: Rust's draws, under NumPy's names and with its distributions."""

import pickle

import numpy as np
import pytest
import wgarray
from scipy import stats
from wgarray.random import Sobol, default_rng


def test_the_draws_are_those_of_rust():
    # The known answers of Philox, which tests/api/random.rs holds `Rng` to.
    words = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert default_rng(0).integers(2**32, size=4, dtype="uint32").tolist() == words
    assert default_rng(0).random(4, "float32").tolist() == [(word >> 8) / 2**24 for word in words]


def test_each_draw_that_succeeds_is_counted():
    rng, skipped = default_rng(2**64 - 1), default_rng(2**64 - 1)
    first = rng.random(4)
    with pytest.raises(ValueError):
        rng.integers(3, 3)
    skipped.bit_generator.draws = 1
    restored = pickle.loads(pickle.dumps(rng))
    second = rng.random(4).tolist()
    assert second == skipped.random(4).tolist() == restored.random(4).tolist() != first.tolist()


def test_seeds_of_every_kind():
    seeds = [None, None, 2**70, [1, 2], np.random.SeedSequence(5), np.int8(3)]
    generators = [*map(default_rng, seeds), *default_rng(3).spawn(2)]
    assert len({rng.bit_generator.seed for rng in generators}) == len(generators)
    assert default_rng([1, 2]).bit_generator.seed == generators[3].bit_generator.seed
    assert default_rng(generators[0]) is generators[0]


def test_the_older_functions_share_a_generator():
    wgarray.random.seed(4)
    rng = default_rng(4)
    assert wgarray.random.rand(2, 2).tolist() == rng.random((2, 2)).tolist()
    assert wgarray.random.randn(4).tolist() == rng.standard_normal(4).tolist()
    assert wgarray.random.randint(9, size=4).tolist() == rng.integers(0, 9, 4).tolist()


@pytest.mark.parametrize(
    "draw",
    [
        "uniform(-2, [3, 5], (n, 2))",
        "normal([1, -9], 3, (n, 2))",
        "multivariate_normal([1, 2], [[2, -1], [-1, 3]], n) @ [1.0, 2.0]",
        "lognormal(1, 0.5, n)",
        "exponential(3, n)",
        "gamma(2, 3, n)",
        "standard_gamma(0.5, n)",
        "beta(2, 5, n)",
        "chisquare(3, n)",
        "standard_t(3, n)",
        "dirichlet([0.5, 2, 3], n)",
        "integers(-2, 3, n, endpoint=True)",
        "integers(2, size=n, dtype=bool)",
        "poisson(4, n)",
        "binomial(10, 0.3, n)",
        "choice(3, n, p=[0.1, 0.2, 0.7])",
        "choice([[1, 2], [5, 7]], n, axis=1).T",
    ],
)
def test_a_draw_has_numpys_distribution(draw, dtype_mode):
    ours, theirs = (
        np.asarray(eval(f"rng.{draw}", {"rng": rng, "n": 4000}))
        for rng in (default_rng(1), np.random.default_rng(1))
    )
    assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
    assert ours.itemsize == min(theirs.itemsize, 4 if dtype_mode == "gpu" else 8)
    fit = stats.ks_2samp(ours.astype(float), theirs.astype(float), method="asymp")
    assert np.min(fit.pvalue) > 1e-3


def test_shapes_and_dtypes_follow_the_parameters():
    rng, out = default_rng(0), wgarray.zeros((2, 4))
    assert rng.normal().shape == ()
    wide = rng.normal(np.zeros((2, 1)), [1, 2, 3])
    assert (wide.shape, wide.dtype) == ((2, 3), np.float64)
    assert rng.categorical(out).shape == (2,)
    assert rng.bernoulli(1, 3).tolist() == [True] * 3
    default_rng(0).random(out=out[1])
    assert out.tolist() == [[0] * 4, default_rng(0).random(4).tolist()]


def test_orders():
    rng, rows = default_rng(0), np.arange(20, dtype=np.int32).reshape(10, 2)
    order = rng.permutation(10).tolist()
    assert order != sorted(order) == list(range(10))
    shuffled = wgarray.asarray(rows)
    default_rng(0).shuffle(shuffled)
    assert shuffled.tolist() == rows[order].tolist()
    columns = np.asarray(rng.permuted(rows, axis=0))
    assert np.array_equal(np.sort(columns, 0), rows) and (np.diff(columns) != 1).any()
    assert sorted(rng.choice(10, 10, replace=False).tolist()) == list(range(10))


@pytest.mark.parametrize(
    ("draw", "error"),
    [
        ("normal(0, -1)", ValueError),
        ("normal([1, 2], 1, 3)", ValueError),
        ("normal([[1], [2]], 1, 3)", ValueError),
        ("uniform(1, 0)", ValueError),
        ("uniform([0, 1], [1, 0])", ValueError),
        ("exponential([1, -1])", ValueError),
        ("chisquare(0)", ValueError),
        ("standard_t([1, 0])", ValueError),
        ("dirichlet([1, -0.5])", ValueError),
        ("random(-1)", ValueError),
        ("random(2.0)", TypeError),
        ("random(2, 'int32')", TypeError),
        ("integers(300, dtype='uint8')", ValueError),
        ("gamma(-1)", ValueError),
        ("choice(2, 3, replace=False)", ValueError),
        ("choice(2, p=[1, 2])", ValueError),
        ("choice(3, p=[0.3333] * 3)", ValueError),
        ("choice(2, p=[1.5, -0.5])", ValueError),
        ("choice(2, p=[float('nan'), 1])", ValueError),
        ("multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid='raise')", ValueError),
    ],
)
def test_a_mistake_raises_what_numpy_does(draw, error):
    for rng in (np.random.default_rng(), default_rng()):
        with pytest.raises(error):
            eval(f"rng.{draw}", {"rng": rng})


@pytest.mark.parametrize(
    ("low", "high"), [(1000, 1001), (-1001, -1000), (2**23, 2**23 + 1), ([0, 1e5], [1, 1e5 + 1])]
)
def test_uniform_moves_only_the_draws_that_round_up_to_high(low, high, gpu_dtypes):
    drawn = default_rng(0).uniform(low, high, (100_000, 2)).get()
    low, high = np.float32(low), np.float32(high)
    plain = default_rng(0).random((100_000, 2)).get() + low
    assert (plain == high).any()
    np.testing.assert_array_equal(drawn, np.minimum(plain, np.nextafter(high, low)))


def test_uniform_allows_equal_bounds_and_has_a_derivative():
    assert default_rng(0).uniform(2, 2, 2).tolist() == [2, 2]
    slope = wgarray.grad(lambda high: default_rng(0).uniform(0, high))(3.0)
    assert slope == default_rng(0).random()


@pytest.mark.parametrize(
    ("draw", "valid", "invalid"),
    [
        (lambda rng, p: rng.choice(3, 4, p=p), [1 / 3] * 3, [0.5, 0.3, 0.1]),
        (lambda rng, p: rng.choice(2, 1, False, p), [1, 0], [1, 1]),
        *(
            (lambda rng, cov: rng.multivariate_normal([0, 0], cov), [[1, 3], [3, 9]], invalid)
            for invalid in (
                [[1, 2], [2, 1]],
                [[1e-12, 2e-12], [2e-12, 1e-12]],
                [[1e4, 0], [0, -1]],
                [[1, 0.9], [0, 1]],
            )
        ),
    ],
)
def test_parameters_on_the_device_are_checked(draw, valid, invalid):
    valid, invalid, rng = wgarray.asarray(valid), wgarray.asarray(invalid), default_rng(0)
    with pytest.raises(ValueError):
        draw(rng, invalid)
    assert draw(rng, valid).tolist() == wgarray.jit(draw)(default_rng(0), valid).tolist()
    with pytest.raises(ValueError):
        wgarray.jit(draw)(rng, invalid).tolist()


@pytest.mark.parametrize(
    ("draw", "invalid"),
    [
        (lambda rng, x: rng.normal(0, x), np.float32(-1)),
        (lambda rng, x: rng.exponential(x, (3, 2)), np.int32(-1)),
        (lambda rng, x: rng.uniform(1, x), np.float32(0.5)),
        (lambda rng, x: rng.uniform(1, x), np.uint8(0)),
        (lambda rng, x: rng.uniform(0, x), np.float32("inf")),
        (lambda rng, x: rng.uniform(x, 3), np.float64("nan")),
        (lambda rng, x: rng.dirichlet(x), np.float32(-0.5)),
        (lambda rng, x: rng.chisquare(x), np.float32(0)),
        (lambda rng, x: rng.standard_t(x), np.float32(0)),
    ],
)
def test_a_bad_element_on_the_device_is_an_error_at_the_read(draw, invalid):
    valid, invalid = (np.array([2, x], invalid.dtype) for x in (2, invalid))
    on_device = draw(default_rng(0), wgarray.asarray(valid))
    assert on_device.tolist() == draw(default_rng(0), valid).tolist()
    for function in (draw, wgarray.jit(draw)):
        result = function(default_rng(0), wgarray.asarray(invalid))
        with pytest.raises(ValueError, match="must be|must not be"):
            result.tolist()


@pytest.mark.parametrize("name", ["normal", "uniform"])
def test_a_bad_number_under_jit_is_an_error_at_the_read(name):
    draw = wgarray.jit(lambda rng, x: getattr(rng, name)(0, x, 3))
    assert draw(default_rng(0), 2.0).tolist() == getattr(default_rng(0), name)(0, 2.0, 3).tolist()
    with pytest.raises(ValueError, match="negative"):
        draw(default_rng(0), -2.0).tolist()


def test_the_range_of_uniform_may_exceed_the_dtype_of_its_bounds():
    narrow = default_rng(0).uniform(np.int8([-100]), np.int8([100]), 9)
    assert narrow.tolist() == default_rng(0).uniform(-100, 100, 9).tolist()


@pytest.mark.parametrize("size", [2, 5, 40])
def test_a_singular_covariance_is_valid(size):
    rng = np.random.default_rng(0)
    for rank in [0, 1, size - 1] * 5:
        factor = rng.normal(size=(size, rank)).astype(np.float32)
        default_rng(0).multivariate_normal(np.zeros(size, np.float32), factor @ factor.T)


def test_the_check_of_a_covariance_can_be_relaxed():
    with pytest.warns(RuntimeWarning, match="semidefinite"):
        default_rng(0).multivariate_normal([0], [[-1]], check_valid="warn")
    default_rng(0).multivariate_normal([0], [[-1]], check_valid="ignore")


def test_sobol_points_go_on_where_they_stopped():
    plain = Sobol(3, scramble=False).fast_forward(4).random(4)
    assert plain.tolist() == stats.qmc.Sobol(3, scramble=False).random(8)[4:].tolist()
    points = Sobol(3, rng=5)
    halves = points.random_base2(2).tolist() + points.random(4).tolist()
    assert halves == points.reset().random(8).tolist() != Sobol(3, rng=6).random(8).tolist()
    with pytest.raises(ValueError, match="balanced"):
        points.random_base2(1)
