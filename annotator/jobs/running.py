"""Carrying out jobs, and recovering those whose message or worker was lost."""

import logging
import time
import traceback
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import RESEND, SILENCE, send
from annotator.studies import audit

MAX_ATTEMPTS = 3
REPORT_EVERY = 0.5  # seconds

log = logging.getLogger(__name__)
_in_hand: set[int] = set()  # the jobs that this process is running


class Cancelled(BaseException):
    """Not an Exception, so that a task's own error handling lets it through."""


def run(job_id: int) -> None:
    """Of several deliveries of one job, the one that claims the row runs it."""
    claim = {"state": Job.State.RUNNING, "collapses": False, "attempts": F("attempts") + 1, "heartbeat": timezone.now()}
    if not Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(**claim):
        return
    job = Job.objects.select_related("study", "member").get(pk=job_id)
    this_attempt = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempts=job.attempts)
    _in_hand.add(job_id)
    try:
        with translation.override(job.language), audit.acting(job.member):
            this_attempt.update(**_outcome(job, this_attempt))
    except Cancelled:
        pass
    finally:
        _in_hand.discard(job_id)


def _outcome(job: Job, this_attempt: QuerySet[Job]) -> dict[str, Any]:
    reported = 0.0

    def progress(share: float, step: str = "", /) -> None:
        nonlocal reported
        job.step = step[:200] or job.step
        if time.monotonic() - reported > REPORT_EVERY:
            reported = time.monotonic()
            if not this_attempt.update(share=share, step=job.step):
                raise Cancelled

    try:
        return {"state": Job.State.DONE, "share": 1, "result": import_string(job.task)(job, progress) or {}}
    except Refusal as refusal:
        return {"state": Job.State.FAILED, "error": str(refusal)}
    except Exception as error:
        kind = type(error).__name__  # its message may quote a transcript, so it stays out of the log
        log.error("Job %s failed with %s\n%s", job.pk, kind, "".join(traceback.format_tb(error.__traceback__)))
        message = _("Something unexpected went wrong (%(kind)s). The server's log says where.")
        return {"state": Job.State.FAILED, "error": message % {"kind": kind}}


def beat(queues: list[str]) -> None:
    now = timezone.now()
    seen = [Worker(queue=queue, seen=now) for queue in queues]
    Worker.objects.bulk_create(seen, update_conflicts=True, update_fields=["seen"], unique_fields=["queue"])
    if _in_hand:
        Job.objects.filter(pk__in=_in_hand.copy()).update(heartbeat=now)


def recover(queues: list[str]) -> None:
    """Put abandoned jobs back in line, and send those that are due."""
    now, jobs = timezone.now(), Job.objects.filter(queue__in=queues)
    abandoned = jobs.filter(state=Job.State.RUNNING, heartbeat__lt=now - SILENCE).exclude(pk__in=_in_hand.copy())
    for job in abandoned:
        if job.attempts < MAX_ATTEMPTS:
            abandoned.filter(pk=job.pk).update(state=Job.State.QUEUED, due=now)
        else:
            with translation.override(job.language):
                error = _("The worker stopped three times during this job. It may have run out of memory.")
            abandoned.filter(pk=job.pk).update(state=Job.State.FAILED, error=error)
    if _in_hand:
        return
    for job in jobs.filter(state=Job.State.QUEUED, due__lte=now).order_by("id"):
        Job.objects.filter(pk=job.pk).update(due=now + RESEND)
        send(job)
