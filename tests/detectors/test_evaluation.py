import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from modeling.evaluation import assess, fold_auc, kappa
from modeling.training import Outcome


def test_auc_and_its_interval_match_the_reference():
    cases = json.loads((Path(__file__).parents[1] / "reference/statistics.json").read_text())
    cases = [case for case in cases if case["statistic"] == "auc_delong"]
    assert len(cases) == 10
    for case in cases:
        truth, scores = np.array(case["input"]["labels"]) == 1, np.array(case["input"]["scores"], float)
        found, expected = fold_auc(truth, scores, np.zeros(len(truth)), np.ones(len(truth)))[0], case["expected"]
        interval = expected["ci"] if expected["se"] else [None, None]  # one without width is not shown
        assert [found.value, found.low, found.high] == pytest.approx([expected["auc"], *interval], abs=1e-6), case["id"]


@pytest.mark.parametrize("seed", range(5))
def test_weighted_figures_match_scikit_learn_fold_by_fold(seed):
    rng = np.random.default_rng(seed)
    truth, folds, weights = rng.random(200) < 0.3, rng.integers(0, 4, 200), rng.choice([1.0, 6.0], 200)
    scores = (truth + rng.normal(size=200) + 3 * folds).round(1)
    expected = [
        roc_auc_score(truth[folds == f], scores[folds == f], sample_weight=weights[folds == f]) for f in range(4)
    ]
    assert fold_auc(truth, scores, folds, weights)[0].value == pytest.approx(np.mean(expected))
    predicted = scores - 3 * folds > 0.5
    expected = cohen_kappa_score(truth, predicted, sample_weight=weights)
    assert kappa(truth, predicted, weights).value == pytest.approx(expected)


def test_the_interval_over_folds_covers_the_true_auc():
    rng, true_auc, covered = np.random.default_rng(0), 0.7602, 0  # two unit normals, one apart
    for _ in range(400):
        truth = rng.random(300) < 0.15
        found = fold_auc(truth, truth + rng.normal(size=300), np.arange(300) % 5, rng.choice([1.0, 3.0], 300))[0]
        covered += found.low < true_auc < found.high
    assert 0.91 < covered / 400 < 0.98


def test_undefined_figures_say_why():
    nan = np.nan
    labels = np.array([[nan, 0, 1, 1], [nan, 0, 1, 1], [nan, 0, 1, 0], [nan, 0, 1, 0]])
    outcome = Outcome(np.full((4, 4), 0.5), np.zeros((4, 4), bool), np.array([0, 0, 1, 1]))
    found = assess(outcome, labels, np.ones((4, 4)))
    assert [each.reason for each in found] == ["no_labels", "no_cases", "only_cases", "one_class_per_fold"]
    assert {each.auc.value for each in found} == {None}
