"""Storing cuts. A segment that a new cut leaves as it was keeps its row; one that it alters is retired."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from django.db import connection, connections, models, transaction

from annotator import bulk
from annotator.corpus.cutting import Cut, Piece, cut
from annotator.corpus.material import by_session, chunks, load
from annotator.corpus.models import Batch, Segment, Segmenting, Session
from annotator.jobs.progress import Progress, silent


class Stored(NamedTuple):
    id: int
    source_id: str
    position: int
    retired: bool
    text_revision: int
    piece: Piece


@dataclass
class Change:
    """What a cut does to a session's segments."""

    cut: Cut
    stored: Sequence[Stored] = ()
    new: list[tuple[int, Piece]] = field(default_factory=list)
    kept: list[tuple[Stored, int, Piece]] = field(default_factory=list)  # also retired ones that come back
    retired: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        known = {row.piece.identity: row for row in self.stored}
        for position, piece in enumerate(self.cut.pieces):
            if known and (row := known.pop(piece.identity, None)):
                self.kept.append((row, position, piece))
            else:
                self.new.append((position, piece))
        self.retired = [row.id for row in known.values() if not row.retired]


def cut_staged(batch: Batch, progress: Progress = silent) -> int:
    """Align and cut the new sessions of an unpublished batch, and return how many segments that made."""
    segmenting, sessions = Segmenting.of(batch.study), list(batch.sessions.order_by("id"))
    done = made = 0
    for chunk in chunks(sessions):
        changes = [Change(cut(material, segmenting)) for material in load(chunk, segmenting, batch)]
        store(changes)
        done += len(chunk)
        made += sum(len(change.new) for change in changes)
        progress(done / len(sessions))
    return made


def recut(sessions: Sequence[Session], staged: Batch | None = None) -> list[Change]:
    """Bring a few sessions' segments up to date with their utterances, log, anchors and the study's rule."""
    if not sessions:
        return []
    with transaction.atomic():
        locked = Session.objects.filter(pk__in=[session.pk for session in sessions]).select_for_update()
        segmenting = Segmenting.of(sessions[0].study)
        changes = compare([cut(one, segmenting) for one in load(list(locked.order_by("id")), segmenting, staged)])
        store(changes)
    return changes


def compare(cuts: Sequence[Cut]) -> list[Change]:
    rows = Segment.objects.filter(session__in=[one.material.session for one in cuts])
    stored = by_session(rows.values_list("session_id", *Stored._fields[:-1], *Piece._fields))
    return [
        Change(one, [Stored._make([*row[:5], Piece._make(row[5:])]) for row in stored[one.material.session.pk]])
        for one in cuts
    ]


def store(changes: Sequence[Change]) -> None:
    """Segments join their session's batch, so they are published and undone with it."""
    _update(Session, ("alignment", "clock", "length"), _findings(changes))
    for ids in bulk.batches(pk for change in changes for pk in change.retired):
        Segment.objects.filter(pk__in=ids).update(retired=True)
    _update(Segment, ("retired", "position", "text_revision", *Piece._fields), _refreshed(changes))
    names = ("study_id", "batch_id", "session_id", "source_id", "position", *Piece._fields)
    bulk.insert(Segment, names, (row for change in changes for row in _new_rows(change)))


def _findings(changes: Sequence[Change]) -> Iterator[list[Any]]:
    for change in changes:
        session, speech = change.cut.material.session, change.cut.material.speech
        found = [change.cut.alignment.value, [list(pair) for pair in change.cut.clock.anchors], speech and speech[1]]
        if found != [session.alignment, session.clock, session.length]:
            yield [*found, session.pk]


def _refreshed(changes: Sequence[Change]) -> Iterator[list[Any]]:
    for change in changes:
        for row, position, piece in change.kept:
            if row.retired or row.position != position or row.piece != piece:
                yield [False, position, row.text_revision + (row.piece.text != piece.text), *piece, row.id]


def _new_rows(change: Change) -> Iterator[tuple[Any, ...]]:
    """A segment of one utterance takes the file's id for it. No id is used twice in a session, retired or not."""
    session = change.cut.material.session
    own = {said.id: said.source_id for said in change.cut.material.utterances if said.source_id}
    used = {row.source_id for row in change.stored}
    reserved = used | set(own.values())
    numbered = (name for n in count(len(change.stored) + 1) if (name := f"{session.name}-{n}") not in reserved)
    for position, piece in change.new:
        name = own.get(piece.utterance_ids[0], "") if len(piece.utterance_ids) == 1 else ""
        if not name or name in used:
            name = next(numbered)
        used.add(name)
        yield session.study_id, session.batch_id, session.pk, name, position, *piece


def _update(model: type[models.Model], names: Sequence[str], rows: Iterable[list[Any]]) -> None:
    """Each row ends with its id. `bulk_update` builds a CASE per field, which takes a hundred times as long."""
    database = connections["default"]
    known = {field.attname: field for field in model._meta.concrete_fields}
    quote = database.ops.quote_name
    columns = ", ".join(f"{quote(str(known[name].column))} = %s" for name in names)
    as_json = [(index, known[name]) for index, name in enumerate(names) if isinstance(known[name], models.JSONField)]
    for batch in bulk.batches(rows):
        for index, json_field in as_json:
            for row in batch:
                row[index] = json_field.get_db_prep_save(row[index], database)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE id = %s", batch)
