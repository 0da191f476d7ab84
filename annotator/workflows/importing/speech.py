"""Planning transcripts: which sessions they make, and which of their rows the study has already."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from django.utils.translation import gettext as _

from annotator.corpus import material
from annotator.corpus.models import Alignment, Segment, Session
from annotator.formats.problems import excerpt
from annotator.formats.records import Kind, Utterance
from annotator.workflows.importing import extras
from annotator.workflows.importing.names import Matcher
from annotator.workflows.importing.plan import Plan, Planned, Source
from annotator.workflows.importing.wording import some
from annotator.workflows.models import Origin

NAME_LENGTH = 200


def plan_speech(plan: Plan) -> None:
    silent = Matcher(name for name, session in plan.stored.items() if not _has_speech(session))
    known = {origin_of(session).fingerprint: name for name, session in plan.stored.items()}
    stored_segments = cache(partial(_stored_segments, plan))
    for source in plan.of_kind(Kind.TRANSCRIPT):
        by_session = _by_session(source)
        attributes = extras.session_columns(source.reading, by_session.values())
        answered = {id(answer.utterance) for answer in source.reading.answers}
        left_alone = []
        for name, rows in by_session.items():
            fingerprint, rows = _fingerprint(rows), _in_order(rows)
            if not rows[0].session:
                name = name if name in plan.stored else silent.find(name) or name
                name = _copied_session(plan, source, known.setdefault(fingerprint, name), name)
            session = plan.session(name)
            if not (session.stored and _has_speech(session.stored)):
                _add(plan, session, source, rows, fingerprint, attributes)
                continue
            same = fingerprint == origin_of(session.stored).fingerprint
            if same and not answered:
                left_alone.append(name)
            elif strange := _match_stored(plan, stored_segments()[session.stored.pk], rows, same, answered):
                _reject_other_transcript(plan, source, name, strange)
        if left_alone:
            plan.note(_("In the study already, and left as they are: %(names)s.") % {"names": some(left_alone)}, source)


def _reject_other_transcript(plan: Plan, source: Source, session: str, row: Utterance) -> None:
    message = _(
        "The study has a session “%(session)s” already, and this row is none of its segments. "
        "Give the new session another name, or undo the earlier import."
    )
    plan.reject(message % {"session": session}, source, row.row)


def origin_of(session: Session) -> Origin:
    return getattr(session, "origin", None) or Origin(session=session)


def _copied_session(plan: Plan, source: Source, twin: str, name: str) -> str:
    """The same words under another file name are a coder's own sheet or a copy, unless a lead named the session."""
    if twin == name or source.upload.session:
        return name
    if not source.reading.code_columns:
        plan.note(_("This is the transcript of “%(session)s” again, and adds nothing.") % {"session": twin}, source)
    return twin


def _has_speech(session: Session) -> bool:
    return bool(origin_of(session).fingerprint) or (
        session.alignment != Alignment.NO_SPEECH and session.utterances.exists()
    )


def _by_session(source: Source) -> dict[str, list[Utterance]]:
    """A file that names no sessions is one, unless its rows differ in group or language."""
    rows = source.reading.utterances
    groups, languages = len({row.group for row in rows}) > 1, len({row.language.casefold() for row in rows}) > 1
    found = defaultdict(list)
    for row in rows:
        parts = (source.session, row.group if groups else "", row.language.casefold() if languages else "")
        found[row.session or "-".join(filter(None, parts))].append(row)
    return found


def _fingerprint(rows: list[Utterance]) -> str:
    content = sorted(f"{row.start}\t{row.id}\t{row.speaker}\t{row.text}" for row in rows)
    return hashlib.sha256("\n".join(content).encode()).hexdigest()


def _in_order(rows: list[Utterance]) -> list[Utterance]:
    """By start. A row without one stays after the row above it."""
    above = -1.0
    starts = [above := above if row.start is None else row.start for row in rows]
    return [rows[index] for index in sorted(range(len(rows)), key=starts.__getitem__)]


