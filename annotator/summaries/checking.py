"""A lead verifies or corrects each summary. Only then do coders see it."""

from django.db import transaction
from django.db.models import Count, F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.studies.models import Member, Study
from annotator.summaries.models import READY, Summary, SummaryQuerySet

ORDER = ("segment__session_id", "segment__position")


def waiting(study: Study) -> SummaryQuerySet:
    """Unchecked, or checked against words, events or outcomes that coders no longer see."""
    return Summary.objects.live(study).exclude(READY).order_by(*ORDER)


def counts(study: Study) -> dict[str, int]:
    found = Summary.objects.live(study).aggregate(
        total=Count("id"),
        ready=Count("id", filter=READY),
        corrected=Count("id", filter=READY & ~Q(text=F("written"))),
    )
    return found | {"waiting": found["total"] - found["ready"], "segments": Segment.objects.live(study).count()}


@transaction.atomic
def check(member: Member, summary: Summary, text: str, text_revision: int) -> Summary:
    """`summary` and `text_revision` are what was on screen."""
    if text_revision != summary.segment.text_revision:
        raise Refusal(_("The segment's words have changed since this page was opened. Look at it again."))
    _retire(summary)
    Summary.objects.filter(pk=summary.pk, checked=None).delete()
    summary.pk, summary.current, summary.member, summary.checked = None, True, member, timezone.now()
    summary.text = text.replace("\r\n", "\n")
    summary.rest_on(summary.segment, member.study)
    summary.save()
    return summary


def reject(summary: Summary) -> None:
    """Coders see none for this segment, and the model may write another."""
    _retire(summary)


def _retire(summary: Summary) -> None:
    if not Summary.objects.filter(pk=summary.pk, current=True).update(current=False):
        raise Refusal(_("This summary has been replaced since the page was opened. Look at it again."))
