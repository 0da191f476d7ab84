import math

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, precision_score, recall_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from annotator.screening import texts
from modeling import classifiers, comparison, encoder, screening, similarity
from tests.reference import cases
from tests.screening.readers import WordModel

pytestmark = pytest.mark.any_database


def sample(seed, shift=0.8, n=72, items=5):
    truth = np.arange(n) < n * 28 // 72
    return np.random.default_rng(seed).normal(size=(n, items)) - shift * truth[:, None], truth


@cases("one_sample_t_greater")
def test_the_test_against_the_baseline(case):
    found = comparison.above_baseline(np.array(case["input"]["scores"]), case["input"]["baseline"])
    assert {key: found[key] for key in case["expected"]} == pytest.approx(case["expected"], abs=case["tolerance"])


@cases("mann_whitney_u")
def test_mann_whitney(case):
    x, y, method = np.array(case["input"]["x"]), np.array(case["input"]["y"]), case["input"]["method"]
    both, greater = (comparison.mann_whitney(x, y, method, side) for side in ("two-sided", "greater"))
    found = {"u": both["u"], "p_two_sided": both["p"], "p_greater": greater["p"]}
    assert found == pytest.approx(case["expected"], abs=case["tolerance"])
    if case["id"] != "mannwhitney-normal-5v5":
        assert comparison.mann_whitney(x, y) == both


def test_welch_follows_its_formula():
    found = comparison.welch(np.array([1.0, 2, 3]), np.array([2.0, 4, 6, 8]))  # variances 1 and 20/3
    assert (found["t"], found["df"]) == pytest.approx((-3 / math.sqrt(2), 4 / (1 / 18 + 25 / 27)))


def test_holm_steps_down_over_the_defined_values():
    assert comparison.holm([0.04, None, 0.01, 0.03, 0.6]) == pytest.approx([0.09, None, 0.04, 0.09, 0.6])


def test_a_missing_response_is_left_out_and_equal_values_allow_no_test():
    values = np.array([[0.2, 0], [np.nan, 0], [0.4, 0], [0.8, 0], [0.6, 0]])
    truth = np.arange(5) < 3
    varying, constant = comparison.compare_items(values, truth)
    assert (varying["cases"]["n"], varying["cases"]["mean"], varying["cases"]["se"]) == pytest.approx((2, 0.3, 0.1))
    assert varying["welch"]["p_holm"] == varying["welch"]["p"]
    assert constant["welch"]["p"] is constant["mann_whitney"]["p"] is None
    assert comparison.compare_overall(values, truth)["cases"]["n"] == 3


def test_tfidf_follows_the_papers_formula_over_terms_that_recur():
    terms = [["bee", "dance", "once"], ["bee", "bee", "hive"], ["dance", "hive", "bee"], ["alone"]]
    common, rare = math.log(5 / 4) + 1, math.log(5 / 3) + 1
    expected = 2 * common**2 / math.hypot(common, rare) / math.hypot(2 * common, rare)
    found, vocabulary = similarity.tfidf_cosines(terms, np.array([0, 0]), np.array([1, 3]))
    assert vocabulary == 3
    assert found == pytest.approx([expected, 0], abs=1e-6)


@pytest.mark.parametrize("length", [3, 16, 17, 100])
def test_every_word_of_a_long_text_counts(length):
    text, unlimited = " ".join(f"w{n}" + "." * (n % 7 == 0) for n in range(length)), WordModel()
    unlimited.max_seq_length = 1000
    whole = unlimited.encode([text])
    assert encoder.encode_whole(WordModel(), [text]) == pytest.approx(whole / np.linalg.norm(whole), abs=1e-5)


def test_korean_is_counted_by_its_nouns():
    pytest.importorskip("kiwipiepy")
    assert texts.terms(["학생이 책을 읽는다.", "책은 학교에 있다."]) == (
        [["학생", "책"], ["책", "학교"]],
        "korean-nouns",
    )


def test_korean_without_the_tokenizer_says_so(monkeypatch):
    monkeypatch.setattr(texts, "find_spec", lambda name: None)
    assert texts.terms(["학생이 책을"]) == ([["학생이", "책을"]], "korean-words")


def test_the_shortcuts_score_like_a_fit_per_setting():
    values, truth = sample(1, shift=0.5, items=3)
    x, y, test = values[::2], truth[::2], values[1::2]
    assert (classifiers.PENALTIES[0], classifiers.PENALTIES[-1]) == pytest.approx((1e-5, 1e5))
    fits = {
        "random_forest": lambda n: RandomForestClassifier(n, random_state=4).fit(x, y).predict_proba(test)[:, 1],
        "knn": lambda k: KNeighborsClassifier(k).fit(x, y).predict_proba(test)[:, 1],
        "svc": lambda c: 1 / (1 + np.exp(-SVC(kernel="linear", C=c).fit(x, y).decision_function(test))),
    }
    for name, fit in fits.items():
        expected = np.array([fit(setting) for setting in classifiers.CLASSIFIERS[name].settings[:33]])
        assert classifiers.scores_of(name, x, y, test, 4)[:33] == pytest.approx(
            expected, abs=0.005 * (name == "svc") + 1e-9
        )


def test_tuning_inside_the_folds_is_scikit_learns_nested_search():
    values, truth = sample(2)
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    trial = screening.cross_validate({"e": values}, truth, 3, classifiers=["knn"])
    found = trial.figures(trial.tuned(trial.usable()))
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    pipeline = make_pipeline(StandardScaler(), SimpleImputer(), KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": range(1, 26, 2)}, scoring="f1", cv=folds)
    flagged = cross_val_predict(search, values, truth, cv=folds)
    assert found["f1"]["folds"] == pytest.approx([f1_score(truth[t], flagged[t]) for _, t in folds.split(truth, truth)])
    assert found["recall"]["value"] == pytest.approx(recall_score(truth, flagged))
    assert found["precision"]["value"] == pytest.approx(precision_score(truth, flagged))
    assert trial.baseline == pytest.approx(0.56)


def test_nothing_of_a_test_fold_reaches_its_model(monkeypatch, quick):
    values, truth = sample(3, n=36, items=2)
    values[0, 0] = np.nan
    monkeypatch.setattr(screening, "stratified_folds", lambda rows, seed: np.arange(len(rows)) % 5)
    before = screening.cross_validate({"e": values}, truth, 0)
    held = before.folds == 0
    values[np.flatnonzero(held)[1:]] += 50
    after = screening.cross_validate({"e": values}, truth ^ held, 0)
    np.testing.assert_array_equal(before.inner[0], after.inner[0])
    np.testing.assert_allclose(before.scores[:, 0], after.scores[:, 0])


def test_shuffled_outcomes_are_not_detected_though_the_papers_way_seems_to():
    tuned, paper = [], []
    for seed in range(12):
        values, truth = sample(seed, shift=0)
        trial = screening.cross_validate({"e": values}, truth, 0, classifiers=["knn", "naive_bayes"])
        tuned.append(trial.figures(trial.tuned(trial.usable())))
        paper.append(trial.figures(np.full(5, trial.best(trial.usable()))))
    assert np.mean([found["auc"]["value"] for found in tuned]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([p["f1"]["mean"] - t["f1"]["mean"] for p, t in zip(paper, tuned, strict=True)]) > 0.03
