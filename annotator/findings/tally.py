"""What findings are computed from: one member's view of a study's labels, sample and scores, as arrays."""

import io
from dataclasses import dataclass

import numpy as np

from annotator.bulk import as_set, as_text
from annotator.codebooks.book import Book
from annotator.coding.blindness import blinding_rounds, hidden_segments
from annotator.coding.labels import Labels
from annotator.coding.sampling import UNANSWERED, Design
from annotator.corpus.models import Segment, Session
from annotator.detectors import runs
from annotator.studies.models import Member


@dataclass
class Tally:
    """A row per live segment in session order, and a column per code of the current codebook. It holds no text."""

    sessions: np.ndarray  # (segments,)
    shares: np.ndarray  # the label, or the mean of a disputed one's answers; NaN where it is unknown
    applicable: np.ndarray
    drawn: np.ndarray  # in a random sample that has been coded through for this code
    chances: np.ndarray  # of being so
    scores: np.ndarray  # out of fold where the detectors knew the label; NaN where there is none
    unfinished: np.ndarray  # the numbers of the rounds whose draw does not count yet
    run: np.ndarray  # the number of the run that gave the scores, if any

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **vars(self))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Tally":
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**arrays)


def count(member: Member) -> Tally:
    """For a member who is coding: without their round's segments and draw, and with the scores from before it."""
    study, hidden = member.study, hidden_segments(member)
    labels = Labels(study, hidden=hidden)
    rows = list(Segment.objects.live(study).in_order().values_list("id", "session_id", as_text("roles")))
    ids, sessions = (np.array([row[part] for row in rows], np.int64) for part in (0, 1))
    applicable = _applicable(labels.book, [row[2] for row in rows])
    shares, waiting = _shares(labels, ids, hidden)

    spoken = dict(Session.objects.filter(study=study).values_list("id", "language"))
    languages = np.array([spoken[row[1]] for row in rows], str)
    design = Design(study, ids, languages, list(blinding_rounds(member).values_list("id", flat=True)))
    drawn, chances, unfinished = design.by_code(waiting & applicable)

    scores, numbers = np.full(shares.shape, np.nan, np.float32), []
    if (run := runs.latest_run(member)) and run.trained:
        scored, values = runs.read(run, "ids", "scores")
        _common, here, there = np.intersect1d(ids, scored, assume_unique=True, return_indices=True)
        scores[here] = runs.aligned(values, runs.columns_of(labels.book, run.codes), np.nan)[there]
        numbers.append(run.number)
    return Tally(sessions, shares, applicable, drawn, chances, scores, np.array(unfinished), np.array(numbers))


def _applicable(book: Book, roles: list[str]) -> np.ndarray:
    kinds = {text: place for place, text in enumerate(set(roles))}
    asked = np.array([np.isin([code.id for code in book.codes], book.covered(as_set(text))) for text in kinds], bool)
    return asked.reshape(len(kinds), len(book.codes))[[kinds[text] for text in roles]]


def _shares(labels: Labels, ids: np.ndarray, hidden: set[int]) -> tuple[np.ndarray, np.ndarray]:
    """The shares, and where an answer is still owed. A skipped or a hidden segment has no share, but owes none."""
    shape = len(ids), len(labels.book.codes)
    shares, waiting = np.full(shape, np.nan, np.float32), np.ones(shape, bool)
    alike: dict[tuple, list[int]] = {}
    places = np.flatnonzero(np.isin(ids, [*labels.answered, *hidden]))
    for place, segment in zip(places.tolist(), ids[places].tolist(), strict=True):
        alike.setdefault(labels[segment], []).append(place)
    for row, same in alike.items():
        shares[same] = [label.share for label in row]
        waiting[same] = [label.status in UNANSWERED for label in row]
    return shares, waiting
