"""Planning logs: whose events go with which session, and whether the two can be put on one clock."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.corpus import clock
from annotator.corpus.models import UNALIGNED, Alignment, Anchor, LogClock
from annotator.corpus.models import Event as StoredEvent
from annotator.formats.records import Event, Kind
from annotator.workflows.importing.names import Matcher, core
from annotator.workflows.importing.plan import Plan, Planned, Source
from annotator.workflows.importing.speech import NAME_LENGTH, origin_of
from annotator.workflows.importing.wording import some

_IDENTITY = ("time", "actor", "action", "input")


@dataclass(eq=False)
class Part:
    """The events that one file has under one id."""

    source: Source
    events: list[Event] = field(default_factory=list)

    @property
    def clock(self) -> str:
        reading = self.source.reading
        return LogClock.MINUTES if reading.lacks_seconds else LogClock.CALENDAR if reading.dated else LogClock.RELATIVE


def plan_logs(plan: Plan) -> None:
    parts: dict[str, list[Part]] = defaultdict(list)
    for source in plan.of_kind(Kind.LOG):
        own: dict[str, Part] = {}
        for event in source.reading.events:
            own.setdefault(event.session or source.session, Part(source)).events.append(event)
        for log_id, part in own.items():
            parts[log_id].append(part)
    plan.log_ids = sorted(parts)
    taken = _pair(plan, parts)
    for session in plan.sessions.values():
        _align(plan, session)
    for source in plan.of_kind(Kind.LOG):
        left = [log_id for log_id in parts if log_id not in taken and any(p.source is source for p in parts[log_id])]
        if left and not source.is_earlier:
            plan.waiting.add(source)
            message = _(
                "No session goes with %(names)s yet. The events are kept, and join when a transcript of that name "
                "arrives or a session sheet names the student."
            )
            plan.note(message % {"names": some(left)}, source)


def _pair(plan: Plan, parts: dict[str, list[Part]]) -> set[str]:
    """Give each session its events, and return the log ids that found a session."""
    if not parts:
        return set()
    ids, sessions = Matcher(parts), Matcher([*plan.sessions, *plan.stored])
    wanted = {name: _wanted(plan, name, ids, sessions, parts) for name in (*plan.sessions, *plan.stored)}
    if len(wanted) == len(parts) == 1 and not any(wanted.values()):
        (name,), ((log_id, (part, *_others)),) = wanted, parts.items()
        if _can_only_be_its_log(plan, name, log_id, part):
            wanted[name] = [log_id]
    for name, log_ids in wanted.items():
        session = plan.sessions.get(name)
        is_fresh = session is not None and (session.stored is None or session.in_sheet)
        found = [part for log_id in log_ids for part in parts[log_id] if is_fresh or not part.source.is_earlier]
        if found:
            session = plan.session(name)
            session.log_ids = list(dict.fromkeys([*session.log_ids, *log_ids]))
            _take(plan, session, found)
    return {log_id for log_ids in wanted.values() for log_id in log_ids}


def _wanted(plan: Plan, name: str, ids: Matcher, sessions: Matcher, parts: dict[str, list[Part]]) -> list[str]:
    session, stored = plan.sessions.get(name) or Planned(name), plan.stored.get(name)
    named = session.log_ids or (origin_of(stored).log_ids if stored else [])
    if named or "log_ids" in plan.choices.sessions.get(name, {}):
        found = {log_id: ids.find(log_id) for log_id in named}
        if session.stored is None and (missing := [log_id for log_id in named if found[log_id] is None]):
            message = _("No log has %(names)s, whom the session “%(session)s” names.")
            plan.note(message % {"names": some(missing), "session": name})
        return list(dict.fromkeys(filter(None, found.values())))
    if (own := ids.find(name)) and sessions.find(own) == name:
        return [own]
    if (group := session.group or (stored.group if stored else "")) in parts:
        return [group]
    if not session.anchors:
        return []
    event_id = session.anchors[0][0]
    holders = [key for key, held in parts.items() if any(e.id == event_id for part in held for e in part.events)]
    return holders if len(holders) == 1 else []


def _can_only_be_its_log(plan: Plan, name: str, log_id: str, part: Part) -> bool:
    """One transcript and one log go together, unless their names carry different numbers."""
    ours, theirs = (set(re.findall(r"\d+", core(text))) for text in (name, log_id))
    unnamed = not plan.session(name).log_ids and "log_ids" not in plan.choices.sessions.get(name, {})
    has_log = name in plan.stored and plan.stored[name].alignment != Alignment.NO_LOG
    anonymous = not part.events[0].session or part.source.reading.format == "DataShop"
    clash = bool(ours and theirs) and ours.isdisjoint(theirs)
    return unnamed and anonymous and not (has_log or clash or part.source.is_earlier)


def _take(plan: Plan, session: Planned, parts: list[Part]) -> None:
    """Add the events that the session lacks. Exports overlap, so an event counts as often as one file has it."""
    stored = list(_stored_events(session).values_list("source_id", *_IDENTITY))
    clocks = {part.clock for part in parts} | ({session.stored.log_clock} if session.stored and stored else set())
    if len(clocks) > 1:
        message = _("The logs of “%(session)s” keep time in different ways. Import only one of them.")
        plan.reject(message % {"session": session.name}, parts[-1].source)
    session.log_clock, session.logs = min(clocks), list(dict.fromkeys(part.source.name for part in parts))
    known = Counter(row[1:] for row in stored)
    for part in parts:
        met: Counter[tuple[Any, ...]] = Counter()
        for event in part.events:
            identity = (event.time, event.actor, event.action, event.input)
            met[identity] += 1
            if met[identity] > known[identity]:
                session.events.append(event)
        known |= met
    session.events.sort(key=lambda event: event.time)
    used = {row[0] for row in stored}
    for index, event in enumerate(session.events):
        name = event.id[:NAME_LENGTH]
        if not name or name in used:
            name = f"{name[:100] or 'e'}-{len(used) + 1}"
        used.add(name)
        if name != event.id:  # a copy, since several sessions of a student share the event
            session.events[index] = replace(event, id=name)


def _stored_events(session: Planned) -> QuerySet[StoredEvent]:
    events = StoredEvent.objects.filter(batch__published=True)
    return events.filter(session=session.stored) if session.stored else events.none()


def _align(plan: Plan, session: Planned) -> None:
    stored = session.stored
    if stored and not session.needs_cut:
        session.alignment = Alignment(stored.alignment)
        return
    times = dict(_stored_events(session).values_list("source_id", "time")) if stored else {}
    times |= {event.id: event.time for event in session.events}
    if stored and not session.logs:
        session.log_clock = stored.log_clock
    pairs = _anchors(plan, session, times) if times else []
    if not times:
        session.anchors = []  # the sheet is kept, and gives them again when the log arrives
    span = session.speech or (_stored_speech(session) if stored else None)
    spoken = bool(session.utterances) or bool(stored and stored.utterances.exists())
    log = (min(times.values()), max(times.values())) if times else None
    session.alignment = clock.align(span, log, session.log_clock, pairs, spoken)[0]
    if session.alignment in UNALIGNED:
        plan.note(f"{session.name}: {session.alignment.label}")


def _stored_speech(session: Planned) -> clock.Span | None:
    assert session.stored
    first = session.stored.utterances.exclude(start=None).order_by("position").values_list("start", flat=True).first()
    return None if first is None else (first, session.stored.length or first)


def _anchors(plan: Plan, session: Planned, times: dict[str, float]) -> list[tuple[float, float]]:
    """All of the session's anchors as log time and moment. The plan keeps those that are new."""
    rows = Anchor.objects.filter(session=session.stored) if session.stored else Anchor.objects.none()
    stored = dict(rows.values_list("event__source_id", "moment"))
    began = session.began or (origin_of(session.stored).began if session.stored else None)
    if began and session.log_clock == LogClock.CALENDAR and not session.anchors and not stored:
        nearest = min(times, key=lambda event_id: abs(times[event_id] - began))
        session.anchors = [(nearest, round(times[nearest] - began, 3))]  # both have dates, so they share a clock
    for event_id, _moment in session.anchors:
        if event_id not in times:
            message = _("The anchor of “%(session)s” names the event “%(event)s”, which is not in that session's log.")
            plan.reject(message % {"session": session.name, "event": event_id})
    session.anchors = [
        pair for pair in dict.fromkeys(session.anchors) if pair[0] in times and pair not in stored.items()
    ]
    kept = [pair for pair in stored.items() if pair[0] not in dict(session.anchors)]
    pairs = [(times[event_id], moment) for event_id, moment in (*kept, *session.anchors)]
    if session.anchors and not clock.Clock(pairs).in_order:
        message = _("The anchors of “%(session)s” contradict each other: a later event needs a later moment.")
        plan.reject(message % {"session": session.name})
    return pairs
