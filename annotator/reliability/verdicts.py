"""Whether a code has reached the target, and how large a round must be to tell."""

from bisect import bisect_left

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from numpy.typing import ArrayLike

from modeling.agreement import cohen_kappa, expected_table, posterior_interval

FEWEST_CASES = 10
SIZES = [*range(30, 200, 10), *range(200, 500, 25), *range(500, 2001, 100)]


class Verdict(TextChoices):
    """From worst to best."""

    NOT_MET = "not_met", _("Not met")
    TOO_FEW = "too_few", _("Too few cases")
    PROVISIONAL = "provisional", _("Provisionally met")
    MET = "met", _("Met")


def verdict(table: ArrayLike, target: float) -> Verdict:
    """An interval that lies to one side of the target decides. Otherwise the estimate does, given enough cases."""
    counts, kappa, interval = np.asarray(table), cohen_kappa(table), posterior_interval(table)
    if kappa is None or interval is None:
        return Verdict.TOO_FEW
    if interval[0] >= target:
        return Verdict.MET
    if interval[1] < target:
        return Verdict.NOT_MET
    if counts.sum() - counts.diagonal().max() < FEWEST_CASES:
        return Verdict.TOO_FEW
    return Verdict.PROVISIONAL if kappa >= target else Verdict.NOT_MET


def assumed_kappa(target: float) -> float:
    return (target + 1) / 2


def size_needed(prevalence: float, target: float) -> int | None:
    """The smallest round in which coders of `assumed_kappa`, on an average day, get the verdict "met"."""

    def enough(size: int) -> bool:
        return verdict(expected_table(size, prevalence, assumed_kappa(target)), target) == Verdict.MET

    index = bisect_left(SIZES, True, key=enough)
    return SIZES[index] if index < len(SIZES) else None
