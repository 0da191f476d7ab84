import numpy as np
import pytest
from scipy import stats

from modeling.rates import Z, coded_rate, corpus_rate, ppi_mean, wilson
from tests.reference import cases


@cases("ppi_mean")
def test_prediction_powered_inference_matches_the_reference(case):
    given, expected = case["input"], case["expected"]
    arrays = (np.array(given[name], float) for name in ("labels", "predictions", "predictions_unlabeled"))
    found = ppi_mean(*arrays, tuned=given["method"] == "ppi++")
    interval = [found.estimate - Z * found.se, found.estimate + Z * found.se]
    wanted = [expected["estimate"], expected["se"], expected["lambda"], *expected["ci"]]
    assert [*found, *interval] == pytest.approx(wanted, abs=case["tolerance"])


@cases("ppi_mean")
def test_the_corrected_rate_is_the_reference_estimate(case):
    given = case["input"]
    scores = np.array(given["predictions"] + given["predictions_unlabeled"], float)
    drawn = np.arange(len(scores)) < len(given["labels"])
    labels = np.where(drawn, np.resize(given["labels"], len(scores)), np.nan)
    found = corpus_rate(labels, drawn, np.full(len(scores), 0.1), scores)
    if len(given["labels"]) < 30:
        assert found.reason == "too_few"
    else:
        assert (found.value == pytest.approx(case["expected"]["estimate"])) == (given["method"] == "ppi++")


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (3, 162), (50, 100), (7, 7)])
def test_the_score_interval_is_scipys(hits, n):
    assert wilson(hits / n, n) == pytest.approx(stats.binomtest(hits, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize("scoring", ["none", "good", "useless", "backwards", "missing for new sessions"])
def test_intervals_cover_the_truth_with_strata_of_unequal_chance(scoring):
    rng = np.random.default_rng(1)
    late = np.arange(3000) >= 1000
    truth = (rng.random(3000) < np.where(late, 0.4, 0.1)).astype(float)
    good, chances = np.clip(0.1 + 0.7 * truth + rng.normal(0, 0.2, 3000), 0, 1), np.where(late, 0.05, 0.3)
    scores = {"none": None, "good": good, "useless": rng.random(3000), "backwards": 1 - good}
    scores = scores.get(scoring, np.where(late, np.nan, good))
    found = []
    for _ in range(400):
        drawn = rng.random(3000) < chances
        coded = drawn | ((truth == 1) & (rng.random(3000) < 0.3))  # active rounds find cases
        found.append(corpus_rate(np.where(coded, truth, np.nan), drawn, chances, scores)[:3])
    value, low, high = np.array(found).T
    assert value.mean() == pytest.approx(truth.mean(), abs=0.005)
    assert ((low <= truth.mean()) & (truth.mean() <= high)).mean() >= 0.92
    assert (high - low).mean() < (0.1 if scoring == "good" else 0.15)


def test_segments_that_no_draw_could_reach_are_not_spoken_for():
    labels = np.array([1, 0, np.nan, np.nan, 1, np.nan])
    found = corpus_rate(labels, np.arange(6) < 2, np.array([0.5] * 4 + [0] * 2))
    assert (found.value, found.n, found.reached) == (0.5, 2, 4)


def test_a_fully_coded_corpus_is_counted_and_an_uncoded_one_is_undefined():
    nobody, none = np.zeros(4, bool), np.zeros(4)
    assert corpus_rate(np.array([1, 0.5, 0, 0]), nobody, none) == (0.375, None, None, 4, 4, "exact")
    assert corpus_rate(np.array([1, 1, 0, np.nan]), nobody, none).reason == "no_sample"
    assert coded_rate(np.full(3, np.nan), None).reason == "no_labels"


def test_an_interval_across_groups_keeps_its_coverage_where_groups_differ():
    rng, groups, covered = np.random.default_rng(2), np.repeat(np.arange(12), 80), []
    for _ in range(300):
        labels = (rng.random(960) < rng.beta(2, 6, 12)[groups]).astype(float)
        covered.append([rate.low <= 0.25 <= rate.high for rate in (coded_rate(labels, g) for g in (groups, None))])
    across, ignoring = np.mean(covered, 0)
    assert across >= 0.92 and ignoring < 0.7
    assert coded_rate(np.array([1.0, 0]), np.zeros(2, int))[:3] == (0.5, None, None)


def test_any_interval_is_ordered_and_within_bounds():
    rng = np.random.default_rng(3)
    for _ in range(500):
        size = rng.integers(1, 120)
        labels = rng.choice([0, 1, 0.5, np.nan], size, p=rng.dirichlet([0.4] * 4))
        scores = rng.choice([0, 0.3, 1, np.nan], size, p=rng.dirichlet([0.4] * 4))
        design = rng.random(size) < rng.random(), rng.choice([0, 0.2, 1], size)
        found = corpus_rate(labels, *design), corpus_rate(labels, *design, scores)
        for rate in (*found, coded_rate(labels, rng.integers(0, 3, size))):
            assert rate.reason if rate.low is None else 0 <= rate.low <= rate.value <= rate.high <= 1
