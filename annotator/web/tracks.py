"""Speech, events and segments as marks on parallel tracks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.corpus.clock import Span
from annotator.corpus.cutting import Cut

RESOLUTION = 1000
TICKS = 6


class Mark(NamedTuple):
    left: str  # in percent, as is the width
    width: str
    id: int
    text: str


@dataclass
class Tracks:
    first: float
    last: float
    speech: list[Mark] = field(default_factory=list)
    events: list[Mark] = field(default_factory=list)
    segments: list[Mark] = field(default_factory=list)
    cursor: list[Mark] = field(default_factory=list)

    @property
    def ticks(self) -> list[float]:
        return [self.first + (self.last - self.first) * step / TICKS for step in range(TICKS + 1)]

    def marks(self, spans: Iterable[tuple[float | None, float | None, int, str]]) -> list[Mark]:
        """At most one mark per thousandth of the width, so that a long session makes no larger page."""
        scale, found = RESOLUTION / (self.last - self.first), dict[int, Mark]()
        for start, end, pk, text in spans:
            if start is not None and start <= self.last and (end or start) >= self.first:
                left = (max(start, self.first) - self.first) * scale
                right = (min(end or start, self.last) - self.first) * scale
                found.setdefault(int(left), Mark(f"{left / 10:.2f}", f"{(right - left) / 10:.2f}", pk, text))
        return list(found.values())


def tracks(cut: Cut, moments: list[float], span: Span, cursor: float | None) -> Tracks:
    """`moments` are those of the session's events."""
    drawn, material = Tracks(span[0], max(span[1], span[0] + 1)), cut.material
    drawn.speech = drawn.marks((said.start, said.end, said.id, said.text) for said in material.utterances)
    drawn.events = drawn.marks(
        (at, at, done.id, done.action) for at, done in zip(moments, material.events, strict=True)
    )
    drawn.segments = drawn.marks((piece.start, piece.end, 0, piece.text) for piece in cut.pieces)
    drawn.cursor = drawn.marks([(cursor, cursor, 0, "")])
    return drawn
