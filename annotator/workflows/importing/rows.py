"""Writing planned sessions as rows of the corpus."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count

from annotator import bulk
from annotator.corpus.models import Anchor, Batch, Event, Session, Speaker, Utterance
from annotator.formats import records
from annotator.formats.columns import key
from annotator.jobs.progress import Progress, silent
from annotator.workflows.importing.plan import Plan, Planned
from annotator.workflows.models import Origin

Ids = dict[Planned, int]  # each planned session's row

_OUTCOMES = dict.fromkeys(("correct", "richtig", "korrekt", "right"), "correct")
_OUTCOMES |= dict.fromkeys(("incorrect", "falsch", "inkorrekt", "wrong"), "incorrect")
_EVENT_TEXTS = ("actor", "action", "input", "feedback", "problem", "context", "by_tutor", "extra")


def add_sessions(batch: Batch, sessions: list[Planned]) -> Ids:
    names = ("name", "language", "group", "attributes", "log_clock", "by_row")
    rows = ((s.name, s.language, s.group or s.name, s.attributes, str(s.log_clock), s.by_row) for s in sessions)
    bulk.insert(Session, names, rows, study_id=batch.study_id, batch_id=batch.pk)
    by_name = dict(batch.sessions.values_list("name", "id"))
    origins = ((by_name[s.name], s.fingerprint, s.log_ids, s.began) for s in sessions)
    bulk.insert(Origin, ("session_id", "fingerprint", "log_ids", "began"), origins)
    return {session: by_name[session.name] for session in sessions}


def add_speech(plan: Plan, ids: Ids, progress: Progress = silent) -> None:
    voices = {
        (session, name): plan.voice(session, name)
        for session in ids
        for name in dict.fromkeys(said.speaker for said in session.utterances)
        if name
    }
    distinct = {(ids[session], voice.name): voice for (session, _), voice in voices.items()}
    bulk.insert(Speaker, ("session_id", "name", "role", "context_only"), ((k[0], *v) for k, v in distinct.items()))
    stored = {
        row[:2]: row[2]
        for some in bulk.batches(ids.values())
        for row in Speaker.objects.filter(session_id__in=some).values_list("session_id", "name", "id")
    }
    speakers = {(session, name): stored[ids[session], voice.name] for (session, name), voice in voices.items()}

    def rows() -> Iterator[tuple[Any, ...]]:
        for number, (session, pk) in enumerate(ids.items()):
            progress(number / len(ids))
            for position, said in enumerate(session.utterances):
                speaker = speakers.get((session, said.speaker))
                yield pk, position, said.id, speaker, said.start, said.end, said.text, said.extra

    names = ("session_id", "position", "source_id", "speaker_id", "start", "end", "text", "extra")
    bulk.insert(Utterance, names, rows())


def add_events(batch: Batch, ids: Ids, progress: Progress) -> None:
    known = Event.objects.filter(session__in=[session.stored for session in ids if session.stored and session.events])
    before = dict(known.values_list("session_id").annotate(Count("id")))

    def rows() -> Iterator[tuple[Any, ...]]:
        for number, (session, pk) in enumerate(ids.items()):
            progress(number / len(ids))
            for position, event in enumerate(session.events, before.get(pk, 0)):
                texts = (getattr(event, name) for name in _EVENT_TEXTS)
                yield pk, position, event.id, event.time, event.raw_time[:60], _outcome(event), _level(event), *texts

    names = ("session_id", "position", "source_id", "time", "raw_time", "outcome", "hint_level", *_EVENT_TEXTS)
    bulk.insert(Event, names, rows(), batch_id=batch.pk)


def add_anchors(batch: Batch, ids: Ids) -> None:
    """An event has one anchor, so a new moment for it replaces the old."""
    for session, pk in ids.items():
        for source_id, moment in session.anchors:
            events = Event.objects.filter(session_id=pk, source_id=source_id)
            event = (events.filter(batch__published=True) | events.filter(batch=batch)).get()
            Anchor.objects.update_or_create(session_id=pk, event=event, defaults={"moment": moment})


def _outcome(event: records.Event) -> str:
    return "hint" if event.is_hint else event.outcome and _OUTCOMES.get(key(event.outcome), event.outcome)


def _level(event: records.Event) -> int | None:
    levels = (value for name, value in event.extra.items() if event.is_hint and key(name) in ("helplevel", "hintlevel"))
    return next((int(level) for level in levels if level.isdecimal() and len(level) < 4), None)
