"""Dealing segments to the coders who can read them."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from annotator.coding.draws import Candidate
from annotator.studies.models import Member


class Work(NamedTuple):
    member: int
    segment: int
    reason: str = ""


def to_everyone(segments: Sequence[Candidate], coders: Sequence[Member]) -> list[Work]:
    return [Work(coder.pk, segment.id) for coder in coders for segment in segments if coder.reads(segment.language)]


def split(segments: Sequence[Candidate], coders: Sequence[Member], double_share: float, seed: int) -> list[Work]:
    """Even loads in unbroken stretches, and a random share for a second coder. Each queue keeps the given order."""
    readers = {code: [c.pk for c in coders if c.reads(code)] for code in {segment.language for segment in segments}}
    load: Counter[int] = Counter()
    dealt: list[tuple[int, int]] = []  # the segment's index, and its coder
    for language in sorted(readers, key=lambda code: (len(readers[code]), code)):  # scarce languages choose first
        indices = [index for index, segment in enumerate(segments) if segment.language == language]
        takers = []
        for _ in indices:
            takers.append(min(readers[language], key=load.__getitem__))
            load[takers[-1]] += 1
        dealt.extend(zip(indices, sorted(takers), strict=True))
    rng = random.Random(seed)
    shareable = [(index, first) for index, first in dealt if len(readers[segments[index].language]) > 1]
    for index, first in rng.sample(shareable, round(double_share * len(shareable))):
        dealt.append((index, rng.choice([coder for coder in readers[segments[index].language] if coder != first])))
    return [Work(coder, segments[index].id) for index, coder in sorted(dealt)]
