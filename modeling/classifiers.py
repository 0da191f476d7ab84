"""The reading study's seven classifiers over its parameter ranges.

Each takes training rows, their truth, test rows and a seed, and gives scores of shape (settings, test rows). A score
lies between 0 and 1 and flags above .5. It is NaN where the training rows do not allow that setting.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

PENALTIES = [10 ** (step / 4) for step in range(-20, 21)]
TREES = range(2, 31, 2)
NEIGHBOURS = range(1, 26, 2)
THRESHOLD = 0.5
MOST_STEPS = 5_000_000  # of one SVC fit, which cannot be cancelled


class Classifier(NamedTuple):
    scores: Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]
    parameter: str = ""
    settings: Sequence[float | None] = (None,)


def _plain(make: Callable[[], Any], x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    return make().fit(x, y).predict_proba(test)[None, :, 1]


def _lda(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    if not (np.ptp(x[y], axis=0).any() or np.ptp(x[~y], axis=0).any()):  # no covariance within the groups
        return np.full((1, len(test)), np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # 0 / 0 where the group means are equal
        return _plain(LinearDiscriminantAnalysis, x, y, test, seed)


def _qda(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """A group's covariance needs more members than items. The slight ridge allows for an item constant in it."""
    if min(y.sum(), (~y).sum()) <= x.shape[1]:
        return np.full((1, len(test)), np.nan)
    return _plain(partial(QuadraticDiscriminantAnalysis, reg_param=1e-3), x, y, test, seed)


def _svc(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """The solver's time grows with C. Once the hinge loss is as low as any plane's, no larger C changes the plane."""
    signs, rows = np.where(y, 1.0, -1.0), list[np.ndarray]()
    least = _least_hinge_loss(x, signs)
    for penalty in PENALTIES:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = SVC(kernel="linear", C=penalty, max_iter=MOST_STEPS).fit(x, y)
        if model.fit_status_ and rows:  # it did not converge, so the last plane that did stands for the larger C
            break
        weights, offset = model.coef_[0], model.intercept_[0]
        rows.append(expit(test @ weights + offset))
        short = 1 - signs * (x @ weights + offset)
        # The solver leaves each of the points on the margin up to its tolerance away from it.
        if np.maximum(0, short).sum() <= least + model.tol * max(x.shape[1] + 1, (abs(short) <= model.tol).sum()):
            break
    return np.array(rows + rows[-1:] * (len(PENALTIES) - len(rows)))


def _least_hinge_loss(x: np.ndarray, signs: np.ndarray) -> float:
    plane = signs[:, None] * np.column_stack([x, np.ones(len(x))])
    costs = np.concatenate([np.zeros(plane.shape[1]), np.ones(len(x))])
    bounds = [(None, None)] * plane.shape[1] + [(0, None)] * len(x)
    return linprog(costs, -sparse.hstack([plane, sparse.eye(len(x))]), -np.ones(len(x)), bounds=bounds).fun or 0.0


def _forest(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """With one seed, each smaller forest is the first trees of the largest."""
    trees = RandomForestClassifier(TREES[-1], random_state=seed).fit(x, y).estimators_
    return _running_means(np.array([tree.predict_proba(test)[:, 1] for tree in trees]), TREES)


def _neighbours(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    nearest = NearestNeighbors(n_neighbors=min(NEIGHBOURS[-1], len(x))).fit(x).kneighbors(test, return_distance=False)
    return _running_means(y[nearest].T, NEIGHBOURS)


def _running_means(votes: np.ndarray, counts: range) -> np.ndarray:
    return np.array([votes[:n].mean(0) if n <= len(votes) else np.full(votes.shape[1], np.nan) for n in counts])


CLASSIFIERS = {
    "logistic_regression": Classifier(partial(_plain, partial(LogisticRegression, max_iter=1000))),
    "lda": Classifier(_lda),
    "qda": Classifier(_qda),
    "naive_bayes": Classifier(partial(_plain, GaussianNB)),
    "svc": Classifier(_svc, "C", PENALTIES),
    "random_forest": Classifier(_forest, "trees", TREES),
    "knn": Classifier(_neighbours, "k", NEIGHBOURS),
}


def prepared(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both standardised by the training rows, whose mean fills the gaps. Items that do not vary there are dropped."""
    varying = np.fmax.reduce(train) > np.fmin.reduce(train)
    train, test = train[:, varying], test[:, varying]
    if not varying.any():
        return train, test
    scaler = StandardScaler().fit(train)
    return np.nan_to_num(scaler.transform(train)), np.nan_to_num(scaler.transform(test))


def scores_of(name: str, x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """For rows that `prepared` has returned."""
    classifier = CLASSIFIERS[name]
    return classifier.scores(x, y, test, seed) if x.size else np.full((len(classifier.settings), len(test)), np.nan)
