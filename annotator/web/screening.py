"""A screening study's analysis: how its groups differ, and how well classifiers tell them apart."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.errors import Refusal
from annotator.screening import data, placeholders, results, tables
from annotator.screening.models import Item, Participant
from annotator.screening.results import Figures, Screening
from annotator.studies.access import LEADS, READERS
from annotator.studies.models import Member
from annotator.web import downloads, screening_charts, screening_import, screening_people
from annotator.web.access import Request, for_members
from annotator.web.forms import posted
from annotator.web.middleware import back

TABLES: dict[str, Callable[[Figures], Iterable[Figures]]] = {
    "classifiers": partial(tables.classifier_records, with_headline=True),
    "groups": tables.group_records,
    "histograms": tables.histogram_records,
}
CHARTS = {"histogram": screening_charts.histogram, "items": screening_charts.items, "f1": screening_charts.classifiers}


@for_members(READERS)
def screening(request: Request, member: Member) -> HttpResponse:
    study, found = member.study, results.newest_result(member)
    context: dict[str, Any] = {
        "member": member,
        "found": found,
        "job": results.latest_job(study),
        "has_data": Participant.objects.live(study).exists(),
    }
    if member.is_lead:
        context |= {"outcomes": sorted(data.outcome_counts(study)), "target": data.target_of(study)}
    if found:
        stimuli = dict(Item.objects.filter(study=study).values_list("name", "stimulus"))
        context |= {
            "figures": found.figures,
            "verdict": tables.verdict(found.figures),
            "repeated": tables.repeated(found.figures),
            "untested": tables.why_untested(found.figures),
            "terms": tables.TERMS[found.figures["terms"]],
            "chosen": [tables.model_name(one) for one in (found.figures["headline"] or {}).get("chosen", [])],
            "sections": [_section(found, key, stimuli) for key in tables.EMBEDDINGS if key in found.figures["groups"]],
        }
    return render(request, "screening/screening.html", context)


def _section(found: Screening, embedding: str, stimuli: dict[str, str]) -> Figures:
    groups = found.figures["groups"][embedding]
    classifiers = [
        row
        | {
            "name": tables.CLASSIFIERS[row["classifier"]],
            "why": tables.REASONS.get(row["reason"]),
            "setting": row["paper"] and tables.setting(row["paper"]["chosen"][0]),
        }
        for row in found.figures["classifiers"]
        if row["embedding"] == embedding
    ]
    items = zip(found.figures["items"], groups["items"], strict=True)
    return {
        "key": embedding,
        "name": tables.EMBEDDINGS[embedding],
        "classifiers": classifiers,
        "overall": groups["overall"],
        "items": [compared | {"name": name, "stimulus": stimuli.get(name, "")} for name, compared in items],
        "histogram": screening_charts.histogram(found, embedding),
        "chart": screening_charts.items(found, embedding),
    }


@for_members(LEADS)
@require_POST
def run(request: Request, member: Member) -> HttpResponse:
    if not Participant.objects.live(member.study).exists():
        raise Refusal(_("There are no responses to analyse."))
    if (target := request.POST.get("target")) and target != data.target_of(member.study):
        data.choose_target(member.study, target)
    results.start(member)
    return redirect(back(request))


class MissingForm(forms.Form):
    text = forms.CharField(label=gettext_lazy("Another text that means “missing”"), required=False)


@for_members(LEADS)
def missing(request: Request, member: Member) -> HttpResponse:
    study, form = member.study, MissingForm(posted(request))
    given = data.load(study)
    asked = placeholders.questions(study, given)
    answers = placeholders.answers(asked, request.POST)
    if form.is_valid() and (text := form.cleaned_data["text"]):
        if placeholders.key(text) in placeholders.keys_in(given):
            answers[placeholders.key(text)] = True
        else:
            form.add_error("text", _("No response has this text."))
    if form.is_valid():
        placeholders.decide(study, answers)
        if given.said:
            results.start(member)
        return redirect("screening", study.pk)
    asked = [each._replace(missing=answers.get(each.key, each.missing)) for each in asked]
    return render(request, "screening/missing.html", {"member": member, "form": form, "questions": asked})


@for_members(READERS)
def download(request: Request, member: Member) -> HttpResponseBase:
    found, asked = results.newest_result(member), request.GET
    if found is None:
        raise Http404
    chart, embedding, table = (asked.get(name, "") for name in ("figure", "embedding", "table"))
    if chart in CHARTS and embedding in found.figures["groups"] and (chart != "f1" or found.figures["classifiers"]):
        return downloads.file(
            f"{member.study} {chart} {embedding}.svg", CHARTS[chart](found, embedding), "image/svg+xml"
        )
    if table not in TABLES or not (records := list(TABLES[table](found.figures))):
        raise Http404
    rows = [[*record.values(), found.cases, found.others] for record in records]
    header = [*records[0], "cases_outcome", "others_outcome"]
    return downloads.table(f"{member.study} {table}", asked.get("format", ""), header, rows)


urlpatterns = [
    path("screening/", screening, name="screening"),
    path("screening/run/", run, name="screening-run"),
    path("screening/missing/", missing, name="screening-missing"),
    path("screening/download/", download, name="screening-download"),
    *screening_import.urlpatterns,
    *screening_people.urlpatterns,
]
