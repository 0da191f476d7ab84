"""What a member may not see while they code. A lead is as blind as anyone until they finish."""

from datetime import datetime

from django.db.models import QuerySet

from annotator.codebooks.book import Book
from annotator.coding.models import Assignment, Round
from annotator.studies.models import Member, Role


def blinding_rounds(member: Member) -> QuerySet[Round]:
    """The open rounds in which the member has not finished."""
    return Round.objects.filter(state=Round.State.OPEN, seats__member=member, seats__finished=None)


def blind_since(member: Member) -> datetime | None:
    """While there is such a time, show the member no score, and no figure computed from answers given after it."""
    return blinding_rounds(member).order_by("opened").values_list("opened", flat=True).first()


def hidden_assignments(member: Member) -> QuerySet[Assignment]:
    """Leads and viewers may follow an open round that they do not code in. Coders never may."""
    open_rounds = Round.objects.filter(study_id=member.study_id, state=Round.State.OPEN)
    rounds = open_rounds if member.role == Role.CODER else blinding_rounds(member)
    return Assignment.objects.filter(round__in=list(rounds.values_list("id", flat=True)))


def hidden_segments(member: Member) -> set[int]:
    """Segments whose answers, labels, resolutions and comments this member must not see, from any round."""
    return set(hidden_assignments(member).values_list("segment_id", flat=True))


def book_for(member: Member, book: Book) -> Book:
    """An example made from a segment that the member has yet to judge would give its label away."""
    sources = {example["segment"] for code in book.codes for example in code.examples} - {None}
    if not sources:
        return book
    own = Assignment.objects.filter(round__in=blinding_rounds(member), member=member, segment__in=sources)
    return book.without_examples_from(set(own.values_list("segment_id", flat=True)))


def may_see_answers(member: Member, round: Round) -> bool:
    if not round.is_open:
        return True
    return member.role != Role.CODER and not blinding_rounds(member).filter(pk=round.pk).exists()
