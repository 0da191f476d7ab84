"""Published models and a baseline, as learners that can stand in for the default detector."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from modeling.folds import cross_validation
from modeling.inputs import Inputs
from modeling.network import Network, Settings
from modeling.training import Learner, trainable

NESTED_FOLDS = 3
CANDIDATES = 5
Report = Callable[[float], None]  # the share of one training that is done
# Trains on these rows with their labels, and scores the test rows.
Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray, Report], np.ndarray]


def _unheard(share: float) -> None:
    """For callers that show no progress."""


def _per_code(labels: np.ndarray, score: Scorer, report: Report) -> Learner:
    """A code that the training rows never have both present and absent scores 0 throughout."""

    def learn(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.zeros((len(test), labels.shape[1]))
        for code in np.flatnonzero(trainable(labels[train])).tolist():

            def within(share: float, code: int = code) -> None:
                report((code + share) / labels.shape[1])

            within(0)
            rows = train[~np.isnan(labels[train, code])]
            scores[:, code] = score(rows, labels[rows, code] == 1, test, within)
        return scores, scores >= 0.5

    return learn


def think_aloud(vectors: np.ndarray, labels: np.ndarray, seed: int = 0, report: Report = _unheard) -> Learner:
    """Per code, a network of 28 ReLU units on the final sentence embedding: Adam at .01, 30 epochs, batches of 10."""

    def score(rows: np.ndarray, truth: np.ndarray, test: np.ndarray, report: Report) -> np.ndarray:
        network = MLPClassifier(
            (28,),
            alpha=0,
            batch_size=min(10, len(rows)),
            learning_rate_init=0.01,
            max_iter=30,
            n_iter_no_change=30,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(vectors[rows], truth)
        return network.predict_proba(vectors[test])[:, 1]

    return _per_code(labels, score, report)


def bag_of_words(texts: Sequence[str], labels: np.ndarray, report: Report = _unheard) -> Learner:
    """Per code, logistic regression with balanced classes on the TF-IDF of the training rows' words."""

    def score(rows: np.ndarray, truth: np.ndarray, test: np.ndarray, report: Report) -> np.ndarray:
        words = TfidfVectorizer(token_pattern=r"\w+")
        known = [texts[row] for row in rows]
        if not any(map(words.build_tokenizer(), known)):
            return np.zeros(len(test))
        model = LogisticRegression(class_weight="balanced", max_iter=1000).fit(words.fit_transform(known), truth)
        return model.predict_proba(words.transform([texts[row] for row in test]))[:, 1]

    return _per_code(labels, score, report)


def candidates(seed: int) -> list[Settings]:
    """Random draws from the collaboration paper's ranges. It gives none for the penalty."""
    random = np.random.default_rng(seed)
    return [
        Settings(
            units=(32 * int(random.integers(4, 11)), 32 * int(random.integers(4, 11))),
            dropout=random.uniform(0.1, 0.3),
            penalty=10 ** random.uniform(-5, -3),
            rate=10 ** random.uniform(-3, -2),
            batch=int(random.choice([8, 16, 32])),
        )
        for _ in range(CANDIDATES)
    ]


def collaboration(
    inputs: Inputs | np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int = 0, report: Report = _unheard
) -> Learner:
    """Per code, a randomised search over three inner folds of whole groups. The winner's networks score together.

    Each network is imputed, scaled and trained on two inner folds and stopped on the third.
    """

    def score(rows: np.ndarray, truth: np.ndarray, test: np.ndarray, report: Report) -> np.ndarray:
        values, unseen, tried = inputs[rows], inputs[test], candidates(seed)
        places = np.arange(len(rows))
        inner = [s for s in cross_validation(places, groups[rows], NESTED_FOLDS, seed) if np.ptp(truth[s[0]] * 1)]
        inner = inner or [(places, places)]  # each class lies in one group of its own, so none can be held out
        quality, scores = np.zeros(len(tried)), np.zeros((len(tried), len(test)))
        for fold, (train, held) in enumerate(inner):
            seen, *others = _standardised(values[train], values[held], unseen)
            for number, settings in enumerate(tried):
                report((fold + number / len(tried)) / len(inner))
                network = Network(seen.shape[1], settings, seed + fold)
                reached = network.fit(seen, truth[train], others[0], truth[held])
                quality[number] += reached if np.ptp(truth[held] * 1) else 0  # only an AUC counts in the search
                scores[number] += network.scores(others[1]) / len(inner)
        return scores[quality.argmax()]

    return _per_code(labels, score, report)


def _standardised(train: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """By the training rows' means and spreads. A missing value becomes the mean, and a constant column goes."""
    varies = np.fmax.reduce(train) > np.fmin.reduce(train)
    if not varies.any():
        return [np.zeros((len(each), 1), np.float32) for each in (train, *others)]
    scaler = StandardScaler().fit(train[:, varies])
    return [np.ascontiguousarray(np.nan_to_num(scaler.transform(each[:, varies]))) for each in (train, *others)]
