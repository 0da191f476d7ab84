"""Training and cross-validation of any learner on a study's labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from modeling.detector import Detector, fit_detector
from modeling.features import Features
from modeling.folds import cross_validation
from modeling.scales import Scale

FOLDS = 5
# Trains on the first rows and gives scores and predicted codes for the second.
Learner = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Outcome:
    scores: np.ndarray  # (segments, codes), NaN where there is none
    predicted: np.ndarray
    folds: np.ndarray  # the fold in which each segment was held out, or -1

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "Outcome":
        return cls(np.full(shape, np.nan, np.float32), np.zeros(shape, bool), np.full(shape[0], -1))


def coded_rows(labels: np.ndarray) -> np.ndarray:
    return np.flatnonzero(~np.isnan(labels).all(1))


def trainable(labels: np.ndarray) -> np.ndarray:
    """Which codes have been seen both present and absent."""
    return (labels == 1).any(0) & (labels == 0).any(0)


def default_learner(
    features: Features, labels: np.ndarray, groups: np.ndarray, scales: Sequence[Scale] = (), seed: int = 0
) -> Learner:
    def learn(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tested = features.take(test)
        detector = fit_detector(features.take(train), labels[train], groups[train], scales, seed, tested.languages)
        return detector.predict(tested)

    return learn


def hold_out(
    learner: Learner, labels: np.ndarray, splits: Sequence[tuple[np.ndarray, np.ndarray]], progress: Progress | None
) -> Outcome:
    """Score each split's test rows with what its training rows teach."""
    outcome = Outcome.empty(labels.shape)
    for fold, (train, test) in enumerate(splits):
        if progress:
            progress(fold, len(splits))
        outcome.scores[test], outcome.predicted[test] = learner(train, test)
        outcome.folds[test] = fold
    return outcome


def grouped_splits(rows: np.ndarray, groups: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return cross_validation(rows, groups, FOLDS, seed)


def train(
    features: Features,
    labels: np.ndarray,
    groups: np.ndarray,
    scales: Sequence[Scale] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> tuple[Detector, Outcome]:
    """The detector, and every segment's scores: out of fold for the coded ones. Needs one trainable code."""
    rows = coded_rows(labels)
    learner = default_learner(features, labels, groups, scales, seed)
    outcome = hold_out(learner, labels, grouped_splits(rows, groups, seed), progress)
    detector = fit_detector(features.take(rows), labels[rows], groups[rows], scales, seed)
    rest = outcome.folds < 0
    scores, predicted = detector.predict(features)
    outcome.scores[rest], outcome.predicted[rest] = scores[rest], predicted[rest]
    outcome.scores[:, ~trainable(labels)] = np.nan
    outcome.predicted[:, ~trainable(labels)] = False
    return detector, outcome
