"""The independent answers of a round, segment by segment. Resolutions are never read here."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotator.bulk import as_set, as_text
from annotator.codebooks.book import Book
from annotator.coding.models import Answer, Assignment, Round

Values = tuple[int | None, ...]  # per code of the book: 1, 0, or None where the answer says nothing of it


class Unit(NamedTuple):
    segment: int
    session: int
    language: str
    answers: tuple[tuple[int, Values], ...]  # by coder; a skip or a missing answer has None for every code
    last: int  # the id of its latest answer, which orders units in time


def units_of(rounds: Sequence[Round], book: Book) -> list[Unit]:
    """The segments that two or more coders were given."""
    versions = dict(rounds[0].study.versions.values_list("id", "number"))
    rows = Assignment.objects.filter(round__in=rounds, moved=False).values_list(
        "segment_id",
        "segment__session_id",
        "segment__session__language",
        "member_id",
        "answer_id",
        "answer__state",
        as_text("answer__codes"),
        as_text("answer__covers"),
        "answer__version_id",
    )
    known: dict[tuple[object, ...], Values] = {}
    answers: dict[tuple[int, int, str], dict[int, Values]] = defaultdict(dict)
    last: dict[int, int] = defaultdict(int)
    for row in rows.iterator(5000):
        if (values := known.get(row[5:])) is None:
            state, codes, covers, version = row[5:]
            values = known[row[5:]] = tuple(
                code.value_in(as_set(codes), as_set(covers), versions[version]) if state == Answer.State.CODED else None
                for code in book.codes
            )
        if row[4] or row[3] not in answers[row[:3]]:
            answers[row[:3]][row[3]] = values
        last[row[0]] = max(last[row[0]], row[4] or 0)
    return [Unit(*key, tuple(sorted(given.items())), last[key[0]]) for key, given in answers.items() if len(given) > 1]
