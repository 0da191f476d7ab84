"""What a detector sees of each segment, as named blocks of columns. Nothing here reads a label."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix
Space = dict[str, np.ndarray]
Embed = Callable[[Sequence[str]], np.ndarray]

NEIGHBOUR_WIDTH = 64
MOST_TERMS = 30_000
WORD = re.compile(r"\w+")


class Item(NamedTuple):
    """One segment. Items come session by session, in time order, and carry only what the study shows."""

    text: str
    session: int
    language: str = ""
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    facts: tuple[str, ...] = ()  # speaker role and shown attributes, such as "role=tutor"
    log: tuple[str, ...] = ()  # the events around it, such as "after:outcome=incorrect"
    log_gap: float | None = None  # seconds between the events on either side
    previous_gap: float | None = None  # and between the two before it
    hint: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Features:
    blocks: dict[str, Matrix]
    languages: np.ndarray

    def __len__(self) -> int:
        return len(self.languages)

    def take(self, rows: np.ndarray) -> "Features":
        return Features({name: block[rows] for name, block in self.blocks.items()}, self.languages[rows])


def build_features(items: Sequence[Item], embed: Embed, space: Space | None = None) -> tuple[Features, Space]:
    """The blocks, and the means, scales and term weights behind them.

    `embed` maps texts to (texts, 2, width). With the `space` of another study, columns mean what they meant there.
    """
    builder = _Builder(items, dict(space or {}))
    texts = [item.text for item in items]
    vectors = embed(texts)
    meaning = builder.centred("meaning", vectors[:, 1])
    compact = builder.compact(meaning)
    blocks: dict[str, Matrix] = {
        "meaning": meaning,
        "phrasing": builder.centred("phrasing", vectors[:, 0]),
        "characters": builder.terms("characters", texts, analyzer="char_wb", ngram_range=(2, 4)),
        "words": builder.terms(
            "words", [f"^ {text} $" for text in texts], token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2)
        ),
        "previous": builder.neighbour(compact, -1),
        "next": builder.neighbour(compact, 1),
        "length": builder.standardised("length", _length_bands(texts)),
        "turn": builder.standardised("turn", builder.turn_taking(meaning)),
        "speaker": builder.terms("speaker", builder.facts(), analyzer=list),
        "log": builder.terms("log", [item.log for item in items], analyzer=list),
        "timing": builder.standardised("timing", builder.timing()),
        "likeness": builder.standardised("likeness", _likeness(items, vectors[:, 1], embed)),
    }
    return Features(blocks, builder.languages), builder.space


class _Builder:
    def __init__(self, items: Sequence[Item], space: Space) -> None:
        self.items = items
        self.space = space
        self.languages = np.array([item.language for item in items])
        self.sessions = np.array([item.session for item in items])
        self.spoken = np.array([bool(item.text) for item in items])

    def centred(self, name: str, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors around their own language's mean, which lines the languages up with each other."""
        unit = normalize(vectors.astype(np.float32), copy=False)
        overall = self.space.setdefault(name, unit.sum(0, where=self.spoken[:, None]) / max(self.spoken.sum(), 1))
        for language in np.unique(self.languages):
            rows = self.spoken & (self.languages == language)
            # Ten average segments steady the mean of a language that has only a few of its own.
            mean = (unit.sum(0, where=rows[:, None]) + 10 * overall) / (rows.sum() + 10)
            unit[rows] -= self.space.setdefault(f"{name}.{language}", mean)
        unit[~self.spoken] = 0
        return normalize(unit, copy=False)

    def compact(self, vectors: np.ndarray) -> np.ndarray:
        """The main directions only: a neighbour counts for little, and its full width would double the work."""
        if "directions" not in self.space:
            self.space["directions"] = np.linalg.eigh(vectors.T @ vectors)[1][:, -NEIGHBOUR_WIDTH:]
        return normalize(vectors @ self.space["directions"], copy=False)

    def neighbour(self, values: np.ndarray, step: int, missing: float = 0) -> np.ndarray:
        """Each row's value `step` segments away. Context stops at the session's edge."""
        rows = np.arange(len(values))
        others = np.clip(rows + step, 0, len(values) - 1)
        shifted = values[others]
        shifted[(self.sessions[others] != self.sessions) | (others == rows)] = missing
        return shifted

    def terms(self, name: str, documents: Sequence[object], **analysis: object) -> sparse.csr_matrix:
        """TF-IDF over hashed terms that occur twice or more, so that a stored model holds no words."""
        hasher = HashingVectorizer(alternate_sign=False, norm=None, dtype=np.float32, **analysis)
        counts = hasher.transform(documents)
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        common = np.flatnonzero(frequency >= 2)
        common = np.sort(common[np.argsort(-frequency[common], kind="stable")[:MOST_TERMS]])
        columns = self.space.setdefault(f"{name}.columns", common)
        rarity = self.space.setdefault(f"{name}.idf", np.log(len(documents) / frequency[common]).astype(np.float32))
        kept = counts[:, columns]
        kept.data = (1 + np.log(kept.data)) * (1 + rarity[kept.indices])
        return normalize(kept, copy=False) if len(columns) else kept

    def standardised(self, name: str, columns: np.ndarray) -> np.ndarray:
        """Centred columns of equal spread, in rows of about unit length. A missing value becomes the mean."""
        known = np.ma.masked_invalid(columns)
        mean = self.space.setdefault(f"{name}.mean", known.mean(0).filled(0))
        spread = self.space.setdefault(f"{name}.spread", known.std(0).filled(0))
        varies = spread > 1e-6
        scaled = ((known - mean)[:, varies] / spread[varies]).filled(0).clip(-4, 4)
        return (scaled / np.sqrt(max(varies.sum(), 1))).astype(np.float32)

    def turn_taking(self, meaning: np.ndarray) -> np.ndarray:
        """Place in the session, the speaker's share of it, and how the segment follows and leads its neighbours."""
        speakers = np.unique([item.speaker for item in self.items], return_inverse=True)[1].astype(float)
        lengths = np.log1p([len(item.text) for item in self.items])
        _, first, session, size = np.unique(self.sessions, return_index=True, return_inverse=True, return_counts=True)
        turns = Counter((item.session, item.speaker) for item in self.items)
        columns = [
            (np.arange(len(session)) - first[session]) / size[session],
            np.array([turns[item.session, item.speaker] for item in self.items]) / size[session],
        ]
        for step in (-1, 1):
            columns += [
                self.neighbour(speakers, step, -1) == speakers,
                self.neighbour(lengths, step, np.nan),
                np.einsum("ij,ij->i", self.neighbour(meaning, step), meaning),
            ]
        return np.column_stack(columns)

    def facts(self) -> list[tuple[str, ...]]:
        """A segment's own facts, and those in which the one before it differs, such as who spoke then."""
        before = self.neighbour(np.arange(len(self.items)), -1, -1)
        return [
            (
                *item.facts,
                *(f"previous {fact}" for fact in self.items[row].facts if row >= 0 and fact not in item.facts),
            )
            for item, row in zip(self.items, before.tolist(), strict=True)
        ]

    def timing(self) -> np.ndarray:
        start, end, *gaps = np.array(
            [(item.start, item.end, item.log_gap, item.previous_gap) for item in self.items], float
        ).T
        pauses = [start - self.neighbour(end, -1, np.nan), self.neighbour(start, 1, np.nan) - end]
        return np.arcsinh(np.column_stack([end - start, *pauses, *gaps]))


