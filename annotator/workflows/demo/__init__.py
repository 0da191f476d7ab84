"""An invented study that shows every stage. A language model wrote its speech, logs and answers."""

import csv
import logging
from pathlib import Path

from django.db import transaction

from annotator.codebooks import exchange
from annotator.codebooks.book import book_in_use
from annotator.coding import planning, rounds
from annotator.coding.answers import Draft, save_answer
from annotator.coding.models import Round
from annotator.detectors import active
from annotator.errors import Refusal
from annotator.jobs.progress import Progress
from annotator.studies import team
from annotator.studies.models import Member, Role, User
from annotator.workflows.importing.paths import import_paths

FILES = Path(__file__).parent / "files"
MODELS = ("Model A", "Model B")
SEED = 1


def add_demo(progress: Progress) -> None:
    lead = Member.objects.filter(study__is_demo=True, user__is_demo=True).first() or _coded_study()
    if not lead.seats.exists():
        _open_visitors_round(lead, progress)


@transaction.atomic
def _coded_study() -> Member:
    visitor = User.objects.create_user("demo visitor", is_demo=True)  # with a space, which no real name has
    study = team.create_study("Demo: stoichiometry", visitor, is_demo=True)
    exchange.use_starter(study, "self-regulated-learning")
    import_paths(study, sorted(FILES.iterdir()))
    models = [team.imported_coder(study, name) for name in MODELS]
    _answer(planning.open_reliability(study, models, 100, seed=SEED))
    _answer(planning.open_coding(study, models, 40, double_share=0, seed=SEED))
    return study.members.get(role=Role.LEAD)


def _answer(round: Round) -> None:
    with FILES.with_name("model-answers.csv").open(encoding="utf-8") as file:
        rows = {(row["session"], float(row["start"])): row for row in csv.DictReader(file)}
    book = book_in_use(round.study)
    for assignment in round.assignments.select_related("segment__session", "member"):
        names = rows[assignment.segment.session.name, assignment.segment.start or 0][assignment.member.name].split()
        save_answer(assignment, book, Draft([code.id for code in book.codes if code.name in names]))
    for seat in round.seats.all():
        rounds.finish(round, seat.member)


def _open_visitors_round(lead: Member, progress: Progress) -> None:
    from annotator.detectors import training  # slow to load, and needed only the first time

    try:
        training.train(lead.study, progress)
    except Refusal as refusal:  # offline, with no encoder yet: everything but the detectors still shows
        logging.getLogger(__name__).warning("The demo has no detectors yet. %s", refusal)
        planning.open_coding(lead.study, [lead], 15)
    else:
        active.open_active_round(active.plan_round(lead.study, [lead], 15), active.last_round(lead.study))
