"""Speech and log on one clock, as plain values that hold only what the study shows to coders and detectors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import merge
from itertools import accumulate
from math import inf
from typing import Any

from django.db.models import QuerySet

from annotator.corpus.clock import Clock
from annotator.corpus.describing import name_parts
from annotator.corpus.models import Event, Segment, Segmenting, Session, Utterance
from annotator.studies.models import Study

HINT = "hint"
RECENT_HINTS = 3
HALF_TICK = 0.0005  # moments are rounded to milliseconds
_SPEECH = ("id", "start", "end", "speaker__name", "speaker__role", "speaker__context_only", "text", "position")
_LOG = ("id", "time", "actor", "action", "input", "outcome", "feedback", "hint_level", "problem", "by_tutor", "context")


@dataclass(slots=True)
class Speech:
    id: int
    start: float | None
    end: float | None
    speaker: str
    role: str
    context_only: bool
    text: str
    position: int
    extra: dict[str, Any] = field(default_factory=dict)
    current: bool = False  # part of the segment in question
    kind: str = "speech"


@dataclass(slots=True)
class Action:
    id: int
    start: float  # its moment in the recording
    actor: str
    action: str
    input: str
    outcome: str
    feedback: str
    hint_level: int | None
    problem: str
    by_tutor: bool
    context: str = ""  # the log's own value; from DataShop, the field that was filled in
    category: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    current: bool = False
    kind: str = "event"


Line = Speech | Action


@dataclass
class Surroundings:
    """`lines` runs from the segment's first line to its last, with whatever happened in between."""

    before: list[Line]
    lines: list[Line]
    after: list[Line]
    more_before: bool
    more_after: bool
    problem: str
    hints: list[str]  # on this problem up to the segment's end, the newest first
    attributes: dict[str, Any]
    session_name: str


def shown(study: Study, values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in study.shown_attributes if name in values}


def shown_name(study: Study, session: Session) -> str:
    """A number stands in for a name such as P01_dyslexia, which holds the value of a hidden attribute."""

    def words(text: object) -> str:
        return f" {' '.join(name_parts(str(text).casefold()))} "

    hidden = (words(value) for name, value in session.attributes.items() if name not in study.shown_attributes)
    return str(session.pk) if any(value in words(session.name) for value in hidden) else session.name


def whole(study: Study, session: Session) -> list[Line]:
    """A session from start to end, in at most three queries."""
    speech = _speech(study, Utterance.objects.filter(session=session).order_by("position"))
    return _merged(speech, actions_by_session(study, [session])[session.pk])


def actions_by_session(study: Study, sessions: Iterable[Session]) -> dict[int, list[Action]]:
    """Each session's events in order, in at most two queries. A log that is not aligned gives none."""
    clocks = {session.pk: Clock(session.clock) for session in sessions if session.clock}
    found: dict[int, list[Action]] = defaultdict(list)
    if clocks:
        categories = Segmenting.of(study).categories
        for session_id, *row in _log(list(clocks)).values_list("session_id", *_columns(study, _LOG)):
            found[session_id].append(_action(study, clocks[session_id], categories, row))
    return found


def around(study: Study, segment: Segment, before: int = 8, after: int = 8) -> Surroundings:
    """A segment with up to that many lines on each side. Select its session with it; then it takes 2 to 9 queries."""
    session, clock = segment.session, Clock(segment.session.clock)
    speech = _speech_near(study, segment, before + 1, after + 1)
    starts = [said.start for said in speech if said.current and said.start is not None]
    times = [time for time in (segment.start, *starts) if time is not None]
    if segment.event_ids and segment.end is not None:
        times.append(segment.end)
    actions: list[Action] = []
    problem, hints = "", list[str]()
    if clock and times:
        first, last = clock.time(min(times) + HALF_TICK), clock.time(max(times) + HALF_TICK)
        actions = _actions_near(study, segment, first, last, before + 1 + len(segment.event_ids), after + 1)
        problem, hints = _problem_and_hints(session, first, last)
    lines = _merged(speech, actions)
    own = [index for index, line in enumerate(lines) if line.current]
    start, stop = (own[0], own[-1] + 1) if own else (0, 0)
    return Surroundings(
        before=lines[max(start - before, 0) : start],
        lines=lines[start:stop],
        after=lines[stop : stop + after],
        more_before=start > before,
        more_after=len(lines) > stop + after,
        problem=problem,
        hints=hints,
        attributes=shown(study, session.attributes),
        session_name=shown_name(study, session),
    )


