"""Findings of a large study are worked out by a job, for one member, and kept until they ask again."""

import hashlib
import json
from typing import Any

from django.db.models import Count, Max, QuerySet
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotator.codebooks.book import current_book
from annotator.coding.blindness import blinding_rounds
from annotator.coding.models import Answer, Assignment, Draw, Resolution, Round
from annotator.corpus.models import Batch, Segment
from annotator.detectors import runs
from annotator.findings import tally
from annotator.findings.models import StoredTally
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress
from annotator.studies.models import Member, Study

AT_ONCE = 6000  # segments, and twice as many assignments, up to which a page counts for itself


def is_large(study: Study) -> bool:
    assignments = Assignment.objects.filter(round__study=study)
    return Segment.objects.live(study)[AT_ONCE:].exists() or assignments[2 * AT_ONCE :].exists()


def _digest(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, default=str).encode(), digest_size=16).hexdigest()


def view_of(member: Member) -> str:
    """A result from before a change in these must not be shown at all: its columns or its secrets would be wrong."""
    study = member.study
    blind = sorted(blinding_rounds(member).values_list("id", flat=True))
    batches = list(Batch.objects.filter(study=study, published=True).order_by("id").values_list("id", flat=True))
    return _digest(current_book(study).version.content, batches, blind, member.role, study.shown_attributes)


def state_of(member: Member) -> str:
    """A result from before a change in these is out of date."""
    study = member.study
    rounds = Round.objects.live(study)
    typed = list(rounds.filter(batch=None).values_list("id", flat=True))  # imported answers never change
    answer = Answer.objects.filter(assignment__round__in=typed).aggregate(Max("id"))
    rulings = Resolution.objects.filter(member__study=study).aggregate(Max("id"))
    draws, run = Draw.objects.filter(round__in=rounds).aggregate(Count("id")), runs.latest_run(member)
    return _digest(answer, rulings, draws, run and run.number, list(rounds.values_list("id", "state")))


def jobs_of(member: Member, task: queueing.Task) -> QuerySet[Job]:
    """Those whose result the member may still see."""
    return _all_jobs(member, task).filter(params__view=view_of(member))


def _all_jobs(member: Member, task: queueing.Task) -> QuerySet[Job]:
    return member.study.jobs.filter(member=member, task=f"{task.__module__}.{task.__name__}").order_by("id")


def start(member: Member, task: queueing.Task, title: str) -> Job:
    """A new job takes the place of the member's earlier ones, unless one is still under way."""
    if (job := jobs_of(member, task).last()) and job.pending and job.language == get_language():
        return job
    _all_jobs(member, task).exclude(state=Job.State.RUNNING).delete()
    return queueing.enqueue(member, task, title, view=view_of(member))


def begin(job: Job) -> Member:
    """File the job under what its member may see now, which can have changed while it waited."""
    assert job.member
    Job.objects.filter(pk=job.pk).update(params={"view": view_of(job.member)})
    return job.member


def start_counting(member: Member) -> Job:
    return start(member, count_job, _("Counting the labels"))


def count_job(job: Job, progress: Progress) -> dict[str, Any]:
    member = begin(job)
    progress(0.1, _("Reading the answers"))
    state, counted = state_of(member), tally.count(member)
    progress(0.9)
    StoredTally.objects.update_or_create(job=job, defaults={"arrays": counted.to_bytes()})
    return {"state": state}


def tally_for(member: Member) -> tuple[tally.Tally | None, Job | None]:
    """The tally, and for a large study the job that made it or is yet to."""
    if not is_large(member.study):
        return tally.count(member), None
    job = jobs_of(member, count_job).last() or start_counting(member)
    stored = StoredTally.objects.filter(job=job).first() if job.state == Job.State.DONE else None
    return tally.Tally.from_bytes(bytes(stored.arrays)) if stored else None, job
