"""Tests of fit for random draws. Each returns a fault in words, or None."""

from typing import Any

import numpy as np
from scipy import stats

# The chance that a right sampler fails one test.
LEVEL = 1e-9
# With fewer expected in a bin, the statistic's far tail would not be that of chi-square.
LEAST_EXPECTED = 100


def frequencies(counts: np.ndarray, weights: np.ndarray) -> str | None:
    """Pearson's test, on bins that are merged with their neighbours until they are large enough."""
    if counts.shape != weights.shape or counts[weights == 0].any():
        return "an impossible outcome was drawn"
    weights = weights.astype(np.longdouble)
    expected = (weights / weights.sum()).astype(float) * counts.sum()
    starts, held = [0], 0.0
    for n, share in enumerate(expected):
        held += share
        if held >= LEAST_EXPECTED:
            starts, held = [*starts, n + 1], 0.0
    # What is left over joins the last bin.
    got, want = (np.add.reduceat(x, starts[:-1]) for x in (counts, expected))
    statistic = ((got - want) ** 2 / want).sum()
    if statistic <= stats.chi2.isf(LEVEL, max(len(got) - 1, 1)):
        return None
    return f"chi-square is {statistic:.1f} for {len(got)} bins"


def picks(x: np.ndarray, weights: np.ndarray) -> str | None:
    return frequencies(np.bincount(x.ravel(), minlength=len(weights)), weights)


def follows(x: np.ndarray, law: Any) -> str | None:
    """Whether samples, rounded to their dtype, follow a frozen distribution of scipy.stats."""
    x, scores = x.ravel(), np.linspace(-4, 4, 65)
    if x.dtype.kind == "i":
        edges = ends = np.unique(np.floor(law.mean() + law.std() * scores))
    else:
        # Samples may be flushed near 0, and have too few digits just below the top of the support.
        least, most = np.finfo(x.dtype).tiny * 256, law.support()[1] * (1 - 1e-6)
        edges = np.append(law.ppf(stats.norm.cdf(scores)), [1e-20, 1e-5, 0.5, 0.999])
        edges = np.unique(edges[(edges > least) & (edges < most)].astype(x.dtype))
        ends = (edges.astype(float) + np.nextafter(edges, np.inf, dtype=x.dtype)) / 2
    low, high = x.min().item(), x.max().item()
    if not law.support()[0] <= low <= high <= law.support()[1]:
        return f"samples from {low} to {high} leave the support"
    if x.dtype.kind == "i" and min(law.cdf(low), law.sf(high - 1)) * x.size < LEVEL:
        return f"counts from {low} to {high} reach too far"
    counts = np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1)
    return frequencies(counts, np.diff(law.cdf(ends), prepend=0, append=1).clip(1e-300))


def first_fault(faults: Any) -> str | None:
    return next((f"[{n}]: {why}" for n, why in enumerate(faults) if why), None)
