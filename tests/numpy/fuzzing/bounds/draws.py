"""Bounds for random draws. The oracle has other numbers, so only one outcome may be possible."""

import numpy as np

from .call import Call, largest, require
from .elements import copied, rounded


def binomial(call: Call) -> float:
    trials, probability = call.args[2:]
    require(largest(trials) < 2**31 and np.isin(probability, [0, 1]).all())
    return 0


def lognormal(call: Call) -> float:
    require(call.args[3] == 0 and call.is_finite)
    return rounded(call)


def choice(call: Call) -> float:
    require(np.count_nonzero(call.kwargs["p"]) == 1)
    return copied(call)


def categorical(call: Call) -> float:
    logits = call.args[2]
    require((np.isfinite(logits).sum(call.kwargs["axis"]) == 1).all() and (logits < np.inf).all())
    return 0
