import io

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from modeling import ridge
from modeling.detector import Detector, fit_detector
from modeling.evaluation import assess
from modeling.features import Item, build_features
from modeling.folds import grouped_folds
from modeling.scales import Scale
from modeling.training import train
from tests.detectors.talk import FILLER, embed, sentences

pytestmark = pytest.mark.any_database


def features_of(texts, groups, **fields):
    columns = [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]
    items = [
        Item(text, int(g), **more) for text, g, more in zip(texts, groups, columns or [{}] * len(texts), strict=True)
    ]
    return build_features(items, embed)[0]


def aucs(features, labels, groups, scales=()):
    outcome = train(features, labels, groups, scales)[1]
    return [found.auc.value for found in assess(outcome, labels, np.ones(labels.shape))]


@pytest.fixture(scope="module")
def talk():
    texts, labels = sentences(600, seed=1)
    groups = np.arange(600) // 30
    return features_of(texts, groups), labels, groups


def test_the_solver_is_ridge_regression_on_each_columns_known_rows(monkeypatch):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-5)
    rng = np.random.default_rng(0)
    x, y = rng.normal(1, 1, (80, 9)).astype(np.float32), rng.random((80, 2))
    y[:30, 1] = np.nan
    found = ridge.solve({"a": x[:, :4], "b": x[:, 4:]}, {"a": 0.25, "b": 0.04}, y)
    scale = np.repeat([0.5, 0.2], [4, 5])
    for column, rows in enumerate([slice(None), slice(30, None)]):
        expected = Ridge(alpha=1).fit(x[rows] * scale, y[rows, column]).coef_ * scale
        assert np.vstack([found["a"], found["b"]])[:, column] == pytest.approx(expected, abs=1e-4)


def test_shuffled_labels_evaluate_near_chance(talk):
    features, labels, groups = talk
    assert min(aucs(features, labels, groups)) > 0.98
    found = [aucs(features, np.random.default_rng(seed).permutation(labels), groups) for seed in range(3)]
    assert np.mean(found) == pytest.approx(0.5, abs=0.04)


def test_labels_that_only_tell_100_groups_apart_evaluate_near_chance():
    groups = np.arange(800) // 8
    texts = [f"{text} {FILLER[group]}{group} " * 2 for text, group in zip(sentences(800, 2)[0], groups, strict=True)]
    labels = (np.random.default_rng(0).random((100, 6)) < 0.5)[groups].astype(np.float32)
    features = features_of(texts, groups)
    assert np.mean(aucs(features, labels, np.arange(800))) > 0.95  # what a leak would look like
    assert np.mean(aucs(features, labels, groups)) == pytest.approx(0.5, abs=0.06)


