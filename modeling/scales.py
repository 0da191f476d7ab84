"""Dimensions whose codes exclude each other, in order or not. Other codes stand alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scale:
    columns: tuple[int, ...]
    ordered: bool = False
    optional: bool = False  # some segments have none of its codes


def as_used(scales: Sequence[Scale], labels: np.ndarray) -> list[Scale]:
    """The scales with `optional` read from the labels."""
    return [Scale(s.columns, s.ordered, bool((labels[:, s.columns] == 0).all(1).any())) for s in scales]


def to_targets(labels: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    """What the ridge learns: each code, but for an ordered one "this level or higher", as a middle is no direction."""
    targets = labels.copy()
    for scale in scales:
        if scale.ordered:
            levels = labels[:, scale.columns]
            levels = np.where((levels == 1).any(1, keepdims=True), levels == 1, levels)
            targets[:, scale.columns] = np.cumsum(levels[:, ::-1], axis=1)[:, ::-1].clip(0, 1)
    return targets


def to_scores(probabilities: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    """Each code's probability, adding up to one within a scale (at most one if it is optional)."""
    scores = probabilities.copy()
    for scale in scales:
        shares = probabilities[:, scale.columns]
        if scale.ordered:
            shares = np.maximum(-np.diff(np.minimum.accumulate(shares, axis=1), axis=1, append=0), 1e-4 * shares)
        total = shares.sum(1, keepdims=True)
        scores[:, scale.columns] = shares / np.maximum(total, 1 if scale.optional else 1e-30)
    return scores


def decide(scores: np.ndarray, thresholds: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    """Predicted codes: those past their threshold, and within a scale only the one furthest past it."""
    predicted = scores >= thresholds
    margins = scores / np.maximum(thresholds, 1e-6)
    for scale in scales:
        best = margins[:, scale.columns].argmax(1)[:, None] == np.arange(len(scale.columns))
        predicted[:, scale.columns] = best & predicted[:, scale.columns] if scale.optional else best
    return predicted
