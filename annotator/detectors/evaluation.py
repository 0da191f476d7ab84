"""Figures for a study's detectors. They come from the random sample, never from the segments chosen for being hard."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.coding.labels import counted_answers
from annotator.coding.models import Purpose
from annotator.coding.sampling import Design
from annotator.corpus.models import Session
from annotator.detectors.learners import Learners, Method
from annotator.detectors.material import Material
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, part
from annotator.studies.languages import language_code
from annotator.studies.models import Study
from modeling.evaluation import Assessment, assess
from modeling.folds import apart
from modeling.training import Outcome, coded_rows, trainable

SEED = 0
ENOUGH_RANDOM = 100  # labels in the random sample, from which on those of unknown sampling are not needed
ENOUGH_PER_LANGUAGE = 20
Conditions = Sequence[tuple[str, str]]
Figures = dict[str, Any]


class Sample:
    """Which labels each code is judged on, and how much each weighs."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self.languages = np.array([item.language for item in material.corpus.items])
        design = Design(material.study, material.ids, self.languages)
        drawn, chances, unfinished = design.by_code(material.waiting & material.applicable)
        # Of unknown sampling, but not chosen for being hard: imports, and what there is of a draw that is under way.
        ordinary = counted_answers(material.study).exclude(round__purpose=Purpose.ACTIVE)
        ordinary = ordinary.filter(Q(round__purpose=Purpose.IMPORTED) | Q(round__number__in=unfinished))
        others = material.among(ordinary.values_list("segment_id", flat=True))
        known = ~np.isnan(material.labels)
        self.is_random = (known & drawn).sum(0) >= np.minimum(known[others].sum(0), ENOUGH_RANDOM)
        random = np.divide(1, chances, out=np.zeros(chances.shape), where=drawn)
        self.weights = np.where(self.is_random, random, others[:, None])

    def figures(self, outcome: Outcome, within: np.ndarray | None = None, grouped: bool = True) -> list[Figures]:
        """Per code. `within` marks the tested segments; without `grouped`, training and test shared their group."""
        material = self.material
        weights = self.weights if within is None else self.weights * within[:, None]
        disputes = (material.disputed & (weights > 0)).sum(0).tolist()
        results = []
        for column, found in enumerate(assess(outcome, material.labels, weights)):
            labels = material.labels[:, column]
            if found.reason is None and not grouped:
                found = Assessment(found.n, found.cases, "one_group")
            elif not found.n and within is None and trainable(labels[:, None])[0]:
                found = Assessment(0, 0, "no_sample")
            counts = {"present": int((labels == 1).sum()), "absent": int((labels == 0).sum())}
            sampling = "random" if self.is_random[column] else "unknown"
            untested = self._untested_languages(column) if within is None else []
            sample = {"sampling": sampling, "disputed": disputes[column], "untested_languages": untested}
            results.append(asdict(found) | counts | sample)
        return results

    def _untested_languages(self, column: int) -> list[str]:
        """Figures reached in English say nothing of German."""
        tested = ~np.isnan(self.material.labels[:, column]) & (self.weights[:, column] > 0)
        counts = Counter(self.languages[tested].tolist())
        least = min(ENOUGH_PER_LANGUAGE, max(counts.values(), default=0))
        waiting = np.unique(self.languages[~tested & self.material.applicable[:, column]]).tolist()
        return [language for language in waiting if counts[language] < least]


def several_groups(material: Material, rows: np.ndarray) -> bool:
    return len(np.unique(material.groups[rows])) > 1


def evaluate(
    study: Study, progress: Progress, train: Conditions = (), test: Conditions = (), method: Method | None = None
) -> dict[str, Figures]:
    """Figures by code name: cross-validated, or from training on one slice of the sessions and testing on another."""
    material, method = Material(study), method or Method()
    coded = coded_rows(material.labels)
    if not len(coded):
        raise Refusal(_("This study has no labels yet."))
    learning, tested = _slice(material, train), _slice(material, test)
    splits = apart(coded[learning[coded]], coded[tested[coded]], material.groups, method.folds, SEED)
    if not splits:
        raise Refusal(_("Training and test need labels from different groups, and there are too few groups for that."))
    learners = Learners(material, coded[(learning | tested)[coded]], SEED)
    learners.prepare(method, part(progress, 0, 0.3))
    if learners.lacks_log(method, coded[learning[coded]]) or learners.lacks_log(method, coded[tested[coded]]):
        raise Refusal(_("These inputs need a log that is on one clock with the speech."))
    outcome = learners.hold_out(method, [splits], part(progress, 0.3, 1))[0]
    figures = Sample(material).figures(outcome, tested if test else None)
    return {code.name: found for code, found in zip(material.book.codes, figures, strict=True)}


def _slice(material: Material, conditions: Conditions) -> np.ndarray:
    """The segments that meet every key. A key that is given twice allows either value."""
    described = {id: _described(session) for id, session in material.corpus.sessions.items()}
    chosen = set(described)
    for key in {key for key, _value in conditions}:
        if not any(key in values for values in described.values()):
            keys = ", ".join(sorted({name for values in described.values() for name in values}))
            raise Refusal(_("Sessions have no “%(key)s”. They have: %(keys)s.") % {"key": key, "keys": keys})
        wanted = {language_code(value) if key == "language" else value for name, value in conditions if name == key}
        chosen &= {id for id, values in described.items() if values.get(key) in wanted}
    rows = np.array([item.session in chosen for item in material.corpus.items])
    if np.isnan(material.labels[rows]).all():
        slice = ", ".join(f"{key}={value}" for key, value in conditions)
        raise Refusal(_("No coded segment has %(slice)s.") % {"slice": slice})
    return rows


def _described(session: Session) -> dict[str, str]:
    attributes = {name: str(value) for name, value in session.attributes.items()}
    return attributes | {"session": session.name, "group": session.group, "language": session.language}
