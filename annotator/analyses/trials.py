"""The analyses that train models. Each is a list of trials: one method, trained on one slice and tested on one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotator.analyses import judging
from annotator.analyses.models import Kind
from annotator.analyses.options import Slice
from annotator.analyses.scope import Scope
from annotator.detectors.evaluation import SEED
from annotator.detectors.learners import COLLABORATION, COLLABORATION_ENCODER, DEFAULT, RECIPES, Learners, Method
from annotator.detectors.vectors import encoder_name
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, part
from modeling.encoder import DEFAULT_ENCODER
from modeling.folds import Split, apart
from modeling.inputs import INPUTS
from modeling.training import FOLDS, Outcome, coded_rows

EFFORT = {COLLABORATION: 20, "think-aloud": 5}  # roughly, for the progress bar


@dataclass
class Trial:
    method: Method
    train: Slice
    test: Slice
    within: np.ndarray  # the rows of the test slice
    rows: np.ndarray  # and the coded ones among them
    splits: list[Split]
    reason: str | None  # why it cannot be run
    outcome: Outcome = field(default_factory=lambda: Outcome.empty((0, 0)))


def compute(scope: Scope, progress: Progress) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    coded = np.intersect1d(coded_rows(scope.material.labels), scope.rows)
    if not len(coded):
        raise Refusal(_("The selected sessions have no labels yet."))
    learners = Learners(scope.material, coded, SEED)
    trials = [trial for method in methods(scope) for trial in _plan(scope, learners, method, coded)]
    _train(learners, trials, part(progress, 0, 0.9))
    cells = []
    for number, trial in enumerate(trials):
        progress(0.9 + 0.1 * number / len(trials), _("Resampling groups"))
        parts = scope.slices([scope.options.split], trial.within) if scope.options.split else []
        for name, rows in [({}, trial.within), *((name, rows) for name, rows in parts if len(rows))]:
            cells.append(judging.Cell(scope, number, name, rows, trial.outcome, trial.reason))
    side_by_side = scope.kind in (Kind.INPUTS, Kind.COMPARISON)
    result = {
        "trials": [_described(trial, learners) for trial in trials],
        "cells": judging.summaries(cells, side_by_side),
        "pairs": judging.paired_tests(cells) if scope.kind == Kind.COMPARISON else [],
    }
    arrays = scope.arrays(coded)
    for number, trial in enumerate(trials):
        if not trial.reason:
            arrays[f"{number}.rows"] = np.searchsorted(coded, trial.rows)
            arrays |= {f"{number}.{name}": values[trial.rows] for name, values in vars(trial.outcome).items()}
    return scope.about() | result, arrays


def methods(scope: Scope) -> list[Method]:
    options = scope.options
    known = {"english": COLLABORATION_ENCODER, "multilingual": DEFAULT_ENCODER}
    encoder = encoder_name(scope.material.study) if options.encoder == "study" else known.get(options.encoder, "")
    if scope.kind == Kind.INPUTS:
        return [Method(COLLABORATION, inputs, encoder) for inputs in INPUTS]
    models = [DEFAULT, *RECIPES] if scope.kind == Kind.COMPARISON else [options.model]
    return [Method(model, options.inputs if model == COLLABORATION else "text", encoder) for model in models]


def _plan(scope: Scope, learners: Learners, method: Method, coded: np.ndarray) -> list[Trial]:
    slices = [(name, rows, np.intersect1d(rows, coded)) for name, rows in scope.slices(scope.options.by, scope.rows)]
    trials = []
    folds = FOLDS if scope.kind == Kind.COMPARISON else method.folds
    for source, rows, train in slices:
        for target, within, test in slices if scope.kind == Kind.TRANSFER else [(source, rows, train)]:
            splits = apart(train, test, scope.material.groups, folds, SEED)
            obstacles = {
                "no_labels": not len(test),
                "no_training": not len(train),
                "no_log": learners.lacks_log(method, train) or learners.lacks_log(method, test),
                "one_group": not splits,
            }
            reason = next(filter(obstacles.get, obstacles), None)
            trials.append(Trial(method, source, target, within, test, splits, reason))
    return trials


def _train(learners: Learners, trials: list[Trial], progress: Progress) -> None:
    by_method = defaultdict(list)
    for trial in trials:
        if not trial.reason:
            by_method[trial.method].append(trial)
    ends = np.cumsum([0, *(EFFORT.get(method.model, 1) for method in by_method)]).tolist()
    for number, (method, own) in enumerate(by_method.items()):
        within = part(progress, ends[number] / ends[-1], ends[number + 1] / ends[-1])
        learners.prepare(method, part(within, 0, 0.15))
        outcomes = learners.hold_out(method, [trial.splits for trial in own], part(within, 0.15, 1))
        for trial, outcome in zip(own, outcomes, strict=True):
            trial.outcome = outcome


def _described(trial: Trial, learners: Learners) -> dict[str, Any]:
    embedder = learners.embedders.get(trial.method)
    languages = {learners.material.corpus.items[row].language for row in trial.rows.tolist()}
    return {
        "model": trial.method.model,
        "inputs": trial.method.inputs,
        "train": trial.train,
        "test": trial.test,
        "folds": len(trial.splits),
        "encoder": embedder and [embedder.name, embedder.revision],
        "misread": bool(embedder and embedder.name == COLLABORATION_ENCODER and languages - {"en", ""}),
        "unlogged": int((~learners.logged[trial.rows]).sum()) if INPUTS[trial.method.inputs][1] else 0,
    }
