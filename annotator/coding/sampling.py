"""Which segments stand for the corpus, and with what chance. Figures, rates and exports all go by this."""

from collections.abc import Collection

import numpy as np

from annotator.coding.labels import Status, answered
from annotator.coding.models import Draw, Round
from annotator.corpus.models import Segment
from annotator.studies.models import Study

FINISHED = 0.95  # of a draw's members, to be coded before it stands for the corpus
UNANSWERED = (Status.NOT_CODED, Status.ADDED_LATER, Status.WITHDRAWN)


class Design:
    """A study's draws as masks over `ids`, its live segments. Only the draws that have been coded through count.

    Coders work in session order and segments from active rounds are coded first, so half a draw is no random sample.
    A draw counts for a segment if its frame held it, or would have but for an earlier draw. Segments that were made
    after a draw had no chance in it, and so form a stratum of their own.
    """

    def __init__(self, study: Study, ids: np.ndarray, languages: np.ndarray, without: Collection[int] = ()) -> None:
        """`without` are the ids of rounds to pass over."""
        draws = Draw.objects.filter(round__in=Round.objects.live(study)).exclude(round__in=without)
        rows = draws.order_by("round__number").values_list(
            "round__number", "probability", "frame", "members", "languages"
        )
        names, places = np.unique(languages, return_inverse=True)
        self._draws = [
            (number or 0, probability, np.isin(ids, frame), np.isin(ids, members), np.isin(names, spoken)[places])
            for number, probability, frame, members, spoken in rows.iterator(1)
        ]

    def sample(self, waiting: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Which segments are drawn, every segment's chance of that, and the rounds that are too far from done.

        `waiting` marks the segments that nobody has dealt with. What an unfinished draw did reach is kept out of
        later frames, and so counts for itself from then on, with a chance of 1.
        """
        missed, unfinished = np.ones(len(waiting)), []
        drawn, aside = np.zeros((2, len(waiting)), bool)
        for number, probability, frame, members, spoken in self._draws:
            if (members & ~waiting).sum() < FINISHED * members.sum():
                unfinished.append(number)
                aside |= members & ~waiting
                continue
            missed[frame | (drawn & spoken)] *= 1 - probability
            certain = aside & spoken & ~frame & ~drawn
            missed[certain] = 0
            drawn |= members | certain
        return drawn, 1 - missed, unfinished

    def by_code(self, waiting: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """As `sample`, for (segments, codes): a draw may be coded through for one code and not for a newer one."""
        drawn, chances, unfinished = np.zeros(waiting.shape, bool), np.zeros(waiting.shape), set()
        for column in range(waiting.shape[1]):
            drawn[:, column], chances[:, column], rounds = self.sample(waiting[:, column])
            unfinished.update(rounds)
        return drawn, chances, sorted(unfinished)


def random_sample(study: Study) -> dict[int, float]:
    """The drawn segments with their chances, where any answer counts as dealing with a segment."""
    languages = dict(Segment.objects.live(study).values_list("id", "session__language"))
    ids = np.array(list(languages), np.int64)
    design = Design(study, ids, np.array(list(languages.values()), str))
    drawn, chances, _unfinished = design.sample(~np.isin(ids, list(answered(study))))
    return dict(zip(ids[drawn].tolist(), chances[drawn].tolist(), strict=True))
