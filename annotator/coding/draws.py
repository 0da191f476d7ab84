"""Random draws, stored so that every segment's chance of being in the sample is known."""

import random
import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotator.codebooks.models import Example
from annotator.coding.models import Assignment, Comment, Draw, Purpose, Resolution, Round
from annotator.corpus.models import Segment, Session
from annotator.studies.models import Member, Study


class Candidate(NamedTuple):
    id: int
    session: int
    language: str


def candidates(study: Study, coders: Sequence[Member], per_segment: int = 1, language: str = "") -> list[Candidate]:
    """The live segments, in session order, that enough of these coders can read."""
    segments = Segment.objects.live(study).in_order()
    if language:
        segments = segments.filter(session__language=language)
    spoken = Session.objects.live(study).values_list("language", flat=True).distinct()
    readable = [code for code in spoken if sum(coder.reads(code) for coder in coders) >= per_segment]
    rows = segments.filter(session__language__in=readable).values_list("id", "session_id", "session__language")
    return list(map(Candidate._make, rows))


def draw(
    study: Study,
    purpose: str,
    among: Sequence[Candidate],
    size: int | None,
    taken: Collection[int] = (),
    seed: int | None = None,
) -> tuple[Draw, list[Candidate]]:
    """Draw until `size` segments outside `taken` are found. Returns the unsaved draw and those, in drawn order.

    A taken segment that comes up counts as drawn and needs no coding. Leaving it out of the frame would bias the
    sample, because active rounds take the hard ones.
    """
    spent = _spent(study, purpose)
    frame = [segment for segment in among if segment.id not in spent]
    seed = secrets.randbits(48) if seed is None else seed
    members: list[int] = []
    fresh: list[Candidate] = []
    for segment in random.Random(seed).sample(frame, len(frame)):
        if len(fresh) == size:
            break
        members.append(segment.id)
        if segment.id not in taken:
            fresh.append(segment)
    return Draw(
        seed=seed,
        languages=sorted({segment.language for segment in among}),
        frame=[segment.id for segment in frame],
        members=members,
        probability=len(members) / len(frame) if frame else 0,
    ), fresh


def _spent(study: Study, purpose: str) -> set[int]:
    """What a new draw leaves out: earlier random samples and, for reliability, what coders have been taught."""
    rounds = Round.objects.live(study)
    earlier = rounds.filter(purpose=purpose) if purpose == Purpose.RELIABILITY else rounds
    drawn = {
        id for members in Draw.objects.filter(round__in=earlier).values_list("members", flat=True) for id in members
    }
    # What a round that closed early never reached goes back into the frame.
    assigned = Assignment.objects.filter(round__in=earlier)
    reached = assigned.filter(answer__isnull=False) | assigned.filter(round__state=Round.State.OPEN)
    if purpose != Purpose.RELIABILITY:
        reached = reached.exclude(round__purpose=Purpose.PRACTICE)
    spent = drawn & set(reached.values_list("segment_id", flat=True))
    if purpose == Purpose.RELIABILITY:
        practised = Assignment.objects.filter(round__in=rounds.filter(purpose=Purpose.PRACTICE))
        spent.update(practised.values_list("segment_id", flat=True))
        spent.update(Example.objects.filter(code__study=study).values_list("segment_id", flat=True))
        coded_here = Assignment.objects.filter(round__in=rounds.exclude(purpose=Purpose.IMPORTED))
        for talk in (Resolution, Comment):
            spent.update(
                talk.objects.filter(segment__in=coded_here.values("segment")).values_list("segment", flat=True)
            )
    return spent
