"""One segment with all its answers: on its own, or as a step of a round's discussion."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.codebooks.book import Book, current_book
from annotator.coding import resolving
from annotator.coding.blindness import hidden_assignments
from annotator.coding.labels import Labels
from annotator.coding.models import Answer, Resolution, Round
from annotator.corpus import timeline
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.reliability import discussion
from annotator.studies.access import CODERS, LEADS
from annotator.studies.models import Member
from annotator.summaries.models import Summary
from annotator.web.access import Request, for_members
from annotator.web.forms import number_in, valid_data
from annotator.web.segments import summary


def _segment(member: Member, segment: int) -> Segment:
    """A coder reaches only what a closed round of theirs left to discuss."""
    segments = Segment.objects.filter(study=member.study, batch__published=True).select_related("session", "study")
    if not member.is_lead:
        own = {"assignments__round__seats__member": member, "assignments__round__state": Round.State.CLOSED}
        segments = segments.filter(**own).distinct()
    return get_object_or_404(segments, pk=segment)


def _with_codes(given: Answer | Resolution) -> dict[str, Any]:
    return {"given": given, "codes": [code for code in Book(given.version).codes if code.id in given.codes]}


def _about(member: Member, segment: Segment) -> dict[str, Any]:
    context = {"member": member, "segment": segment, "around": timeline.around(member.study, segment, 6, 5)}
    context["summary"] = Summary.objects.for_coders().filter(segment=segment).first()
    if hidden_assignments(member).filter(segment=segment).exists():
        return context | {"hidden": True}
    saved = list(resolving.revisions(segment))
    counting = {answer.pk for answer in saved if answer.assignment.answer_id == answer.pk}
    labels = Labels(member.study, [segment.pk])
    rulings = segment.resolutions.select_related("member", "version").order_by("-id")
    basis = resolving.ruling_basis(segment)
    return context | {
        "answers": [_with_codes(answer) for answer in saved if answer.pk in counting or answer.conflict],
        "history": [_with_codes(answer) for answer in saved if answer.pk not in counting and not answer.conflict],
        "rulings": [_with_codes(ruling) for ruling in rulings],
        "comments": segment.comments.select_related("member"),
        "label": summary(labels, labels[segment.pk]),
        "basis": basis,
        "choices": member.is_lead and _choices(labels.book, segment, basis, rulings.first()),
        "book": labels.book,
    }


def _choices(book: Book, segment: Segment, basis: list[Answer], ruling: Resolution | None) -> list[dict[str, Any]]:
    """The ruling form starts from the last ruling, or else from what the coders agree on."""
    asked, groups = resolving.in_question(book, segment, basis), []
    for dimension in book.dimensions:
        options = []
        for code in dimension.codes:
            values = [(answer, code.value_in(answer.codes, answer.covers, answer.version.number)) for answer in basis]
            said = {value for _answer, value in values} - {None}
            ruled = ruling and code.value_in(ruling.codes, ruling.covers, ruling.version.number)
            by = [answer.assignment.member.name for answer, value in values if value]
            if code in asked:
                checked = said == {1} if ruled is None else bool(ruled)
                options.append({"code": code, "by": by, "disputed": len(said) > 1, "checked": checked})
        groups += [{"dimension": dimension, "options": options}] if options else []
    return groups


@for_members(LEADS)
def segment_page(request: Request, member: Member, segment: int) -> HttpResponse:
    return render(request, "segments/segment.html", _about(member, _segment(member, segment)))


@for_members(CODERS)
def queue_page(request: Request, member: Member, round: int) -> HttpResponse:
    rounds = Round.objects.live(member.study)
    shown = get_object_or_404(rounds if member.is_lead else rounds.filter(seats__member=member), number=round)
    if shown.is_open:
        raise Refusal(_("The discussion begins when the round has closed."))
    queue, settled = discussion.queue(member, shown, number_in(request, "code")), discussion.settled(shown)
    waiting = [segment for segment in queue if segment not in settled]
    after = number_in(request, "after") or 0
    at = number_in(request, "at") or next((segment for segment in waiting if segment > after), waiting and waiting[0])
    context = {"member": member, "round": shown, "queue": queue, "waiting": len(waiting)}
    if at not in queue:
        return render(request, "segments/discussed.html", context)
    place = queue.index(at)
    context |= {
        "place": place + 1,
        "previous": queue[place - 1] if place else None,
        "next": queue[place + 1 : place + 2],
    }
    return render(request, "segments/segment.html", context | _about(member, _segment(member, queue[place])))


class Numbers(forms.TypedMultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return True


class RulingForm(forms.Form):
    seen = Numbers(coerce=int, required=False)
    version = forms.IntegerField()
    reason = forms.CharField(required=False, max_length=5000)
    example = forms.RegexField(r"^-?\d{1,17}$", required=False)  # a code's id; negative for a counter-example
    then = forms.CharField(required=False)


@for_members(LEADS)
@require_POST
def resolve(request: Request, member: Member, segment: int) -> HttpResponse:
    ruled, data, book = _segment(member, segment), valid_data(RulingForm(request.POST)), current_book(member.study)
    if data["version"] != book.number:
        raise Refusal(_("The codebook has changed since this page was opened. Look at it again before you rule."))
    ticked = {value for dimension in book.dimensions for value in request.POST.getlist(f"codes-{dimension.id}")}
    codes = [code.id for code in book.codes if str(code.id) in ticked]
    resolving.resolve(member, ruled, codes, data["reason"], data["seen"])
    if data["example"]:
        code = get_object_or_404(member.study.codes, pk=abs(int(data["example"])))
        resolving.use_as_example(ruled, code, counter=data["example"].startswith("-"))
        messages.success(request, _("The segment is now in the codebook."))
    local = url_has_allowed_host_and_scheme(data["then"], None) and data["then"].startswith("/")
    return redirect(data["then"] if local else reverse("segment", args=[member.study_id, segment]))


@for_members(CODERS)
@require_POST
def comment(request: Request, member: Member, segment: int) -> HttpResponse:
    class Form(forms.Form):
        text = forms.CharField(max_length=5000)

    discussed = _segment(member, segment)
    resolving.comment(member, discussed, **valid_data(Form(request.POST)))
    return render(request, "segments/remarks.html", _about(member, discussed))


urlpatterns = [
    path("segments/<int:segment>/", segment_page, name="segment"),
    path("segments/<int:segment>/resolve/", resolve, name="resolve"),
    path("segments/<int:segment>/comments/", comment, name="comment"),
    path("rounds/<int:round>/discussion/", queue_page, name="discussion"),
]
