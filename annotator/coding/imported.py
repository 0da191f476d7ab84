"""Answers that were given outside CodeAloud, kept as a closed round."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotator import bulk
from annotator.coding import rounds
from annotator.coding.dealing import Work
from annotator.coding.models import Answer, Assignment, Draw, Purpose, Round
from annotator.coding.sampling import random_sample
from annotator.corpus.models import Batch, Segment


class Given(NamedTuple):
    member: int
    segment: int
    codes: list[int]
    covers: list[int]  # the codes whose cell was filled


def stage_answers(batch: Batch, answers: Sequence[Given]) -> Round:
    """The round shows once its batch is published. At most one answer per member and segment."""
    round = rounds.stage(batch.study, Purpose.IMPORTED, [Work(*given[:2]) for given in answers], None, batch=batch)
    ids = {row[:2]: row[2] for row in round.assignments.values_list("member_id", "segment_id", "id")}
    rows = ((uuid.uuid4(), ids[given[:2]], sorted(given.codes), sorted(given.covers)) for given in answers)
    bulk.insert(Answer, ["client_id", "assignment_id", "codes", "covers"], rows, version_id=round.version_id)
    own_answer = Subquery(Answer.objects.filter(assignment=OuterRef("pk")).values("pk"))
    for some in bulk.batches(ids.values()):
        Assignment.objects.filter(pk__in=some).update(answer=own_answer, locked=True)
    coded = {given.segment for given in answers}
    if coded.issuperset(_frame(round)):
        declare_random(round)
    with transaction.atomic():
        round.number, round.state, round.closed = rounds.next_number(batch.study), Round.State.CLOSED, timezone.now()
        round.seats.update(finished=round.closed)
        round.save()
    rounds.closed.send(Round, round=round)
    return round


def declare_random(round: Round) -> None:
    """Treat an imported round as a random sample of the segments that the study had when it came in."""
    frame = _frame(round)
    members = sorted(set(round.assignments.values_list("segment_id", flat=True)) & set(frame))
    sample = {"frame": list(frame), "members": members, "probability": len(members) / max(len(frame), 1)}
    Draw.objects.get_or_create(round=round, defaults=sample | {"languages": sorted(set(frame.values()))})


def _frame(round: Round) -> dict[int, str]:
    """Without what earlier draws took for certain, so that a second fully coded sheet counts as the first does."""
    earlier = Segment.objects.live(round.study).filter(batch__lte=round.batch_id)
    segments = earlier | Segment.objects.filter(batch=round.batch_id, retired=False)
    languages, chances = dict(segments.values_list("id", "session__language")), random_sample(round.study)
    return {id: language for id, language in languages.items() if chances.get(id) != 1} or languages


def discard_answers(batch: Batch) -> None:
    """Remove what an import brought, when it failed or is undone. The caller checks that nobody has built on it."""
    assignments = Assignment.objects.filter(round__batch=batch)
    for some in bulk.batches(list(assignments.values_list("id", flat=True))):
        with transaction.atomic():
            Assignment.objects.filter(pk__in=some).update(answer=None)
            Answer.objects.filter(assignment__in=some).delete()
            Assignment.objects.filter(pk__in=some).delete()
    batch.rounds.all().delete()
