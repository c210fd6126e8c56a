"""Random arrays, under the names of `numpy.random`, and Sobol points under SciPy's."""

from __future__ import annotations

import copy

from . import _calls
from ._array import ndarray
from ._dtypes import default_float
from ._generator import Generator, Philox, Seed, full_seed

__all__ = [
    "Generator", "Philox", "RandomState", "Sobol", "beta", "binomial", "chisquare", "choice",
    "default_rng", "dirichlet", "exponential", "gamma", "lognormal", "multivariate_normal",
    "normal", "permutation", "poisson", "rand", "randint", "randn", "random", "random_sample",
    "seed", "shuffle", "standard_exponential", "standard_gamma", "standard_normal", "standard_t",
    "uniform",
]  # fmt: skip


def default_rng(seed: Seed | Philox | Generator = None) -> Generator:
    """A generator with this seed, or with a fresh one. A generator is returned as it is."""
    if isinstance(seed, Generator):
        return seed
    return Generator(seed if isinstance(seed, Philox) else Philox(seed))


class Sobol:
    """Sobol points in the unit cube of `d` dimensions, as `scipy.stats.qmc.Sobol`.

    Unscrambled points are SciPy's. The scramble is Owen's, and takes one draw of `rng`.
    """

    def __init__(
        self,
        d: int,
        *,
        scramble: bool = True,
        rng: Seed | Generator = None,
        seed: Seed | Generator = None,
    ) -> None:
        if rng is not None and seed is not None:
            raise TypeError("give only one of rng and seed")
        state = default_rng(seed if rng is None else rng).bit_generator
        self.d, self.scramble, self.num_generated = d, bool(scramble), 0
        self._state = copy.copy(state)
        state._draw(_calls.sobol, 0, d)

    def random(self, n: int = 1) -> ndarray:
        """The next `n` points, as rows."""
        if self._state._stream.is_captured():
            raise TypeError(
                "a traced function would take the same points from a Sobol sequence in each run; "
                "pass the points as an argument"
            )
        # Every part of the sequence must have the same scramble, so each repeats the same draw.
        points = copy.copy(self._state)._draw(
            _calls.sobol, n, self.d, self.scramble, self.num_generated, default_float()
        )
        self.num_generated += n
        return points

    def random_base2(self, m: int) -> ndarray:
        """The next `2**m` points, which must bring the total to a power of two."""
        total = self.num_generated + 2**m
        if total & (total - 1):
            raise ValueError(f"{total} points in all are not balanced; use random for those")
        return self.random(2**m)

    def fast_forward(self, n: int) -> Sobol:
        """Skips `n` points."""
        self.num_generated += n
        return self

    def reset(self) -> Sobol:
        """Goes back to the first point."""
        self.num_generated = 0
        return self


class RandomState(Generator):
    """A generator that also has the older names of NumPy's `RandomState`."""

    def __init__(self, seed: Seed = None) -> None:
        super().__init__(Philox(seed))

    def seed(self, seed: Seed = None) -> None:
        """Starts again from a seed."""
        # In place, since a jitted function keeps the generator that it was traced with.
        self.bit_generator._stream.set_state(full_seed(seed), 0)

    def rand(self, *shape: int) -> ndarray:
        """Floats from 0 up to but without 1, evenly spread."""
        return self.random(shape)

    def randn(self, *shape: int) -> ndarray:
        """Normally distributed floats, with mean 0 and standard deviation 1."""
        return self.standard_normal(shape)

    randint, random_sample = Generator.integers, Generator.random


# NumPy's older functions, which share one generator.
_shared = RandomState()

beta = _shared.beta
binomial = _shared.binomial
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
gamma = _shared.gamma
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
permutation = _shared.permutation
poisson = _shared.poisson
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = random_sample = _shared.random
seed = _shared.seed
shuffle = _shared.shuffle
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
uniform = _shared.uniform


def __dir__() -> list[str]:
    """The public names, without what the module imports for its own use."""
    return __all__
