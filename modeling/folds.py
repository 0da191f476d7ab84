"""Cross-validation folds that keep groups whole."""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]  # training rows and test rows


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


def cross_validation(rows: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Split]:
    """Each fold of these rows as the test, with the others as its training."""
    folds = grouped_folds(groups[rows], count, seed)
    return [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)] if len(rows) > 1 else []


def apart(train: np.ndarray, test: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[Split]:
    """From one set of rows to another, with no group on both sides. Empty where there are too few groups for that.

    Where the two share groups, the test rows are split into folds and each is kept out of its own training.
    """
    shared = np.isin(groups[test], groups[train]).any() and len(np.unique(groups[test])) > 1
    tests = [held for _, held in cross_validation(test, groups, count, seed)] if shared else [test]
    splits = [(train[~np.isin(groups[train], groups[held])], held) for held in tests]
    return splits if all(len(rows) and len(held) for rows, held in splits) else []
