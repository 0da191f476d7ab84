"""Every coder's answers: one row per answer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.bulk import among, as_set, as_text
from annotator.codebooks.book import Book, BookCode
from annotator.coding.browsing import State
from annotator.coding.models import Answer, Round
from annotator.formats.spreadsheet import Cell
from annotator.jobs.progress import Progress
from annotator.reliability.figures import book_of
from annotator.workflows.exporting import columns
from annotator.workflows.exporting.columns import Column, Shared
from annotator.workflows.exporting.table import Table, in_batches, sources

SEGMENT = "assignment__segment__"


class AnswerTable(Table):
    """The answers that count, read under their round's codebook: the very data that its kappa was computed from."""

    @cached_property
    def books(self) -> dict[int, Book]:
        return {round.pk: book_of(round) for round in Round.objects.live(self.scope.study)}

    @cached_property
    def codes(self) -> list[BookCode]:
        """Also those that have since been merged or retired, each under its latest name."""
        books = [*sorted(self.books.values(), key=lambda book: book.number), self.scope.book]
        names = dict(self.scope.study.codes.values_list("id", "name"))
        return [replace(code, name=names[id]) for id, code in {c.id: c for book in books for c in book.codes}.items()]

    def described(self) -> list[Column]:
        return [
            *columns.of_segment(SEGMENT),
            Column("coder", _("Who answered"), Shared.CODER, "assignment__member__name"),
            Column("round", _("The round's number"), source="assignment__round__number"),
            Column("purpose", _("The round's purpose"), source="assignment__round__purpose"),
            Column("codebook_version", _("The codebook version that was on screen"), source="version__number"),
            Column("answer_state", _("coded, skipped or withdrawn"), source="state"),
            Column("answer_skip_reason", _("Why the coder skipped"), Shared.TEXT, "skip_reason"),
            Column("answer_flagged", _("1 if flagged for discussion"), source="flagged"),
            Column("answer_note", _("The coder's note"), Shared.TEXT, "note"),
            Column("answer_seconds", _("The time taken"), source="seconds"),
            Column("answer_saved", _("When it was saved, in UTC"), source="created"),
            Column("answer_text_revision", _("The revision of the text that was on screen"), source="text_revision"),
            Column("answer_summary", _("The machine-written summary that was on screen"), Shared.TEXT, "summary__text"),
            Column("answer_segment_retired", _("1 if the segment has since been cut anew"), source=f"{SEGMENT}retired"),
        ]

    def answers(self) -> QuerySet[Answer]:
        return Answer.objects.filter(counted_by__isnull=False).exclude(state=Answer.State.WITHDRAWN)

    def all_columns(self) -> list[Column]:
        context = [*columns.log_context(), *self.scope.attribute_columns()]
        return [*self.described(), *map(columns.of_code, self.codes), *columns.of_sample(), *context]

    def all_cells(self, progress: Progress) -> Iterator[list[Cell]]:
        scope, own, log = self.scope, sources(self.described()), sources(columns.log_context(SEGMENT))
        keys = ("assignment__segment", f"{SEGMENT}session", "assignment__round", as_text("codes"), as_text("covers"))
        answers = (
            self.answers().filter(assignment__round__in=list(self.books)).order_by("assignment__round__number", "id")
        )
        if scope.search.coder:
            answers = answers.filter(assignment__member=scope.search.coder)
        values, version, saved = cache(self._values), own.index("version__number"), own.index("created")
        # A closed round's kappa includes the segments that were cut anew afterwards.
        retired = (
            [] if scope.search.state else replace(scope.search, state=State.RETIRED).ids(scope.study, scope.hidden)
        )
        for ids in in_batches([id for id in chain(scope.ids, retired) if id not in scope.hidden], progress):
            found: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
            for row in answers.filter(assignment__segment__in=among(ids)).values_list(*keys, *own, *log):
                found[row[0]].append(row)
            for segment, session, round, codes, covers, *cells in chain.from_iterable(map(found.__getitem__, ids)):
                cells[saved] = f"{cells[saved]:%Y-%m-%dT%H:%M:%SZ}"
                chosen = values(round, codes, covers, cells[version])
                context = [*cells[len(own) :], *scope.attribute_cells(session)]
                yield [*cells[: len(own)], *chosen, *scope.sample_cells(segment), *context]

    def _values(self, round: int, codes: str, covers: str, version: int) -> list[int | None]:
        asked = {code.id: code.value_in(as_set(codes), as_set(covers), version) for code in self.books[round].codes}
        return [asked.get(code.id) for code in self.codes]


class HistoryTable(AnswerTable):
    """Every save, also those that were replaced, withdrawn, late or stale."""

    def described(self) -> list[Column]:
        return [
            *super().described(),
            Column("answer_conflict", _("late or stale, if it never counted"), source="conflict"),
        ]

    def answers(self) -> QuerySet[Answer]:
        return Answer.objects.all()
