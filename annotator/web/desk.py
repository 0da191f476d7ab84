"""The coding desk, what it loads as the coder moves on, and the list of one's own answers."""

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from annotator.codebooks.book import book_in_use, current_book
from annotator.coding import rounds
from annotator.coding.blindness import book_for
from annotator.coding.desk import history, items
from annotator.coding.desk.queue import Queue
from annotator.coding.desk.strip import strip
from annotator.coding.models import Assignment, Round, Seat
from annotator.corpus.models import Segment
from annotator.studies.access import CODERS
from annotator.studies.models import Member
from annotator.templatetags.desk import outbox_owner
from annotator.web.access import Request, for_members
from annotator.web.desk_replies import MOST_ITEMS, as_json, loaded
from annotator.web.desk_saving import LONGEST_NOTE

FIRST_ITEMS = 3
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


def _is_working(seat: Seat) -> bool:
    return seat.round.is_open and not seat.finished


def _own_segment(member: Member, number: int, segment: int) -> Segment:
    rows = Assignment.objects.select_related("segment__session")
    return get_object_or_404(rows, member=member, round__number=number, segment=segment).segment


def _number(request: Request, name: str, default: int = 0) -> int:
    text = request.GET.get(name, str(default))
    if not text.isdecimal() or len(text) > 15:
        raise BadRequest
    return int(text)


@for_members(CODERS)
@gzip_page
def desk(request: Request, member: Member, round: int) -> HttpResponse:
    found = get_object_or_404(Round.objects.live(member.study), number=round)
    seat, queue = found.seats.filter(member=member).first(), Queue(member, found)
    if seat is None or not _is_working(seat):
        return render(request, "desk/done.html", {"round": found, "seat": seat, "progress": queue.progress()})
    book, first = book_in_use(member.study), queue.following(0, FIRST_ITEMS)
    boot = loaded(queue, book, first) | {
        "chosen": loaded(queue, book, queue.having(_number(request, "segment")))["items"],
        "address": request.path,
        "owner": outbox_owner(request.user),
        "round": found.pk,
        "practice": queue.is_practice,
        "version": book.number,
        "progress": queue.progress(),
        "pace": queue.pace(first[0].position) if first else [],
    }
    context = {
        "round": found,
        "book": book_for(member, book),
        "boot": boot,
        "modules": [f"desk/{module}.js" for module in MODULES],
        "skip_reasons": SKIP_REASONS,
        "longest_note": LONGEST_NOTE,
    }
    return render(request, "desk/desk.html", context)


@for_members(CODERS)
@gzip_page  # neighbouring segments share most of their lines
def next_items(request: Request, member: Member, round: int) -> HttpResponse:
    seat, owner = _seat(member, round), outbox_owner(request.user)
    if not _is_working(seat):
        return as_json({"owner": owner, "stamp": "", "items": []})
    queue, count = Queue(member, seat.round), min(_number(request, "count", 1), MOST_ITEMS)
    if "before" in request.GET:
        assignments = queue.preceding(_number(request, "before"), count)
    else:
        assignments = queue.following(_number(request, "after"), count, "open" in request.GET)
    return as_json(loaded(queue, current_book(member.study), assignments) | {"owner": owner})


@for_members(CODERS)
def progress(request: Request, member: Member, round: int) -> HttpResponse:
    return as_json(Queue(member, _seat(member, round).round).progress())


@for_members(CODERS)
def more_context(request: Request, member: Member, round: int, segment: int) -> HttpResponse:
    side = "earlier" if "earlier" in request.GET else "later"
    found = _own_segment(member, round, segment)
    return as_json(items.further(member.study, found, side == "earlier", _number(request, side)))


@for_members(CODERS)
def session_strip(request: Request, member: Member, round: int, segment: int) -> HttpResponse:
    return as_json(strip(member.study, _own_segment(member, round, segment).session))


@for_members(CODERS)
def own_answers(request: Request, member: Member, round: int) -> HttpResponse:
    seat, asked = _seat(member, round), request.GET.get("show", "")
    shown = asked if asked in history.FILTERS else "all"
    rows = history.answered(Queue(member, seat.round), shown)
    if "segment" in request.GET:
        rows, shown = rows.filter(segment=_number(request, "segment")), ""
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    context = {
        "round": seat.round,
        "working": _is_working(seat),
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
