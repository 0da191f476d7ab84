"""Code rates for a study or a part of it. Pages, downloads and the report all take them from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.utils.translation import gettext_lazy as _

from annotator.codebooks.book import Book, BookCode
from annotator.findings.tally import Tally
from annotator.formats.spreadsheet import Cell
from modeling.rates import Rate, coded_rate, corpus_rate

REASONS = {
    "exact": _("counted, not estimated"),
    "no_labels": _("nothing is coded"),
    "no_sample": _("no coded random sample"),
    "no_detector": _("no detector yet"),
    "too_few": _("too few cases to correct"),
    "one_group": _("an interval needs two groups"),
}
COLUMNS = [
    *("code", "segments", "disputed", "coded_n", "coded_rate", "coded_low", "coded_high", "coded_note"),
    *("sample_n", "sample_unlabelled", "sample_reaches", "sample_rate", "sample_low", "sample_high", "sample_note"),
    *("corrected_rate", "corrected_low", "corrected_high", "corrected_note"),
]


def reason(rate: Rate) -> str:
    return str(REASONS.get(rate.reason, ""))


@dataclass
class CodeRates:
    """One code, on the segments that it can apply to. Without `groups` they are all one group's."""

    code: BookCode
    shares: np.ndarray
    drawn: np.ndarray
    chances: np.ndarray
    scores: np.ndarray
    groups: np.ndarray | None

    @property
    def segments(self) -> int:
        return len(self.shares)

    @property
    def disputed(self) -> int:
        return int(((self.shares > 0) & (self.shares < 1)).sum())

    @property
    def unlabelled(self) -> int:
        """Drawn, but skipped or hidden."""
        return int((self.drawn & np.isnan(self.shares)).sum())

    @cached_property
    def coded(self) -> Rate:
        """Among the coded segments, however they were chosen."""
        return coded_rate(self.shares, self.groups)

    @cached_property
    def sample(self) -> Rate:
        return corpus_rate(self.shares, self.drawn, self.chances)

    @cached_property
    def corrected(self) -> Rate:
        return corpus_rate(self.shares, self.drawn, self.chances, self.scores)

    @property
    def is_corrected(self) -> bool:
        return self.corrected.low is not None

    @property
    def best(self) -> Rate:
        """Chosen by a rule and not by the narrower interval, which would cost coverage."""
        return self.corrected if self.is_corrected else self.sample

    @property
    def is_partial(self) -> bool:
        return 0 < self.sample.reached < self.segments

    def cells(self) -> list[Cell]:
        coded, sample, corrected = self.coded, self.sample, self.corrected
        return [
            *(self.code.name, self.segments, self.disputed, coded.n, *coded[:3], reason(coded)),
            *(sample.n, self.unlabelled, sample.reached, *sample[:3], reason(sample)),
            *(*corrected[:3], reason(corrected)),
        ]


def rates(tally: Tally, book: Book, groups: np.ndarray | None, rows: np.ndarray | None = None) -> list[CodeRates]:
    return list(_each(tally, book, groups, np.arange(len(tally.sessions)) if rows is None else rows))


def _each(tally: Tally, book: Book, groups: np.ndarray | None, rows: np.ndarray) -> Iterator[CodeRates]:
    for column, code in enumerate(book.codes):
        own = rows[tally.applicable[:, column][rows]]
        shares, drawn, chances, scores = (
            each[:, column][own] for each in (tally.shares, tally.drawn, tally.chances, tally.scores)
        )
        yield CodeRates(code, shares, drawn, chances, scores, None if groups is None else groups[own])


def is_estimated(found: list[CodeRates]) -> bool:
    """Whether a random sample stands for segments that are not coded."""
    return any(each.sample.low is not None for each in found)


def is_complete(found: list[CodeRates]) -> bool:
    return all(each.coded.n == each.segments for each in found)
