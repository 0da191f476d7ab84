"""Shaffer's rho: how often coders whose true kappa is below a threshold would reach the observed kappa."""

import math

import numpy as np
from numpy.typing import NDArray

POPULATION = 10_000
REPLICATES = 20_000
LEAST_KAPPA, LEAST_PRECISION = 0.4, 0.6


def shaffer_rho(kappa: float, base_rate: float, n: int, threshold: float, inflation: float = 0) -> float | None:
    """For a yes-or-no code and a kappa from 0 to 1. `inflation` is the share of the sample forced to be positive."""
    positives, forced = max(round(POPULATION * base_rate), 1), math.ceil(round(n * inflation, 9))
    if kappa < 0 or not 0 < base_rate < 1 or threshold <= LEAST_KAPPA or not 0 < n <= POPULATION or forced > positives:
        return None
    rng = np.random.default_rng(0)
    both, first, second, neither = _populations(rng, base_rate, positives, threshold)
    forced_both = rng.hypergeometric(both, first, forced)
    left = [both - forced_both, first - (forced - forced_both), second, neither]
    sample, remaining = [], np.full(REPLICATES, n - forced)
    for cell in range(3):
        sample.append(rng.hypergeometric(left[cell], sum(left[cell + 1 :]), remaining))
        remaining = remaining - sample[-1]
    a, b, c, d = sample[0] + forced_both, sample[1] + forced - forced_both, sample[2], remaining
    expected = (a + b) * (b + d) + (a + c) * (c + d)
    kappas = np.divide(2 * (a * d - b * c), expected, out=np.ones(REPLICATES), where=expected > 0)
    return 1.0 if kappa < kappas.mean() else float((kappas >= kappa - 1e-9).mean())


def _populations(rng: np.random.Generator, rate: float, positives: int, threshold: float) -> list[NDArray[np.int64]]:
    """Per replicate, the four cells of a population coded by a pair who fall short of the threshold."""
    kappa = rng.uniform(LEAST_KAPPA, threshold, REPLICATES)
    floor = (2 * rate * (1 - kappa) + kappa) / (2 - kappa)  # a lower precision would need a recall above 1
    precision = rng.uniform(np.maximum(floor, LEAST_PRECISION), 1)
    recall = kappa * precision / (2 * precision - 2 * rate - kappa + 2 * rate * kappa)
    both = np.clip(np.rint(positives * recall), 1, positives).astype(int)
    second = np.minimum(np.maximum(np.rint(both * (1 - precision) / precision), 1), POPULATION - positives).astype(int)
    return [both, positives - both, second, POPULATION - positives - second]
