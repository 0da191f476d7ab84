"""The coding desk, what it loads as the coder moves on, and the list of one's own answers."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.codebooks.book import Book, book_in_use, current_book
from annotator.coding import rounds
from annotator.coding.desk import history, items, queue
from annotator.coding.desk.strip import strip
from annotator.coding.models import Assignment, Purpose, Round, Seat
from annotator.corpus.models import Segment
from annotator.studies.access import CODERS
from annotator.studies.models import Member
from annotator.templatetags.desk import outbox_owner
from annotator.web.access import Request, for_members
from annotator.web.desk_saving import LONGEST_NOTE

FIRST_ITEMS, MOST_ITEMS = 2, 20
PAGE = 50
MODULES = ["main", "page", "outbox", "queue", "choices", "keys", "session", "status", "timeline"]
SKIP_REASONS = [
    _("I cannot understand what is said"),
    _("It is not in a language that I code"),
    _("The segment is cut or transcribed wrongly"),
    _("I cannot decide"),
]


def _seat(member: Member, number: int) -> Seat:
    return get_object_or_404(Seat.objects.select_related("round"), member=member, round__number=number)


def _own_segment(member: Member, number: int, segment: int) -> Segment:
    rows = Assignment.objects.select_related("segment__session")
    return get_object_or_404(rows, member=member, round__number=number, segment=segment).segment


def _number(request: Request, name: str, default: int = 0) -> int:
    text = request.GET.get(name, str(default))
    if not text.isdecimal() or len(text) > 15:
        raise BadRequest
    return int(text)


def _stamp(member: Member, book: Book) -> str:
    """Changes with whatever makes the desk in a browser out of date."""
    facts = (book.number, member.study.hide_outcomes, member.study.shown_attributes)
    return salted_hmac("desk", repr(facts)).hexdigest()[:12]


def _items(member: Member, seat: Seat, book: Book, assignments: Iterable[Assignment]) -> list[dict[str, Any]]:
    found = []
    for assignment in assignments:
        found.append(items.item(member.study, book, assignment, seat.round.purpose == Purpose.PRACTICE))
        if recording := getattr(assignment.segment.session, "recording", None):
            address = reverse("recording", args=[member.study_id, recording.session_id])
            found[-1]["session"] |= {"recording": address, "video": recording.is_video}
    return found


def _json(payload: dict[str, Any]) -> JsonResponse:
    return JsonResponse(payload, json_dumps_params={"ensure_ascii": False, "separators": (",", ":")})


@for_members(CODERS)
def desk(request: Request, member: Member, round: int) -> HttpResponse:
    found = get_object_or_404(Round.objects.live(member.study), number=round)
    seat = found.seats.filter(member=member).first()
    if seat is None or not queue.is_working(seat):
        context = {"round": found, "seat": seat, "progress": seat and queue.progress(seat)}
        return render(request, "desk/done.html", context)
    book = book_in_use(member.study)
    chosen = _items(member, seat, book, queue.workable(seat).filter(segment=_number(request, "segment")))
    boot = {
        "address": request.path,
        "owner": outbox_owner(request.user),
        "round": found.pk,
        "practice": found.purpose == Purpose.PRACTICE,
        "version": book.number,
        "dimensions": [dimension.id for dimension in book.dimensions],
        "stamp": _stamp(member, book),
        "progress": queue.progress(seat),
        "pace": queue.pace(seat),
        "items": _items(member, seat, book, queue.following(seat, 0, FIRST_ITEMS, unanswered=True)),
        "chosen": chosen[0] if chosen else None,
    }
    examples = [example["segment"] for code in book.codes for example in code.examples if example["segment"]]
    context = {
        "round": found,
        "book": book,
        "boot": boot,
        "modules": [f"desk/{module}.js" for module in MODULES],
        "skip_reasons": SKIP_REASONS,
        "longest_note": LONGEST_NOTE,
        # An example made from a segment that the coder has to judge would give its label away.
        "in_this_round": set(queue.own(seat).filter(segment__in=examples).values_list("segment_id", flat=True)),
    }
    return render(request, "desk/desk.html", context)


@for_members(CODERS)
def next_items(request: Request, member: Member, round: int) -> HttpResponse:
    seat, owner = _seat(member, round), outbox_owner(request.user)
    if not queue.is_working(seat):
        return _json({"owner": owner, "stamp": "", "items": []})
    book, count = current_book(member.study), min(_number(request, "count", 1), MOST_ITEMS)
    if "before" in request.GET:
        assignments = queue.preceding(seat, _number(request, "before"), count)
    else:
        assignments = queue.following(seat, _number(request, "after"), count, "open" in request.GET)
    return _json({"owner": owner, "stamp": _stamp(member, book), "items": _items(member, seat, book, assignments)})


@for_members(CODERS)
def progress(request: Request, member: Member, round: int) -> HttpResponse:
    return _json(queue.progress(_seat(member, round)))


@for_members(CODERS)
def more_context(request: Request, member: Member, round: int, segment: int) -> HttpResponse:
    side = "earlier" if "earlier" in request.GET else "later"
    found = _own_segment(member, round, segment)
    return _json(items.further(member.study, found, side == "earlier", _number(request, side)))


@for_members(CODERS)
def session_strip(request: Request, member: Member, round: int, segment: int) -> HttpResponse:
    return _json(strip(member.study, _own_segment(member, round, segment).session))


@for_members(CODERS)
def own_answers(request: Request, member: Member, round: int) -> HttpResponse:
    seat, asked = _seat(member, round), request.GET.get("show", "")
    shown = asked if asked in history.FILTERS else "all"
    rows = history.answered(seat, shown)
    if "segment" in request.GET:
        rows, shown = rows.filter(segment=_number(request, "segment")), ""
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    context = {
        "round": seat.round,
        "working": queue.is_working(seat),
        "filters": [(name, title) for name, (title, _condition) in history.FILTERS.items()],
        "shown": shown,
        "page": page,
        "entries": history.entries(member.study, page),
    }
    return render(request, "desk/answers.html", context)


@for_members(CODERS)
@require_POST
def finish(request: Request, member: Member, round: int) -> HttpResponse:
    rounds.finish(_seat(member, round).round, member)
    return redirect("desk", member.study_id, round)


urlpatterns = [
    path("rounds/<int:round>/desk/", desk, name="desk"),
    path("rounds/<int:round>/desk/items/", next_items, name="desk-items"),
    path("rounds/<int:round>/desk/progress/", progress, name="desk-progress"),
    path("rounds/<int:round>/desk/answers/", own_answers, name="desk-answers"),
    path("rounds/<int:round>/desk/finish/", finish, name="desk-finish"),
    path("rounds/<int:round>/desk/<int:segment>/context/", more_context, name="desk-context"),
    path("rounds/<int:round>/desk/<int:segment>/strip/", session_strip, name="desk-strip"),
]
