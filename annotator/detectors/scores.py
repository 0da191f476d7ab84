"""Scores and accepted predictions, segment by segment. Predictions never become labels."""

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book, current_book
from annotator.coding.blindness import blind_since
from annotator.coding.labels import Row, Status
from annotator.detectors import runs
from annotator.detectors.models import Acceptance, Run
from annotator.errors import Refusal
from annotator.studies.models import Member, Role, Study

UNCODED = frozenset({Status.NOT_CODED, Status.SKIPPED, Status.ADDED_LATER, Status.WITHDRAWN})


def may_see_scores(member: Member) -> bool:
    return member.role == Role.LEAD and not blind_since(member)


def refuse_while_blind(member: Member) -> None:
    if not may_see_scores(member):
        raise Refusal(_("Scores are hidden from you until you have finished coding your round."))


def rounded(scores: np.ndarray) -> np.ndarray:
    """Short enough to read, and long enough to keep the order among a rare code's small scores."""
    return scores.astype(float).round(6)


class Scores:
    """What the detectors say, in the order of the book's codes. For a `member` who must not see it, nothing."""

    def __init__(self, study: Study, member: Member | None = None) -> None:
        book = current_book(study)
        self._none = [None] * len(book.codes)
        self._rows: dict[int, int] = {}
        self._predictions: dict[int, np.ndarray] = {}
        self.run = runs.newest_run(study) if member is None or may_see_scores(member) else None
        if self.run:
            ids, scores = runs.read(self.run, "ids", "scores")
            self._rows = {id: row for row, id in enumerate(ids.tolist())}
            self._scores = rounded(runs.aligned(scores, runs.columns_of(book, self.run.codes), np.nan))
            self._predictions = {column: _predictions(*source, ids) for column, source in accepted(study, book).items()}

    @property
    def accepted(self) -> list[int]:
        """The places in the book of the codes that have predictions."""
        return sorted(self._predictions)

    def __getitem__(self, segment: int) -> list[float | None]:
        """Out of fold for a coded segment. None where a code has no detector or does not apply."""
        if segment not in self._rows:
            return list(self._none)
        return [score if score == score else None for score in self._scores[self._rows[segment]].tolist()]

    def predictions(self, segment: int, labels: Row) -> list[int | None]:
        """1 or 0 for the accepted codes that nobody has coded on this segment, else None."""
        found: list[int | None] = list(self._none)
        if segment in self._rows:
            for column, values in self._predictions.items():
                if labels[column].status in UNCODED and (value := int(values[self._rows[segment]])) >= 0:
                    found[column] = value
        return found


def _predictions(acceptance: Acceptance, column: int, segments: np.ndarray) -> np.ndarray:
    """The accepted run's predictions for these segments, and -1 where it has none."""
    ids, scores, predicted = runs.read(acceptance.run, "ids", "scores", "predicted")
    _common, here, there = np.intersect1d(segments, ids, assume_unique=True, return_indices=True)
    values = np.full(len(segments), -1, np.int8)
    values[here] = np.where(np.isnan(scores[there, column]), -1, predicted[there, column])
    return values


def accepted(study: Study, book: Book) -> dict[int, tuple[Acceptance, int]]:
    """By place in the book: the acceptance, and the code's column in its run. A change of meaning voids it."""
    places = {code.id: place for place, code in enumerate(book.codes)}
    found = {}
    for acceptance in Acceptance.objects.filter(run__study=study, code__in=places).select_related("run", "member"):
        place = places[acceptance.code_id]
        if (column := runs.columns_of(book, acceptance.run.codes)[place]) is not None:
            found[place] = acceptance, column
    return found


@transaction.atomic
def accept(member: Member, code: int, run_number: int) -> None:
    """Fix this run's predictions for the code. Later runs change the scores, but not the predictions."""
    book, run = current_book(member.study), Run.objects.filter(study=member.study, number=run_number).first()
    if run is None:
        raise Refusal(_("The detectors have been retrained since this page was opened. Check the new figures first."))
    columns = dict(zip((each.id for each in book.codes), runs.columns_of(book, run.codes), strict=True))
    column = columns.get(code)
    if column is None or run.figures[column]["reason"]:
        raise Refusal(_("A detector can be accepted once it has been tested."))
    for each in _decided_together(book, code):
        Acceptance.objects.filter(code_id=each).delete()
        Acceptance.objects.create(code_id=each, run=run, member=member)


def withdraw(study: Study, code: int) -> None:
    Acceptance.objects.filter(run__study=study, code__in=_decided_together(current_book(study), code)).delete()


def _decided_together(book: Book, code: int) -> list[int]:
    """Codes that exclude each other must come from one run, or a segment could be given two of them."""
    for dimension in book.dimensions:
        if dimension.exclusive and code in (ids := [each.id for each in dimension.codes]):
            return ids
    return [code]
