"""Dropping a table of responses, seeing how it was understood, and adding it."""

from itertools import islice
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.coding.blindness import blind_since
from annotator.corpus.models import Session
from annotator.errors import Refusal
from annotator.formats import responses
from annotator.screening import data, importing, placeholders
from annotator.screening.importing import Plan
from annotator.screening.models import Draft
from annotator.studies.access import LEADS
from annotator.studies.languages import language_code, language_name
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import CommaList, posted, refusals_into

SHOWN = 5
NO_COLUMN = "\t"  # which no header is, since cells are stripped
ROLES = {
    "participant": _("Participant"),
    "item": _("Item"),
    "stimulus": _("Stimulus"),
    "response": _("Response"),
    "outcome": _("Outcome"),
}
LAYOUTS = {
    "long": _("Read as a long table, with a row per response."),
    "wide": _("Read as a wide table, with a row per participant."),
    "by-item": _("Read as a wide table, with a row per item and a column per participant."),
    "outcomes": _("Read as a list of outcomes, without responses."),
}


class FileForm(forms.Form):
    file = forms.FileField(label=_("Table of responses or outcomes"), help_text=_("Excel, CSV, TSV or JSON."))


class ChoicesForm(forms.Form):
    missing = CommaList(label=_("Cells that mean “missing”"), required=False, max_length=200)
    language = forms.CharField(
        label=_("Language of the responses"),
        required=False,
        max_length=40,
        help_text=_("Optional, for dealing them to coders."),
    )
    target = forms.CharField(required=False)

    def __init__(self, draft: Draft, sent: QueryDict | None) -> None:
        choices, spoken = draft.choices, Session.objects.live(draft.study).languages()
        code = choices.get("language", spoken[0] if len(spoken) == 1 else "")
        initial = {role: name or NO_COLUMN for role, name in choices.get("columns", {}).items()}
        initial |= {
            "missing": choices.get("missing", list(responses.MISSING)),
            "language": code and language_name(code),
        }
        super().__init__(sent, initial=initial)
        headers = [(name, name[:60]) for name in draft.table["header"]]
        for role, label in ROLES.items():
            offered = [("", _("By its name")), (NO_COLUMN, _("No column")), *headers]
            self.fields[role] = forms.ChoiceField(label=label, choices=offered, required=False)

    def clean_language(self) -> str:
        if (code := language_code(self.cleaned_data["language"])) is None:
            raise forms.ValidationError(_("Give a language's name or code, such as Korean or ko."))
        return code

    def roles(self) -> list[forms.BoundField]:
        return [self[role] for role in ROLES]

    def choices(self) -> dict[str, Any]:
        given = self.cleaned_data
        columns = {role: given[role].strip(NO_COLUMN) for role in ROLES if given[role]}
        return {"columns": columns} | {name: given[name] for name in ("missing", "language", "target")}


@for_members(LEADS)
def import_page(request: Request, member: Member) -> HttpResponse:
    if draft := Draft.objects.filter(study=member.study).select_related("job", "study").first():
        if draft.job and draft.job.pending:
            return redirect("job", member.study_id, draft.job.pk)
        if not request.FILES:
            return _preview(request, member, draft)
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_into(form):
            file = form.cleaned_data["file"]
            importing.check_size(file.size)
            importing.begin(member.study, file.name, file.read())
            return redirect("screening-import", member.study_id)
    return render(request, "screening/import.html", {"member": member, "form": form})


def _preview(request: Request, member: Member, draft: Draft) -> HttpResponse:
    # A form that was drawn for an earlier table says nothing about this one.
    form = ChoicesForm(draft, request.POST if request.POST.get("draft") == str(draft.pk) else None)
    before, context = draft.choices, {"member": member, "draft": draft, "form": form, "blind": blind_since(member)}
    if form.is_valid():
        draft.choices = form.choices()
        Draft.objects.filter(pk=draft.pk).update(choices=draft.choices)
    try:
        plan = importing.plan(draft)
    except Refusal as refusal:
        return render(request, "screening/preview.html", context | {"problem": str(refusal)})
    defaults = {"columns": {}, "missing": list(responses.MISSING)}
    seen = all(before.get(name, value) == draft.choices.get(name) for name, value in defaults.items())
    asked = placeholders.questions(draft.study, plan.understood.responses)
    answers = placeholders.answers(asked, request.POST)
    context["questions"] = asked = [each._replace(missing=answers.get(each.key, each.missing)) for each in asked]
    ready = seen and plan.changes_something and all(each.missing is not None for each in asked)
    if form.is_valid() and "add" in request.POST and ready:
        Draft.objects.filter(pk=draft.pk).update(choices=draft.choices | {"placeholders": answers})
        return redirect("job", member.study_id, importing.confirm(member, draft).pk)
    context["look_again"] = "add" in request.POST and form.is_valid() and not seen
    return render(request, "screening/preview.html", context | _understood(draft, plan))


def _understood(draft: Draft, plan: Plan) -> dict[str, Any]:
    given, target = plan.understood.responses, draft.choices.get("target")
    rows = (
        (name, item, given.stimuli[item], text, given.outcomes.get(name, ""))
        for name, said in given.said.items()
        for item, text in islice(said.items(), 2)
    )
    return {
        "plan": plan,
        "layout": LAYOUTS[plan.understood.layout],
        "roles": [(ROLES[role], plan.understood.roles[role]) for role in ROLES if role in plan.understood.roles],
        "rows": list(islice(rows, SHOWN)),
        "items": given.stimuli.items(),
        "missing": sum(len(given.stimuli) - len(said) for said in given.said.values() if said),
        "unscored": sum(name not in given.outcomes for name in plan.new),
        "outcomes": sorted(plan.counts.items()),
        "target": target if target in plan.counts else data.target_of(draft.study, plan.counts),
    }


@for_members(LEADS)
@require_POST
def discard(request: Request, member: Member) -> HttpResponse:
    importing.discard(member.study)
    return redirect("screening-import", member.study_id)


@for_members(LEADS)
def template(request: Request, member: Member) -> HttpResponseBase:
    return downloads.table("responses", "csv", responses.ROLES, [])


urlpatterns = [
    path("screening/import/", import_page, name="screening-import"),
    path("screening/import/discard/", discard, name="screening-discard"),
    path("screening/import/template/", template, name="screening-template"),
]
