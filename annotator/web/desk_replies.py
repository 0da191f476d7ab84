"""What the desk's page and its later requests are both given."""

from typing import Any

from django.http import JsonResponse
from django.urls import reverse
from django.utils.crypto import salted_hmac

from annotator.codebooks.book import Book
from annotator.coding.desk.items import item
from annotator.coding.desk.queue import Queue
from annotator.coding.models import Assignment
from annotator.summaries.models import Summary

MOST_ITEMS = 20
SUMMARIES: Any = Summary.objects.for_coders().values("segment", "id", "text")


def loaded(queue: Queue, book: Book, assignments: list[Assignment]) -> dict[str, Any]:
    """Segments, with a stamp that changes with whatever puts the desk in a browser out of date."""
    study, items = queue.member.study, []
    checked = SUMMARIES.filter(segment__in=[assignment.segment_id for assignment in assignments])
    summaries = {summary.pop("segment"): summary for summary in checked}
    for assignment in assignments:
        items.append(item(study, book, assignment, queue.is_practice))
        items[-1]["summary"] = summaries.get(assignment.segment_id)
        if recording := getattr(assignment.segment.session, "recording", None):
            address = reverse("recording", args=[study.pk, recording.session_id])
            items[-1]["session"] |= {"recording": address, "video": recording.is_video}
    stamp = salted_hmac("desk", repr((book.number, study.hide_outcomes, study.shown_attributes)))
    return {"items": items, "stamp": stamp.hexdigest()[:12]}


def as_json(payload: dict[str, Any]) -> JsonResponse:
    return JsonResponse(payload, json_dumps_params={"ensure_ascii": False, "separators": (",", ":")})
