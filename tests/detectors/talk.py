"""Made-up talk whose codes are known, and a quick stand-in for the encoder."""

import zlib

import numpy as np

from annotator.coding import imported
from annotator.corpus.models import Batch
from annotator.studies.team import imported_coder
from tests import cast

FILLER = [f"{a}{b}{c}" for a in "bdgklmst" for b in "aeiou" for c in "nrx"]
CUES = {"plan": "next will", "error": "oops wrong"}


def embed(texts):
    """A bag of random word vectors."""
    vectors = np.zeros((len(texts), 2, 24), np.float32)
    for row, text in enumerate(texts):
        for word in text.split():
            vectors[row] += np.random.default_rng(zlib.crc32(word.encode())).normal(size=(2, 24))
    return vectors


class WordEncoder:
    def __init__(self):
        self.seen = []

    def encode(self, texts):
        self.seen.extend(texts)
        return embed(texts)


def sentences(count, seed, rates=(0.3, 0.15)):
    """Texts, and which of the cues each has."""
    rng = np.random.default_rng(seed)
    truth = rng.random((count, len(CUES))) < rates
    cues = np.array(list(CUES.values()))
    return [" ".join([*rng.choice(FILLER, rng.integers(3, 8)), *cues[row]]) for row in truth], truth.astype(np.float32)


def sessions(study, count=6, size=30, language="en", prefix="S", **attributes):
    return [
        segment
        for n in range(count)
        for segment in cast.segments(
            study, sentences(size, zlib.crc32(f"{prefix}{n}".encode()))[0], f"{prefix}{n}", language, **attributes
        )
    ]


def true_codes(segment, codes):
    return [code for code in codes if CUES.get(code.name, "\0") in segment.text]


def import_labels(study, segments, codes, coder="sheet", choose=true_codes):
    member, covers = imported_coder(study, coder).pk, [code.pk for code in codes]
    answers = [imported.Given(member, s.pk, [code.pk for code in choose(s, codes)], covers) for s in segments]
    return imported.stage_answers(Batch.objects.create(study=study, published=True), answers)
