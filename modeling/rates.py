"""How often a code occurs: among coded segments, and in a whole corpus from a random sample and scores.

A label here is a share from 0 to 1, so that a disputed segment counts with the mean of its answers. NaN is unknown.
"""

from typing import NamedTuple

import numpy as np

from modeling.agreement import Z

LEAST_TO_CORRECT = 30  # labels
LEAST_CASES = 5  # with the code and without; with fewer, the scores' errors have hardly been seen


class Rate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0  # the labels that it rests on
    reached: int = 0  # the segments that it speaks for
    reason: str = ""  # why there is no value, or no interval


class Mean(NamedTuple):
    estimate: float
    se: float
    weight: float  # lambda: how far the predictions are trusted


def ppi_mean(
    labels: np.ndarray,
    predictions: np.ndarray,
    unlabelled: np.ndarray,
    weights: np.ndarray | None = None,
    tuned: bool = True,
) -> Mean:
    """Prediction-powered inference for a mean, by default with the tuned weight of PPI++.

    `weights` are the labelled units' inverse sampling fractions. The standard error is that for an endless population.
    """
    shares = np.full(len(labels), 1 / len(labels)) if weights is None else weights / weights.sum()
    pooled = np.concatenate([predictions, unlabelled])
    stretch, weight = len(pooled) / len(unlabelled), 1.0
    if tuned:
        covariance, spread = shares @ ((labels - shares @ labels) * predictions), pooled.var(ddof=1)
        weight = float(np.clip(covariance / (stretch * spread), 0, 1)) if spread > 1e-12 else 0.0
    # With equal weights, this is the mean of the unlabelled predictions less that of the labelled ones.
    shift = stretch * (pooled.mean() - shares @ predictions)
    errors = labels - weight * predictions
    variance = weight**2 * unlabelled.var() / len(unlabelled) + shares**2 @ (errors - shares @ errors) ** 2
    return Mean(float(shares @ labels + weight * shift), float(np.sqrt(variance)), weight)


def corpus_rate(labels: np.ndarray, drawn: np.ndarray, chances: np.ndarray, scores: np.ndarray | None = None) -> Rate:
    """The rate that coding every segment would give. All arrays have a row per segment; `scores` are out of fold.

    Segments of equal chance form a stratum, for which its labelled `drawn` ones stand. A stratum that is labelled
    throughout stands for itself, and one without a drawn label is not reached.
    """
    fractions, sample = _sampling_fractions(~np.isnan(labels), drawn, chances)
    n, reached = int(sample.sum()), int((fractions > 0).sum())
    if not n:
        return Rate(None, reason="no_sample")
    known, weights = labels[sample].astype(float), 1 / fractions[sample]
    shares = weights / weights.sum()
    value = float(np.average(known, weights=weights))
    if n == reached:
        return Rate(value, n=n, reached=reached, reason="exact")
    by_chance = known[fractions[sample] < 1]  # the others stand for themselves, and say nothing of the rest
    n, given = len(by_chance), labels[fractions > 0]
    least, most = float(np.nansum(given)) / reached, float(np.nan_to_num(given, nan=1).sum()) / reached

    def possible(value: float, size: float) -> Rate:
        """Labels from outside the sample are no estimate, but they rule some rates out."""
        value = min(max(value, least), most)
        low, high = wilson(value, size)
        return Rate(value, max(low, least), min(high, most), n, reached)

    exposure = shares**2 * (1 - fractions[sample])  # the corpus is finite: only its uncoded part is uncertain
    cap = 1 / exposure.sum()  # so that a thinly sampled stratum without a case does not look certain
    size = _effective_size(value, float(exposure @ (known - value) ** 2) * n / max(n - 1, 1), cap)
    if scores is None:
        return possible(value, min(size, cap))
    if np.isnan(scores[sample]).all():
        return Rate(None, n=n, reached=reached, reason="no_detector")
    if n < LEAST_TO_CORRECT or min(by_chance.sum(), n - by_chance.sum()) < LEAST_CASES:
        return Rate(None, n=n, reached=reached, reason="too_few")
    # A segment newer than the detector gets a constant, which costs precision but brings no bias.
    filled = np.where(np.isnan(scores), np.nanmean(scores), scores).astype(float)
    mean = ppi_mean(known, filled[sample], filled[(fractions > 0) & ~sample], weights)
    value = float(np.clip(mean.estimate, 0, 1))
    variance = mean.se**2 * exposure.sum() / (shares @ shares) * n / (n - 2)
    return possible(value, _effective_size(value, variance, cap) * min(1, cap / size))


def sample_weights(labels: np.ndarray, drawn: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """How many segments each label stands for in `corpus_rate`; 0 outside the sample."""
    fractions, sample = _sampling_fractions(~np.isnan(labels), drawn, chances)
    return np.divide(1, fractions, out=np.zeros(len(labels)), where=sample)


def _sampling_fractions(known: np.ndarray, drawn: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per segment: the share of its stratum that is in the sample, and whether it is itself."""
    fractions, sample = np.zeros(len(known)), np.zeros(len(known), bool)
    for chance in np.unique(chances):
        stratum = chances == chance
        own = stratum if known[stratum].all() else stratum & known & drawn
        fractions[stratum] = own.sum() / stratum.sum()
        sample |= own
    return fractions, sample


def coded_rate(labels: np.ndarray, groups: np.ndarray | None, weights: np.ndarray | None = None) -> Rate:
    """The mean of the known labels. Its interval allows for the likeness of a group's segments, given `groups`."""
    from scipy.special import stdtrit  # slow to load

    known = ~np.isnan(labels)
    counts = np.ones(known.sum()) if weights is None else weights[known].astype(float)
    n, total = len(counts), float(counts.sum())
    if not total:
        return Rate(None, reason="no_labels")
    value = min(float(counts @ labels[known]) / total, 1.0)
    if groups is None:
        return Rate(value, *wilson(value, total), n, n)
    members = groups[known]
    clusters = np.count_nonzero(np.bincount(members))
    if clusters < 2:
        return Rate(value, n=n, reached=n, reason="one_group")
    errors = np.bincount(members, counts * (labels[known] - value))
    variance = float(errors @ errors) / total**2 * clusters / (clusters - 1)
    size = _effective_size(value, variance, total) * (Z / stdtrit(clusters - 1, 0.975)) ** 2
    return Rate(value, *wilson(value, min(size, total)), n, n)


def _effective_size(value: float, variance: float, otherwise: float) -> float:
    """The number of independent yes-or-no labels that would be as precise."""
    return value * (1 - value) / variance if variance > 1e-15 and 1e-9 < value < 1 - 1e-9 else otherwise


def wilson(value: float, size: float) -> tuple[float, float]:
    """The 95% score interval, which keeps its coverage for rare codes. The size need not be whole."""
    pull = Z**2 / size
    centre = (value + pull / 2) / (1 + pull)
    reach = np.sqrt(max(pull * value * (1 - value), 0) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, value)), float(np.clip(centre + reach, value, 1))