def _speech_near(study: Study, segment: Segment, before: int, after: int) -> list[Speech]:
    said, own = Utterance.objects.filter(session_id=segment.session_id), set(segment.utterance_ids)
    ends = segment.utterance_ids[:1] + segment.utterance_ids[-1:]
    positions = list(Utterance.objects.filter(pk__in=ends).values_list("position", flat=True))
    if not positions:  # it is silent, or was retired by a split
        earlier = said.filter(start__lte=segment.start or 0).order_by("-position")
        positions, after = list(earlier.values_list("position", flat=True)[:1]) or [0], after + 1
    near = said.filter(position__range=(min(positions) - before, max(positions) + after))
    speech = _speech(study, near.order_by("position"))
    for line in speech:
        line.current = line.id in own
    if segment.retired and sum(line.current for line in speech) < len(own):
        return _as_it_was(segment, speech)
    return speech


def _as_it_was(segment: Segment, speech: list[Speech]) -> list[Speech]:
    """One of its utterances has been split since, so its own text stands in for them."""
    line = Speech(0, segment.start, segment.end, segment.speaker, "", False, segment.text, 0, current=True)
    others = [said for said in speech if not said.current] if segment.start is not None else []
    return sorted([line, *others], key=lambda said: said.start or 0)


def _actions_near(study: Study, segment: Segment, first: float, last: float, before: int, after: int) -> list[Action]:
    log = _log([segment.session_id]).values_list(*_columns(study, _LOG))
    rows = [
        *reversed(log.filter(time__lt=first).reverse()[:before]),
        *log.filter(time__gte=first, time__lt=last),
        *log.filter(time__gte=last)[:after],
    ]
    clock, categories, own = Clock(segment.session.clock), Segmenting.of(study).categories, set(segment.event_ids)
    actions = [_action(study, clock, categories, row) for row in rows]
    for action in actions:
        action.current = action.id in own
    return actions


def _problem_and_hints(session: Session, first: float, last: float) -> tuple[str, list[str]]:
    """Before the log's first event, the problem is that event's: it was on screen before anything was done."""
    log = _log([session.pk])
    named = log.exclude(problem="").values_list("problem", flat=True)
    problem = named.filter(time__lt=first).last() or named.first() or ""
    hints = log.filter(time__lt=last, outcome=HINT, problem__in=[problem, ""]).exclude(feedback="")
    return problem, list(hints.reverse().values_list("feedback", flat=True)[:RECENT_HINTS])


def _log(session_ids: Sequence[int]) -> QuerySet[Event]:
    return Event.objects.filter(session_id__in=session_ids, batch__published=True).order_by("time", "position")


def _columns(study: Study, names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names, "extra") if study.shown_attributes else names


def _speech(study: Study, utterances: QuerySet[Utterance]) -> list[Speech]:
    rows = utterances.values_list(*_columns(study, _SPEECH))
    return [
        Speech(pk, start, end, name or "", role or "", bool(aside), text, position, shown(study, dict(*extra)))
        for pk, start, end, name, role, aside, text, position, *extra in rows
    ]


def _action(study: Study, clock: Clock, categories: dict[str, str], row: Sequence[Any]) -> Action:
    action = Action(row[0], clock.moment(row[1]), *row[2 : len(_LOG)])
    action.category = categories.get(action.action, "")
    action.extra = shown(study, dict(*row[len(_LOG) :]))
    if study.hide_outcomes and action.outcome != HINT:
        action.outcome = action.feedback = ""
    return action


def _merged(speech: list[Speech], actions: list[Action]) -> list[Line]:
    """As in the rules, an event precedes speech that starts with it, and untimed speech stays where it is."""
    starts = accumulate((-inf if said.start is None else said.start for said in speech), max)
    logged: Iterable[tuple[float, Line]] = ((action.start, action) for action in actions)
    return [line for _, line in merge(logged, zip(starts, speech, strict=True), key=lambda pair: pair[0])]
