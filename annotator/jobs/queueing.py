"""Asking for background work."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation

from annotator.jobs.models import Job, Queue, Worker
from annotator.jobs.progress import Progress
from annotator.studies.models import Member

Task = Callable[[Job, Progress], dict[str, Any] | None]
RETRAIN = "annotator.detectors.training.retrain"
BURST = timedelta(seconds=3)
RESEND = timedelta(seconds=20)
SILENCE = timedelta(seconds=30)  # after this, a worker counts as gone

log = logging.getLogger(__name__)


def enqueue(member: Member, task: Task, title: str, queue: str = Queue.WORK, **params: Any) -> Job:
    """Run `task` in a worker. It may run again after a crash, so it must be safe to repeat."""
    job = Job.objects.create(
        study=member.study,
        member=member,
        task=f"{task.__module__}.{task.__name__}",
        title=title[:200],
        params=params,
        queue=queue,
        language=_language(),
        due=timezone.now() + RESEND,
    )
    transaction.on_commit(lambda: send(job))
    return job


def request_retraining(study_id: int) -> None:
    """One insert and no broker, so that saving an answer never waits. The worker finds the job when it is due."""
    job = Job(
        study_id=study_id,
        task=RETRAIN,
        queue=Queue.TRAINING,
        language=_language(),
        collapses=True,
        due=timezone.now() + BURST,
    )
    Job.objects.bulk_create([job], ignore_conflicts=True)


def _language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


def send(job: Job) -> None:
    from annotator.jobs.celery import run_job  # Celery is loaded on first use

    try:
        run_job.apply_async([job.pk], queue=job.queue, retry=False)
    except Exception as error:  # the row stays, and a worker sends it again
        log.warning("Job %s waits for the broker: %s", job.pk, type(error).__name__)


def cancel(job: Job) -> None:
    """A running task stops at its next report of progress."""
    pending = Job.objects.filter(pk=job.pk, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    pending.update(state=Job.State.CANCELLED, collapses=False)


def worker_is_up(queue: str) -> bool:
    return Worker.objects.filter(queue=queue, seen__gt=timezone.now() - SILENCE).exists()
