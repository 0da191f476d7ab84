"""Saving an answer. Whatever arrives is kept; it counts only if it replaces the answer that counted until then."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.coding.models import Answer, Assignment
from annotator.errors import Refusal
from annotator.jobs.queueing import request_retraining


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
    codes, covers = (sorted(set(draft.codes)), book.covered(assignment.segment.roles)) if coded else ([], [])
    check_choice(book, codes, covers)
    with transaction.atomic():
        rows = Assignment.objects.select_for_update(of=["self"]).filter(pk=assignment.pk)
        locked, current = rows.values_list("locked", "answer__client_id").get()
        conflict = Answer.Conflict.LATE if locked else Answer.Conflict.STALE if current != draft.replaces else ""
        values = vars(draft) | {"codes": codes, "covers": covers, "version": book.version, "conflict": conflict}
        answer, new = Answer.objects.get_or_create(client_id=draft.client_id, assignment=assignment, defaults=values)
        if new and not conflict:
            Assignment.objects.filter(pk=assignment.pk).update(answer=answer)
            request_retraining(book.version.study_id)
    return answer
