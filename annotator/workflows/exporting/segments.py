"""The final labels: one row per segment."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from django.utils.translation import gettext as _

from annotator.bulk import among
from annotator.coding.labels import Labels, Row, counted_answers
from annotator.corpus.models import Segment, Utterance
from annotator.detectors.scores import Scores
from annotator.formats.spreadsheet import Cell
from annotator.jobs.progress import Progress
from annotator.summaries.models import Summary
from annotator.workflows.exporting import columns
from annotator.workflows.exporting.columns import Column, Shared
from annotator.workflows.exporting.table import Table, in_batches, sources


class SegmentTable(Table):
    @cached_property
    def scores(self) -> Scores:
        return Scores(self.scope.study, self.scope.member)

    @cached_property
    def extra_names(self) -> list[str]:
        """The other columns of the imported transcripts."""
        extras = Utterance.objects.filter(session__study=self.scope.study, session__batch__published=True).exclude(
            extra={}
        )
        return sorted({name for extra in extras.values_list("extra", flat=True).iterator() for name in extra})

    @cached_property
    def summarised(self) -> bool:
        return Summary.objects.for_coders().filter(segment__study=self.scope.study).exists()

    def all_columns(self) -> list[Column]:
        codes, score = (
            self.scope.book.codes,
            _("The detector's probability; for a coded segment, from outside its fold"),
        )
        predicted = _("The accepted detector's prediction where nobody coded. It is not a label.")
        return [
            *columns.of_segment(),
            *(
                c
                for code in codes
                for c in (columns.of_code(code), columns.status_of(code), Column(f"{code.name}_score", score))
            ),
            *(Column(f"{codes[place].name}_predicted", predicted) for place in self.scores.accepted),
            Column("round", _("The rounds that answered the segment")),
            Column("purpose", _("The purposes of those rounds")),
            Column("codebook_version", _("The codebook versions of its answers")),
            *columns.of_sample(),
            *columns.log_context(),
            *[Column("machine_summary", _("Written by a model, and checked by a lead"), Shared.TEXT)] * self.summarised,
            *self.scope.attribute_columns(),
            *(
                Column(f"extra_{name}", _("Another column of the transcript"), Shared.NEVER)
                for name in self.extra_names
            ),
        ]

    def all_cells(self, progress: Progress) -> Iterator[list[Cell]]:
        scope, own, log = self.scope, sources(columns.of_segment()), sources(columns.log_context())
        for ids in in_batches(scope.ids, progress):
            labels, origins, extras = (
                Labels(scope.study, ids, scope.hidden, scope.book),
                self._origins(ids),
                self._extras(ids),
            )
            found = {
                row[0]: row
                for row in Segment.objects.filter(pk__in=among(ids)).values_list("id", "session_id", *own, *log)
            }
            summaries = dict(Summary.objects.for_coders().filter(segment__in=among(ids)).values_list("segment", "text"))
            for segment in filter(found.__contains__, ids):
                yield [
                    *found[segment][2 : 2 + len(own)],
                    *self._coding(segment, labels),
                    *_joined(tuple(origins[segment])),
                    *scope.sample_cells(segment),
                    *found[segment][2 + len(own) :],
                    *[summaries.get(segment)] * self.summarised,
                    *scope.attribute_cells(found[segment][1]),
                    *extras.get(segment, ()),
                ]

    def _coding(self, segment: int, labels: Labels) -> list[Cell]:
        row = labels[segment]
        cells = _labelled(row).copy()
        cells[2::3] = self.scores[segment]
        if accepted := self.scores.accepted:
            predictions = self.scores.predictions(segment, row)
            cells += [predictions[place] for place in accepted]
        return cells

    def _origins(self, ids: list[int]) -> dict[int, list[tuple[object, ...]]]:
        origins: dict[int, list[tuple[object, ...]]] = defaultdict(list)
        answers = (
            counted_answers(self.scope.study).filter(segment__in=among(set(ids) - self.scope.hidden)).order_by("answer")
        )
        for row in answers.values_list("segment", "round__number", "round__purpose", "answer__version__number"):
            origins[row[0]].append(row[1:])
        return origins

    def _extras(self, ids: list[int]) -> dict[int, list[str]]:
        if not self.extra_names:
            return {}
        spoken = dict(Segment.objects.filter(pk__in=among(ids)).values_list("id", "utterance_ids"))
        utterances = Utterance.objects.filter(pk__in=among(said for each in spoken.values() for said in each))
        found = dict(utterances.values_list("id", "extra"))
        extras = {segment: [found[said] for said in each if said in found] for segment, each in spoken.items()}
        return {
            segment: [" / ".join(dict.fromkeys(str(e[name]) for e in each if name in e)) for name in self.extra_names]
            for segment, each in extras.items()
        }


@lru_cache(maxsize=1024)
def _labelled(row: Row) -> list[Cell]:
    """Per code its value, its status, and room for its score."""
    return [cell for label in row for cell in (label.value, str(label.status), None)]


@lru_cache(maxsize=1024)
def _joined(origins: tuple[tuple[object, ...], ...]) -> list[str]:
    return ["; ".join(map(str, dict.fromkeys(part))) for part in zip(*origins, strict=True)] or ["", "", ""]
