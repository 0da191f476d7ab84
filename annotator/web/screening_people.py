"""Participants with their outcomes, scores and profiles. For leads alone, and not while they code."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotator.formats.responses import MAX_NAME
from annotator.screening import data, placeholders, results, tables
from annotator.screening.models import Item, Participant
from annotator.studies import audit
from annotator.studies.access import LEADS
from annotator.studies.models import Act, Member
from annotator.web import downloads, screening_charts
from annotator.web.access import Request, for_members
from annotator.web.forms import posted

PER_PAGE = 100


class OutcomeForm(forms.Form):
    outcome = forms.CharField(
        label=_("Known outcome"),
        required=False,
        max_length=MAX_NAME,
        widget=forms.TextInput(attrs={"list": "outcomes", "autocomplete": "off"}),
    )


def _summed_up(person: dict[str, Any]) -> dict[str, Any]:
    means = [tables.mean(person.get(embedding, [])) for embedding in tables.EMBEDDINGS]
    answered, items = tables.answered(person), len(person.get("tfidf", []))
    summary = {"answered": answered, "few": 2 * (answered or 0) < items, "known": bool(person["outcome"])}
    return {"score": None, **person, **summary, "means": means}


@for_members(LEADS)
def participants(request: Request, member: Member) -> HttpResponse:
    """Those without an outcome come first, by score."""
    people = results.people(member)
    people.sort(key=lambda person: (bool(person["outcome"]), -(person.get("score") or 0)))
    page = Paginator(people, PER_PAGE).get_page(request.GET.get("page"))
    found = results.newest_result(member)
    context = {
        "member": member,
        "page": page,
        "people": [_summed_up(person) for person in page],
        "found": found,
        "job": results.latest_job(member.study),
        "verdict": found and tables.verdict(found.figures),
        "untested": found and tables.why_untested(found.figures),
        "model": found and found.figures["model"] and tables.model_name(found.figures["model"]),
        "embeddings": tables.EMBEDDINGS.values(),
    }
    return render(request, "screening/participants.html", context)


@for_members(LEADS)
def participant_page(request: Request, member: Member, participant: int) -> HttpResponse:
    row = get_object_or_404(Participant.objects.live(member.study), pk=participant)
    person = next(each for each in results.people(member) if each["id"] == row.pk)
    form = OutcomeForm(posted(request), initial={"outcome": row.outcome})
    if form.is_valid():
        if form.has_changed():
            data.set_outcome(row, form.cleaned_data["outcome"])
            results.start(member)
            messages.success(request, _("The outcome is saved."))
        return redirect("screening-participant", member.study_id, row.pk)
    found, charts, values = results.newest_result(member), [], {}
    if found and "tfidf" in person:
        charts = [(e, name, screening_charts.items(found, e, person)) for e, name in tables.EMBEDDINGS.items()]
        values = dict(
            zip(found.figures["items"], zip(*(person[e] for e in tables.EMBEDDINGS), strict=True), strict=True)
        )
    if "figure" in request.GET:
        drawn = next((chart for embedding, _name, chart in charts if embedding == request.GET["figure"]), None)
        if drawn is None:
            raise Http404
        return downloads.file(f"{person['name']} {request.GET['figure']}.svg", drawn, "image/svg+xml")
    said = placeholders.counted(member.study, data.load(member.study, row)).said[person["name"]]
    items = Item.objects.filter(study=member.study)
    context = {
        "member": member,
        "person": _summed_up(person),
        "found": found,
        "job": results.latest_job(member.study),
        "form": form,
        "outcomes": sorted(data.outcome_counts(member.study)),
        "charts": charts,
        "embeddings": tables.EMBEDDINGS.values(),
        "rows": [(item, said.get(item.name), values.get(item.name, (None, None))) for item in items],
    }
    return render(request, "screening/participant.html", context)


@for_members(LEADS)
def download(request: Request, member: Member) -> HttpResponseBase:
    people, found = results.people(member), results.newest_result(member)
    if not (found and people):
        raise Http404
    records = list(tables.participant_records(found.figures, people))
    audit.record(member.study, Act.EXPORT, "screening participants")
    rows = [list(record.values()) for record in records]
    return downloads.table(f"{member.study} participants", request.GET.get("format", ""), list(records[0]), rows)


urlpatterns = [
    path("screening/participants/", participants, name="screening-participants"),
    path("screening/participants/download/", download, name="screening-scores"),
    path("screening/participants/<int:participant>/", participant_page, name="screening-participant"),
]
