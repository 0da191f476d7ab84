"""Published models, as learners that can stand in for the default detector."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from modeling.training import Learner, trainable


def think_aloud(vectors: np.ndarray, labels: np.ndarray, seed: int = 0) -> Learner:
    """Per code, a network of 28 ReLU units on the final sentence embedding: Adam at .01, 30 epochs, batches of 10."""

    def learn(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.zeros((len(test), labels.shape[1]))
        for code in np.flatnonzero(trainable(labels[train])):
            rows = train[~np.isnan(labels[train, code])]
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
                network.fit(vectors[rows], labels[rows, code])
            scores[:, code] = network.predict_proba(vectors[test])[:, 1]
        return scores, scores >= 0.5

    return learn


RECIPES = {"think-aloud": think_aloud}
