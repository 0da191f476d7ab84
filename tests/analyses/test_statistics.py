import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from modeling import recipes
from modeling.comparison import holm
from modeling.evaluation import paired_auc, rate
from modeling.folds import apart
from modeling.inputs import Inputs, action_counts
from modeling.network import Network, Settings
from modeling.resampling import GroupBootstrap, group_interval


def test_the_paired_test_matches_the_reference():
    cases = json.loads((Path(__file__).parents[1] / "reference/statistics.json").read_text())
    cases = [case for case in cases if case["statistic"] == "delong_paired_test"]
    assert len(cases) == 5
    for case in cases:
        truth, first, second = (np.array(case["input"][name]) for name in ("labels", "scores_a", "scores_b"))
        found, wanted = paired_auc(truth == 1, first, second, 0 * truth, np.ones(len(truth))), case["expected"]
        expected = [wanted["auc_a"] - wanted["auc_b"], wanted["z"], wanted["p_two_sided"], *wanted["difference_ci"]]
        assert [found.value, found.z, found.p, found.low, found.high] == pytest.approx(expected, abs=1e-6), case["id"]


def test_the_paired_test_over_folds_keeps_its_level():
    rng, folds, rejected = np.random.default_rng(0), np.arange(200) % 5, 0
    for _ in range(400):
        truth = rng.random(200) < 0.25
        first, second = truth + rng.normal(size=200) + rng.normal(size=(2, 200))
        rejected += paired_auc(truth, first, second, folds, np.ones(200)).p < 0.05
    assert 0.02 < rejected / 400 < 0.08


def test_a_single_case_gives_a_difference_but_no_test():
    found = paired_auc(np.arange(4) == 3, np.arange(4.0), np.arange(4.0), np.zeros(4), np.ones(4))
    assert (found.value, found.p, found.low) == (0, None, None)


