"""How many segments a reliability round needs, from how common the codes are."""

from typing import NamedTuple

from annotator.codebooks.book import BookCode
from annotator.coding.blindness import hidden_segments
from annotator.coding.labels import Labels, counted_answers
from annotator.coding.models import Purpose
from annotator.reliability.verdicts import size_needed
from annotator.studies.models import Member

GUESS = 0.2  # a code's prevalence while nothing is known of it
LOOKED_AT = 3000
LARGEST_PROPOSAL = 400


class Need(NamedTuple):
    code: BookCode
    prevalence: float
    seen: int  # the segments that the prevalence rests on
    size: int | None  # None: more than any round should hold


def needs(member: Member) -> list[Need]:
    ordinary = counted_answers(member.study).exclude(round__purpose=Purpose.ACTIVE)
    segments = set(ordinary.order_by("answer__client_id").values_list("segment_id", flat=True)[:LOOKED_AT])
    labels = Labels(member.study, segments, hidden_segments(member))
    rows, found = [labels[segment] for segment in segments], []
    for index, code in enumerate(labels.book.codes):
        shares = [share for row in rows if (share := row[index].share) is not None]
        prevalence = (sum(shares) + 2 * GUESS) / (len(shares) + 2)  # never quite 0 for a code not seen yet
        found.append(Need(code, prevalence, len(shares), size_needed(round(prevalence, 3), member.study.kappa_target)))
    return found


def proposed_size(found: list[Need]) -> int:
    """Enough for the rarest code, unless that is more than a team would code twice."""
    return min(max((need.size or LARGEST_PROPOSAL for need in found), default=LARGEST_PROPOSAL), LARGEST_PROPOSAL)
