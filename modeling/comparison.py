"""Tests of a difference between two groups, and of a mean against a baseline. What cannot be computed is None."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

Figures = dict[str, Any]
EXACT_BELOW = 50  # as in R's wilcox.test
NOISE = 1e-9  # values closer together than this differ by rounding alone


def describe(values: np.ndarray) -> Figures:
    n = len(values)
    mean, median = (float(np.mean(values)), float(np.median(values))) if n else (None, None)
    sd = float(np.std(values, ddof=1)) if n > 1 else None
    return {"n": n, "mean": mean, "median": median, "sd": sd, "se": None if sd is None else sd / n**0.5}


def above_baseline(scores: np.ndarray, baseline: float) -> Figures:
    """The one-tailed one-sample t-test, and the mean's two-sided 95% interval. Equal scores allow neither."""
    found = describe(scores) | {"df": len(scores) - 1} | dict.fromkeys(("t", "p", "low", "high"))
    if np.ptp(scores) > NOISE:
        test = stats.ttest_1samp(scores, baseline, alternative="greater")
        low, high = stats.t.interval(0.95, found["df"], found["mean"], found["se"])
        found |= {"t": float(test.statistic), "p": float(test.pvalue), "low": float(low), "high": float(high)}
    return found


def welch(x: np.ndarray, y: np.ndarray) -> Figures:
    """The two-sided t-test without equal variances, and the 95% interval of mean(x) - mean(y)."""
    if min(len(x), len(y)) < 2 or max(np.ptp(x), np.ptp(y)) <= NOISE:
        return dict.fromkeys(("t", "df", "p", "low", "high"))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one group may well be constant
        test = stats.ttest_ind(x, y, equal_var=False)
    values = (test.statistic, test.df, test.pvalue, *test.confidence_interval())
    return dict(zip(("t", "df", "p", "low", "high"), map(float, values), strict=True))


def mann_whitney(x: np.ndarray, y: np.ndarray, method: str = "", alternative: str = "two-sided") -> Figures:
    """U counts the pairs with x > y. Exact for small groups without ties, else with tie and continuity corrections."""
    distinct = len(np.unique(np.concatenate([x, y])))
    if not (len(x) and len(y)) or distinct < 2:
        return dict.fromkeys(("u", "p", "method"))
    exact = distinct == len(x) + len(y) and max(len(x), len(y)) < EXACT_BELOW
    method = method or ("exact" if exact else "asymptotic")
    test = stats.mannwhitneyu(x, y, alternative=alternative, method=method)
    return {"u": float(test.statistic), "p": float(test.pvalue), "method": method}


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction over the p-values that are defined."""
    ranked = sorted((value, index) for index, value in enumerate(values) if value is not None)
    corrected: list[float | None] = [None] * len(values)
    highest = 0.0
    for rank, (value, index) in enumerate(ranked):
        corrected[index] = highest = max(highest, min(1.0, value * (len(ranked) - rank)))
    return corrected


def compare(values: np.ndarray, truth: np.ndarray) -> Figures:
    """The cases against the others. NaN is missing and left out."""
    cases, others = (values[side & ~np.isnan(values)] for side in (truth, ~truth))
    return {
        "cases": describe(cases),
        "others": describe(others),
        "difference": float(cases.mean() - others.mean()) if len(cases) and len(others) else None,
        "welch": welch(cases, others),
        "mann_whitney": mann_whitney(cases, others),
    }


def compare_items(values: np.ndarray, truth: np.ndarray) -> list[Figures]:
    """A comparison per column of (participants, items), with each test's p also corrected for the number of items."""
    items = [compare(column, truth) for column in values.T]
    for test in ("welch", "mann_whitney"):
        for item, corrected in zip(items, holm([item[test]["p"] for item in items]), strict=True):
            item[test]["p_holm"] = corrected
    return items


def compare_overall(values: np.ndarray, truth: np.ndarray) -> Figures:
    """One mean per participant, each of whom has a value: a person's responses are not independent cases."""
    return compare(np.nanmean(values, axis=1), truth)
