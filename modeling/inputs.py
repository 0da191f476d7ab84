"""The collaboration paper's five inputs. Nothing here reads a label, and what is missing is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

REACH = 2  # segments of context on either side
MOST_PATTERNS = 500
# Per input: how many segments on either side are read with the text (None for no text), and whether the log is.
INPUTS: dict[str, tuple[int | None, bool]] = {
    "text": (0, False),
    "text-context": (REACH, False),
    "log": (None, True),
    "log-text": (0, True),
    "log-text-context": (REACH, True),
}


def neighbours(rows: np.ndarray, sessions: np.ndarray, reach: int) -> np.ndarray:
    """(rows, 2 reach + 1): each row between those around it, and -1 past its session's edge."""
    around = rows[:, None] + np.arange(-reach, reach + 1)
    inside = around.clip(0, len(sessions) - 1)
    return np.where((around == inside) & (sessions[inside] == sessions[rows, None]), around, -1)


def action_counts(actions: Sequence[Sequence[str]]) -> sparse.csr_matrix:
    """Per segment, how often it has each of the study's commonest runs of one, two and three actions."""

    def runs(done: Sequence[str]) -> list[tuple[str, ...]]:
        return [tuple(done[at : at + size]) for size in (1, 2, 3) for at in range(len(done) - size + 1)]

    if not any(actions):
        return sparse.csr_matrix((len(actions), 0), dtype=np.float32)
    return CountVectorizer(analyzer=runs, max_features=MOST_PATTERNS, dtype=np.float32).fit_transform(actions)


@dataclass(frozen=True)
class Inputs:
    """Indexed by rows like a matrix, which is built only for those: with context it is five embeddings wide."""

    name: str
    sessions: np.ndarray
    vectors: np.ndarray
    counts: sparse.csr_matrix
    logged: np.ndarray  # which segments have any action

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        reach, with_log = INPUTS[self.name]
        blocks = []
        if reach is not None:
            around = neighbours(rows, self.sessions, reach)
            blocks.append(np.where(around[:, :, None] < 0, np.nan, self.vectors[around]).reshape(len(rows), -1))
        if with_log:
            blocks.append(np.where(self.logged[rows, None], self.counts[rows].toarray(), np.nan))
        return np.hstack(blocks, dtype=np.float32)
