"""Active rounds: the segments that would teach the detectors most, with an unmarked random share."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book, BookCode, current_book
from annotator.coding import dealing, draws, planning, rounds
from annotator.coding.models import Draw, Purpose, Round
from annotator.detectors import runs
from annotator.detectors.models import Run
from annotator.errors import Refusal
from annotator.studies.models import Member, Role, Study
from annotator.studies.team import coders_of
from modeling import selection

DEFAULT_SIZE = 50
LARGEST = 1000
DOUBLE_SHARE = 0.1


class Choice(NamedTuple):
    segment: draws.Candidate
    reason: str  # "random", or one of `selection.Pick`
    code: BookCode | None = None
    score: float | None = None


@dataclass(frozen=True)
class Plan:
    study: Study
    coders: Sequence[Member]
    run: Run
    choices: list[Choice]
    draw: Draw | None
    seed: int


def usual_coders(study: Study) -> list[Member]:
    """A lead who codes gives up the sight of scores, so leads are left out where there is anyone else."""
    everyone = list(coders_of(study))
    return [member for member in everyone if member.role == Role.CODER] or everyone


def last_round(study: Study) -> int:
    return Round.objects.filter(study=study).aggregate(last=Max("number"))["last"] or 0


def plan_round(
    study: Study, coders: Sequence[Member], size: int, code: int | None = None, run_number: int | None = None
) -> Plan:
    """The next round or, given a `code`, its likely cases. Asking again gives the same plan until a round opens."""
    book = current_book(study)
    run = Run.objects.filter(study=study, number=run_number or 0).first() or runs.newest_run(study)
    if run is None or not book.codes:
        raise Refusal(_("The detectors have not read the segments yet. That needs data, a codebook and a worker."))
    seed = int(salted_hmac("active round", f"{study.pk} {last_round(study)}").hexdigest()[:12], 16)
    candidates, taken = draws.candidates(study, coders), planning.taken(study)
    draw, sample = None, list[draws.Candidate]()
    if share := round(size * selection.RANDOM_SHARE):
        draw, sample = draws.draw(study, Purpose.ACTIVE, candidates, share, taken, seed)
    taken.update(segment.id for segment in sample)
    free = {segment.id: segment for segment in candidates if segment.id not in taken}
    choices = _chosen(run, book, free, size - len(sample), code, seed)
    return Plan(study, coders, run, [*choices, *(Choice(segment, "random") for segment in sample)], draw, seed)


def _chosen(
    run: Run, book: Book, free: dict[int, draws.Candidate], size: int, code: int | None, seed: int
) -> list[Choice]:
    columns = runs.columns_of(book, run.codes)
    ids, scores, resemblance, applicable, *rest = runs.read(
        run, "ids", "scores", "resemblance", "applicable", "sketches", "groups", "languages"
    )
    askable = runs.aligned(applicable, columns, False) & np.isin(ids, list(free))[:, None]
    pool = selection.Pool(runs.aligned(scores, columns, np.nan), runs.aligned(resemblance, columns, 0), askable, *rest)
    if code is None:
        figures = [run.figures[column] if column is not None else None for column in columns]
        cases = np.array([found["present"] if found else 0 for found in figures])
        aucs = np.array([found["auc"]["value"] if found else None for found in figures], float)
        picks = selection.choose(pool, cases, aucs, size, seed)
    else:
        picks = selection.likely_cases(pool, [each.id for each in book.codes].index(code), size)
    found_scores = [float(pool.scores[pick.row, pick.code]) for pick in picks]
    return [
        Choice(free[int(ids[pick.row])], pick.reason, book.codes[pick.code], None if np.isnan(score) else score)
        for pick, score in zip(picks, found_scores, strict=True)
    ]


def open_active_round(plan: Plan, after_round: int) -> Round:
    """`after_round` is the last round that the lead knew of, so that a request sent twice opens one round."""
    reasons = {c.segment.id: f"{c.reason}: {c.code.name}" if c.code else c.reason for c in plan.choices}
    segments = [choice.segment for choice in plan.choices]
    random.Random(plan.seed + 1).shuffle(segments)  # their order must not give the reason away
    dealt = dealing.split(segments, plan.coders, DOUBLE_SHARE, plan.seed + 2)
    work = [item._replace(reason=reasons[item.segment]) for item in dealt]
    with transaction.atomic():
        if rounds.next_number(plan.study) != after_round + 1:
            raise Refusal(_("Another round has been opened in the meantime, so this one was not."))
        return rounds.open_round(plan.study, Purpose.ACTIVE, work, plan.draw)
