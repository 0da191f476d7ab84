"""Intervals that resample whole groups, since one student's segments are more alike than independent ones."""

import numpy as np
from scipy.special import ndtr, stdtrit

REPLICATES = 2000
LEAST_GROUPS = 5
LEAST_GROUPS_PER_CLASS = 3
CELLS = 250_000  # replicates times rows worked on at once, which stays in the processor's cache


class GroupBootstrap:
    """One set of resamples. Statistics that share it can be averaged or subtracted replicate by replicate."""

    def __init__(self, groups: np.ndarray, seed: int) -> None:
        self.names = np.unique(groups)
        size, generator = len(self.names), np.random.default_rng(seed)
        self.counts = np.zeros((size, REPLICATES), np.uint8)  # how often each group is drawn
        for replicate in range(REPLICATES if size >= LEAST_GROUPS else 0):
            self.counts[:, replicate] = np.bincount(generator.integers(size, size=size), minlength=size)

    def aucs(
        self, truth: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """Per replicate, the mean AUC of the folds that have both classes in it. A group stays in its fold."""
        found = np.full((len(np.unique(folds)), REPLICATES), np.nan)
        if min(len(np.unique(groups[side])) for side in (truth, ~truth)) >= LEAST_GROUPS_PER_CLASS:
            members = np.searchsorted(self.names, groups)
            for place, fold in enumerate(np.unique(folds)):
                rows = folds == fold
                found[place] = self._fold_aucs(truth[rows], scores[rows], weights[rows], members[rows])
        return _divided(np.nansum(found, 0), np.isfinite(found).sum(0))

    def _fold_aucs(self, truth: np.ndarray, scores: np.ndarray, weights: np.ndarray, members: np.ndarray) -> np.ndarray:
        cases, others = np.flatnonzero(truth), np.flatnonzero(~truth)
        others = others[np.argsort(scores[others])]
        below, up_to = (np.searchsorted(scores[others], scores[cases], side) for side in ("left", "right"))
        parts = []
        for counts in np.array_split(self.counts, min(REPLICATES, 1 + REPLICATES * len(truth) // CELLS), axis=1):
            present = counts[members[cases]] * weights[cases, None]
            passed = np.zeros((len(others) + 1, counts.shape[1]))
            np.cumsum(counts[members[others]] * weights[others, None], axis=0, out=passed[1:])
            wins = np.einsum("ij,ij->j", present, passed[below] + passed[up_to]) / 2
            parts.append(_divided(wins, present.sum(0) * passed[-1]))
        return np.concatenate(parts)

    def means(self, values: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Per replicate, the weighted mean."""
        members = np.searchsorted(self.names, groups)
        sums = np.array([np.bincount(members, each, len(self.names)) for each in (values * weights, weights)])
        return _divided(*np.einsum("ig,gr->ir", sums, self.counts))


def group_interval(replicates: np.ndarray, size: int) -> tuple[float, float] | None:
    """The 95% percentile interval from `size` groups, or None with too few groups or no spread.

    Plain percentiles are too narrow for the twenty or so groups of a usual study. These are moved out to where
    Student's t and the unbiased variance would put the ends for a mean.
    """
    defined = replicates[np.isfinite(replicates)]
    if len(defined) < REPLICATES / 2:
        return None
    tail = ndtr(-np.sqrt(size / (size - 1)) * stdtrit(size - 1, 0.975))
    low, high = np.quantile(defined, [tail, 1 - tail]).tolist()
    return (low, high) if high - low > 1e-9 else None


def _divided(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
