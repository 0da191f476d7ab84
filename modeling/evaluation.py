"""How good held-out scores are: AUC within folds, average precision, kappa and learning curves, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr
from sklearn.metrics import average_precision_score

from modeling.agreement import Z, cohen_kappa, posterior_interval
from modeling.rates import wilson
from modeling.training import Learner, Outcome, Progress, hold_out

CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
LEAST_CURVE_LABELS = 15
Side = list[tuple[np.ndarray, np.ndarray]]  # per fold: placement values and their weights


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Difference(Estimate):
    z: float | None = None
    p: float | None = None  # two-sided


@dataclass(frozen=True)
class Assessment:
    """One code's figures. `reason` says why the AUC is undefined, if it is."""

    n: int
    cases: int
    reason: str | None = None
    folds: int = 0
    auc_sd: float | None = None
    auc: Estimate = Estimate()
    precision: Estimate = Estimate()
    kappa: Estimate = Estimate()


def assess(outcome: Outcome, labels: np.ndarray, weights: np.ndarray) -> list[Assessment]:
    """Figures per code. `weights` has the shape of `labels`: inverse inclusion probabilities, and 0 to leave out."""
    results = []
    for code in range(labels.shape[1]):
        rows = ~np.isnan(labels[:, code]) & (weights[:, code] > 0) & (outcome.folds >= 0)
        held_out = outcome.scores[rows, code], outcome.predicted[rows, code], outcome.folds[rows]
        results.append(_assess_code(labels[rows, code] == 1, weights[rows, code], *held_out))
    return results


def _assess_code(
    truth: np.ndarray, weights: np.ndarray, scores: np.ndarray, predicted: np.ndarray, folds: np.ndarray
) -> Assessment:
    n, cases = len(truth), int(truth.sum())
    if reason := why_no_auc(truth, scores, folds):
        return Assessment(n, cases, reason)
    auc, per_fold = fold_auc(truth, scores, folds, weights)
    spread = float(np.std(per_fold, ddof=1)) if len(per_fold) > 1 else None
    precision = average_precision(truth, scores, weights)
    return Assessment(n, cases, None, len(per_fold), spread, auc, precision, kappa(truth, predicted, weights))


def why_no_auc(truth: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> str | None:
    if truth.all() or not truth.any():
        return "no_labels" if not len(truth) else "only_cases" if truth.all() else "no_cases"
    if np.isnan(scores).any():
        return "untrained"
    return None if np.isin(folds[truth], folds[~truth]).any() else "one_class_per_fold"


def fold_auc(
    truth: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray
) -> tuple[Estimate, list[float]]:
    """The mean of the folds' AUCs, and those AUCs. Folds with one class are left out.

    The interval is DeLong's (DeLong, DeLong and Clarke-Pearson 1988), with the placement values of all folds pooled
    for their variance, since a fold may hold a single case. It has no width at an AUC of 1, and is then withheld.
    """
    sides = _placements(truth, scores, folds, weights)
    per_fold = [float(np.average(values, weights=counts)) for values, counts in sides[0]]
    if not per_fold:
        return Estimate(), []
    auc, error = float(np.mean(per_fold)), np.sqrt(sum(_variance_of_mean(side) for side in sides))
    if not error > 1e-9:
        return Estimate(auc), per_fold
    return Estimate(auc, float(max(0, auc - Z * error)), float(min(1, auc + Z * error))), per_fold


def paired_auc(
    truth: np.ndarray, first: np.ndarray, second: np.ndarray, folds: np.ndarray, weights: np.ndarray
) -> Difference:
    """DeLong's test of the first scores' AUC minus the second's, on the same rows and folds."""
    sides = [
        [(one - other, counts) for (one, counts), (other, _) in zip(ones, others, strict=True)]
        for ones, others in zip(*(_placements(truth, s, folds, weights) for s in (first, second)), strict=True)
    ]
    if not sides[0]:
        return Difference()
    value = float(np.mean([np.average(values, weights=counts) for values, counts in sides[0]]))
    error = float(np.sqrt(sum(_variance_of_mean(side) for side in sides)))
    if error > 1e-9:
        z = value / error
        return Difference(value, value - Z * error, value + Z * error, z, float(2 * ndtr(-abs(z))))
    same_order = error <= 1e-9 and abs(value) <= 1e-9  # the error is NaN with a single case
    return Difference(0.0, 0.0, 0.0, 0.0, 1.0) if same_order else Difference(value)


def _placements(truth: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> tuple[Side, Side]:
    """For the cases and for the others: per fold, the share of the opposite class that each is ranked right against."""
    sides: tuple[Side, Side] = ([], [])
    for fold in np.unique(folds):
        present, absent = (folds == fold) & truth, (folds == fold) & ~truth
        if present.any() and absent.any():
            sides[0].append((_share_below(scores[present], scores[absent], weights[absent]), weights[present]))
            sides[1].append((1 - _share_below(scores[absent], scores[present], weights[present]), weights[absent]))
    return sides


def _share_below(values: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each value, the weighted share of the others below it. Ties count one half."""
    order = np.argsort(others)
    shares = np.concatenate([[0], np.cumsum(weights[order], dtype=float)])
    below, up_to = np.searchsorted(others[order], values, "left"), np.searchsorted(others[order], values, "right")
    return (shares[below] + shares[up_to]) / (2 * shares[-1])


def _variance_of_mean(folds: Side) -> float:
    values, weights = (np.concatenate(parts) for parts in zip(*folds, strict=True))
    if len(values) < 2:
        return np.nan
    return float(np.cov(values, aweights=weights) * sum(1 / _effective(w) for _, w in folds) / len(folds) ** 2)


def _effective(weights: np.ndarray) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def average_precision(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Estimate:
    """With Wilson's interval, which treats it as a proportion of the cases."""
    value = min(float(average_precision_score(truth, scores, sample_weight=weights)), 1.0)
    return Estimate(value, *wilson(value, _effective(weights[truth])))


def rate(shares: np.ndarray, weights: np.ndarray) -> Estimate:
    """The weighted mean of values from 0 to 1, with Wilson's interval on the effective sample size."""
    if not len(shares):
        return Estimate()
    value = float(np.average(shares, weights=weights))
    return Estimate(value, *wilson(value, _effective(weights)))


def kappa(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> Estimate:
    table = np.bincount(2 * truth + predicted, weights, 4).reshape(2, 2) * _effective(weights) / weights.sum()
    return Estimate(cohen_kappa(table), *(posterior_interval(table) or (None, None)))


def learning_curve(
    learner: Learner,
    labels: np.ndarray,
    weights: np.ndarray,
    splits: Sequence[tuple[np.ndarray, np.ndarray]],
    seed: int,
    progress: Progress | None = None,
) -> list[tuple[int, list[Assessment]]]:
    """The figures on the same test folds from nested random shares of their training rows, by mean training size."""
    generator = np.random.default_rng(seed)
    shuffled = [(generator.permutation(train), test) for train, test in splits]
    curve = []
    for step, share in enumerate(CURVE_SHARES):
        if progress:
            progress(step, len(CURVE_SHARES))
        smaller = [(np.sort(train[: int(np.ceil(share * len(train)))]), test) for train, test in shuffled]
        size = round(float(np.mean([len(train) for train, _ in smaller])))
        if size >= LEAST_CURVE_LABELS:
            curve.append((size, assess(hold_out(learner, labels, smaller, None), labels, weights)))
    return curve
