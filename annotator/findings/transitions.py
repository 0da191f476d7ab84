"""Which code follows which. Only direct neighbours in a session count, so an uncoded segment is never bridged."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.codebooks.book import Book, BookCode
from annotator.findings.rates import reason
from annotator.findings.tally import Tally
from annotator.formats.spreadsheet import Cell
from modeling.rates import Rate, coded_rate

COLUMNS = ["from", "to", "times", "out_of", "share", "low", "high", "note", "usual_share", "pairs", "pairs_left_out"]
LEAST_TO_MARK = 10  # times that the first code has a coded neighbour


class Step(NamedTuple):
    to: BookCode
    times: float  # a disputed label counts with the mean of its answers
    out_of: float
    rate: Rate
    usual: float | None  # the second code's rate over the same pairs, whatever came first
    pairs: int  # in which both codes are known

    @property
    def tendency(self) -> int:
        """1 if the whole interval lies above the usual rate, and -1 if below."""
        if self.usual is None or self.rate.low is None or self.rate.high is None or self.out_of < LEAST_TO_MARK:
            return 0
        return (self.rate.low > self.usual) - (self.rate.high < self.usual)


class Transitions(NamedTuple):
    steps: list[tuple[BookCode, list[Step]]]
    neighbours: int  # pairs of consecutive segments
    used: int  # those with a label on both sides

    @property
    def left_out(self) -> int:
        return self.neighbours - self.used

    def cells(self) -> Iterator[list[Cell]]:
        for code, steps in self.steps:
            for step in steps:
                figures = [step.times, step.out_of, *step.rate[:3], reason(step.rate), step.usual]
                yield [code.name, step.to.name, *figures, step.pairs, self.neighbours - step.pairs]


def transitions(tally: Tally, book: Book, groups: np.ndarray, rows: np.ndarray | None = None) -> Transitions:
    """`rows` are those of whole sessions."""
    first = np.flatnonzero(tally.sessions[:-1] == tally.sessions[1:])
    if rows is not None:
        first = first[np.isin(first, rows)]
    coded = ~np.isnan(tally.shares).all(1)
    used = first[coded[first] & coded[first + 1]]
    before, after = tally.shares[used].astype(float), tally.shares[used + 1].astype(float)
    known_before, known_after = (~np.isnan(before)).astype(float), (~np.isnan(after)).astype(float)
    before_or_0, after_or_0 = np.nan_to_num(before), np.nan_to_num(after)
    times, out_of = before_or_0.T @ after_or_0, before_or_0.T @ known_after
    cases, pairs = known_before.T @ after_or_0, known_before.T @ known_after
    steps = []
    for a, code in enumerate(book.codes):
        having = before_or_0[:, a] > 0
        following, members, weights = after[having].T, groups[used[having]], before[having, a]
        row = []
        for b, to in enumerate(book.codes):
            usual = float(cases[a, b] / pairs[a, b]) if pairs[a, b] else None
            rate = coded_rate(following[b], members, weights)
            row.append(Step(to, float(times[a, b]), float(out_of[a, b]), rate, usual, int(pairs[a, b])))
        steps.append((code, row))
    return Transitions(steps, len(first), len(used))
