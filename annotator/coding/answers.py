"""Saving an answer. Whatever arrives is kept; it counts only if it replaces the answer that counted until then."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.db import IntegrityError, connection, transaction
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.coding.models import Answer, Assignment
from annotator.errors import Refusal
from annotator.jobs.queueing import request_retraining
from annotator.studies.access import CODERS


@dataclass(frozen=True)
class Draft:
    codes: Collection[int] = ()
    state: str = Answer.State.CODED
    client_id: UUID = field(default_factory=uuid4)
    replaces: UUID | None = None
    skip_reason: str = ""
    flagged: bool = False
    note: str = ""
    seconds: float | None = None
    text_revision: int = 1
    summary: int | None = None
    covers: Collection[int] | None = None  # the codes that were on screen; by default those of the segment's roles


def check_choice(book: Book, codes: Collection[int], covers: Collection[int]) -> None:
    if not set(codes) <= set(covers):
        raise Refusal(_("One of the chosen codes is not asked about on this segment."))
    for dimension in book.dimensions:
        chosen = sum(code.id in codes for code in dimension.codes)
        if dimension.exclusive and dimension.codes[0].id in covers and chosen != 1:
            raise Refusal(_("Choose exactly one code of “%(dimension)s”.") % {"dimension": dimension.title})


def save_answer(assignment: Assignment, book: Book, draft: Draft) -> Answer:
    """`book` is the version that was on screen. Saving the same draft again changes nothing."""
    coded = draft.state == Answer.State.CODED
    covers = book.covered(assignment.segment.roles) if draft.covers is None else sorted(draft.covers)
    codes, covers = (sorted(set(draft.codes)), covers) if coded else ([], [])
    check_choice(book, codes, covers)
    values = vars(draft) | {"codes": codes, "covers": covers, "version": book.version, "assignment": assignment}
    values["summary"] = draft.summary and assignment.segment.summaries.filter(pk=draft.summary).first()
    try:
        with transaction.atomic():
            answer = Answer.objects.create(**values, conflict=_conflict(assignment, draft))
            if not answer.conflict:
                Assignment.objects.filter(pk=assignment.pk).update(answer=answer)
                request_retraining(book.version.study_id)
            return answer
    except IntegrityError:
        if earlier := assignment.revisions.filter(client_id=draft.client_id).first():
            return earlier
        raise Refusal(_("This answer has the id of another one.")) from None


def _conflict(assignment: Assignment, draft: Draft) -> str:
    """Locks the assignment. Its answer is read afterwards, so that a save that held the lock meanwhile is seen."""
    rows = Assignment.objects.filter(pk=assignment.pk)
    if connection.features.has_select_for_update:
        rows.select_for_update().values_list("pk").get()
    facts = rows.values_list("locked", "member__active", "member__role", "answer__client_id")
    locked, active, role, current = facts.get()
    if locked or not active or role not in CODERS:
        return Answer.Conflict.LATE
    return Answer.Conflict.STALE if current != draft.replaces else ""