def _length_bands(texts: Sequence[str]) -> np.ndarray:
    """Overlapping bands, so that a code can favour middling lengths as well as short or long ones."""
    lengths = np.log1p([len(text) for text in texts])
    return np.column_stack([lengths, 1 / (1 + np.exp(3 * (np.arange(2, 5.5, 0.7) - lengths[:, None])))])


def _likeness(items: Sequence[Item], vectors: np.ndarray, embed: Embed) -> np.ndarray:
    """How far the words repeat the preceding hint and the problem: reading aloud looks like planning without it."""
    columns = np.full((len(items), 6), np.nan)
    for offset, sources in ((0, [item.hint for item in items]), (3, [item.problem for item in items])):
        distinct = sorted(set(sources) - {""})
        if not distinct:
            continue
        embedded = normalize(embed(distinct)[:, 1].astype(np.float32))
        known = {source: (*_words_and_pairs(source), vector) for source, vector in zip(distinct, embedded, strict=True)}
        for row, source in enumerate(sources):
            if source and items[row].text:
                words, pairs = _words_and_pairs(items[row].text)
                source_words, source_pairs, source_vector = known[source]
                vector = vectors[row].astype(np.float32)
                columns[row, offset : offset + 3] = (
                    len(words & source_words) / max(len(words), 1),
                    len(pairs & source_pairs) / max(len(pairs), 1),
                    vector @ source_vector / max(float(np.linalg.norm(vector)), 1e-9),
                )
    columns[:, [0, 1, 3, 4]] = np.nan_to_num(columns[:, [0, 1, 3, 4]])  # with nothing to repeat, nothing is repeated
    return columns


def _words_and_pairs(text: str) -> tuple[set[str], set[tuple[str, str]]]:
    words = WORD.findall(text.casefold())
    return set(words), set(pairwise(words))
