"""A confirmed redaction or erasure as a job, which also removes every copy that was derived from the data."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import connection
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator.analyses.saved import discard_results
from annotator.corpus.models import Recording, Session
from annotator.detectors.models import Acceptance, Curve, Loan, Run, Vector
from annotator.jobs import queueing
from annotator.jobs.models import Job, Queue
from annotator.jobs.progress import Progress, part
from annotator.screening import data as screening
from annotator.studies import audit
from annotator.studies.models import Act, Backup, Member, Study
from annotator.workflows.backup import stored_files
from annotator.workflows.exporting.files import discard_stored
from annotator.workflows.importing import drafts
from annotator.workflows.models import Import, Upload
from annotator.workflows.privacy import erasing
from annotator.workflows.privacy.redacting import Redaction


def start(member: Member, what: str, **params: Any) -> Job:
    """`what` is "name", "sessions", "speaker" or "recordings". It runs where retraining does, so never beside it."""
    for job in member.study.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exclude(task=TASK):
        queueing.cancel(job)  # it may be about to store a copy
    title = _("Redacting") if what == "name" else _("Erasing")
    return queueing.enqueue(member, carry_out, title, Queue.TRAINING, what=what, **params)


def carry_out(job: Job, progress: Progress) -> dict[str, Any]:
    study, asked = job.study, job.params
    sessions = Session.objects.filter(study=study, pk__in=asked.get("sessions", []))
    if asked["what"] == "recordings":
        count = Recording.objects.filter(session__in=sessions).delete()[0]
    elif asked["what"] == "name":
        count = Redaction(study, asked["name"], asked["replacement"]).apply(part(progress, 0, 0.8))
    else:
        count = sessions.count()
        for number, session in enumerate(sessions):
            progress(0.8 * number / count)
            erasing.erase_speaker(session, asked["name"]) if asked["what"] == "speaker" else erasing.erase_session(
                session
            )
    _remove_drafts(study)
    if asked["what"] != "recordings":
        _remove_derived(study, job)
    Job.objects.filter(pk=job.pk).update(params={"what": "recordings"})  # it held the name; a repeat is now harmless
    audit.record(study, Act.REDACTION if asked["what"] == "name" else Act.ERASURE, f"{asked['what']}: {count}")
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still holds the old pages
    message = _("Done. Files that were exported earlier still hold the data, and so do the backups listed below.")
    return {"url": reverse("privacy", args=[study.pk]), "message": message}


TASK = f"{__name__}.{carry_out.__name__}"


def _remove_drafts(study: Study) -> None:
    for draft in study.imports.filter(state=Import.State.DRAFT):
        drafts.discard(draft)


def _remove_derived(study: Study, job: Job) -> None:
    for upload in Upload.objects.filter(owner__study=study).exclude(file=""):
        upload.file.delete()
    study.imports.all().delete()  # what undoing them needs may name people, and no longer fits the data
    discard_stored(study)
    study.jobs.exclude(pk=job.pk).exclude(task=TASK, state=Job.State.QUEUED).delete()
    discard_results(study)
    screening.forget(study)
    Acceptance.objects.filter(run__study=study).delete()
    for model in (Run, Curve, Loan):
        model._base_manager.filter(study=study).delete()
    for name in stored_files(f"detectors/{study.pk}/"):
        default_storage.delete(name)
    Vector.objects.all().delete()  # keyed by a hash alone, so those of earlier wordings could not be told apart
    queueing.request_retraining(study.pk)


def backups_holding(study: Study) -> list[tuple[str, Any]]:
    """Where and when copies of the installation were made since the study began."""
    return list(Backup.objects.filter(created__gte=study.created).order_by("created").values_list("place", "created"))
