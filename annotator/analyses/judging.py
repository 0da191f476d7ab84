"""From held-out scores to a table's cells: AUC with both intervals, means over codes, and paired tests."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np

from annotator.analyses.options import Slice
from annotator.analyses.scope import Scope
from annotator.detectors.evaluation import SEED
from modeling.comparison import holm
from modeling.evaluation import Difference, fold_auc, paired_auc, why_no_auc
from modeling.resampling import GroupBootstrap, group_interval
from modeling.training import Outcome


class Cell:
    """One trial's test rows, or a part of them. Cells with the same rows draw the same resamples."""

    def __init__(
        self, scope: Scope, trial: int, part: Slice, within: np.ndarray, outcome: Outcome, reason: str | None
    ) -> None:
        """`within` has the rows of all its segments, coded or not."""
        material, weights = scope.material, scope.sample.weights
        self.trial, self.part = trial, part
        known, sampled = ~np.isnan(material.labels[within]), weights[within] > 0
        tested = known & sampled
        bootstrap = GroupBootstrap(material.groups[within[tested.any(1)]], SEED)
        self.groups = len(bootstrap.names)
        self.figures: list[dict[str, Any]] = []
        self.held_out: dict[int, tuple[np.ndarray, ...]] = {}  # these two by code, for those that have an AUC
        self.replicates: dict[int, np.ndarray] = {}
        for code, disputed in enumerate((material.disputed[within] & sampled).sum(0).tolist()):
            own = within[tested[:, code]]
            truth, unsampled = material.labels[own, code] == 1, known[:, code].any() and not len(own)
            self.figures.append({"n": len(own), "cases": int(truth.sum()), "disputed": disputed})
            self.figures[code]["reason"] = reason or ("no_sample" if unsampled else None)
            if not self.figures[code]["reason"]:
                held_out = truth, outcome.scores[own, code], outcome.folds[own], weights[own, code]
                self._judge(code, held_out, material.groups[own], bootstrap)

    def _judge(
        self, code: int, held_out: tuple[np.ndarray, ...], groups: np.ndarray, bootstrap: GroupBootstrap
    ) -> None:
        truth, scores, folds, weights = held_out
        if reason := why_no_auc(truth, scores, folds):
            self.figures[code]["reason"] = reason
            return
        auc, per_fold = fold_auc(truth, scores, folds, weights)
        self.held_out[code] = held_out
        self.replicates[code] = bootstrap.aucs(truth, scores, folds, weights, groups)
        self.figures[code] |= {
            "auc": asdict(auc),
            "sd": float(np.std(per_fold, ddof=1)) if len(per_fold) > 1 else None,
            "folds": len(per_fold),
            "grouped": group_interval(self.replicates[code], self.groups),
        }

    def mean(self, codes: Sequence[int]) -> dict[str, Any] | None:
        if not codes or not self.replicates:
            return None
        value = float(np.mean([self.figures[code]["auc"]["value"] for code in codes]))
        grouped = group_interval(np.mean([self.replicates[code] for code in codes], axis=0), self.groups)
        return {"value": value, "codes": len(codes), "grouped": grouped}


def summaries(cells: Sequence[Cell], side_by_side: bool) -> list[dict[str, Any]]:
    """Means that stand side by side are over the same codes: those with an AUC in every column that has any."""
    shared = sorted(set.intersection(*[set(cell.replicates) for cell in cells if cell.replicates] or [set()]))
    return [
        {
            "trial": cell.trial,
            "part": cell.part,
            "groups": cell.groups,
            "codes": cell.figures,
            "mean": cell.mean(shared if side_by_side else list(cell.replicates)),
        }
        for cell in cells
    ]


def paired_tests(cells: Sequence[Cell]) -> list[dict[str, Any]]:
    """Every pair of cells, which share their rows and folds. Holm's correction takes the whole table as one family."""
    pairs = [
        {"code": code, "first": first.trial, "second": second.trial} | _compared(first, second, code)
        for code in range(len(cells[0].figures))
        for first, second in combinations(cells, 2)
    ]
    return [pair | {"holm": p} for pair, p in zip(pairs, holm([pair["p"] for pair in pairs]), strict=True)]


def _compared(first: Cell, second: Cell, code: int) -> dict[str, Any]:
    if reason := first.figures[code]["reason"] or second.figures[code]["reason"]:
        return asdict(Difference()) | {"grouped": None, "reason": reason}
    truth, scores, folds, weights = first.held_out[code]
    difference = paired_auc(truth, scores, second.held_out[code][1], folds, weights)
    grouped = group_interval(first.replicates[code] - second.replicates[code], first.groups)
    return asdict(difference) | {"grouped": grouped, "reason": None}
