"""Which segments to code next. Only numpy, since the pages call it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

SKETCH_BITS = 256
NEAR_DUPLICATE_BITS = 36  # a cosine of about .9
RANDOM_SHARE = 0.2
FEW_CASES = 5
DOUBT = 0.2


@dataclass(frozen=True)
class Pool:
    """A study's segments as a run sees them. Two-dimensional arrays are (segments, codes)."""

    scores: np.ndarray  # NaN for a code without a detector
    resemblance: np.ndarray  # to each code's definition and examples
    askable: np.ndarray  # the code applies to the segment, which is free to be assigned
    sketches: np.ndarray
    groups: np.ndarray
    languages: np.ndarray


@dataclass(frozen=True)
class Pick:
    row: int
    code: int
    reason: str  # "uncertain", "likely" or "resembles"


def sketch(vectors: np.ndarray) -> np.ndarray:
    """Signs of random projections: the share of differing bits estimates the angle between two vectors."""
    planes = np.random.default_rng(0).standard_normal((vectors.shape[1], SKETCH_BITS), np.float32)
    return np.packbits(vectors @ planes > 0, axis=1)


def resemblance(segments: np.ndarray, guides: np.ndarray, owners: np.ndarray, codes: int) -> np.ndarray:
    """Each segment's mean cosine to the definitions and examples (`guides`) of each code (`owners`)."""
    result = np.zeros((len(segments), codes), np.float32)
    guides = guides / np.maximum(np.linalg.norm(guides, axis=1, keepdims=True), 1e-9)
    # What all definitions share is the voice of a codebook, and says nothing about one code.
    guides = guides - guides.mean(0) if len(set(owners.tolist())) > 1 else guides
    for code in np.unique(owners):
        result[:, code] = segments @ guides[owners == code].mean(0)
    return result


def priorities(cases: np.ndarray, aucs: np.ndarray) -> np.ndarray:
    """Each code's share of a round: more for few cases and for a low or unknown AUC."""
    need = (1.1 - np.nan_to_num(aucs, nan=0.75)) / np.sqrt(cases + 10)
    return need / need.sum()


def choose(pool: Pool, cases: np.ndarray, aucs: np.ndarray, size: int, seed: int) -> list[Pick]:
    """Up to `size` segments, code by code. Near-duplicates and crowded groups come only when nothing else is left."""
    shares = priorities(cases, aucs)
    ties = np.random.default_rng(seed).random(len(pool.groups))
    rankings = [_ranking(pool, code, cases[code], ties) for code in range(len(cases))]
    batch = _Batch(pool, size)
    for strictness in (2, 1, 0):
        queues = {code: batch.admissible(rows, strictness) for code, (rows, _) in enumerate(rankings)}
        while queues and len(batch.picks) < size:
            code = min(queues, key=lambda candidate: (batch.per_code[candidate] + 1) / shares[candidate])
            row = next(queues[code], None)
            if row is None:
                del queues[code]
            else:
                batch.add(Pick(row, code, rankings[code][1]))
    return list(batch.picks.values())


def likely_cases(pool: Pool, code: int, size: int) -> list[Pick]:
    """The free segments most likely to have the code, without near-duplicates."""
    trained = not np.isnan(pool.scores[:, code]).all()
    merit = pool.scores[:, code] if trained else pool.resemblance[:, code]
    rows = np.flatnonzero(pool.askable[:, code])
    batch = _Batch(pool, size)
    for row in batch.admissible(rows[np.argsort(-merit[rows], kind="stable")], 1):
        batch.add(Pick(row, code, "likely" if trained else "resembles"))
        if len(batch.picks) == size:
            break
    return list(batch.picks.values())


def doubtful_labels(scores: np.ndarray, labels: np.ndarray) -> list[tuple[int, int]]:
    """Segment and code wherever the out-of-fold score strongly contradicts the label, worst first.

    The label's probability must also be under half its base rate, or every case of a rare code would be doubted.
    """
    rates = (labels == 1).sum(0) / np.maximum((~np.isnan(labels)).sum(0), 1)
    belief, base = 1 - np.abs(labels - scores), 1 - np.abs(labels - rates)
    strength = belief / np.maximum(np.minimum(DOUBT, base / 2), 1e-9)
    rows, codes = np.nonzero(strength <= 1)
    return [(int(rows[i]), int(codes[i])) for i in np.argsort(strength[rows, codes], kind="stable")]


def _ranking(pool: Pool, code: int, cases: int, ties: np.ndarray) -> tuple[np.ndarray, str]:
    rows = np.flatnonzero(pool.askable[:, code])
    scores = pool.scores[rows, code]
    if np.isnan(scores).all():
        cost, reason = -pool.resemblance[rows, code], "resembles"
    elif cases < FEW_CASES:
        cost, reason = -scores, "likely"
    else:
        cost, reason = np.abs(scores - 0.5), "uncertain"
    return rows[np.lexsort((ties[rows], cost))], reason


class _Batch:
    def __init__(self, pool: Pool, size: int) -> None:
        self.pool = pool
        self.picks: dict[int, Pick] = {}
        self.per_code: Counter[int] = Counter()
        self.sketches = np.zeros((size, SKETCH_BITS // 64), np.uint64)
        free = pool.askable.any(1)
        self.group_room = _room(pool.groups[free], size, slack=2.0)
        self.language_room = _room(pool.languages[free], size, slack=1.2)

    def admissible(self, rows: np.ndarray, strictness: int) -> Iterator[int]:
        """Strictness 1 skips near-duplicates, and 2 also groups and languages that have had their share."""
        for row in rows.tolist():
            crowded = min(self.group_room[self.pool.groups[row]], self.language_room[self.pool.languages[row]]) <= 0
            if not (row in self.picks or (strictness > 1 and crowded) or (strictness > 0 and self._repeats(row))):
                yield row

    def add(self, pick: Pick) -> None:
        self.sketches[len(self.picks)] = self.pool.sketches[pick.row].view(np.uint64)
        self.picks[pick.row] = pick
        self.per_code[pick.code] += 1
        self.group_room[self.pool.groups[pick.row]] -= 1
        self.language_room[self.pool.languages[pick.row]] -= 1

    def _repeats(self, row: int) -> bool:
        differing = np.bitwise_count(self.sketches[: len(self.picks)] ^ self.pool.sketches[row].view(np.uint64))
        return bool((differing.sum(1) <= NEAR_DUPLICATE_BITS).any())


def _room(members: np.ndarray, size: int, slack: float) -> dict[object, float]:
    """How many picks each group or language may have: its share of the free segments, with some slack."""
    names, counts = np.unique(members, return_counts=True)
    return dict(zip(names.tolist(), np.ceil(slack * size * counts / max(len(members), 1)).tolist(), strict=True))
