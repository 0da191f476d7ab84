"""Running a study's analysis, and who may see what of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.coding.blindness import blind_since
from annotator.detectors.vectors import Embedder
from annotator.errors import Refusal
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, silent
from annotator.screening import data, placeholders
from annotator.screening.models import Participant, Result
from annotator.studies.models import Member, Study

Figures = dict[str, Any]


@dataclass(frozen=True)
class Screening:
    """Figures of groups, as `analysis.analyse` gives them. Nothing in it is about one participant."""

    figures: Figures
    cases: str  # what to call the group to detect
    others: str
    created: datetime
    stale: bool  # responses, outcomes or the encoder have changed since


def newest_result(member: Member) -> Screening | None:
    """For leads and viewers. Only a lead gets the outcomes' names."""
    result = Result.objects.filter(study=member.study).defer("people").first()
    if result is None:
        return None
    cases, others = (", ".join(names) if member.is_lead else "" for names in result.names)
    stale = result.basis != data.basis(member.study)
    return Screening(result.figures, cases or _("Group to detect"), others or _("Others"), result.created, stale)


def check_may_see_people(member: Member) -> None:
    if not member.is_lead or blind_since(member):
        raise Refusal(_("Outcomes and individual scores are hidden from you until you have finished your open round."))


def people(member: Member) -> list[Figures]:
    """Every participant, with their similarities and score where the newest analysis has them."""
    check_may_see_people(member)
    scored = Result.objects.filter(study=member.study).values_list("people", flat=True).first() or {}
    listed = Participant.objects.live(member.study).values_list("pk", "session__name", "outcome")
    return [
        {"id": pk, "name": name, "outcome": outcome, **scored.get(str(pk), {})}
        for pk, name, outcome in sorted(listed, key=lambda row: row[1])
    ]


def latest_job(study: Study) -> Job | None:
    return study.jobs.filter(task=TASK).order_by("id").last()


@transaction.atomic
def start(member: Member) -> Job:
    """An analysis that is still under way would be out of date, and gives way."""
    for job in member.study.jobs.filter(task=TASK, state__in=[Job.State.QUEUED, Job.State.RUNNING]):
        queueing.cancel(job)
    return queueing.enqueue(member, screen, _("Screening analysis"))


def screen(job: Job, progress: Progress) -> dict[str, Any]:
    update(job.study, progress)
    return {"url": reverse("screening", args=[job.study_id])}


def update(study: Study, progress: Progress = silent) -> None:
    from annotator.screening.analysis import analyse

    basis, responses, target = data.basis(study), data.load(study), data.target_of(study)
    ids = dict(Participant.objects.live(study).values_list("session__name", "pk"))
    figures, scored = analyse(placeholders.counted(study, responses), target, Embedder.of(study, progress), progress)
    with transaction.atomic():
        if data.basis(Study.objects.select_for_update().get(pk=study.pk)) != basis:  # perhaps by an erasure
            raise Refusal(_("The study changed during the analysis. Run it again."))
        values = {
            "basis": basis,
            "figures": figures,
            "names": [[target], sorted(set(responses.outcomes.values()) - {target})],
            "people": {ids[name]: person for name, person in scored.items()},
            "created": timezone.now(),
        }
        Result.objects.update_or_create(study=study, defaults=values)


TASK = f"{__name__}.{screen.__name__}"
