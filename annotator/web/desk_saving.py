"""Where a browser's outbox delivers. It belongs to the user, so that a former member's last answers are kept too."""

from dataclasses import fields
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError, field_validator

from annotator.codebooks.book import Book, current_book
from annotator.coding.answers import Draft, save_answer
from annotator.coding.desk import practice
from annotator.coding.desk.queue import Queue
from annotator.coding.models import Answer, Assignment
from annotator.errors import Refusal
from annotator.studies.access import CODERS
from annotator.studies.models import Study, User
from annotator.templatetags.desk import outbox_owner
from annotator.web.access import Request, signed_in
from annotator.web.desk_replies import MOST_ITEMS, as_json, loaded

LONGEST_NOTE = 10_000
ASSIGNMENTS = Assignment.objects.select_related("segment", "round", "member__study").only(
    "moved",
    "segment__retired",
    "round__purpose",
    "member__active",
    "member__role",
    "member__study__hide_outcomes",
    "member__study__shown_attributes",
)
Key = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, Field(max_length=LONGEST_NOTE)]


class Wanted(BaseModel):
    """The unanswered segments to load with the reply, which spares the desk a second request."""

    after: int = Field(ge=0, lt=2**31)
    count: int = Field(ge=0, le=MOST_ITEMS)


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
    summary: Key | None = None
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    flagged: bool = False
    note: Text = ""
    skip_reason: Text = ""
    wanted: Wanted | None = None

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
        return as_json({"kept": True} | _store(request.user, delivery))
    except Refusal as refusal:
        trouble = _("The server has not stored this answer. %(reason)s") % {"reason": refusal}
        return as_json({"kept": False, "trouble": trouble})


def _store(user: User, delivery: Delivery) -> dict[str, Any]:
    try:
        assignment = ASSIGNMENTS.get(member__user=user, round=delivery.round, segment=delivery.segment)
    except Assignment.DoesNotExist:
        raise Refusal(_("The segment is not among yours.")) from None
    queue, study = Queue(assignment.member, assignment.round), assignment.member.study
    book = current_book(study)
    on_screen = _shown_book(study, book, delivery.version)
    answer = save_answer(assignment, on_screen, _draft(delivery, on_screen))
    if trouble := _trouble(assignment, answer):
        return {"trouble": trouble}
    reply: dict[str, Any] = {}
    if not (queue.member.active and queue.member.role in CODERS):  # an answer of theirs was delivered once more
        return reply
    if queue.is_practice and answer.state == Answer.State.CODED:
        reply["feedback"] = practice.feedback(study, assignment.segment_id)
    if wanted := delivery.wanted:
        reply["loaded"] = loaded(queue, book, queue.following(wanted.after, wanted.count)) | vars(wanted)
    return reply


def _shown_book(study: Study, current: Book, number: int) -> Book:
    """The desk seals every version that it shows."""
    version = current.version if current.number == number else study.versions.filter(number=number).first()
    if version is None or not version.sealed:
        raise Refusal(_("Its version of the codebook is unknown."))
    return Book(version)


def _draft(delivery: Delivery, book: Book) -> Draft:
    if delivery.state == Answer.State.SKIPPED and not delivery.skip_reason:
        raise Refusal(_("A skip needs a reason."))
    covers = [code.id for dimension in book.dimensions if dimension.id in delivery.asked for code in dimension.codes]
    return Draft(**delivery.model_dump(include={field.name for field in fields(Draft)}), covers=covers)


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
