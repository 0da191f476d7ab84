"""What a closed round leaves to be talked over."""

from django.db.models import Q
from django.utils import timezone

from annotator.coding.blindness import hidden_segments
from annotator.coding.labels import Labels, Status, counted_answers
from annotator.coding.models import Answer, Resolution, Round
from annotator.corpus.models import Segment
from annotator.reliability.figures import ALL, by_language
from annotator.studies.models import Member


def settled(round: Round) -> set[int]:
    """The segments that need no ruling for this round: resolved since it closed, or cut anew."""
    rulings = Resolution.objects.filter(segment__study=round.study_id, created__gte=round.closed or timezone.now())
    retired = Segment.objects.filter(study=round.study_id, retired=True)
    return {*rulings.values_list("segment_id", flat=True), *retired.values_list("id", flat=True)}


def queue(member: Member, round: Round, code: int | None = None) -> list[int]:
    """Its disagreements, on one code or all. With all come flags, conflicting saves, and disputes with other rounds."""
    codes = [found for found in by_language(round)[ALL]["codes"] if code in (None, found["id"])]
    segments = {segment for found in codes for segment in found["disputed"]}
    if code is None:
        raised = Answer.objects.filter(Q(flagged=True, counted_by__isnull=False) | ~Q(conflict=""))
        segments.update(raised.filter(assignment__round=round).values_list("assignment__segment_id", flat=True))
        elsewhere = counted_answers(round.study).exclude(round=round).filter(segment__assignments__round=round)
        segments |= Labels(round.study, set(elsewhere.values_list("segment_id", flat=True))).having(Status.DISPUTED)
    existing = round.assignments.values_list("segment_id", flat=True)  # frozen figures outlast an erasure
    return sorted(segments.intersection(existing) - hidden_segments(member))
