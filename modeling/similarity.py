"""How close a response is to its stimulus: the cosine of their TF-IDF vectors or their sentence embeddings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

PLACES = 6  # rounded, so that equal texts tie in a rank test


def tfidf_cosines(terms: Sequence[Sequence[str]], first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, int]:
    """The cosine of each pair of texts, given as rows of `terms`, and the size of the vocabulary.

    The vocabulary is the terms that occur more than once. A text with none of them shares nothing with any other.
    """
    vocabulary = sorted(term for term, n in Counter(term for text in terms for term in text).items() if n > 1)
    if not vocabulary:
        return np.zeros(len(first)), 0
    vectors = TfidfVectorizer(analyzer=list, vocabulary=vocabulary).fit_transform(terms)
    return np.asarray(vectors[first].multiply(vectors[second]).sum(1)).ravel().round(PLACES), len(vocabulary)


def cosines(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return np.einsum("ij,ij->i", unit[first], unit[second], dtype=float).round(PLACES)
