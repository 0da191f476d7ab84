"""The final labels: one row per segment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotator import bulk
from annotator.codebooks.book import current_book
from annotator.coding.blindness import hidden_segments
from annotator.coding.browsing import Search
from annotator.coding.draws import random_sample
from annotator.coding.labels import Labels, counted_answers
from annotator.corpus.models import Segment, Session
from annotator.detectors.scores import Scores
from annotator.formats.spreadsheet import Cell
from annotator.jobs.progress import Progress, silent
from annotator.studies.models import Member, Study

EVENT_PARTS = ("actor", "action", "input", "outcome", "feedback")
OWN = {
    "id": "source_id",
    "session": "session__name",
    "group": "session__group",
    "language": "session__language",
    **{name: name for name in ("speaker", "start", "end", "text")},
    "event_before": "event_before__source_id",
    "event_after": "event_after__source_id",
}
LOG = {
    **{f"before_{part}": f"event_before__{part}" for part in ("problem", *EVENT_PARTS)},
    **{f"after_{part}": f"event_after__{part}" for part in ("problem", *EVENT_PARTS)},
}
ORIGIN = ["round", "purpose", "codebook_version", "random_sample", "inclusion_probability"]


class SegmentTable:
    """For a lead who is still coding, what would unblind them is left blank."""

    def __init__(self, study: Study, member: Member | None = None, search: Search | None = None) -> None:
        self.study, self.book, self.scores = study, current_book(study), Scores(study, member)
        self.hidden = hidden_segments(member) if member else set()
        self.ids = (search or Search()).ids(study, self.hidden)
        self.sample = random_sample(study)
        self.attributes = dict(Session.objects.live(study).values_list("id", "attributes"))
        self.attribute_names = sorted({name for attributes in self.attributes.values() for name in attributes})
        self.header = [
            *OWN,
            *(code.name + ending for code in self.book.codes for ending in ("", "_status", "_score")),
            *(f"{self.book.codes[place].name}_predicted" for place in self.scores.accepted),
            *ORIGIN,
            *LOG,
            *(f"attribute_{name}" for name in self.attribute_names),
        ]

    def rows(self, progress: Progress = silent) -> Iterator[list[Cell]]:
        for number, ids in enumerate(bulk.batches(self.ids)):
            progress(number * bulk.BATCH / len(self.ids))
            labels, origins = Labels(self.study, ids, self.hidden, self.book), self._origins(ids)
            found = Segment.objects.filter(pk__in=ids).values_list("id", "session_id", *OWN.values(), *LOG.values())
            values = {row[0]: row for row in found}
            for segment in ids:
                row, attributes = values[segment], self.attributes[values[segment][1]]
                yield [
                    *row[2 : 2 + len(OWN)],
                    *self._coding(segment, labels),
                    *self._origin(segment, origins.get(segment, ())),
                    *row[2 + len(OWN) :],
                    *map(attributes.get, self.attribute_names),
                ]

    def _coding(self, segment: int, labels: Labels) -> list[Cell]:
        row = labels[segment]
        cells: list[Cell] = []
        for label, score in zip(row, self.scores[segment], strict=True):
            cells += [label.value, str(label.status), score]
        if accepted := self.scores.accepted:
            predictions = self.scores.predictions(segment, row)
            cells += [predictions[place] for place in accepted]
        return cells

    def _origins(self, ids: list[int]) -> dict[int, list[tuple[int, str, int]]]:
        origins = defaultdict(list)
        answers = counted_answers(self.study).filter(segment__in=ids).order_by("round__number")
        for segment, *origin in answers.values_list(
            "segment", "round__number", "round__purpose", "answer__version__number"
        ):
            origins[segment].append(tuple(origin))
        return origins

    def _origin(self, segment: int, origins: Sequence[tuple[int, str, int]]) -> list[Cell]:
        if segment in self.hidden:
            return [None] * len(ORIGIN)
        joined = ["; ".join(map(str, dict.fromkeys(part))) for part in zip(*origins, strict=True)] or [""] * 3
        return [*joined, int(segment in self.sample), self.sample.get(segment)]
