"""Everything that training and evaluation read from a study, as arrays with a row per segment."""

import hashlib
import json
from functools import cached_property
from typing import Any

import numpy as np

from annotator.codebooks.book import BookCode
from annotator.codebooks.models import Kind
from annotator.coding.labels import Labels, Status
from annotator.coding.sampling import UNANSWERED
from annotator.detectors.items import load_corpus
from annotator.detectors.vectors import Embedder
from annotator.jobs.progress import Progress
from annotator.studies.models import Study
from modeling.features import Features, Space, build_features
from modeling.scales import Scale

_latest: dict[tuple[str, Embedder], tuple[Features, Space]] = {}  # answers change far more often than texts


def digest(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


class Material:
    def __init__(self, study: Study) -> None:
        self.study = study
        labels = Labels(study)
        self.book, self.corpus = labels.book, load_corpus(study)
        self.ids, self.groups = self.corpus.ids, self.corpus.groups
        self.labels = np.full((len(self.ids), len(self.book.codes)), np.nan, np.float32)
        self.disputed = np.zeros(self.labels.shape, bool)
        self.waiting = np.ones(self.labels.shape, bool)  # an answer is still owed
        for row in np.flatnonzero(self.among(labels.answered)):
            found = labels[int(self.ids[row])]
            self.labels[row] = [label.value for label in found]
            self.disputed[row] = [label.status == Status.DISPUTED for label in found]
            self.waiting[row] = [label.status in UNANSWERED for label in found]

    def among(self, segments: Any) -> np.ndarray:
        return np.isin(self.ids, list(segments))

    @cached_property
    def applicable(self) -> np.ndarray:
        asked = {roles: self.book.covered(roles) for roles in set(self.corpus.roles)}
        rows = {roles: [code.id in codes for code in self.book.codes] for roles, codes in asked.items()}
        return np.array([rows[roles] for roles in self.corpus.roles], bool)

    @cached_property
    def scales(self) -> list[Scale]:
        return [
            Scale(tuple(self.book.codes.index(code) for code in dimension.codes), dimension.kind == Kind.ORDERED)
            for dimension in self.book.dimensions
            if dimension.exclusive and len(dimension.codes) > 1
        ]

    @cached_property
    def guides(self) -> list[tuple[int, str]]:
        """Each code's column, with its definitions and examples in every language."""
        return [(column, text) for column, code in enumerate(self.book.codes) for text in _describing(code)]

    @cached_property
    def corpus_digest(self) -> str:
        return digest(self.corpus.items)

    def features(self, embedder: Embedder, progress: Progress) -> tuple[Features, Space]:
        key = (self.corpus_digest, embedder)
        if key not in _latest:
            _latest.clear()
            _latest[key] = self.features_in(None, embedder, progress)
        return _latest[key]

    def features_in(self, space: Space | None, embedder: Embedder, progress: Progress) -> tuple[Features, Space]:
        return build_features(self.corpus.items, lambda texts: embedder.layers(texts, progress), space)


def _describing(code: BookCode) -> list[str]:
    definitions = [f"{texts.get('label', '')}. {texts.get('definition', '')}" for texts in code.wording.values()]
    examples = [example["text"] for example in code.examples if not example["counter"]]
    return [*(definitions or [code.name.replace("_", " ")]), *examples]
