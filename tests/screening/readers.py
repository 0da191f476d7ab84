"""Made-up readers, of whom the poor ones stray from the text, and a quick stand-in for the encoder."""

import csv
import io
from types import SimpleNamespace

import numpy as np

from annotator.screening import importing
from modeling import encoder
from tests.detectors import talk

HEADER = ["participant", "item", "stimulus", "response", "outcome"]
POOR, GOOD = "straying", "on-topic"


class WordModel(list):
    """Like a sentence-transformers model, it reads no further than its limit."""

    max_seq_length = 16

    def __init__(self):
        super().__init__([SimpleNamespace(auto_model=object())])

    def tokenizer(self, text, **options):
        return {"input_ids": text.split()}

    def encode(self, texts, **options):
        words = [text.split()[: self.max_seq_length] for text in texts]
        return talk.embed([" ".join(some) for some in words])[:, 0] / np.array([[len(some)] for some in words])


def stand_in(monkeypatch):
    monkeypatch.setattr(encoder, "revision", lambda name: "stand-in")
    monkeypatch.setattr(encoder, "load_model", lambda name: WordModel())


def rows(poor=6, good=9, items=3, prefix="R", known=True):
    rng, made = np.random.default_rng(len(prefix)), []
    for number in range(poor + good):
        for item in range(items):
            words = talk.FILLER[8 * item : 8 * item + 8]
            kept = rng.integers(0, 3) if number < poor else rng.integers(5, 8)
            said = " ".join([*rng.choice(words, kept, replace=False), *rng.choice(talk.FILLER[60:], 8 - kept)])
            outcome = (POOR if number < poor else GOOD) if known else ""
            made.append([f"{prefix}{number:02}", str(item + 1), " ".join(words), said, outcome])
    return made


def as_csv(rows, header=HEADER):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def add(lead, rows, header=HEADER, name="readers.csv"):
    importing.store(importing.begin(lead.study, name, as_csv(rows, header)), lead)
