"""Proposing the offset between a log and a transcript from the words they share.

Every word or run of three words that occurs in both votes for the offsets that would bring its occurrences together.
Chance votes scatter and true ones pile up.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEP = 0.25  # seconds, as are the next four
SHARP, BROAD = 1.0, 4.0  # the spread of a phrase that is read out, and of a word that is mentioned
MARGIN = 16.0  # beyond this a vote says nothing about an offset
NEAR = 2.0
SECONDS_PER_WORD = 0.35
REACTION = 1.0  # seconds from a text appearing to its first word being read out
MOST_PAIRS = 2500  # a term with more pairings than this is too common to say anything
RESAMPLES = 100
LEAST_MATCHES, LEAST_LEAD, LEAST_STABILITY = 5, 2.0, 0.85

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Spoken(NamedTuple):
    start: float
    end: float | None
    text: str


class Logged(NamedTuple):
    time: float
    text: str


@dataclass(frozen=True)
class Proposal:
    offset: float  # an event's moment in the recording, less its time in the log
    lead: float  # the votes for this offset over those for the best one elsewhere
    stability: float  # the share of resamples of the events whose offset is within two seconds of this one
    matches: list[tuple[int, int]]  # indices of event and utterance, the strongest first

    @property
    def sure(self) -> bool:
        return len(self.matches) >= LEAST_MATCHES and self.lead >= LEAST_LEAD and self.stability >= LEAST_STABILITY


class _Votes(NamedTuple):
    offset: Floats
    weight: Floats
    event: Integers
    utterance: Integers
    sharp: NDArray[np.bool_]


def propose(speech: Sequence[Spoken], log: Sequence[Logged], seed: int = 0) -> Proposal | None:
    """The best offset, or None where no words are shared. Unless it is `sure`, it is a guess and not to be offered."""
    votes = _votes(speech, log)
    if votes is None:
        return None
    tally = _Tally(votes)
    scores = tally.scores(votes.weight)
    best = tally.offsets[scores.argmax()]
    rival = scores[abs(tally.offsets - best) > MARGIN].max(initial=0)
    random = np.random.default_rng(seed)
    resampled = [
        tally.offsets[tally.scores(votes.weight * random.exponential(size=len(log))[votes.event]).argmax()]
        for _ in range(RESAMPLES)
    ]
    return Proposal(
        offset=round(float(best), 3),
        lead=float(scores.max() / max(rival, scores.max() / 100)),
        stability=float(np.mean(abs(np.array(resampled) - best) <= NEAR)),
        matches=_matches(votes, best),
    )


def _terms(text: str) -> tuple[int, dict[tuple[str, ...], int]]:
    """The number of words, and where each word and each run of three first occurs."""
    words = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", re.sub(r"<[^<>]*>", " ", text).casefold().replace(",", "."))
    places: dict[tuple[str, ...], int] = {}
    for size in (1, 3):
        for place in range(len(words) - size + 1):
            places.setdefault(tuple(words[place : place + size]), place)
    return len(words), places


def _heard(speech: Sequence[Spoken]) -> Iterator[tuple[tuple[str, ...], int, float]]:
    for index, (start, end, text) in enumerate(speech):
        length, places = _terms(text)
        pace = min((end - start) / max(length, 1), 1) if end else SECONDS_PER_WORD
        for term, place in places.items():
            yield term, index, start + place * pace


def _votes(speech: Sequence[Spoken], log: Sequence[Logged]) -> _Votes | None:
    written, heard = defaultdict(list), defaultdict(list)
    for index, (time, text) in enumerate(log):
        for term, place in _terms(text)[1].items():
            written[term].append((index, time + REACTION + place * SECONDS_PER_WORD))
    for term, index, time in _heard(speech):
        if term in written:
            heard[term].append((index, time))
    columns = []
    for term, occurrences in heard.items():
        pairs = len(occurrences) * len(written[term])
        if pairs <= MOST_PAIRS:
            said = np.repeat(occurrences, len(written[term]), axis=0)
            done = np.tile(written[term], (len(occurrences), 1))
            weight, sharp = np.full(pairs, pairs**-0.5), np.full(pairs, len(term) > 1)
            columns.append((said[:, 1] - done[:, 1], weight, done[:, 0].astype(int), said[:, 0].astype(int), sharp))
    return _Votes._make(map(np.concatenate, zip(*columns, strict=True))) if columns else None


class _Tally:
    """Votes on a grid of offsets. Stretches with no vote are left out, since a log may span weeks."""

    def __init__(self, votes: _Votes) -> None:
        self.votes, reach = votes, int(MARGIN / STEP)
        origin = votes.offset.min()
        steps, which = np.unique(np.round((votes.offset - origin) / STEP), return_inverse=True)
        cells = reach + np.cumsum(np.minimum(np.diff(steps, prepend=0), 2 * reach)).astype(int)
        self.cells, self.size = cells[which], cells[-1] + reach + 1
        nearest = np.searchsorted((cells[1:] + cells[:-1]) / 2, np.arange(self.size))
        self.offsets: Floats = origin + STEP * (steps[nearest] + np.arange(self.size) - cells[nearest])
        distances = np.arange(-reach, reach + 1) * STEP
        self.kernels = {True: np.exp(-0.5 * (distances / SHARP) ** 2), False: np.exp(-0.5 * (distances / BROAD) ** 2)}

    def scores(self, weights: Floats) -> Floats:
        total = np.zeros(self.size)
        for sharp, kernel in self.kernels.items():
            total += np.convolve(
                np.bincount(self.cells, weights * (self.votes.sharp == sharp), self.size), kernel, "same"
            )
        return total


def _matches(votes: _Votes, offset: float) -> list[tuple[int, int]]:
    """Each event and each utterance counts once."""
    support: dict[tuple[int, int], float] = defaultdict(float)
    for index in np.flatnonzero(abs(votes.offset - offset) <= BROAD):
        support[int(votes.event[index]), int(votes.utterance[index])] += votes.weight[index]
    matches: dict[int, int] = {}
    taken: set[int] = set()
    for event, utterance in sorted(support, key=lambda pair: -support[pair]):
        if event not in matches and utterance not in taken:
            matches[event] = utterance
            taken.add(utterance)
    return list(matches.items())
