"""Telling two groups of participants apart by their similarities, in nested stratified cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.model_selection import StratifiedKFold

from modeling.classifiers import CLASSIFIERS, THRESHOLD, prepared, scores_of
from modeling.comparison import Figures, above_baseline
from modeling.evaluation import fold_auc

FOLDS = 5
Similarities = Mapping[str, np.ndarray]  # per embedding (participants, items), with NaN for a missing response


class Candidate(NamedTuple):
    embedding: str
    classifier: str
    parameter: str
    setting: float | None


@dataclass(frozen=True)
class Trial:
    """Every candidate's held-out scores, and what each fold's training rows alone say of it."""

    candidates: list[Candidate]
    truth: np.ndarray
    folds: np.ndarray  # (participants,)
    scores: np.ndarray  # (candidates, participants)
    inner: np.ndarray  # (folds, candidates): mean F1 in a cross-validation of that fold's training rows

    @property
    def baseline(self) -> float:
        """The F1 of flagging everyone."""
        return float(2 * self.truth.sum() / (self.truth.sum() + len(self.truth)))

    def usable(self, embedding: str = "", classifier: str = "") -> np.ndarray:
        """The candidates, of one kind or of all, that could be fitted in every fold."""
        kind = [embedding in ("", c.embedding) and classifier in ("", c.classifier) for c in self.candidates]
        return np.flatnonzero(kind & ~np.isnan(self.scores).any(1))

    def tuned(self, among: np.ndarray) -> np.ndarray:
        """The candidate that each fold chooses without its test rows. A tie goes to the first."""
        return among[np.nan_to_num(self.inner[:, among], nan=-1).round(9).argmax(1)]

    def best(self, among: np.ndarray) -> int:
        """The candidate that does best on the test folds, which is how the paper reports."""
        return int(among[fold_f1(self.scores[among], self.truth, self.folds).mean(0).round(9).argmax()])

    def held_out(self, chosen: np.ndarray) -> np.ndarray:
        return self.scores[chosen[self.folds], np.arange(len(self.truth))]

    def figures(self, chosen: np.ndarray) -> Figures:
        """For a candidate per fold. F1 and AUC are means over the folds; recall and precision count everyone once."""
        scores = self.held_out(chosen)
        flagged, per_fold = scores > THRESHOLD, fold_f1(scores[None], self.truth, self.folds)[:, 0]
        f1, found = above_baseline(per_fold, self.baseline), int((flagged & self.truth).sum())
        if f1["low"] is not None:
            f1 |= {"low": max(f1["low"], 0.0), "high": min(f1["high"], 1.0)}
        return {
            "f1": f1 | {"folds": per_fold.tolist()},
            "recall": _share(found, int(self.truth.sum())),
            "precision": _share(found, int(flagged.sum())),
            "auc": asdict(fold_auc(self.truth, scores, self.folds, np.ones(len(scores)))[0]),
            "chosen": [self.candidates[index]._asdict() for index in chosen],
        }


def cross_validate(
    similarities: Similarities,
    truth: np.ndarray,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
    classifiers: Sequence[str] = tuple(CLASSIFIERS),
) -> Trial:
    """Each group needs `FOLDS` members."""
    candidates = [
        Candidate(embedding, name, CLASSIFIERS[name].parameter, setting)
        for embedding in similarities
        for name in classifiers
        for setting in CLASSIFIERS[name].settings
    ]

    def held_out(rows: np.ndarray, folds: np.ndarray, done: int) -> np.ndarray:
        scores = np.empty((len(candidates), len(rows)))
        for fold in np.unique(folds):
            progress((done + fold / FOLDS) / (FOLDS + 1))
            train, test, parts = rows[folds != fold], rows[folds == fold], []
            for values in similarities.values():
                x, unseen = prepared(values[train], values[test])
                parts += [scores_of(name, x, truth[train], unseen, seed) for name in classifiers]
            scores[:, folds == fold] = np.concatenate(parts)
        return scores

    outer, inner = stratified_folds(truth, seed), []
    for fold in range(FOLDS):
        rows = np.flatnonzero(outer != fold)
        folds = stratified_folds(truth[rows], seed)
        inner.append(fold_f1(held_out(rows, folds, fold), truth[rows], folds).mean(0))
    return Trial(candidates, truth, outer, held_out(np.arange(len(truth)), outer, FOLDS), np.array(inner))


def score_new(candidate: Candidate, known: np.ndarray, truth: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Fitted to everyone who has an outcome."""
    x, unseen = prepared(known, new)
    row = list(CLASSIFIERS[candidate.classifier].settings).index(candidate.setting)
    return scores_of(candidate.classifier, x, truth, unseen, seed)[row]


def stratified_folds(truth: np.ndarray, seed: int) -> np.ndarray:
    """A fold number per row. Every fold holds both groups, so a small group makes fewer folds."""
    count, folds = int(min(FOLDS, truth.sum(), (~truth).sum())), np.zeros(len(truth), int)
    for fold, (_, test) in enumerate(StratifiedKFold(count, shuffle=True, random_state=seed).split(truth, truth)):
        folds[test] = fold
    return folds


def fold_f1(scores: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """From (candidates, rows) to (folds, candidates). NaN for a candidate that lacks a score."""
    flagged = np.where(np.isnan(scores), np.nan, scores > THRESHOLD)
    member = (folds == np.unique(folds)[:, None]).astype(float)
    return 2 * member @ (flagged * truth).T / (member @ (flagged + truth).T)


def _share(count: int, n: int) -> Figures:
    """With Wilson's interval."""
    low, high = map(float, binomtest(count, n).proportion_ci(method="wilson")) if n else (None, None)
    return {"value": count / n if n else None, "low": low, "high": high, "count": count, "n": n}
