"""From a session's material to the segments that the study's rule makes of it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import NamedTuple

from annotator.corpus import rules
from annotator.corpus.clock import Clock
from annotator.corpus.material import Done, Material, Said
from annotator.corpus.models import Alignment, Rule, Segmenting

JOINER = " / "
REACH = 600  # seconds; a silent run of events further than this from the speech belongs to no recording


class Piece(NamedTuple):
    """A segment's values, under the names of its fields."""

    utterance_ids: list[int]
    event_ids: list[int]
    context: str
    text: str
    speaker: str
    roles: list[str]
    start: float | None
    end: float | None
    event_before_id: int | None
    event_after_id: int | None

    @property
    def identity(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return tuple(self.utterance_ids), tuple(self.event_ids)


@dataclass
class Cut:
    material: Material
    alignment: Alignment
    clock: Clock
    rule: str  # `utterance` where the study's rule cannot be applied to this session
    pieces: list[Piece]


def cut(material: Material, segmenting: Segmenting) -> Cut:
    alignment, clock = material.align()
    cutter = _Cutter(material, segmenting, clock)
    rule = Rule.UTTERANCE if material.session.by_row else segmenting.rule
    if rule == Rule.TASK_CONTEXT and any(contexts := cutter.contexts()):
        pieces = cutter.task_context(contexts)
    elif rule == Rule.BETWEEN_EVENTS and clock:
        pieces = cutter.spoken(rules.between_events(cutter.starts, cutter.cuts))
    elif rule == Rule.TURN:
        pieces = cutter.spoken(rules.turn([material.voices[said.speaker_id].name for said in material.utterances]))
    else:
        rule, pieces = Rule.UTTERANCE, cutter.spoken(rules.utterance(len(material.utterances)))
    return Cut(material, alignment, clock, rule, pieces)


def cutting_events(events: Sequence[Done], segmenting: Segmenting) -> list[Done]:
    actions, actors = set(segmenting.passive_actions), set(segmenting.passive_actors)
    return [
        event
        for event in events
        if event.action not in actions and event.actor not in actors and (segmenting.tutor_cuts or not event.by_tutor)
    ]


class _Cutter:
    def __init__(self, material: Material, segmenting: Segmenting, clock: Clock) -> None:
        self.material, self.segmenting, self.clock = material, segmenting, clock
        self.events = material.events if clock else []
        self.cutting = cutting_events(self.events, segmenting)
        self.cuts = [clock.moment(event.time) for event in self.cutting]
        self.neighbours = [None, *(event.id for event in self.cutting), None]
        # An utterance without a time stays with the one before it.
        self.starts = list(accumulate((-inf if u.start is None else u.start for u in material.utterances), max))
        self.codable = [not material.voices[said.speaker_id].context_only for said in material.utterances]

    def spoken(self, groups: list[range]) -> list[Piece]:
        pieces = []
        for group in groups:
            if kept := [index for index in group if self.codable[index]]:
                before = self.neighbours[bisect_right(self.cuts, self.starts[kept[0]])]
                after = self.neighbours[bisect_right(self.cuts, self.starts[kept[-1]]) + 1]
                pieces.append(self._piece([self.material.utterances[index] for index in kept], before, after))
        return pieces

    def contexts(self) -> list[str]:
        named, cutting = self.segmenting.contexts, {event.id for event in self.cutting}
        return [named.get(e.context, e.context) if e.context and e.id in cutting else "" for e in self.events]

    def task_context(self, contexts: list[str]) -> list[Piece]:
        moments = [self.clock.moment(event.time) for event in self.events]
        ids = [event.id for event in self.events]
        around = [None, *ids, None]
        first, last = self.material.speech or (-inf, inf)
        pieces = []
        for group, run, context in rules.task_context(self.starts, moments, contexts):
            said = [self.material.utterances[index] for index in group if self.codable[index]]
            span = moments[run.start], moments[run.stop - 1]
            if said or (span[1] >= first - REACH and span[0] <= last + REACH):
                piece = self._piece(said, around[run.start], around[run.stop + 1], span)
                pieces.append(piece._replace(event_ids=ids[run.start : run.stop], context=context))
        return pieces

    def _piece(self, said: list[Said], before: int | None, after: int | None, span: Sequence[float] = ()) -> Piece:
        voices = [self.material.voices[one.speaker_id] for one in said]
        starts = [*span, *(one.start for one in said if one.start is not None)]
        ends = [*span, *(one.end for one in said if one.end is not None)]
        return Piece(
            [one.id for one in said],
            [],
            "",
            JOINER.join([one.text for one in said]),
            JOINER.join(dict.fromkeys([voice.name for voice in voices if voice.name])),
            sorted({voice.role for voice in voices if voice.role}),
            min(starts) if starts else None,
            max(ends + starts) if ends else None,
            before,
            after,
        )
