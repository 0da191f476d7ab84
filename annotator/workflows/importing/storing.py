"""Carrying out a plan: rows are staged unseen, and one transaction publishes them."""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.corpus import recordings, segments
from annotator.corpus.models import Batch, Session
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, part, silent
from annotator.jobs.queueing import request_retraining
from annotator.studies import audit
from annotator.studies.models import Act, Study
from annotator.workflows.importing import codes, rows, undoing
from annotator.workflows.importing.memory import seldom_collecting
from annotator.workflows.importing.plan import Plan, Planned
from annotator.workflows.importing.planning import last_change
from annotator.workflows.importing.speech import origin_of
from annotator.workflows.models import Import


@seldom_collecting()
def store(record: Import, plan: Plan, progress: Progress = silent) -> None:
    """Add everything in a plan that has no problems, or else nothing. `record.counts` then says what was added."""
    undoing.discard_staged(record)  # what an attempt left when it was killed
    record.batch = Batch.objects.create(study=plan.study, member=record.member)
    record.save(update_fields=["batch"])
    try:
        _stage(record, record.batch, plan, progress)
        _publish(record, record.batch, plan)
    except BaseException:  # also a cancelled job and Ctrl-C
        record.refresh_from_db()
        if record.state == Import.State.DRAFT:
            undoing.discard_staged(record)
        raise
    _drop_spent_files(plan)
    request_retraining(plan.study.pk)


def _stage(record: Import, batch: Batch, plan: Plan, progress: Progress) -> None:
    progress(0, _("Storing speech and events"))
    new = rows.add_sessions(batch, [session for session in plan.sessions.values() if session.stored is None])
    every = new | _stored_ids(plan)
    rows.add_speech(plan, new, part(progress, 0, 0.25))
    rows.add_events(batch, every, part(progress, 0.25, 0.4))
    rows.add_anchors(batch, new)
    progress(0.4, _("Cutting segments"))
    record.counts = plan.counts | {"segments": segments.cut_staged(batch, part(progress, 0.4, 0.75))}
    if any(source.reading.code_columns for source in plan.sources):
        progress(0.75, _("Storing answers"))
        code_ids = codes.add_codes(record, plan)
        if plan.answers:
            codes.add_answers(batch, plan, new, code_ids)
    for session, pk in every.items():
        if session.recording:
            progress(0.9, _("Storing %(file)s") % {"file": session.recording.name})
            with session.recording.open() as file:
                attached = recordings.attach(Session.objects.get(pk=pk), file, session.recording.name)
            record.changes.setdefault("recordings", []).append(attached.pk)
            record.save(update_fields=["changes"])
    _record_files(record, plan)


def _stored_ids(plan: Plan) -> rows.Ids:
    return {s: s.stored.pk for s in plan.sessions.values() if s.stored and s.changes_something}


def _record_files(record: Import, plan: Plan) -> None:
    for source in plan.sources:
        if source.is_earlier:
            continue
        upload = source.upload
        upload.owner, upload.options = record, asdict(source.options)
        upload.session, upload.coder = source.session[:200], source.coder
        if source.is_kept and not (upload.file or source.seen or source.skipped):
            with source.open() as file:
                upload.file = default_storage.save(f"imports/{uuid4().hex}", File(file))
        upload.save()


def _drop_spent_files(plan: Plan) -> None:
    for source in plan.sources:
        if not source.is_earlier and (source.seen or source.skipped or not source.is_kept):
            source.upload.file.delete()


def _publish(record: Import, batch: Batch, plan: Plan) -> None:
    changed = _stored_ids(plan)
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=plan.study.pk)
        mine = Import.objects.filter(pk=record.pk, state=Import.State.DRAFT, batch=batch)
        if last_change(plan.study) != plan.based_on or not mine.exists():
            raise Refusal(_("Another import changed the study in the meantime. Nothing was added. Try again."))
        record.changes["sessions"] = [_update(s, s.stored) for s in changed if s.stored]
        rows.add_speech(plan, changed)
        rows.add_anchors(batch, changed)
        recut = [session.stored for session in changed if session.stored and session.needs_cut]
        record.counts["segments"] += sum(len(change.new) for change in segments.recut(recut, staged=batch))
        Batch.objects.filter(pk=batch.pk).update(published=True)
        record.state, record.preview, record.changed = Import.State.DONE, None, timezone.now()
        record.save()
        audit.record(plan.study, Act.IMPORT, ", ".join(source.name for source in plan.sources if not source.is_earlier))


def _update(session: Planned, stored: Session) -> dict[str, Any]:
    """Change a stored session, and return what undoing that needs."""
    origin = origin_of(stored)
    wanted = {
        "language": session.language,
        "group": session.group,
        "attributes": session.attributes and stored.attributes | session.attributes,
        "log_clock": session.events and str(session.log_clock),
    }
    before: dict[str, Any] = {
        "id": stored.pk,
        "fields": {name: getattr(stored, name) for name, value in wanted.items() if value},
        "origin": {"fingerprint": origin.fingerprint, "log_ids": origin.log_ids, "began": origin.began},
        "anchors": list(stored.anchors.values_list("event_id", "moment")) if session.anchors else None,
        "ignored": session.ignored,
        "speech": bool(session.utterances),
        "cut": session.needs_cut,
    }
    for name in before["fields"]:
        setattr(stored, name, wanted[name])
    stored.save(update_fields=list(before["fields"]))
    stored.speakers.filter(name__in=session.ignored).update(context_only=True)
    origin.fingerprint, origin.began = session.fingerprint or origin.fingerprint, session.began or origin.began
    origin.log_ids = list(dict.fromkeys([*origin.log_ids, *session.log_ids]))
    origin.save()
    return before
