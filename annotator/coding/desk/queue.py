"""One coder's work in one round. Its rows go by segment and position: assignment ids would betray double coding."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from annotator.coding.models import Answer, Assignment, Purpose, Round
from annotator.coding.rounds import UNANSWERED
from annotator.studies.models import Member

RECENT = 30
# Building this query costs more than running it, so it is built once. An answer is loaded only where there is one.
WORKABLE = (
    Assignment.objects.filter(locked=False, segment__retired=False)
    .select_related("segment__session__recording")
    .order_by("position")
)
OPEN = WORKABLE.filter(UNANSWERED)


@dataclass(frozen=True)
class Queue:
    member: Member
    round: Round

    @property
    def is_practice(self) -> bool:
        return self.round.purpose == Purpose.PRACTICE

    def own(self, rows: QuerySet[Assignment] | None = None, **conditions: object) -> QuerySet[Assignment]:
        rows = Assignment.objects.order_by("position") if rows is None else rows
        return rows.filter(round_id=self.round.pk, member_id=self.member.pk, **conditions)

    def having(self, segment: int) -> list[Assignment]:
        return list(self.own(WORKABLE, segment=segment))

    def following(self, position: int, count: int, unanswered: bool = True) -> list[Assignment]:
        return list(self.own(OPEN if unanswered else WORKABLE, position__gt=position)[:count])

    def preceding(self, position: int, count: int) -> list[Assignment]:
        return list(self.own(WORKABLE, position__lt=position).reverse()[:count])

    def progress(self) -> dict[str, int]:
        rows = self.own(Assignment.objects.wanted())
        if self.round.is_open:  # a segment that was retired while its coder finished may have come back since
            rows = rows.exclude(UNANSWERED, locked=True)
        counts = rows.aggregate(
            total=Count("id"),
            coded=Count("id", filter=Q(answer__state=Answer.State.CODED)),
            skipped=Count("id", filter=Q(answer__state=Answer.State.SKIPPED)),
            flagged=Count("id", filter=Q(answer__flagged=True)),
        )
        return counts | {"done": counts["coded"] + counts["skipped"]}

    def pace(self, position: int) -> list[float]:
        """The seconds that the answers just before this position took."""
        recent = self.own(position__range=(position - RECENT, position))
        return [seconds for seconds in recent.values_list("answer__seconds", flat=True) if seconds is not None]
