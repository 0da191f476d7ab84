"""Random draws, stored so that every segment's chance of being in the sample is known."""

import random
import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from annotator.codebooks.models import Example
from annotator.coding.models import Assignment, Draw, Purpose, Round
from annotator.corpus.models import Segment, Session
from annotator.studies.models import Member, Study

FINISHED = 0.95  # of a draw's members, to be coded before it stands for the corpus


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
    return spent


def random_sample(study: Study) -> dict[int, float]:
    """The randomly drawn segments, each with its probability of being in at least one draw.

    A draw counts for a segment if its frame held it, or would have but for an earlier draw. Segments that were made
    after a draw had no chance in it, and so form a stratum of their own.
    """
    languages = dict(Segment.objects.live(study).values_list("id", "session__language"))
    missed: dict[int, float] = {}
    drawn: set[int] = set()
    for each in Draw.objects.filter(round__in=Round.objects.live(study)).order_by("round__number").iterator(1):
        for segment in {id for id in drawn if languages.get(id) in each.languages}.union(each.frame):
            missed[segment] = missed.get(segment, 1.0) * (1 - each.probability)
        drawn.update(each.members)
    return {segment: 1 - missed[segment] for segment in drawn if segment in languages}


class Design:
    """A study's draws as masks over `ids`, its live segments. Rates use only the draws that have been coded through.

    Coders work in session order and segments from active rounds are coded first, so half a draw is no random sample.
    """

    def __init__(self, study: Study, ids: np.ndarray, languages: np.ndarray, without: Collection[int] = ()) -> None:
        """`without` are the ids of rounds to pass over."""
        draws = Draw.objects.filter(round__in=Round.objects.live(study)).exclude(round__in=without)
        rows = draws.order_by("round__number").values_list(
            "round__number", "probability", "frame", "members", "languages"
        )
        names, places = np.unique(languages, return_inverse=True)
        self._draws = [
            (number or 0, probability, np.isin(ids, frame), np.isin(ids, members), np.isin(names, spoken)[places])
            for number, probability, frame, members, spoken in rows.iterator(1)
        ]

    def sample(self, waiting: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Which segments are drawn, every segment's chance of that, and the rounds that are too far from done.

        `waiting` marks the segments that nobody has dealt with. What an unfinished draw did reach is kept out of
        later frames, and so counts for itself from then on, with a chance of 1.
        """
        missed, unfinished = np.ones(len(waiting)), []
        drawn, aside = np.zeros((2, len(waiting)), bool)
        for number, probability, frame, members, spoken in self._draws:
            if (members & ~waiting).sum() < FINISHED * members.sum():
                unfinished.append(number)
                aside |= members & ~waiting
                continue
            missed[frame | (drawn & spoken)] *= 1 - probability
            certain = aside & spoken & ~frame & ~drawn
            missed[certain] = 0
            drawn |= members | certain
        return drawn, 1 - missed, unfinished
