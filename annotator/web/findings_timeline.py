"""The list of sessions, and a session's timeline with one moment opened."""

from collections import Counter
from collections.abc import Iterator

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from annotator.coding.blindness import blind_since, hidden_segments
from annotator.coding.labels import counted_answers
from annotator.coding.models import Answer
from annotator.corpus import timeline
from annotator.corpus.models import Segment, Session
from annotator.detectors.models import Acceptance
from annotator.findings.lanes import Lanes, lanes, segment_ids
from annotator.formats.spreadsheet import Cell
from annotator.studies.access import READERS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.findings_lanes import timeline_chart
from annotator.web.forms import number_in

SESSIONS_PER_PAGE = 50
SIZES, USUAL_SIZE = (25, 150, 600), 150  # segments in one figure


@for_members(READERS)
def sessions(request: Request, member: Member) -> HttpResponse:
    found, words = Session.objects.live(member.study).order_by("id"), request.GET.get("words", "")
    if words := words.replace("\0", "").strip():
        found = found.filter(Q(name__icontains=words) | Q(group__icontains=words))
    page = Paginator(found, SESSIONS_PER_PAGE).get_page(request.GET.get("page"))
    segments = Segment.objects.filter(session__in=list(page), retired=False, batch__published=True)
    sizes = dict(segments.values_list("session_id").annotate(Count("id")))
    answers = counted_answers(member.study).filter(segment__in=segments, answer__state=Answer.State.CODED)
    answered, hidden = (
        answers.values_list("segment", "segment__session"),
        hidden_segments(member),
    )
    coded = Counter(session for segment, session in set(answered) if segment not in hidden)
    rows = [(session, sizes.get(session.pk, 0), coded[session.pk]) for session in page]
    return render(request, "findings/sessions.html", {"member": member, "page": page, "rows": rows, "words": words})


@for_members(READERS)
@gzip_page
def session_timeline(request: Request, member: Member, session: int) -> HttpResponseBase:
    found = get_object_or_404(Session.objects.live(member.study).select_related("recording"), pk=session)
    ids, context = segment_ids(member, found), {"member": member, "session": found}
    if not ids:
        return render(request, "findings/timeline.html", context)
    size = asked if (asked := number_in(request, "size")) in SIZES else USUAL_SIZE
    place = ids.index(wanted) if (wanted := number_in(request, "segment")) in ids else 0
    start, title = place - place % size, _("Timeline of %(session)s") % {"session": found.name}
    if (extension := request.GET.get("format")) and extension != "svg":
        whole = lanes(member, found, ids, 0, len(ids))
        header = ["id", "start", "end", "speaker", *(f"{code.name}_state" for code in whole.book.codes)]
        return downloads.table(title, extension, header, _rows(whole))
    drawn = lanes(member, found, ids, start, start + size)
    if extension:
        return downloads.file(f"{title}.svg", timeline_chart(title, drawn), "image/svg+xml")
    moment = drawn.moments[place - start]
    moment.segment.session = found

    def at(index: int) -> int | None:
        return ids[index] if 0 <= index < len(ids) else None

    shown = {
        "chart": timeline_chart(title, drawn, ids[place]),
        "timed": drawn.timed,
        "size": size,
        "sizes": SIZES if len(ids) > SIZES[0] else (),
        "stretch": {"first": start + 1, "last": start + len(drawn.moments), "total": len(ids)},
        "steps": {"back": at(place - 1), "on": at(place + 1), "earlier": at(start - 1), "later": at(start + size)},
        "segment": moment.segment,
        "around": timeline.around(member.study, moment.segment, 3, 3),
        "codes": list(zip(drawn.book.codes, moment.states(), moment.labels, strict=True)),
        "blind": blind_since(member),
        "could_predict": any("unknown" in each.states() for each in drawn.moments)
        and not Acceptance.objects.filter(run__study=member.study).exists(),
    }
    return render(request, "findings/timeline.html", context | shown)


def _rows(whole: Lanes) -> Iterator[list[Cell]]:
    for moment in whole.moments:
        segment = moment.segment
        yield [segment.source_id, segment.start, segment.end, segment.speaker, *moment.states()]


urlpatterns = [
    path("findings/timelines/", sessions, name="findings-sessions"),
    path("findings/timelines/<int:session>/", session_timeline, name="findings-timeline"),
]
