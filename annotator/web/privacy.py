"""The audit trail, and the forms for redacting and erasing. Nothing happens before it is previewed and confirmed."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.coding.blindness import blind_since
from annotator.coding.models import Assignment
from annotator.corpus.models import Recording, Session, Utterance
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.forms import valid_data
from annotator.workflows.privacy import requests
from annotator.workflows.privacy.redacting import Redaction

SHOWN = 8


class RequestForm(forms.Form):
    what = forms.ChoiceField(choices=[(what, what) for what in ("name", "sessions", "speaker", "recordings")])
    name = forms.CharField(required=False, max_length=200)
    replacement = forms.CharField(required=False, max_length=40)
    session = forms.CharField(required=False, max_length=200)
    every = forms.BooleanField(required=False)


@for_members(LEADS)
def privacy(request: Request, member: Member) -> HttpResponse:
    context = {
        "sessions": Session.objects.live(member.study).values_list("name", flat=True)[:500],
        "backups": requests.backups_holding(member.study),
    }
    return render(request, "privacy/privacy.html", context)


@for_members(LEADS)
def audit_trail(request: Request, member: Member) -> HttpResponse:
    entries = member.study.audit_trail.select_related("member").order_by("-id")
    return render(request, "privacy/audit.html", {"page": Paginator(entries, 100).get_page(request.GET.get("page"))})


def _sessions(member: Member, data: dict[str, Any]) -> list[int]:
    """A blank never means all. Sessions of an import that was undone are found too."""
    sessions = Session.objects.filter(study=member.study)
    if not (data["every"] and data["what"] != "sessions"):
        sessions = sessions.filter(name=data["session"])
    if data["what"] == "speaker":
        sessions = sessions.filter(speakers__name=data["name"])
    if data["what"] == "recordings":
        sessions = sessions.filter(recording__isnull=False)
    if not (ids := list(sessions.values_list("id", flat=True).distinct())):
        raise Refusal(_("Nothing matches. Check the spelling of the session and the speaker."))
    return ids


def _preview(member: Member, data: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the job is told, and what the lead is shown."""
    if data["what"] == "name":
        redaction = Redaction(member.study, data["name"], data["replacement"])
        redaction.check_nobody_merges()
        hits = [changed.get("text") if row.model is Utterance else None for row, changed in redaction.hits()]
        if not hits:
            raise Refusal(_("This name occurs nowhere in the study."))
        params = {"name": data["name"], "replacement": data["replacement"]}
        return params, {"places": len(hits), "samples": list(filter(None, hits))[:SHOWN]}
    sessions = _sessions(member, data)
    spoken = Utterance.objects.filter(session__in=sessions)
    answered = Assignment.objects.filter(segment__session__in=sessions, answer__isnull=False)
    if data["what"] == "speaker":
        spoken, answered = spoken.filter(speaker__name=data["name"]), answered.filter(segment__speaker=data["name"])
    counts = {"sessions": len(sessions), "recordings": Recording.objects.filter(session__in=sessions).count()}
    return {"sessions": sessions, "name": data["name"]}, counts | {
        "utterances": spoken.count(),
        "answers": answered.count(),
    }


@for_members(LEADS)
@require_POST
def erase(request: Request, member: Member) -> HttpResponse:
    if blind_since(member):  # the counts would tell of other coders' answers and notes
        raise Refusal(_("Finish your part in the open round first, or close it."))
    data = valid_data(form := RequestForm(request.POST))
    params, preview = _preview(member, data)
    if request.POST.get("confirmation", "").strip() == member.study.name:
        return redirect("job", member.study_id, requests.start(member, data["what"], **params).pk)
    context = {"form": form, "asked": data, "preview": preview, "mistyped": "confirmation" in request.POST}
    return render(request, "privacy/confirm.html", context)


urlpatterns = [
    path("privacy/", privacy, name="privacy"),
    path("privacy/erase/", erase, name="erase"),
    path("privacy/audit/", audit_trail, name="audit"),
]