def test_a_folds_own_labels_move_neither_its_scores_nor_its_predictions(talk):
    features, labels, groups = talk
    before = train(features, labels, groups)[1]
    held = before.folds == 2
    after = train(features, np.where(held[:, None], 1 - labels, labels), groups)[1]
    assert np.array_equal(before.scores[held], after.scores[held])
    assert np.array_equal(before.predicted[held], after.predicted[held])
    assert not np.allclose(before.scores[~held], after.scores[~held])


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_groups_whole(seed):
    groups = np.random.default_rng(seed).integers(0, 3 + 4 * seed, 200)
    folds = grouped_folds(groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(5, len(set(groups)))


def test_scores_are_calibrated_on_noisy_labels():
    texts, cues = sentences(2000, seed=3)
    chance = np.where(cues == 1, 0.7, 0.1)
    labels = (np.random.default_rng(0).random(cues.shape) < chance).astype(np.float32)
    groups = np.arange(2000) // 50
    scores = train(features_of(texts, groups), labels, groups)[1].scores
    assert scores[cues == 1].mean() == pytest.approx(0.7, abs=0.08)
    assert scores[cues == 0].mean() == pytest.approx(0.1, abs=0.03)


def test_an_unknown_label_is_not_an_absent_one(talk):
    features, labels, groups = talk
    partial = labels.copy()
    partial[np.arange(600) % 5 > 0, 0] = np.nan
    outcome = train(features, partial, groups)[1]
    assert outcome.predicted[:, 0].mean() == pytest.approx(labels[:, 0].mean(), abs=0.04)


@pytest.mark.parametrize("block", ["log", "speaker", "likeness", "timing"])
def test_the_source_that_carries_a_code_gains_weight(block):
    texts, groups = sentences(400, 4)[0], np.arange(400) // 20
    truth = np.random.default_rng(1).random(400) < 0.3
    fields = {
        "log": {"log": [("after outcome=incorrect",) if on else ("after outcome=correct",) for on in truth]},
        "speaker": {"facts": [("role=tutor",) if on else ("role=student",) for on in truth]},
        "likeness": {"hint": [texts[row] if on else texts[row - 7] for row, on in enumerate(truth)]},
        "timing": {"log_gap": [40.0 if on else 3.0 for on in truth]},
    }[block]
    features, labels = features_of(texts, groups, **fields), truth[:, None].astype(np.float32)
    assert aucs(features, labels, groups)[0] > 0.97
    useless = np.random.default_rng(2).permutation(labels)
    assert (
        fit_detector(features, labels, groups).weights[block]
        > 2 * fit_detector(features, useless, groups).weights[block]
    )


def test_context_stops_at_the_sessions_edge():
    blocks = features_of(["a b", "c d", "e f", "g h"], [0, 0, 1, 1]).blocks
    assert blocks["previous"].any(1).tolist() == [False, True, False, True]
    assert blocks["next"].any(1).tolist() == [True, False, True, False]


@pytest.mark.parametrize("ordered", [False, True])
def test_a_scale_gets_one_code_and_scores_that_add_up(ordered):
    texts, cues = sentences(500, seed=5, rates=(0.5, 0.5))
    level = (cues.sum(1) if ordered else np.where(cues[:, 0], 2, cues[:, 1])).astype(int)
    groups, labels = np.arange(500) // 25, np.eye(3, dtype=np.float32)[level]
    outcome = train(features_of(texts, groups), labels, groups, [Scale((0, 1, 2), ordered)])[1]
    assert outcome.scores.sum(1) == pytest.approx(1, abs=1e-4)
    assert (outcome.predicted.sum(1) == 1).all()
    assert (outcome.predicted.argmax(1) == level).mean() > 0.93
    assert roc_auc_score(level == 1, outcome.scores[:, 1]) > 0.97


def test_a_language_without_labels_is_scored_without_spelling_and_the_model_survives_storage():
    texts, labels = sentences(400, seed=6)
    groups = np.arange(400) // 20
    features = features_of(texts, groups, language=["en"] * 200 + ["de"] * 200)
    detector = fit_detector(features.take(np.arange(200)), labels[:200], groups[:200])
    file = io.BytesIO()
    np.savez(file, **detector.to_arrays())
    file.seek(0)
    scores = Detector.from_arrays(np.load(file, allow_pickle=False)).predict(features)[0]
    assert np.array_equal(scores, detector.predict(features)[0])
    assert roc_auc_score(labels[200:, 0], scores[200:, 0]) > 0.85
    features.blocks["words"].data[:] = 0
    without_words = detector.predict(features)[0]
    assert np.array_equal(without_words[200:], scores[200:])
    assert not np.allclose(without_words[:200], scores[:200])


@pytest.mark.parametrize("seed", range(25))
def test_tiny_and_ragged_studies_get_a_probability_or_none(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 14))
    texts = [text if rng.random() < 0.7 else "" for text in sentences(count, seed)[0]]
    groups = np.sort(rng.integers(0, rng.integers(1, 5), count))
    labels = rng.choice([0, 1, np.nan], (count, 3)).astype(np.float32)
    labels[:2, 0] = 0, 1
    outcome = train(features_of(texts, groups), labels, groups, [Scale((1, 2), seed % 2 == 0)])[1]
    for scores, column in zip(outcome.scores.T, labels.T, strict=True):
        assert ((scores >= 0) & (scores <= 1)).all() if {0, 1} <= set(column) else np.isnan(scores).all()
    assert len(assess(outcome, labels, np.ones(labels.shape))) == 3
