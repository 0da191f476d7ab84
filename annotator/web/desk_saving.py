"""Where a browser's outbox delivers. It belongs to the user, so that a former member's last answers are kept too."""

from typing import Annotated, Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError, field_validator

from annotator.codebooks.book import Book
from annotator.codebooks.models import Version
from annotator.coding.answers import Draft, save_answer
from annotator.coding.desk import practice
from annotator.coding.models import Answer, Assignment, Purpose
from annotator.errors import Refusal
from annotator.studies.models import User
from annotator.templatetags.desk import outbox_owner
from annotator.web.access import Request, signed_in

LONGEST_NOTE = 10_000
Key = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, Field(max_length=LONGEST_NOTE)]


class Delivery(BaseModel):
    owner: str
    round: Key
    segment: Key
    version: Key
    asked: list[Key]  # the dimensions that were on screen
    client_id: UUID
    replaces: UUID | None
    state: Answer.State
    codes: list[Key]
    text_revision: int = Field(ge=1, lt=2**31)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    flagged: bool = False
    note: Text = ""
    skip_reason: Text = ""

    @field_validator("note", "skip_reason")
    @classmethod
    def storable(cls, text: str) -> str:
        return text.replace("\0", "").strip()  # PostgreSQL stores no NUL


@signed_in
@require_POST
def save(request: Request) -> HttpResponse:
    """Any reply of 200 or 400 takes the answer out of the outbox; `trouble` is then shown until it is dismissed."""
    try:
        delivery = Delivery.model_validate_json(request.body)
    except ValidationError:
        return HttpResponse(status=400)
    if delivery.owner != outbox_owner(request.user):
        return HttpResponse(status=403)
    try:
        return JsonResponse({"kept": True} | _store(request.user, delivery))
    except Refusal as refusal:
        trouble = _("The server has not stored this answer. %(reason)s") % {"reason": refusal}
        return JsonResponse({"kept": False, "trouble": trouble})


def _store(user: User, delivery: Delivery) -> dict[str, Any]:
    rows = Assignment.objects.select_related("segment", "round")
    try:
        assignment = rows.get(member__user=user, round=delivery.round, segment=delivery.segment)
        book = Book(Version.objects.get(study=assignment.round.study_id, number=delivery.version, sealed=True))
    except Assignment.DoesNotExist:
        raise Refusal(_("The segment is not among yours.")) from None
    except Version.DoesNotExist:
        raise Refusal(_("Its version of the codebook is unknown.")) from None
    if delivery.state == Answer.State.SKIPPED and not delivery.skip_reason:
        raise Refusal(_("A skip needs a reason."))
    covers = [code.id for dimension in book.dimensions if dimension.id in delivery.asked for code in dimension.codes]
    draft = Draft(**delivery.model_dump(exclude={"owner", "round", "segment", "version", "asked"}), covers=covers)
    answer = save_answer(assignment, book, draft)
    if trouble := _trouble(assignment, answer):
        return {"trouble": trouble}
    if assignment.round.purpose == Purpose.PRACTICE and answer.state == Answer.State.CODED:
        return {"feedback": practice.feedback(assignment.round.study, assignment.segment_id)}
    return {}


def _trouble(assignment: Assignment, answer: Answer) -> str:
    if answer.conflict == Answer.Conflict.STALE:
        return _("This answer is kept but does not count: you had saved another in a different tab or browser.")
    if answer.conflict and assignment.moved:
        return _("This answer is kept but does not count: the segment had been given to another coder.")
    if answer.conflict:
        return _("This answer is kept but does not count: it arrived after your part in the round had ended.")
    if assignment.segment.retired:
        return _("This answer is kept, but its segment has been cut anew and is no longer part of the round.")
    return ""


urlpatterns = [path("answers/", save, name="desk-save")]
