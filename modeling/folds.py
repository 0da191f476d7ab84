"""Cross-validation folds that keep groups whole."""

import numpy as np


def grouped_folds(groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold number per row. Groups go, largest first, to the emptiest fold; the seed orders groups of equal size.

    A single group is cut into consecutive stretches instead, which serves for scores but not for evaluation.
    """
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.arange(len(groups)) * min(count, len(groups)) // max(len(groups), 1)
    filled, fold_of = np.zeros(min(count, len(sizes))), np.zeros(len(sizes), int)
    for group in np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes)):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[members]
