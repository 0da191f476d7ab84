"""How close a response is to its stimulus: the cosine of their TF-IDF vectors or their sentence embeddings."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

PLACES = 6  # rounded, so that equal texts tie in a rank test
# Where to part a long text, the best first: after a sentence, at a space, anywhere.
_SEAMS = (re.compile(r"(?<=[.!?\n])\s|(?<=[。！？])"), re.compile(r"\s"), re.compile(""))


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


def encode_whole(model: Any, texts: Sequence[str]) -> np.ndarray:
    """A sentence-transformers model's embeddings, of unit length.

    Its own `encode` drops whatever lies past its limit. Here such a text is parted until each piece fits, and the
    pieces' embeddings are averaged by their number of tokens.
    """
    if getattr(model[0], "auto_model", None) is None:  # static embeddings have no limit
        return model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    pieces = [(row, *piece) for row, text in enumerate(texts) for piece in _fitting(model, text)]
    rows, parts, lengths = zip(*pieces, strict=True)
    vectors = model.encode(list(parts), batch_size=16, show_progress_bar=False)
    sums = np.zeros((len(texts), vectors.shape[1]))
    np.add.at(sums, np.array(rows), vectors * np.array(lengths)[:, None])
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)


def _fitting(model: Any, text: str) -> list[tuple[str, int]]:
    length = len(model.tokenizer(text, verbose=False)["input_ids"])
    if length <= model.max_seq_length or len(text) < 4:
        return [(text, length)]
    middle = len(text) // 2
    found = (match for seam in _SEAMS if (match := list(seam.finditer(text, middle // 2, middle + middle // 2))))
    at = min((match.start() for match in next(found)), key=lambda start: abs(start - middle))
    return [piece for half in (text[:at], text[at:]) if half.strip() for piece in _fitting(model, half.strip())]
