"""A study's segments as detectors may see them: without the outcomes and attributes that it hides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from annotator.bulk import as_set, as_text
from annotator.corpus import timeline
from annotator.corpus.models import Segment, Session, Utterance
from annotator.studies.models import Study
from modeling.features import Item

MOST_EVENTS = 50  # per segment


@dataclass(frozen=True)
class Corpus:
    """Parallel sequences, a row per live segment in session order."""

    ids: np.ndarray
    items: list[Item]
    roles: list[frozenset[str]]
    groups: np.ndarray
    sessions: dict[int, Session]


class Step(NamedTuple):
    """An event, with the hint and problem that stand once it has happened."""

    time: float
    action: str
    facts: tuple[str, ...]
    hint: str
    problem: str


def load_corpus(study: Study) -> Corpus:
    sessions = Session.objects.live(study).in_bulk()
    columns = ("session_id", "text", "speaker", "start", "end", as_text("roles"))
    surroundings = ("context", "event_before_id", "event_after_id")
    segments = Segment.objects.live(study).in_order()
    rows = [row for row in segments.values_list("id", *columns, *surroundings) if row[1] in sessions]
    log, extras = _Log(timeline.actions_by_session(study, sessions.values())), _shown_columns(study)
    attributes = {id: _facts(timeline.shown(study, session.attributes)) for id, session in sessions.items()}
    standing = _standing_speakers([(row[3], sessions[row[1]].group) for row in rows])
    items, roles = [], []
    for id, session, text, speaker, start, end, role_names, context, before, after in rows:
        roles.append(as_set(role_names))
        parts = sorted(role.casefold() for role in roles[-1]) or ([speaker.casefold()] if speaker in standing else [])
        facts = (*(f"role={part}" for part in parts), *attributes[session], *extras.get(id, ()))
        around = log.around(session, context, before, after)
        items.append(Item(text, session, sessions[session].language, speaker, start, end, facts, *around))
    groups = np.unique([sessions[item.session].group for item in items], return_inverse=True)[1]
    return Corpus(np.array([row[0] for row in rows], int), items, roles, groups, sessions)


def _facts(values: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(f"{name}={value}" for name, value in values.items() if value not in ("", None))


def _shown_columns(study: Study) -> dict[int, list[str]]:
    """Per segment, the transcript's extra columns that the lead has shown."""
    if not study.shown_attributes:
        return {}
    utterances = Utterance.objects.filter(session__study=study, extra__has_any_keys=study.shown_attributes)
    facts = {id: _facts(timeline.shown(study, extra)) for id, extra in utterances.values_list("id", "extra").iterator()}
    segments = Segment.objects.live(study).values_list("id", "utterance_ids") if facts else []
    return {id: sorted({fact for part in parts for fact in facts.get(part, ())}) for id, parts in segments}


def _standing_speakers(turns: Sequence[tuple[str, str]]) -> set[str]:
    """Names that occur in most groups, such as "Teacher", are roles in all but name. Others only identify people."""
    groups_of: dict[str, set[str]] = defaultdict(set)
    for speaker, group in turns:
        groups_of[speaker].add(group)
    half = max(len({group for _, group in turns}) / 2, 1)
    return {speaker for speaker, groups in groups_of.items() if speaker and len(groups) > half}


class _Log:
    def __init__(self, actions: Mapping[int, list[timeline.Action]]) -> None:
        self.places = {action.id: place for done in actions.values() for place, action in enumerate(done)}
        nothing = Step(0, "", (), "", "")
        self.steps = {id: list(accumulate(done, _step, initial=nothing))[1:] for id, done in actions.items()}

    def around(self, session: int, context: str, before: int | None, after: int | None) -> tuple[Any, ...]:
        """The fields of an `Item` from `log` on, for a segment between these events."""
        if before not in self.places and after not in self.places:
            return ()
        steps = self.steps[session]
        first, last = self.places.get(before or 0, -1), self.places.get(after or 0, len(steps))
        during = steps[first + 1 : min(last, first + 1 + MOST_EVENTS)]
        tokens = [*_facts({"context": context}), *(f"during {fact}" for step in during for fact in step.facts)]
        for name, place in (("earlier", first - 1), ("before", first), ("after", last)):
            tokens += [f"{name} {fact}" for fact in (steps[place].facts if 0 <= place < len(steps) else ["none"])]
        run = steps[max(first, 0) : min(last + 1, first + MOST_EVENTS)]
        tokens += [f"{one.action} then {other.action}" for one, other in pairwise(run)]
        gap = steps[last].time - steps[first].time if first >= 0 and last < len(steps) else None
        previous_gap = steps[first].time - steps[first - 1].time if first > 0 else None
        hint = steps[last - 1].hint if last else ""
        return tuple(tokens), gap, previous_gap, hint, steps[min(last, len(steps) - 1)].problem


def _step(previous: Step, action: timeline.Action) -> Step:
    problem = action.problem or previous.problem
    hint = previous.hint if problem == previous.problem else ""
    if action.outcome == timeline.HINT:
        hint = action.feedback or hint
    values = {"action": action.action, "category": action.category, "outcome": action.outcome}
    flags = {"by the tutor": action.by_tutor, "new problem": problem != previous.problem}
    facts = (*_facts(values), *_facts(action.extra), *(flag for flag, holds in flags.items() if holds))
    return Step(action.start, action.category or action.action, facts, hint, problem)
