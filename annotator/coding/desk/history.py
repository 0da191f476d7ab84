"""A coder's own answers in a round, each with every revision that was saved."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from annotator.codebooks.book import Book, BookCode
from annotator.coding.desk.queue import Queue
from annotator.coding.models import Answer, Assignment
from annotator.studies.models import Study

_revisions = Answer.objects.filter(assignment=OuterRef("pk"))
FILTERS = {
    "all": (_("All"), Q()),
    "flagged": (_("Flagged"), Q(answer__flagged=True)),
    "noted": (_("With a note"), Q(answer__note__gt="")),
    "skipped": (_("Skipped"), Q(answer__state=Answer.State.SKIPPED)),
    "withdrawn": (_("Withdrawn"), Q(answer__state=Answer.State.WITHDRAWN)),
    "uncounted": (_("With a save that did not count"), Q(Exists(_revisions.exclude(conflict="")))),
}


class Revision(NamedTuple):
    answer: Answer
    codes: list[BookCode]  # as they were worded at the time


class Entry(NamedTuple):
    assignment: Assignment
    counted: Revision | None
    revisions: list[Revision]


def answered(queue: Queue, shown: str = "all") -> QuerySet[Assignment]:
    """The last in the queue come first."""
    rows = queue.own().filter(Exists(_revisions), FILTERS[shown][1]).reverse()
    return rows.select_related("segment__session").prefetch_related("revisions")


def entries(study: Study, assignments: Iterable[Assignment]) -> list[Entry]:
    codes = {version.pk: Book(version).codes for version in study.versions.all()}
    found = []
    for assignment in assignments:
        revisions = {
            answer.pk: Revision(answer, [code for code in codes[answer.version_id] if code.id in answer.codes])
            for answer in sorted(assignment.revisions.all(), key=lambda answer: answer.pk)
        }
        found.append(Entry(assignment, revisions.get(assignment.answer_id or 0), list(revisions.values())))
    return found
