"""An import while it is being put together on the page: its files, its preview, and the jobs that work on it."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.corpus.recordings import is_recording
from annotator.errors import Refusal
from annotator.formats.problems import FormatError
from annotator.formats.source import MEGABYTE, check_size, tidy
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part, silent
from annotator.studies.models import Member
from annotator.workflows.importing import planning, preview, sources, storing, undoing, wording
from annotator.workflows.importing.plan import Choices, Plan
from annotator.workflows.models import Import, Upload

READ_AT_ONCE = 3 * MEGABYTE  # more is read by a worker, so that the web process stays small and quick


def current(member: Member) -> Import | None:
    return member.study.imports.filter(member=member, state=Import.State.DRAFT, on_page=True).last()


def editable(member: Member) -> Import:
    draft = current(member) or Import.objects.create(study=member.study, member=member)
    if draft.job and draft.job.pending and draft.job.task.endswith(store_job.__name__):
        raise Refusal(_("The files are being imported. Wait for that to end, or cancel it."))
    return draft


def add_files(draft: Import, files: Iterable[UploadedFile]) -> list[str]:
    """Returns what the lead should know. A file with a name that is there already is taken as its correction."""
    remarks, earlier = [], {upload.name: upload for upload in draft.uploads.all()}
    for file in files:
        name, size = tidy(file.name or "")[-255:], file.size or 0
        try:
            check_size(0 if is_recording(name) else size)
        except FormatError as error:
            remarks.append(str(wording.remark(error.problem, name)))
            continue
        upload = earlier.pop(name, None) or Upload(owner=draft, name=name)
        if upload.file:
            remarks.append(_("%(file)s replaces the earlier file of that name.") % {"file": name})
            upload.file.delete(save=False)
        upload.size, upload.file = size, default_storage.save(f"imports/{uuid4().hex}", file)
        upload.save()
    return remarks


def remove_file(upload: Upload) -> None:
    upload.file.delete(save=False)
    upload.delete()


def discard(draft: Import) -> None:
    undoing.discard_staged(draft)
    for upload in draft.uploads.all():
        remove_file(upload)
    draft.delete()


def choices_of(draft: Import) -> Choices:
    return Choices(**draft.choices)


def refresh(draft: Import, member: Member, choices: Choices | None = None) -> None:
    """Save changed choices, and read the files again."""
    if draft.job:
        queueing.cancel(draft.job)
    draft.choices = asdict(choices) if choices else draft.choices
    draft.preview, draft.job, draft.changed = None, None, timezone.now()
    draft.save()
    uploads = [*draft.uploads.all(), *sources.kept_uploads(draft.study)]
    if sum(upload.size for upload in uploads if not is_recording(upload.name)) > READ_AT_ONCE:
        _start(draft, member, read_job, _("Reading the files"))
    else:
        _save_preview(draft, _plan(draft))


def is_stale(draft: Import) -> bool:
    """Whether the preview is missing, in another language, or older than the study's last import."""
    if draft.job and draft.job.state != Job.State.DONE:
        return False
    return draft.preview is None or draft.preview["made_for"] != preview.circumstances(
        planning.last_change(draft.study)
    )


def start_storing(draft: Import, member: Member) -> None:
    _start(draft, member, store_job, _("Importing"))


def start_undoing(record: Import, member: Member) -> Job:
    if reason := undoing.obstacle(record):
        raise Refusal(_("The import cannot be undone. %(reason)s") % {"reason": reason})
    return queueing.enqueue(member, undo_job, _("Undoing the import"), record=record.pk)


def read_job(job: Job, progress: Progress) -> None:
    if draft := job.study.imports.filter(pk=job.params["record"], state=Import.State.DRAFT).first():
        _save_preview(draft, _plan(draft, progress))


def store_job(job: Job, progress: Progress) -> dict[str, Any]:
    record = job.study.imports.get(pk=job.params["record"])
    try:
        if record.state == Import.State.DRAFT:
            _store(record, progress)
    finally:
        if record.state == Import.State.DRAFT and not record.on_page:  # nobody can come back to correct it
            discard(record)
    message = _("Imported: %(counts)s.") % {"counts": wording.in_words(record.counts)}
    return {"url": reverse("data", args=[job.study_id]), "message": message}


def undo_job(job: Job, progress: Progress) -> dict[str, Any]:
    undoing.undo(job.study.imports.get(pk=job.params["record"]), progress)
    return {"url": reverse("import", args=[job.study_id]), "message": _("The import was undone.")}


def _store(draft: Import, progress: Progress) -> None:
    undoing.discard_staged(draft)  # a killed attempt may have left codes, which the plan would take for known
    plan = _plan(draft, part(progress, 0, 0.3))
    if plan.problems or not any(plan.counts.values()):
        _save_preview(draft, plan)
        raise Refusal(str(plan.problems[0]) if plan.problems else _("The study has all of this already."))
    storing.store(draft, plan, part(progress, 0.3, 1))


def _start(draft: Import, member: Member, task: queueing.Task, title: str) -> None:
    with transaction.atomic():  # the worker must find the job on the draft
        draft.job = queueing.enqueue(member, task, title, record=draft.pk)
        draft.save(update_fields=["job"])


def _plan(draft: Import, progress: Progress = silent) -> Plan:
    files = [sources.stored_source(upload) for upload in draft.uploads.all()]
    return planning.make_plan(draft.study, files, choices_of(draft), progress)


def _save_preview(draft: Import, plan: Plan) -> None:
    """Unless the draft was changed while the plan was made."""
    draft.preview = preview.describe(plan)
    Import.objects.filter(pk=draft.pk, changed=draft.changed).update(preview=draft.preview)
