"""A round's life: opening it with its assignments, moving work, finishing and closing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Max, Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.codebooks.book import book_in_use, current_book
from annotator.coding.blindness import blinding_rounds
from annotator.coding.dealing import Work
from annotator.coding.models import Answer, Assignment, Draw, Round, Seat
from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.access import CODERS
from annotator.studies.models import Act, Member, Study
from annotator.studies.team import coders_of

UNANSWERED = Q(answer=None) | Q(answer__state=Answer.State.WITHDRAWN)
closed = Signal()  # sent with `round`; reliability freezes its figures


class Standing(NamedTuple):
    seat: Seat
    done: int
    total: int


def open_round(study: Study, purpose: str, work: Sequence[Work], draw: Draw | None = None, language: str = "") -> Round:
    """Each coder gets their work in the given order. Nobody sees the round before all of it is written."""
    if not current_book(study).codes:
        raise Refusal(_("The codebook has no codes yet."))
    if not work:
        raise Refusal(_("There is no segment left that these coders could be given."))
    round = stage(study, purpose, work, draw, language=language)
    with transaction.atomic():
        round.number, round.state, round.opened = next_number(study), Round.State.OPEN, timezone.now()
        round.save()
        audit.record(study, Act.OPEN, round.number)
    return round


def stage(study: Study, purpose: str, work: Sequence[Work], draw: Draw | None, **fields: object) -> Round:
    version = book_in_use(study).version
    round = Round.objects.create(study=study, purpose=purpose, version=version, target=study.kappa_target, **fields)
    Seat.objects.bulk_create(Seat(round=round, member_id=member) for member in sorted({item.member for item in work}))
    _assign(round, work, Counter())
    if draw:
        draw.round = round
        draw.save()
    return round


def next_number(study: Study) -> int:
    """Call inside the transaction that uses the number."""
    Study.objects.select_for_update().get(pk=study.pk)
    return (Round.objects.filter(study=study).aggregate(last=Max("number"))["last"] or 0) + 1


def _assign(round: Round, work: Sequence[Work], lengths: Counter[int]) -> None:
    rows = []
    for member, segment, reason in work:
        lengths[member] += 1
        rows.append((member, segment, reason, lengths[member]))
    bulk.insert(Assignment, ["member_id", "segment_id", "reason", "position"], rows, round_id=round.pk)


def standings(round: Round) -> list[Standing]:
    counts = (
        round.assignments.wanted().values("member").annotate(total=Count("id"), left=Count("id", filter=UNANSWERED))
    )
    by_member = {row["member"]: (row["total"] - row["left"], row["total"]) for row in counts}
    return [Standing(seat, *by_member.get(seat.member_id, (0, 0))) for seat in round.seats.select_related("member")]


def waiting_rounds(member: Member) -> list[Round]:
    """The open rounds that this member has yet to finish, oldest first."""
    return list(blinding_rounds(member)) if member.role in CODERS else []


@transaction.atomic
def finish(round: Round, member: Member) -> None:
    """Lock the member's answers. The round closes with its last coder."""
    Round.objects.select_for_update().get(pk=round.pk)  # two last coders must not each leave it to the other
    own = round.assignments.filter(member=member)
    if own.wanted().filter(UNANSWERED, locked=False).exists():
        raise Refusal(_("Some of your segments have no answer yet. Code or skip them first."))
    own.update(locked=True)
    round.seats.filter(member=member, finished=None).update(finished=timezone.now())
    if not round.seats.filter(finished=None).exists():
        close(round)


@transaction.atomic
def close(round: Round) -> None:
    """From here on no save moves an assignment's answer, so the round's figures cannot change."""
    closing = {"state": Round.State.CLOSED, "closed": timezone.now(), "version": book_in_use(round.study).version}
    if Round.objects.filter(pk=round.pk, state=Round.State.OPEN).update(**closing):
        round.assignments.filter(locked=False).update(locked=True)
        round.refresh_from_db()
        audit.record(round.study, Act.CLOSE, round.number)
        closed.send(Round, round=round)


@transaction.atomic
def reassign(round: Round, giver: Member, taker: Member) -> int:
    """Move the unanswered segments that `taker` can read and does not have already. Returns how many moved."""
    round = Round.objects.select_for_update().get(pk=round.pk)
    if not round.is_open or giver == taker or taker not in coders_of(round.study):
        raise Refusal(_("Work can move only within an open round, to another active coder."))
    seat = round.seats.filter(member=taker).first()
    if taker.is_lead and (seat is None or seat.finished):
        raise Refusal(_("This lead may have seen the round's answers, and can no longer code in it blind."))
    held = round.assignments.filter(member=taker)
    waiting = round.assignments.wanted().filter(UNANSWERED, member=giver).exclude(segment__in=held.values("segment"))
    rows = waiting.order_by("position").values_list("id", "segment_id", "reason", "segment__session__language")
    moving = [row for row in rows if taker.reads(row[3])]
    if not moving:
        raise Refusal(_("None of the remaining segments can go to %(name)s.") % {"name": taker})
    for batch in bulk.batches(row[0] for row in moving):  # the rows stay, for an answer that is still on its way
        Assignment.objects.filter(pk__in=batch).update(moved=True, locked=True)
    Seat.objects.update_or_create(round=round, member=taker, defaults={"finished": None})
    _assign(round, [Work(taker.pk, row[1], row[2]) for row in moving], Counter({taker.pk: held.count()}))
    if not round.assignments.wanted().filter(UNANSWERED, member=giver).exists():
        finish(round, giver)
    return len(moving)
