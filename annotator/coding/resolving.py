"""Talking a segment over, and the lead's ruling on it."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.codebooks import editing
from annotator.codebooks.book import Book, BookCode, book_in_use
from annotator.codebooks.models import Code
from annotator.coding.answers import check_choice
from annotator.coding.blindness import hidden_assignments
from annotator.coding.models import Answer, Comment, Resolution, Round
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.jobs.queueing import request_retraining
from annotator.studies import audit
from annotator.studies.models import Act, Member


def revisions(segment: Segment) -> QuerySet[Answer]:
    """All that was ever saved for the segment. Check `check_visible` first."""
    saved = Answer.objects.filter(assignment__segment=segment, assignment__round__in=Round.objects.live(segment.study))
    return saved.select_related("version", "assignment__member", "assignment__round").order_by("id")


def ruling_basis(segment: Segment) -> list[Answer]:
    """The answers that a ruling speaks for: those that count, in closed rounds."""
    closed = revisions(segment).filter(counted_by__isnull=False, assignment__round__state=Round.State.CLOSED)
    return list(closed.exclude(state=Answer.State.WITHDRAWN))


def check_visible(member: Member, segment: Segment) -> None:
    if hidden_assignments(member).filter(segment=segment).exists():
        raise Refusal(_("This segment is in an open round. Its answers stay hidden from you until that is over."))


def in_question(book: Book, segment: Segment, answers: Collection[Answer]) -> list[BookCode]:
    """The codes that a ruling decides. One that no coder was asked about stays unknown, and does not become absent."""
    asked = [dimension for dimension in book.dimensions if dimension.applies_to(segment.roles)]
    answered = {
        code.id
        for code in book.codes
        if any(code.value_in(answer.codes, answer.covers, answer.version.number) is not None for answer in answers)
    }
    return [
        code
        for dimension in asked
        for code in dimension.codes
        if not answered or code.id in answered or (dimension.exclusive and answered & {c.id for c in dimension.codes})
    ]


@transaction.atomic
def resolve(member: Member, segment: Segment, codes: Collection[int], reason: str, seen: Collection[int]) -> Resolution:
    """`seen` holds the ids of the answers that the lead had before them."""
    check_visible(member, segment)
    book, answers = book_in_use(member.study), ruling_basis(segment)
    if not answers:
        raise Refusal(_("A segment can be resolved once a round that answered it has closed."))
    if set(seen) != {answer.pk for answer in answers}:
        raise Refusal(_("The answers to this segment have changed. Look at them again before you rule."))
    covers = sorted(code.id for code in in_question(book, segment, answers))
    check_choice(book, codes, covers)
    audit.record(member.study, Act.RULING, segment.source_id)
    request_retraining(member.study_id)
    return segment.resolutions.create(
        member=member,
        answer_ids=sorted(seen),
        codes=sorted(set(codes)),
        covers=covers,
        reason=reason,
        version=book.version,
    )


def comment(member: Member, segment: Segment, text: str) -> Comment:
    check_visible(member, segment)
    return segment.comments.create(member=member, text=text)


def use_as_example(segment: Segment, code: Code, counter: bool) -> None:
    if segment.assignments.filter(round__state=Round.State.OPEN).exists():
        raise Refusal(_("This segment is in an open round, and as an example it would give its answer away."))
    editing.add_example(code, segment.text, segment.session.language, counter, segment)
