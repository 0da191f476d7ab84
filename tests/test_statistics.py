"""The agreement statistics against values from R and other independent tools, and their invariances."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.reliability.verdicts import size_needed, verdict
from modeling import agreement
from modeling.agreement_raters import fleiss_kappa, krippendorff_alpha, ordinal_distance
from modeling.agreement_rho import shaffer_rho
from tests.reference import cases

pytestmark = pytest.mark.any_database


def table_of(ratings, categories):
    table = np.zeros((len(categories),) * 2, int)
    for first, second in zip(*ratings, strict=True):
        if first is not None and second is not None:
            table[categories.index(first), categories.index(second)] += 1
    return table


def counts_of(ratings, categories):
    return np.array([[unit.count(category) for category in categories] for unit in zip(*ratings, strict=True)])


def check(case, **found):
    for name, value in found.items():
        if name in case["expected"]:
            expected = case["expected"][name]
            assert value == (None if expected is None else pytest.approx(expected, abs=case["tolerance"])), name


@cases("two_rater_agreement", "weighted_kappa")
def test_kappa_and_its_companions(case):
    given = case["input"]
    table, weights = table_of(given["ratings"], given["categories"]), given.get("weights")
    kappa, se = agreement.cohen_kappa(table, weights), agreement.kappa_se(table, weights)
    ac1, ac1_se = agreement.gwet_ac1(table) or (None, None)
    check(case, kappa=kappa, kappa_se=se, kappa_wald_ci=agreement.wald_interval(kappa, se), ac1=ac1, ac1_se=ac1_se)
    check(case, percent_agreement=agreement.percent_agreement(table))
    if "positive" in given:
        positive = given["categories"].index(given["positive"])
        check(case, positive_agreement=agreement.specific_agreement(table, positive))
        check(case, negative_agreement=agreement.specific_agreement(table, 1 - positive))


@cases("kappa_posterior_interval")
def test_the_posterior_interval(case):
    table = table_of(**case["input"])
    check(case, kappa=agreement.cohen_kappa(table), ci=agreement.posterior_interval(table))


@cases("fleiss_kappa")
def test_fleiss_kappa(case):
    counts = counts_of(**case["input"])
    check(case, kappa=fleiss_kappa(counts))
    if case["expected"].get("per_category"):
        check(case, per_category=[fleiss_kappa(np.c_[one, counts.sum(1) - one]) for one in counts.T])


@cases("krippendorff_alpha")
def test_krippendorffs_alpha(case):
    given = case["input"]
    counts = counts_of(given["ratings"], given["categories"])
    check(case, alpha=krippendorff_alpha(counts, distance_for(given["level"], counts, given["categories"])))


def distance_for(level, counts, categories):
    """The product uses the first two. The others show that any distance goes through the same formula."""
    if level in ("nominal", "ordinal"):
        return ordinal_distance(counts) if level == "ordinal" else None
    difference, total = np.subtract.outer(categories, categories), np.add.outer(categories, categories)
    return difference**2 if level == "interval" else (difference / total) ** 2


@cases("shaffer_rho")
def test_shaffers_rho(case):
    given = case["input"]
    arguments = [given[name] for name in ("kappa", "baserate", "test_set_length", "threshold", "inflation")]
    check(case, rho=shaffer_rho(*arguments))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10_000), st.integers(2, 4), st.integers(2, 5))
def test_the_order_of_raters_rows_and_categories_changes_nothing(seed, size, raters):
    rng = np.random.default_rng(seed)
    ratings, categories = rng.integers(size, size=(raters, 30)), list(range(size))
    shuffled, reordered = rng.permutation(ratings, axis=1), rng.permutation(categories).tolist()
    table, other = table_of(ratings[:2], categories), table_of(shuffled[1::-1], reordered)
    for statistic in (agreement.cohen_kappa, agreement.kappa_se, agreement.percent_agreement, agreement.gwet_ac1):
        assert statistic(other) == pytest.approx(statistic(table))
    assert agreement.posterior_interval(other) == pytest.approx(
        agreement.posterior_interval(table), abs=1e-9 if size == 2 else 0.01
    )
    counts, others = counts_of(ratings.tolist(), categories), counts_of(rng.permutation(shuffled).tolist(), reordered)
    for statistic in (fleiss_kappa, krippendorff_alpha):
        assert statistic(others) == pytest.approx(statistic(counts))


@pytest.mark.parametrize(
    ("both", "only_a", "only_b", "neither", "expected"),
    [
        (44, 3, 3, 112, "met"),
        (21, 9, 8, 124, "not_met"),
        (58, 7, 8, 89, "provisional"),
        (4, 0, 1, 157, "too_few"),
        (0, 0, 0, 500, "too_few"),
        (17, 3, 3, 17, "provisional"),  # kappa is exactly .70
    ],
)
def test_verdicts(both, only_a, only_b, neither, expected):
    assert verdict([[neither, only_b], [only_a, both]], 0.7) == expected


@pytest.mark.parametrize("prevalence", [0.05, 0.3])
def test_rounds_of_the_planned_size_meet_the_target_about_every_second_time(prevalence):
    size, rng = size_needed(prevalence, 0.7), np.random.default_rng(1)
    apart = 0.15 * prevalence * (1 - prevalence)  # a true kappa of .85
    tables = rng.multinomial(size, [1 - prevalence - apart, apart, apart, prevalence - apart], 200).reshape(-1, 2, 2)
    assert 0.4 < np.mean([verdict(table, 0.7) == "met" for table in tables]) < 0.65
