"""From units to figures. The results are plain values, so that a closed round's can be stored as they are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.codebooks.book import Book
from annotator.codebooks.models import Kind
from annotator.reliability.units import Unit, Values
from annotator.reliability.verdicts import Verdict, verdict
from modeling import agreement
from modeling.agreement_raters import fleiss_kappa, krippendorff_alpha, ordinal_distance

Figures = dict[str, Any]
Category = Callable[[Values], int | None]  # the cell that an answer falls in, if any
DRIFT_WINDOWS, LEAST_PER_WINDOW = 8, 25


class Tally:
    """Equal sets of answers are counted once, which makes a large round as quick as a small one."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = Counter(unit.answers for unit in units)
        self.pairs: dict[tuple[int, int], Counter[tuple[Values, Values]]] = defaultdict(Counter)
        for answers, times in self.units.items():
            for (a, first), (b, second) in combinations(answers, 2):
                self.pairs[a, b][first, second] += times

    def table(self, pair: tuple[int, int], category: Category, size: int) -> NDArray[np.int64]:
        table = [[0] * size for _ in range(size)]
        for (first, second), times in self.pairs[pair].items():
            if (row := category(first)) is not None and (column := category(second)) is not None:
                table[row][column] += times
        return np.array(table)

    def counts(self, category: Category, size: int) -> NDArray[np.int64]:
        """Shape (units with two or more answers, categories)."""
        chosen = [[category(values) for _, values in answers] for answers in self.units]
        distinct = np.array([[cells.count(k) for k in range(size)] for cells in chosen], dtype=int).reshape(-1, size)
        counts = np.repeat(distinct, list(self.units.values()), axis=0)
        return counts[counts.sum(1) > 1]


def compute(units: Sequence[Unit], book: Book, target: float) -> Figures:
    tally = Tally(units)
    return {
        "n": sum(times for answers, times in tally.units.items() if _is_shared(answers)),
        "codes": [_code(tally, units, book, index, target) for index in range(len(book.codes))],
        "dimensions": [_dimension(tally, book, index) for index, each in enumerate(book.dimensions) if each.exclusive],
    }


def _is_shared(answers: Sequence[tuple[int, Values]]) -> bool:
    return sum(set(values) != {None} for _, values in answers) > 1


def _code(tally: Tally, units: Sequence[Unit], book: Book, index: int, target: float) -> Figures:
    category, pairs = itemgetter(index), list[Figures]()
    for pair in sorted(tally.pairs):
        if (table := tally.table(pair, category, 2)).sum():
            more = {"positive": agreement.specific_agreement(table), "verdict": verdict(table, target).value}
            pairs.append(_pair(tally, pair, table) | more)
    disputed = {answers for answers in tally.units if {0, 1} <= {values[index] for _, values in answers}}
    instead: Counter[int] = Counter()
    for answers in disputed:
        instead.update(dict.fromkeys(_chosen_instead(answers, index), tally.units[answers]))
    weakest = min(pairs, key=lambda each: (Verdict.values.index(each["verdict"]), each["kappa"] or 0), default=None)
    return {
        "id": book.codes[index].id,
        "pairs": pairs,
        "weakest": weakest,
        "verdict": weakest["verdict"] if weakest else Verdict.TOO_FEW.value,
        "disputed": [unit.segment for unit in units if unit.answers in disputed],
        "instead": [[book.codes[other].id, times] for other, times in instead.most_common(1)],
    } | _all_coders(tally.counts(category, 2), ordered=False)


def _chosen_instead(answers: Sequence[tuple[int, Values]], index: int) -> list[int]:
    """The codes that a coder who left this one out chose, and a coder who chose it did not."""
    without = [values for _, values in answers if values[index] == 0]
    with_it = [values for _, values in answers if values[index] == 1]
    others = range(len(without[0]))
    return [k for k in others if any(v[k] == 1 for v in without) and any(v[k] == 0 for v in with_it)]


def _dimension(tally: Tally, book: Book, index: int) -> Figures:
    dimension = book.dimensions[index]
    start, size, ordered = book.codes.index(dimension.codes[0]), len(dimension.codes), dimension.kind == Kind.ORDERED

    @cache
    def category(values: Values) -> int | None:
        own = values[start : start + size]
        return own.index(1) if own.count(1) == 1 else None

    pairs = []
    for pair in sorted(tally.pairs):
        if (table := tally.table(pair, category, size)).sum():
            pairs.append(_pair(tally, pair, table) | ({"weighted": _weighted(table)} if ordered else {}))
    return {"id": dimension.id, "pairs": pairs} | _all_coders(tally.counts(category, size), ordered)


def _pair(tally: Tally, pair: tuple[int, int], table: NDArray[np.int64]) -> Figures:
    kappa, (low, high) = agreement.cohen_kappa(table), agreement.posterior_interval(table) or (None, None)
    ac1, ac1_se = agreement.gwet_ac1(table) or (None, None)
    return {
        "a": pair[0],
        "b": pair[1],
        "n": int(table.sum()),
        "left_out": tally.pairs[pair].total() - int(table.sum()),
        "table": table.tolist(),
        "kappa": kappa,
        "low": low,
        "high": high,
        "percent": agreement.percent_agreement(table),
        "wald": agreement.wald_interval(kappa, agreement.kappa_se(table)),
        "ac1": ac1,
        "ac1_wald": agreement.wald_interval(ac1, ac1_se),
    }


def _weighted(table: NDArray[np.int64]) -> Figures:
    def weighted(weights: agreement.Weights) -> Figures:
        kappa = agreement.cohen_kappa(table, weights)
        return {"kappa": kappa, "wald": agreement.wald_interval(kappa, agreement.kappa_se(table, weights))}

    return {"linear": weighted("linear"), "quadratic": weighted("quadratic")}


def _all_coders(counts: NDArray[np.int64], ordered: bool) -> Figures:
    return {
        "n": len(counts),
        "alpha": krippendorff_alpha(counts, ordinal_distance(counts) if ordered else None),
        "fleiss": fleiss_kappa(counts),
        "uneven": len(np.unique(counts.sum(1))) > 1,  # why Fleiss' kappa may be undefined
    }


def drift(units: Sequence[Unit], book: Book) -> list[Figures]:
    """Krippendorff's alpha per code over stretches of time. Unlike kappa it can pool whichever pairs overlapped."""
    ordered = sorted((unit for unit in units if _is_shared(unit.answers)), key=lambda unit: unit.last)
    windows = min(DRIFT_WINDOWS, len(ordered) // LEAST_PER_WINDOW)
    stretches = []
    for window in range(windows if windows > 1 else 0):
        start, end = len(ordered) * window // windows, len(ordered) * (window + 1) // windows
        tally = Tally(ordered[start:end])
        alphas = [krippendorff_alpha(tally.counts(itemgetter(index), 2)) for index in range(len(book.codes))]
        stretches.append({"from": start + 1, "to": end, "alphas": alphas})
    return stretches
