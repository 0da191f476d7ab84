"""Stimuli and responses as terms and as sentence embeddings."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np

from annotator.coding.desk.echoes import WORD
from annotator.detectors.vectors import Embedder, _loading
from annotator.jobs.progress import Progress, silent
from modeling import encoder, similarity

HANGUL = re.compile("[\uac00-\ud7af]")
NOUNS = ("NNG", "NNP")  # Kiwi's tags for common and proper nouns


def whole(embedder: Embedder, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """The model's final embedding, with no text cut short."""
    model = cache(lambda: _loading(embedder.name, lambda: encoder.load_model(embedder.name)))
    vectors = embedder._cached("whole sentence", texts, lambda some: similarity.encode_whole(model(), some), progress)
    return vectors.astype(np.float32)


def terms(texts: Sequence[str]) -> tuple[list[list[str]], str]:
    """Each text's terms, and what they are: "words", "korean-nouns", or "korean-words" without the tokenizer."""
    korean = 2 * sum(bool(HANGUL.search(text)) for text in texts) > len(texts)
    if korean and find_spec("kiwipiepy"):
        from kiwipiepy import Kiwi

        kiwi = Kiwi()
        return [[token.form for token in kiwi.tokenize(text) if token.tag in NOUNS] for text in texts], "korean-nouns"
    return [WORD.findall(text.casefold()) for text in texts], "korean-words" if korean else "words"
