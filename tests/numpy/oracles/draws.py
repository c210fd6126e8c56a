"""Random draws, whose steps start with a seed and the number of the draw.

The values are NumPy's and not the library's, so a case takes only their dtype and shape, unless the
parameters leave one outcome. Unscrambled Sobol points are exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import qmc

from .dtypes import F32, I32


def distribution(name: str, default: Any) -> Callable[..., np.ndarray]:
    def run(seed: int, draw: int, *args: Any, dtype: Any = default) -> np.ndarray:
        return np.asarray(getattr(np.random.default_rng([seed, draw]), name)(*args)).astype(dtype)

    return run


def choice(seed: int, draw: int, a: Any, size: Any = None, p: Any = None, **kwargs: Any) -> Any:
    if p is not None:
        p = p.astype(np.longdouble)
        p = (p / p.sum()).astype(float)
    picks = np.random.default_rng([seed, draw]).choice(a, size, p=p, **kwargs)
    return np.asarray(picks, I32 if isinstance(a, int) else a.dtype)


def categorical(seed: int, draw: int, logits: np.ndarray, size: Any = None, axis: int = -1) -> Any:
    """The most likely class, which is one possible outcome."""
    classes = logits.argmax(axis).astype(I32)
    return classes if size is None else np.broadcast_to(classes, size)


def sobol(
    seed: int, draw: int, n: int, d: int, scramble: bool = True, start: int = 0, dtype: Any = F32
) -> np.ndarray:
    """Coordinates are cut to the digits of the dtype, so that none is rounded to 1."""
    if n * d == 0:
        return np.empty((n, d), dtype)
    engine = qmc.Sobol(d, scramble=scramble, bits=32, rng=np.random.default_rng([seed, draw]))
    points = engine.random(1 << (start + n - 1).bit_length())[start : start + n]
    unit = 2.0 ** (np.finfo(dtype).nmant + 1)
    return (np.floor(points * unit) / unit).astype(dtype)


def bernoulli(seed: int, draw: int, probability: float, shape: Any) -> np.ndarray:
    return np.random.default_rng([seed, draw]).random(shape) < probability


RULES = {
    "random.bernoulli": bernoulli,
    "random.integers": distribution("integers", I32),
    "random.normal": distribution("standard_normal", F32),
    "random.permutation": distribution("permutation", I32),
    "random.uniform": distribution("random", F32),
    "random.beta": distribution("beta", F32),
    "random.binomial": distribution("binomial", I32),
    "random.categorical": categorical,
    "random.choice": choice,
    "random.gamma": distribution("gamma", F32),
    "random.lognormal": distribution("lognormal", F32),
    "random.poisson": distribution("poisson", I32),
    "random.sobol": sobol,
}
