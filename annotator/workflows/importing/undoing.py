"""Taking an import back: one that failed, or one that nobody has coded."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.codebooks.models import Example
from annotator.coding import imported
from annotator.coding.models import Answer, Assignment, Comment, Resolution
from annotator.corpus import segments
from annotator.corpus.models import Anchor, Batch, Correction, Recording, Segment, Session, Utterance
from annotator.errors import Refusal
from annotator.jobs.progress import Progress, silent
from annotator.jobs.queueing import request_retraining
from annotator.studies import audit
from annotator.studies.models import Act, Study
from annotator.summaries.models import Summary
from annotator.workflows.importing import codes
from annotator.workflows.models import Import, Origin


def obstacle(record: Import) -> str:
    """Why the import cannot be undone, or nothing."""
    if record.state != Import.State.DONE or record.batch is None:
        return _("This import is not in the study.")
    touched = [before["id"] for before in record.changes.get("sessions", [])]
    cut = [before["id"] for before in record.changes.get("sessions", []) if before["cut"]]
    own = Q(session__batch=record.batch)
    # In sessions that were there before, only work done since the import rests on it.
    since = Q(assignment__segment__session__in=cut, created__gte=record.changed)
    answers = Answer.objects.filter(Q(assignment__segment__batch=record.batch) | since)
    discussed = Q(segment__batch=record.batch) | Q(segment__assignments__round__batch=record.batch)
    if answers.exclude(assignment__round__batch=record.batch).exists():
        return _("Its segments have been coded since.")
    if any(model.objects.filter(discussed).exists() for model in (Resolution, Comment)):
        return _("Its segments have been discussed or ruled on.")
    spoken = [before["id"] for before in record.changes.get("sessions", []) if before["speech"]]
    sessions = Session.objects.filter(Q(batch=record.batch) | Q(pk__in=spoken))
    if Correction.objects.filter(utterance__session__in=sessions).exists():
        return _("Its transcripts have been corrected since.")
    if Summary.objects.filter(segment__session__in=sessions, checked__isnull=False).exists():
        return _("Summaries of its segments have been checked since.")
    if Example.objects.filter(segment__batch=record.batch).exists():
        return _("One of its segments is an example in the codebook.")
    later = record.study.imports.filter(state=Import.State.DONE, changed__gt=record.changed)
    built_on = [before["id"] for changes in later.values_list("changes", flat=True) for before in changes["sessions"]]
    if set(built_on) & set(touched) or Origin.objects.filter(own, session__in=built_on).exists():
        return _("A later import added to its sessions. Undo that one first.")
    return ""


def undo(record: Import, progress: Progress = silent) -> None:
    """One transaction hides the import; its rows are removed afterwards, which is safe to repeat."""
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=record.study_id)
        record.refresh_from_db()
        if record.state != Import.State.UNDONE:
            if reason := obstacle(record):
                raise Refusal(_("The import cannot be undone. %(reason)s") % {"reason": reason})
            Batch.objects.filter(pk=record.batch_id or 0).update(published=False)
            Segment.objects.filter(batch=record.batch_id).update(retired=True)
            changed = record.changes["sessions"]
            segments.recut([session for before in changed if (session := _restore(before)) and before["cut"]])
            record.state, record.changed = Import.State.UNDONE, timezone.now()
            record.save()
            audit.record(record.study, Act.UNDO, ", ".join(record.uploads.values_list("name", flat=True)))
    discard_staged(record, progress)
    for upload in record.uploads.exclude(file=""):
        upload.file.delete()
    request_retraining(record.study_id)


def discard_staged(record: Import, progress: Progress = silent) -> None:
    """Remove the rows of an unpublished batch, a little at a time so that coders' saves get their turn."""
    if (batch := record.batch) is None:
        return
    imported.discard_answers(batch)
    codes.remove_codes(record)
    Recording.objects.filter(pk__in=record.changes.get("recordings", [])).delete()
    # A coder's browser may still hold an answer for an assigned segment, so such rows stay, unseen.
    if not Assignment.objects.filter(segment__batch=batch).exists():
        rows = (Segment.objects.filter(batch=batch), batch.events.all(), Utterance.objects.filter(session__batch=batch))
        for number, some in enumerate(rows):
            progress(number / len(rows), _("Removing the import"))
            _delete(some)
        batch.delete()
    record.batch, record.changes = None, {}
    record.save(update_fields=["batch", "changes"])


def _delete(rows: QuerySet[Any]) -> None:
    for ids in bulk.batches(list(rows.values_list("id", flat=True)), 900):
        rows.model.objects.filter(pk__in=ids).only("id").delete()


def _restore(before: dict[str, Any]) -> Session:
    Session.objects.filter(pk=before["id"]).update(**before["fields"])
    Origin.objects.filter(session=before["id"]).update(**before["origin"])
    session = Session.objects.get(pk=before["id"])
    session.speakers.filter(name__in=before["ignored"]).update(context_only=False)
    if before["anchors"] is not None:
        session.anchors.all().delete()
        Anchor.objects.bulk_create(Anchor(session=session, event_id=e, moment=m) for e, m in before["anchors"])
    session.anchors.filter(event__batch__published=False).delete()
    if before["speech"]:
        session.utterances.all().delete()
        session.speakers.all().delete()
    return session
