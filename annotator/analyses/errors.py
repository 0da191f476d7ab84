"""The segments that a model got wrong, with what was on the student's screen."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from annotator import bulk
from annotator.analyses import saved, sheets
from annotator.analyses.models import Analysis
from annotator.corpus import timeline
from annotator.corpus.models import Segment
from annotator.formats.spreadsheet import Cell
from annotator.studies.models import Study

PAPERS_THRESHOLD = 0.5
COLUMNS = ["id", "session", "language", "text", "code", "label", "predicted", "score"]
COLUMNS += ["problem", "hint", "attempt", "outcome", "feedback"]


class Error(NamedTuple):
    trial: int
    segment: int
    code: str
    label: bool
    score: float


class Screen(NamedTuple):
    """The problem, and the last hint and attempt on it, when a segment began."""

    problem: str = ""
    hint: str = ""
    attempt: str = ""
    outcome: str = ""
    feedback: str = ""


def misclassified(analysis: Analysis, own_threshold: bool, trials: Collection[int], code: str = "") -> list[Error]:
    """Of these trials, and of one code or all. The most confident come first."""
    arrays, found = saved.read(analysis, without="described"), list[Error]()
    names = [each["name"] for each in (analysis.result or {})["codes"]]
    wanted = np.array([code in ("", name) for name in names], bool)
    for trial in sorted(trials):
        if (rows := arrays.get(f"{trial}.rows")) is None:
            continue
        labels, scores = arrays["labels"][rows], arrays[f"{trial}.scores"]
        predicted = arrays[f"{trial}.predicted"] if own_threshold else scores >= PAPERS_THRESHOLD
        places, codes = np.nonzero(~np.isnan(labels + scores) & (predicted != labels) & wanted)
        columns = (arrays["ids"][rows[places]], codes, labels[places, codes] == 1, scores[places, codes])
        for segment, column, label, score in zip(*(each.tolist() for each in columns), strict=True):
            found.append(Error(trial, segment, names[column], label, score))
    return sorted(found, key=lambda error: -abs(error.label - error.score))


def with_screens(study: Study, ids: Collection[int | None]) -> dict[int | None, tuple[Segment, Screen]]:
    """Read as they are now, so that no analysis or review keeps a copy of anyone's words."""
    known = Segment.objects.filter(study=study).select_related("session")
    segments = [each for some in bulk.batches(set(filter(None, ids)), 900) for each in known.filter(pk__in=some)]
    logs = timeline.actions_by_session(study, {segment.session for segment in segments})
    screens = {id: list(accumulate(log, _after, initial=_opening(log))) for id, log in logs.items()}
    found: dict[int | None, tuple[Segment, Screen]] = {}
    for segment in segments:
        screen = Screen()
        if segment.session_id in logs and segment.start is not None:
            done = bisect_right(logs[segment.session_id], segment.start, key=lambda action: action.start)
            screen = screens[segment.session_id][done]
        found[segment.pk] = segment, screen
    return found


def _opening(log: Sequence[timeline.Action]) -> Screen:
    return Screen(next((action.problem for action in log if action.problem), ""))


def _after(screen: Screen, action: timeline.Action) -> Screen:
    if action.problem not in ("", screen.problem):
        screen = Screen(action.problem)
    if action.outcome == timeline.HINT:
        return screen._replace(hint=action.feedback or screen.hint)
    if action.by_tutor:
        return screen._replace(feedback=action.feedback or screen.feedback)
    attempt = " ".join(filter(None, [action.action, action.context, action.input]))
    return screen._replace(attempt=attempt, outcome=action.outcome, feedback=action.feedback)


def cells(shown: tuple[Segment, Screen] | None, code: str, label: bool, score: float) -> list[Cell]:
    """An error under `COLUMNS`. Its segment may be gone."""
    segment, screen = shown or (None, Screen())
    said = [segment.source_id, segment.session.name, segment.session.language, segment.text] if segment else [""] * 4
    return [*said, code, int(label), int(not label), score, *screen]


def sheet(analysis: Analysis, errors: Sequence[Error]) -> sheets.Sheet:
    shown = with_screens(analysis.study, [error.segment for error in errors])
    trials = [sheets.trial_cells(trial) for trial in (analysis.result or {})["trials"]]
    rows: Iterator[list[Cell]] = ([*trials[e.trial], *cells(shown.get(e.segment), *e[2:])] for e in errors)
    return [*sheets.TRIAL, *COLUMNS], rows
