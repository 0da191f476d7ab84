"""One coder's work in one round. Its rows go by segment and position: assignment ids would betray double coding."""

from django.db.models import Count, Q, QuerySet

from annotator.coding.models import Answer, Assignment, Seat
from annotator.coding.rounds import UNANSWERED

RECENT = 30


def is_working(seat: Seat) -> bool:
    return seat.round.is_open and not seat.finished


def own(seat: Seat) -> QuerySet[Assignment]:
    return Assignment.objects.filter(round_id=seat.round_id, member_id=seat.member_id).order_by("position")


def workable(seat: Seat) -> QuerySet[Assignment]:
    """Without retired segments, work that moved, and answers that were locked before more work came in."""
    rows = own(seat).filter(locked=False, segment__retired=False)
    return rows.select_related("segment__session__recording", "answer")


def following(seat: Seat, position: int, count: int, unanswered: bool) -> list[Assignment]:
    rows = workable(seat).filter(position__gt=position)
    return list((rows.filter(UNANSWERED) if unanswered else rows)[:count])


def preceding(seat: Seat, position: int, count: int) -> list[Assignment]:
    return list(workable(seat).filter(position__lt=position).reverse()[:count])


def progress(seat: Seat) -> dict[str, int]:
    counts = (
        seat.round.assignments.wanted()
        .filter(member_id=seat.member_id)
        .exclude(UNANSWERED, locked=True, round__closed=None)  # its segment was retired while the coder finished
        .aggregate(
            total=Count("id"),
            coded=Count("id", filter=Q(answer__state=Answer.State.CODED)),
            skipped=Count("id", filter=Q(answer__state=Answer.State.SKIPPED)),
            flagged=Count("id", filter=Q(answer__flagged=True)),
        )
    )
    return counts | {"done": counts["coded"] + counts["skipped"]}


def pace(seat: Seat) -> list[float]:
    """The seconds that the latest answers took."""
    timed = own(seat).filter(answer__seconds__isnull=False).reverse()
    return list(timed.values_list("answer__seconds", flat=True)[:RECENT])[::-1]
