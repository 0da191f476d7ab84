"""A segment as the desk receives it. Every field is listed here, so that nothing reaches a coder by accident."""

from collections.abc import Mapping
from typing import Any

from annotator.codebooks.book import Book
from annotator.coding.desk import practice
from annotator.coding.desk.echoes import Echoes
from annotator.coding.models import Answer, Assignment
from annotator.corpus.models import Segment
from annotator.corpus.timeline import Line, Speech, Surroundings, around
from annotator.studies.languages import language_name
from annotator.studies.models import Study

NEAR = 12  # lines on each side, which is more than a screen shows
BUSY = 100
FURTHER = 40


def item(study: Study, book: Book, assignment: Assignment, is_practice: bool) -> dict[str, Any]:
    segment, session, answer = assignment.segment, assignment.segment.session, assignment.answer
    near = _with_neighbours(study, segment)
    said = [line.position for line in near.lines if isinstance(line, Speech)] or [0]
    payload = {
        "segment": segment.pk,
        "position": assignment.position,
        "textRevision": segment.text_revision,
        "start": segment.start,
        "end": segment.end,
        "span": [said[0], said[-1] + 1],
        "session": {
            "id": session.pk,
            "name": near.session_name,
            "language": session.language,
            "languageName": language_name(session.language) if session.language else "",
            "attributes": _named(near.attributes),
        },
        "problem": near.problem,
        "before": [_line(line) for line in near.before],
        "lines": _own_lines(near.lines, Echoes([near.problem, *near.hints])),
        "after": [_line(line) for line in near.after],
        "more": {
            "earlier": len(near.before) if near.more_before else None,
            "later": len(near.after) if near.more_after else None,
        },
        "asked": [dimension.id for dimension in book.dimensions if dimension.applies_to(segment.roles)],
        "answer": answer and _answer(book, segment, answer),
    }
    if is_practice and answer and answer.state == Answer.State.CODED:
        payload["feedback"] = practice.feedback(study, segment.pk)
    return payload


def further(study: Study, segment: Segment, earlier: bool, loaded: int) -> dict[str, Any]:
    """The lines beyond the `loaded` ones on one side."""
    wanted = loaded + FURTHER
    near = around(study, segment, *((wanted, 0) if earlier else (0, wanted)))
    lines = near.before[: max(len(near.before) - loaded, 0)] if earlier else near.after[loaded:]
    more = near.more_before if earlier else near.more_after
    return {"lines": [_line(line) for line in lines], "more": wanted if more else None}


def _with_neighbours(study: Study, segment: Segment) -> Surroundings:
    """Where a busy log fills all near lines of a side, reach further for what was said there."""
    near = around(study, segment, NEAR, NEAR)
    before, after = (
        BUSY if more and not any(isinstance(line, Speech) for line in lines) else NEAR
        for lines, more in ((near.before, near.more_before), (near.after, near.more_after))
    )
    return near if before == after == NEAR else around(study, segment, before, after)


def _own_lines(lines: list[Line], echoes: Echoes) -> list[dict[str, Any]]:
    """What lies between the segment's utterances without being part of it is set apart."""
    parts = iter(echoes.split([line.text for line in lines if isinstance(line, Speech) and line.current]))
    shown = [_line(line) for line in lines]
    for line, payload in zip(lines, shown, strict=True):
        if isinstance(line, Speech):
            payload |= {"parts": next(parts)} if line.current else {"aside": True}
    return shown


def _line(line: Line) -> dict[str, Any]:
    if isinstance(line, Speech):
        fields: dict[str, Any] = {"who": line.speaker, "text": line.text}
    else:
        done = " · ".join(filter(None, [line.action, line.context, line.input]))
        fields = {"log": True, "who": line.actor, "text": done, "outcome": line.outcome, "feedback": line.feedback}
        fields["level"] = line.hint_level
    if line.extra:
        fields["extra"] = " · ".join(_named(line.extra))
    return fields | {"time": line.start}


def _named(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}: {value}" for name, value in values.items() if value != ""]


def _answer(book: Book, segment: Segment, answer: Answer) -> dict[str, Any]:
    """In terms of today's codebook. It is outdated if it leaves one of today's codes open."""
    number = book.number if answer.version_id == book.version.pk else answer.version.number
    values = {code.id: code.value_in(answer.codes, answer.covers, number) for code in book.codes}
    outdated = any(values[code] is None for code in book.covered(segment.roles))
    return {
        "client_id": answer.client_id,
        "state": answer.state,
        "codes": [code for code, value in values.items() if value],
        "note": answer.note,
        "flagged": answer.flagged,
        "skip_reason": answer.skip_reason,
        "outdated": outdated and answer.state == Answer.State.CODED,
    }
