"""What a cut is made from: sessions read in bulk, as plain values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Count, Q, TextField
from django.db.models.expressions import F
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from annotator.corpus.clock import Clock, Span, align
from annotator.corpus.models import Alignment, Anchor, Batch, Event, Segmenting, Session, Speaker, Utterance

CHUNK_ROWS = 5000
CHUNK_SESSIONS = 500
CONTEXT_FIELDS = ("context", "problem", "action", "input")


class Said(NamedTuple):
    id: int
    source_id: str
    speaker_id: int | None
    start: float | None
    end: float | None
    text: str


class Done(NamedTuple):
    id: int
    time: float
    actor: str
    action: str
    by_tutor: bool
    context: str | None  # the value in the study's context column


class Voice(NamedTuple):
    name: str = ""
    role: str = ""
    context_only: bool = False


@dataclass
class Material:
    """One session. A preview changes these values and stores nothing."""

    session: Session
    utterances: list[Said] = field(default_factory=list)
    events: list[Done] = field(default_factory=list)
    voices: dict[int | None, Voice] = field(default_factory=lambda: {None: Voice()})
    anchors: list[tuple[float, float]] = field(default_factory=list)

    @property
    def speech(self) -> Span | None:
        times = [time for said in self.utterances for time in (said.start, said.end) if time is not None]
        return (min(times), max(times)) if times else None

    def align(self) -> tuple[Alignment, Clock]:
        log = (self.events[0].time, self.events[-1].time) if self.events else None
        return align(log and self.speech, log, self.session.log_clock, self.anchors, bool(self.utterances))


def context_value(column: str) -> F | Cast:
    return F(column) if column in CONTEXT_FIELDS else Cast(KeyTextTransform(column, "extra"), TextField())


def chunks(sessions: Iterable[Session]) -> Iterator[list[Session]]:
    """Enough sessions at a time that small ones share their queries, and few enough to keep memory flat."""
    waiting = list(sessions)
    for first in range(0, len(waiting), CHUNK_SESSIONS):
        some = waiting[first : first + CHUNK_SESSIONS]
        sizes = dict(Utterance.objects.filter(session__in=some).values_list("session_id").annotate(Count("id")))
        chunk, rows = [], 0
        for session in some:
            chunk.append(session)
            rows += sizes.get(session.pk, 0)
            if rows >= CHUNK_ROWS:
                yield chunk
                chunk, rows = [], 0
        if chunk:
            yield chunk


def load(sessions: Sequence[Session], segmenting: Segmenting, staged: Batch | None = None) -> list[Material]:
    """Events count if they are published or belong to `staged`."""
    found = {session.pk: Material(session) for session in sessions}
    said = Utterance.objects.filter(session_id__in=found).order_by("session_id", "position")
    for session_id, rows in by_session(said.values_list("session_id", *Said._fields)).items():
        found[session_id].utterances = list(map(Said._make, rows))
    visible = Event.objects.filter(Q(batch__published=True) | Q(batch_id=staged and staged.pk), session_id__in=found)
    done = visible.order_by("session_id", "time", "position")
    columns = (*Done._fields[:-1], context_value(segmenting.context_column))
    for session_id, rows in by_session(done.values_list("session_id", *columns)).items():
        found[session_id].events = list(map(Done._make, rows))
    for session_id, pk, *voice in Speaker.objects.filter(session_id__in=found).values_list(
        "session_id", "id", *Voice._fields
    ):
        found[session_id].voices[pk] = Voice(*voice)
    anchors = Anchor.objects.filter(session_id__in=found).values_list("session_id", "event__time", "moment")
    for session_id, time, moment in anchors:
        found[session_id].anchors.append((time, moment))
    return list(found.values())


def by_session(rows: Iterable[Sequence[Any]]) -> dict[int, list[Sequence[Any]]]:
    """Rows that begin with a session's id, grouped by it and without it."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[0]].append(row[1:])
    return grouped
