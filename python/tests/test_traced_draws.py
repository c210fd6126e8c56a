"""A function that is traced once and run many times draws what plain calls of it would."""

import copy
import pickle

import numpy as np
import pytest
import wgarray as xp
from wgarray.random import Sobol, default_rng

ZEROS = np.zeros((3, 2), np.float32)


def looped(f):
    """What `vmap(f)` means."""
    return lambda xs: xp.stack([f(x) for x in xs])


def logged(f):
    """`looped(f)`, as a loop on the device."""

    def body(i, xs):
        xs[i] = f(xs[i])
        return xs

    return lambda xs: xp.fori_loop(0, len(xs), body, xs)


def uniform(rng):
    return lambda x: x + rng.random(x.shape, np.float32)


@pytest.mark.parametrize("is_jitted", [False, True])
@pytest.mark.parametrize("outer", [xp.vmap, logged])
@pytest.mark.parametrize("inner", [xp.vmap, logged])
def test_nested_transformations_draw_as_plain_loops_do(is_jitted, outer, inner):
    def results(transform):
        rng = default_rng(7)
        f = transform(uniform(rng))
        return [f(xp.asarray(ZEROS)).tolist() for _ in range(2)], rng.bit_generator.draws

    wrap = xp.jit if is_jitted else lambda f: f
    assert results(lambda f: wrap(outer(inner(f)))) == results(lambda f: looped(looped(f)))


@pytest.mark.parametrize(
    "sample",
    [
        lambda rng: rng.integers(1000, size=3),
        lambda rng: rng.permutation(6),
        lambda rng: rng.choice(4, 5, p=[0.125, 0.125, 0.25, 0.5]),
        lambda rng: Sobol(2, rng=rng).random(2),
        lambda rng: default_rng(3).integers(1000, size=3),
        lambda rng: copy.deepcopy(rng).integers(1000, size=3),
    ],
)
def test_vmap_samples_as_a_plain_loop_does(sample):
    first, second = default_rng(1), default_rng(1)
    found = xp.vmap(lambda _: sample(first))(ZEROS)
    assert found.tolist() == looped(lambda _: sample(second))(ZEROS).tolist()


@pytest.mark.parametrize("transform", [xp.vmap, logged, lambda f: looped(xp.jit(f))])
@pytest.mark.parametrize("source", [default_rng, xp.random.RandomState, lambda: xp.random])
def test_an_unseeded_generator_never_repeats(transform, source):
    f = transform(lambda x: x + source().random(2).astype(x.dtype))
    rows = [tuple(row) for _ in range(2) for row in f(xp.asarray(ZEROS)).tolist()]
    assert len(set(rows)) == len(rows)


def test_each_step_of_a_while_loop_draws_afresh():
    rng, plain = default_rng(2), default_rng(2)

    def step(state):
        return state[0] + 1, rng.random(2, np.float32)

    _, last = xp.while_loop(lambda s: s[0] < 3, step, (np.int32(0), ZEROS[0]))
    assert last.tolist() == [plain.random(2, np.float32) for _ in range(3)][-1].tolist()


def test_what_cannot_be_repeated_is_refused():
    rng, points = xp.random.RandomState(5), Sobol(2, rng=0)
    with pytest.raises(ValueError, match="new generator"):
        xp.vmap(lambda x: rng.seed(0) or x + rng.rand())(ZEROS)
    with pytest.raises(TypeError, match="pass the points"):
        xp.jit(lambda x: x + points.random(3))(ZEROS)
    with pytest.raises(ValueError, match="cannot read the state"):
        xp.jit(lambda x: x + rng.rand() * rng.bit_generator.draws)(ZEROS)
    assert rng.rand(2).tolist() == xp.random.RandomState(5).rand(2).tolist()


def test_a_pickle_has_the_seed_and_the_count():
    rng = default_rng(9)
    rng.random()
    assert rng.bit_generator.__getstate__() == {"seed": 9, "draws": 1}
    assert pickle.loads(pickle.dumps(rng)).random(2).tolist() == rng.random(2).tolist()
