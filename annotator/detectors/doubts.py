"""Labels that an out-of-fold score strongly contradicts: slips of the hand, or cases the codebook has not settled."""

from typing import NamedTuple

import numpy as np

from annotator.bulk import among
from annotator.codebooks.book import BookCode, current_book
from annotator.coding.labels import Label, Labels, Status
from annotator.corpus.models import Segment
from annotator.detectors import runs
from annotator.studies.models import Study
from modeling.selection import doubtful_labels

LEAST_CASES = 10


class Doubt(NamedTuple):
    segment: int
    code: BookCode
    label: Label
    score: float


def doubts(study: Study, code: int | None = None) -> list[Doubt]:
    """Strongest first. A label leaves the list once the lead has ruled on it."""
    run, book = runs.newest_run(study), current_book(study)
    if run is None or not book.codes:
        return []
    columns = runs.columns_of(book, run.codes)
    ids, *arrays = runs.read(run, "ids", "scores", "labels")
    scores, learnt = (runs.aligned(values, columns, np.nan) for values in arrays)
    # A code with a handful of cases has a detector that is no judge of them.
    scores[:, (learnt == 1).sum(0) < LEAST_CASES] = np.nan
    contradicted = doubtful_labels(scores, learnt)
    candidates = Segment.objects.live(study).filter(pk__in=among(ids[row] for row, _column in contradicted))
    live = set(candidates.values_list("id", flat=True))
    labels, found = Labels(study, live, book=book), []
    for row, column in contradicted:
        segment, doubted = int(ids[row]), book.codes[column]
        label = labels[segment][column]
        standing = label.value == learnt[row, column] and label.status != Status.RESOLVED
        if standing and segment in live and code in (None, doubted.id):
            found.append(Doubt(segment, doubted, label, float(scores[row, column])))
    return found
