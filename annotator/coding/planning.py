"""Choosing the segments and coders of a practice, reliability or coding round."""

import random
import secrets
from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from annotator.coding import dealing, draws
from annotator.coding.labels import Labels, Status, answered
from annotator.coding.models import Assignment, Purpose, Round
from annotator.coding.rounds import open_round
from annotator.errors import Refusal
from annotator.studies.models import Member, Study


def being_coded(study: Study) -> set[int]:
    rounds = Round.objects.filter(study=study, state=Round.State.OPEN).exclude(purpose=Purpose.PRACTICE)
    return set(Assignment.objects.filter(round__in=rounds, moved=False).values_list("segment_id", flat=True))


def taken(study: Study) -> set[int]:
    """The segments that need no new assignment: answered, or waiting in an open round."""
    return being_coded(study) | answered(study)


def open_practice(study: Study, coders: Sequence[Member], size: int, language: str = "") -> Round:
    """Segments with settled labels come first, since only they give feedback: resolved ones, then agreed ones."""
    busy, labels = being_coded(study), Labels(study)
    segments = [segment for segment in draws.candidates(study, coders, 1, language) if segment.id not in busy]
    random.SystemRandom().shuffle(segments)
    resolved, agreed = labels.having(Status.RESOLVED), labels.having(Status.AGREED) - labels.having(Status.DISPUTED)
    segments.sort(key=lambda segment: (segment.id not in resolved, segment.id not in agreed))
    return open_round(study, Purpose.PRACTICE, dealing.to_everyone(segments[:size], coders), language=language)


def open_reliability(
    study: Study, coders: Sequence[Member], size: int, language: str = "", seed: int | None = None
) -> Round:
    """A fresh random sample, for all of the coders who read each segment."""
    segments = draws.candidates(study, coders, 2, language)
    if not segments:
        raise Refusal(_("A reliability round needs segments in a language that at least two of its coders read."))
    draw, sample = draws.draw(study, Purpose.RELIABILITY, segments, size, seed=seed)
    return open_round(study, Purpose.RELIABILITY, dealing.to_everyone(sample, coders), draw, language)


def open_coding(
    study: Study,
    coders: Sequence[Member],
    size: int | None = None,
    language: str = "",
    in_order: bool = True,
    double_share: float = 0.1,
    seed: int | None = None,
) -> Round:
    """Split uncoded segments among the coders: all of them, or a random sample of `size`."""
    segments = draws.candidates(study, coders, 1, language)
    draw, sample = draws.draw(study, Purpose.CODING, segments, size, taken(study), seed)
    if in_order:
        drawn = set(sample)
        sample = [segment for segment in segments if segment in drawn]
    work = dealing.split(sample, coders, double_share, (draw.seed or 0) + 1)
    return open_round(study, Purpose.CODING, work, draw, language)


def outdated(labels: Labels) -> set[int]:
    """Coded segments that lack a label because a code is new or has changed its meaning."""
    return labels.having(Status.WITHDRAWN, Status.ADDED_LATER)


def open_recoding(study: Study, coders: Sequence[Member], language: str = "", double_share: float = 0.1) -> Round:
    wanted = outdated(Labels(study)) - being_coded(study)
    segments = [segment for segment in draws.candidates(study, coders, 1, language) if segment.id in wanted]
    work = dealing.split(segments, coders, double_share, secrets.randbits(48))
    return open_round(study, Purpose.CODING, work, language=language)


OPTIONS = {
    "practice": ["size", "language"],
    "reliability": ["size", "language"],
    "coding": ["size", "language", "in_order", "double_share"],
    "recoding": ["language", "double_share"],
}
OPENERS: dict[str, Callable[..., Round]] = {
    "practice": open_practice,
    "reliability": open_reliability,
    "coding": open_coding,
    "recoding": open_recoding,
}
