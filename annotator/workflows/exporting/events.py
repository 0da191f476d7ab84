"""The log: one row per event, with the codes of the speech before it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.coding.browsing import Search
from annotator.coding.labels import Labels, Row
from annotator.corpus.clock import Clock
from annotator.corpus.models import Event, Segment, Session
from annotator.formats.spreadsheet import Cell
from annotator.jobs.progress import Progress
from annotator.workflows.exporting import columns
from annotator.workflows.exporting.columns import Column, Shared
from annotator.workflows.exporting.table import Table, sources

NO_SPEECH = "no_speech"
SESSIONS_AT_ONCE = 20


class EventTable(Table):
    def described(self) -> list[Column]:
        return [
            Column("event_id", _("The event's id in the log"), Shared.EVENT, "source_id"),
            *columns.of_session(""),
            Column("event_time", _("Its time as the log wrote it"), Shared.NEVER, "raw_time"),
            *columns.of_event("event", ""),
            Column("event_context", _("Its step or task context"), Shared.TEXT, "context"),
            Column("event_hint_level", _("For a hint, its level"), source="hint_level"),
            Column("event_by_tutor", _("1 if the tutor performed it"), source="by_tutor"),
        ]

    def all_columns(self) -> list[Column]:
        return [
            *self.described(),
            Column("start", _("Seconds into the recording")),
            Column("id", _("The segments before the event; under task-context, the one that holds it"), Shared.ID),
            Column("text", _("Their text"), Shared.TEXT),
            *(each for code in self.scope.book.codes for each in (columns.of_code(code), columns.status_of(code))),
            *self.scope.attribute_columns(),
        ]

    def all_cells(self, progress: Progress) -> Iterator[list[Cell]]:
        """A search for more than a session or language keeps the events that follow a matching segment."""
        scope, search, fields = self.scope, self.scope.search, sources(self.described())
        wanted = None if search == Search(language=search.language, session=search.session) else set(scope.ids)
        chosen = {field: value for field, value in (("language", search.language), ("name", search.session)) if value}
        logged = Event.objects.filter(batch__published=True)
        sessions = Session.objects.live(scope.study).filter(Exists(logged.filter(session=OuterRef("pk"))), **chosen)
        clocks = list(sessions.order_by("id").values_list("id", "clock"))
        silence: list[Cell] = [None, NO_SPEECH] * len(scope.book.codes)
        for number, some in enumerate(bulk.batches(clocks, SESSIONS_AT_ONCE)):
            progress(number * SESSIONS_AT_ONCE / len(clocks))
            clock = {session: Clock(anchors) for session, anchors in some}
            speech = self._speech_before(list(clock))
            labels = Labels(scope.study, {row[0] for rows in speech.values() for row in rows}, scope.hidden, scope.book)
            events = logged.filter(session__in=list(clock)).order_by("session", "time", "position")
            for event, session, time, *cells in events.values_list("id", "session", "time", *fields):
                segments, ids, texts = zip(*speech[event], strict=True) if event in speech else ((), (), ())
                if wanted is None or not wanted.isdisjoint(segments):
                    cells += [
                        clock[session].moment(time) if clock[session] else None,
                        " / ".join(ids),
                        " / ".join(texts),
                    ]
                    cells += _together(tuple(labels[segment] for segment in segments)) or silence
                    yield cells + scope.attribute_cells(session)

    def _speech_before(self, sessions: list[int]) -> dict[int, list[tuple[int, str, str]]]:
        speech = defaultdict(list)
        segments = Segment.objects.live(self.scope.study).filter(session__in=sessions).in_order()
        for id, source_id, text, after, own in segments.values_list(
            "id", "source_id", "text", "event_after", "event_ids"
        ):
            for event in own or [after]:
                speech[event].append((id, source_id, text))
        return dict(speech)


@lru_cache(maxsize=1024)
def _together(rows: tuple[Row, ...]) -> list[Cell]:
    """Per code, 1 if any of the segments has it, and 0 only if all are known not to."""
    deciding = (min(labels, key=lambda label: (1, None, 0).index(label.value)) for labels in zip(*rows, strict=True))
    return [cell for label in deciding for cell in (label.value, str(label.status))]
