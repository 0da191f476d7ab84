"""The lead's queues: the next active round, likely cases of a code, and doubtful labels."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.codebooks.book import current_book
from annotator.corpus.models import Segment
from annotator.detectors import active, scores
from annotator.detectors.doubts import doubts
from annotator.studies.access import LEADS
from annotator.studies.models import Member, Study
from annotator.studies.team import coders_of
from annotator.web.access import Request, for_members
from annotator.web.forms import refusals_into

PAGE = 50


def _code_field(study: Study, label: str, wording: str, everything: str) -> forms.TypedChoiceField:
    choices = [("", everything), *((code.id, wording % {"code": code.label}) for code in current_book(study).codes)]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int, empty_value=None, required=False)


class RoundForm(forms.Form):
    size = forms.IntegerField(label=gettext_lazy("Segments"), min_value=1, max_value=active.LARGEST)
    run = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    after = forms.IntegerField(required=False)

    def __init__(self, study: Study, data: Any) -> None:
        if "chosen" not in data:  # one click, or a first look: the usual coders
            usual = {"size": active.DEFAULT_SIZE, "coders": [coder.pk for coder in active.usual_coders(study)]}
            data = usual | data.dict()
        super().__init__(data)
        wording = _("Likely cases of %(code)s")
        self.fields["code"] = _code_field(study, _("Look for"), wording, _("Uncertain segments of every code"))
        self.fields["coders"] = forms.ModelMultipleChoiceField(
            coders_of(study),
            label=_("Coders"),
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": _("Choose at least one coder.")},
        )


@for_members(LEADS)
def next_round(request: Request, member: Member) -> HttpResponse:
    """A GET previews the round that a POST with the same fields opens."""
    study, plan = member.study, None
    form = RoundForm(study, request.POST if request.method == "POST" else request.GET)
    if form.is_valid():
        with refusals_into(form):
            asked = form.cleaned_data
            plan = active.plan_round(study, list(asked["coders"]), asked["size"], asked["code"], asked["run"])
            if request.method == "POST":
                round = active.open_active_round(plan, asked["after"] or 0)
                messages.success(request, _("%(round)s is open.") % {"round": round})
                return redirect("round", study.pk, round.number)
    context: dict[str, Any] = {"form": form, "plan": plan, "last_round": active.last_round(study)}
    if plan and scores.may_see_scores(member) and member not in plan.coders:
        context["rows"] = _with_segments(plan.choices, [choice.segment.id for choice in plan.choices])
    return render(request, "detectors/round.html", context)


@for_members(LEADS)
def doubtful_labels(request: Request, member: Member) -> HttpResponse:
    scores.refuse_while_blind(member)
    form = forms.Form(request.GET)
    form.fields["code"] = _code_field(member.study, _("Code"), "%(code)s", _("All codes"))
    found = doubts(member.study, form.cleaned_data["code"]) if form.is_valid() else []
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    rows = _with_segments(list(page), [doubt.segment for doubt in page])
    return render(request, "detectors/doubts.html", {"form": form, "page": page, "rows": rows})


def _with_segments(rows: list[Any], ids: list[int]) -> list[tuple[Any, Segment]]:
    segments = Segment.objects.select_related("session").in_bulk(ids)
    return [(row, segments[id]) for row, id in zip(rows, ids, strict=True)]


urlpatterns = [
    path("detectors/round/", next_round, name="active-round"),
    path("detectors/doubts/", doubtful_labels, name="detector-doubts"),
]