def _add(
    plan: Plan, session: Planned, source: Source, rows: list[Utterance], fingerprint: str, attributes: set[str]
) -> None:
    if session.stored and source.reading.answers:
        message = _("The session “%(session)s” has no transcript yet. Import that first, and then its codes.")
        plan.reject(message % {"session": session.name}, source)
    is_export = source.reading.is_export
    for row in rows:
        if not (row.text or is_export or session.transcript):
            plan.reject(_("This row has no text, and the study has no segment with its id."), source, row.row)
    session.by_row |= is_export or bool(source.reading.code_columns)
    _check_lengths(plan, session, source, rows)
    if source.reading.dated:
        _count_from_first(session, rows)
    if session.transcript:
        _match_planned(plan, session, source, rows, fingerprint)
        return
    session.transcript, session.utterances, session.fingerprint = source, rows, fingerprint
    session.attributes = extras.take_attributes(rows, attributes, is_export)
    session.group = _only(plan, source, rows, "group")
    session.language = _only(plan, source, rows, "language")


def _count_from_first(session: Planned, rows: list[Utterance]) -> None:
    if session.began is None:
        session.began = min((time for row in rows for time in (row.start, row.end) if time is not None), default=None)
    for row in rows:
        row.start, row.end = (None if t is None else round(t - (session.began or 0), 3) for t in (row.start, row.end))


def _only(plan: Plan, source: Source, rows: list[Utterance], field: str) -> str:
    values = {value.casefold(): value for row in rows if (value := getattr(row, field))}
    if len(values) > 1:
        message = _("A session has one group and one language, but the rows of “%(session)s” have: %(values)s.")
        plan.reject(message % {"session": rows[0].session, "values": some(list(values.values()))}, source, rows[0].row)
    return next(iter(values.values()), "")


def _check_lengths(plan: Plan, session: Planned, source: Source, rows: list[Utterance]) -> None:
    for row in rows:
        if len(longest := max(session.name, row.speaker, row.id, row.group, key=len)) > NAME_LENGTH:
            message = _("“%(value)s” is too long for a name or an id. Check which column is which.")
            plan.reject(message % {"value": excerpt(longest)}, source, row.row)
            return


def _match_planned(plan: Plan, session: Planned, source: Source, rows: list[Utterance], fingerprint: str) -> None:
    """Another file has this session too: a second coder's sheet, or more of its rows."""
    named = {"session": session.name, "file": session.transcript.name if session.transcript else ""}
    if all(row.id for row in (*rows, *session.utterances)):
        by_id = {row.id: row for row in session.utterances}
        for row in rows:
            first = plan.repeats[id(row)] = by_id.setdefault(row.id, row)
            if row.text and first.text != row.text:
                message = _("The id “%(id)s” has a different text in %(file)s.")
                plan.reject(message % (named | {"id": row.id}), source, row.row)
        session.utterances = _in_order(list(by_id.values()))
        session.fingerprint = _fingerprint(session.utterances)
    elif fingerprint == session.fingerprint:
        for row, first in zip(sorted(rows, key=_content), sorted(session.utterances, key=_content), strict=True):
            plan.repeats[id(row)] = first
    else:
        message = _("%(file)s holds a different transcript of the session “%(session)s”. Rename or remove one of them.")
        plan.reject(message % named, source, rows[0].row)


def _content(row: Utterance) -> tuple[float, str, str]:
    return row.start or 0, row.speaker, row.text


def _stored_segments(plan: Plan) -> dict[int, list[Sequence[Any]]]:
    live = Segment.objects.live(plan.study).order_by("-position")
    return material.by_session(live.values_list("session_id", "id", "source_id", "text"))


def _match_stored(
    plan: Plan, segments: list[Sequence[Any]], rows: list[Utterance], same: bool, answered: set[int]
) -> Utterance | None:
    """A stored transcript never changes by import, but rows may be answers to its segments. Returns one that is not."""
    by_id, by_text = {}, defaultdict(list)
    for pk, source_id, text in segments:
        by_id[source_id] = (pk, text)
        by_text[text].append(pk)
    # Without ids, a text that occurs several times is placed only if the sheet has all of them.
    in_sheet = Counter(row.text for row in rows)
    placeable = {text for text, ids in by_text.items() if len(ids) == in_sheet[text]}
    for row in rows:
        pk, text = by_id.get(row.id, (None, ""))
        # The file that a session came from still fits it after its words were corrected.
        if pk and (same or not row.text or text == row.text):
            plan.repeats[id(row)] = pk
        elif not row.id and row.text in placeable:
            plan.repeats[id(row)] = by_text[row.text].pop()
        elif not same or id(row) in answered:
            return row
    return None
