"""The page on which a session's speech and log are put on one clock."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.corpus import anchors, segments
from annotator.corpus.clock import Clock
from annotator.corpus.cutting import cut
from annotator.corpus.material import load
from annotator.corpus.models import UNALIGNED, Alignment, Event, Segmenting, Session
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.confirming import accepted, confirming
from annotator.web.moments import MomentField, written
from annotator.web.tracks import tracks
from annotator.workflows.resegmenting import Impact, changing

MOST_CHOICES = 1000
CLOSE = 15  # seconds on each side in the close view
HOPELESS = (Alignment.NO_LOG, Alignment.UNTIMED, Alignment.NO_SECONDS)  # no anchor helps these


class AnchorForm(forms.Form):
    event = forms.IntegerField(error_messages={"required": gettext_lazy("Choose an event, and its moment.")})
    moment = MomentField(error_messages={"required": gettext_lazy("Give the moment at which this event occurs.")})
    alone = forms.BooleanField(required=False)


def _session(member: Member, session: int) -> Session:
    return get_object_or_404(Session.objects.live(member.study), pk=session)


def _anchor(session: Session, sent: QueryDict) -> tuple[Event, float, bool]:
    form = AnchorForm(sent)
    if not form.is_valid():
        raise Refusal(str(next(iter(form.errors.values()))[0]))
    event = get_object_or_404(anchors.log_of(session), pk=form.cleaned_data["event"])
    return event, form.cleaned_data["moment"], form.cleaned_data["alone"]


@for_members(LEADS)
@confirming
def sync(request: Request, member: Member, session: int) -> HttpResponse:
    found = _session(member, session)
    if request.method == "POST":
        with changing(found, accepted(request)):
            anchors.set_anchor(found, *_anchor(found, request.POST))
        messages.success(request, _("The anchor is saved, and the segments follow it."))
        return redirect("sync", member.study_id, found.pk)
    context = {
        "session": found,
        "hopeless": found.alignment in HOPELESS,
        "anchors": [(anchor, written(anchor.moment), drift) for anchor, drift in anchors.with_drift(found)],
        "nudges": [("-1", -1.0), ("-0.1", -0.1), ("0.1", 0.1), ("1", 1.0)],
    }
    context |= _choices(found, request.GET.get("q", "").replace("\0", ""))
    return render(request, "data/sync_choices.html" if request.htmx else "data/sync.html", context)


def _choices(session: Session, words: str) -> dict[str, Any]:
    log, clock = anchors.log_of(session), Clock(session.clock)
    speech = session.utterances.exclude(start=None).order_by("position").filter(text__icontains=words)
    fields = ("source_id", "raw_time", "action", "input", "feedback")
    events = log.filter(Q.create([(f"{name}__icontains", words) for name in fields], Q.OR)).defer("extra")
    shown = [(event, written(clock.moment(event.time)) if clock else "") for event in events[:MOST_CHOICES]]
    said = [(written(start or 0), text) for start, text in speech.values_list("start", "text")[:MOST_CHOICES]]
    return {"events": shown, "utterances": said, "cut_short": MOST_CHOICES in (len(shown), len(said))}


@for_members(LEADS)
def preview(request: Request, member: Member, session: int) -> HttpResponse:
    """The tracks and segments as they are, or as the anchor in the form would make them."""
    found, segmenting = _session(member, session), Segmenting.of(member.study)
    [material] = load([found], segmenting)
    event, moment, problem = None, None, ""
    try:
        event, moment, alone = _anchor(found, request.GET)
        material.anchors = anchors.pairs_with(found, event, moment, alone)
    except Refusal as refusal:
        event, moment, problem = None, None, str(refusal)
    result, speech = cut(material, segmenting), material.speech or (0, 0)
    # An unaligned log is drawn too, from the recording's start unless it has an anchor.
    clock = result.clock or Clock(material.anchors or [(done.time, 0) for done in material.events[:1]])
    moments = [clock.moment(done.time) for done in material.events]
    context: dict[str, Any] = {
        "session": found,
        "problem": problem,
        "unaligned": result.alignment.label if result.alignment in UNALIGNED else "",
        "whole": tracks(result, moments, (min(speech[0], 0), speech[1] or max(moments, default=0)), moment),
    }
    if event and moment is not None:
        [change] = segments.compare([result])
        new = {position for position, _piece in change.new} | {
            place for row, place, _piece in change.kept if row.retired
        }
        near = [
            (piece, position in new)
            for position, piece in enumerate(result.pieces)
            if piece.start is not None
            and piece.start <= moment + CLOSE
            and (piece.end or piece.start) >= moment - CLOSE
        ]
        close = tracks(result, moments, (moment - CLOSE, moment + CLOSE), moment)
        context |= {"event": event, "close": close, "near": near, "impact": Impact().add([change])}
    return render(request, "data/sync_preview.html", context)


@for_members(LEADS)
def proposal(request: Request, member: Member, session: int) -> HttpResponse:
    found = _session(member, session)
    context: dict[str, Any] = {"session": found}
    try:
        suggestion = anchors.suggest(found)
    except Refusal as refusal:
        suggestion, context["reason"] = None, str(refusal)
    if suggestion:
        context |= {"suggestion": suggestion, "moment": written(suggestion.moment)}
        if clock := Clock(found.clock):
            context["distance"] = abs(suggestion.moment - clock.moment(suggestion.event.time))
    return render(request, "data/sync_proposal.html", context)


@for_members(LEADS)
@require_POST
@confirming
def remove_anchor(request: Request, member: Member, session: int) -> HttpResponse:
    found = _session(member, session)
    with changing(found, accepted(request)):
        for anchor in found.anchors.all():
            if str(anchor.pk) == request.POST.get("anchor"):
                anchor.delete()
    return redirect("sync", member.study_id, found.pk)


urlpatterns = [
    path("data/sessions/<int:session>/sync/", sync, name="sync"),
    path("data/sessions/<int:session>/sync/preview/", preview, name="sync-preview"),
    path("data/sessions/<int:session>/sync/proposal/", proposal, name="sync-proposal"),
    path("data/sessions/<int:session>/sync/remove/", remove_anchor, name="remove-anchor"),
]