def test_holm_steps_down_and_skips_what_is_undefined():
    assert holm([0.01, None, 0.04, 0.03, 0.005]) == pytest.approx([0.03, None, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(("cases", "n"), [(0, 10), (3, 10), (41, 162), (7, 7)])
def test_a_rates_interval_is_wilsons(cases, n):
    found = rate((np.arange(n) < cases) * 1.0, np.full(n, 4.0))
    assert [found.low, found.high] == pytest.approx(stats.binomtest(cases, n).proportion_ci(method="wilson"), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_replicate_is_the_statistic_of_the_groups_that_were_drawn(seed):
    rng = np.random.default_rng(seed)
    groups, truth, weights = rng.integers(0, 12, 150) * 3, rng.random(150) < 0.3, rng.choice([1.0, 2.5], 150)
    scores, folds, bootstrap = (truth + rng.normal(size=150)).round(1), groups % 4, GroupBootstrap(groups, seed)
    aucs, means = bootstrap.aucs(truth, scores, folds, weights, groups), bootstrap.means(scores, weights, groups)
    for replicate in (0, 1, 1999):
        drawn = np.repeat(bootstrap.names, bootstrap.counts[:, replicate])
        rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
        parts = [own for fold in range(4) if len(set(truth[own := rows[folds[rows] == fold]])) == 2]
        expected = np.mean([roc_auc_score(truth[own], scores[own], sample_weight=weights[own]) for own in parts])
        assert len(drawn) == 12
        assert aucs[replicate] == pytest.approx(expected)
        assert means[replicate] == pytest.approx(np.average(scores[rows], weights=weights[rows]))


@pytest.mark.parametrize(("groups", "cases"), [(np.arange(60) % 4, 30), (np.arange(60) // 6, 12)])
def test_too_few_groups_give_no_interval(groups, cases):
    bootstrap, scores = GroupBootstrap(groups, 0), np.random.default_rng(0).random(60)
    replicates = bootstrap.aucs(np.arange(60) < cases, scores, 0 * groups, np.ones(60), groups)
    assert group_interval(replicates, len(bootstrap.names)) is None


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_on_both_sides(seed):
    rng = np.random.default_rng(seed)
    groups, side = rng.integers(0, rng.integers(2, 30), 60), rng.random(60) < 0.5
    splits = apart(np.flatnonzero(side), np.flatnonzero(~side), groups, 5, seed)
    assert sorted(np.concatenate([test for _, test in splits])) == np.flatnonzero(~side).tolist()
    for train, test in splits:
        assert side[train].all() and not set(groups[train]) & set(groups[test])


def test_context_stops_at_the_sessions_edge_and_a_missing_log_is_missing():
    actions = [["a", "b", "a"], [], ["b"], ["a"]]
    parts = np.array([7, 7, 7, 8]), np.arange(1.0, 5)[:, None], action_counts(actions), np.array([1, 0, 1, 1], bool)
    nan, rows = np.nan, np.arange(4)
    context = [[nan, nan, 1, 2, 3], [nan, 1, 2, 3, nan], [1, 2, 3, nan, nan], [nan, nan, 4, nan, nan]]
    log = [[2, 1, 1, 1, 1], [nan] * 5, [0, 0, 0, 1, 0], [1, 0, 0, 0, 0]]  # a, ab, aba, b, ba
    np.testing.assert_equal(Inputs("text-context", *parts)[rows], context)
    np.testing.assert_equal(Inputs("log", *parts)[rows], log)
    np.testing.assert_equal(Inputs("log-text-context", *parts)[rows], np.hstack([context, log]))


@pytest.mark.any_database
def test_the_networks_gradients_are_those_of_autograd():
    import torch

    network = Network(6, Settings((5, 4), 0.5, 0, 0.01, 8), 0)
    values, truth, weights = torch.randn(8, 6), (torch.arange(8.0) % 2)[:, None], torch.rand(8, 1)
    masks = tuple(2.0 * (torch.rand(8, units) < 0.5) for units in (5, 4))
    network.backward(values, truth, weights, masks)
    layers = [[each.clone().requires_grad_() for each in layer] for layer in network.layers]
    for (matrix, bias), mask in zip(layers, masks, strict=False):
        values = torch.relu(values @ matrix + bias) * mask
    torch.nn.functional.binary_cross_entropy_with_logits(
        values @ layers[2][0] + layers[2][1], truth, weights
    ).backward()
    torch.testing.assert_close(network.gradients, [[each.grad for each in layer] for layer in layers])


def test_the_search_stays_within_the_papers_ranges(monkeypatch):
    monkeypatch.setattr(recipes, "CANDIDATES", 200)
    tried = recipes.candidates(0)
    assert {units for each in tried for units in each.units} == set(range(128, 321, 32))
    assert {each.batch for each in tried} == {8, 16, 32}
    assert all(0.1 <= each.dropout <= 0.3 and 0.001 <= each.rate <= 0.01 for each in tried)


@pytest.mark.any_database
@pytest.mark.parametrize("name", ["think-aloud", "collaboration", "bag-of-words"])
def test_a_recipe_learns_and_nothing_of_the_other_test_rows_reaches_it(name):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(160, 8)).astype(np.float32)
    labels, train, test = (vectors[:, :1] > 0.4).astype(np.float32), np.arange(100), np.arange(100, 160)

    def scores(vectors, labels):
        texts = [" ".join(f"w{at}" for at in np.flatnonzero(row > 0.4)) for row in vectors]
        learner = {
            "think-aloud": recipes.think_aloud(vectors, labels),
            "collaboration": recipes.collaboration(vectors, labels, np.arange(160) // 10),
            "bag-of-words": recipes.bag_of_words(texts, labels),
        }[name]
        return learner(train, test)[0][:, 0]

    honest = scores(vectors, labels)
    assert roc_auc_score(labels[test, 0], honest) > 0.9
    vectors[130:], labels[test] = 50, 1 - labels[test]
    np.testing.assert_allclose(scores(vectors, labels)[:30], honest[:30], atol=1e-6)


@pytest.mark.any_database
@pytest.mark.parametrize("groups", [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 2, 3]])
@pytest.mark.parametrize("fill", [np.nan, 1.0])
def test_the_collaboration_recipe_survives_what_it_cannot_learn_from(groups, fill):
    labels, rows = np.array([[1, 0], [1, 0], [0, 0], [0, np.nan]]), np.arange(4)
    scores, _ = recipes.collaboration(np.full((4, 3), fill, np.float32), labels, np.array(groups))(rows, rows)
    assert np.isfinite(scores).all() and not np.ptp(scores, axis=0).any()
