"""An analysis's misclassified segments, and handing them to people to tag."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.analyses import errors, reviewing, saved, wording
from annotator.analyses.models import Analysis, Kind
from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.access import CODERS, LEADS
from annotator.studies.models import Act, Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import posted, refusals_into, valid_data

PAGE = 30
ACROSS = "across"


class ReviewForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("Name"), max_length=200, help_text=gettext_lazy("Taggers see it."))
    taggers: Any = forms.ModelMultipleChoiceField(
        None,
        label=gettext_lazy("Who tags"),
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("They will see these segments' labels, so do not have them code the same ones later."),
    )
    size = forms.IntegerField(
        label=gettext_lazy("How many errors"),
        min_value=1,
        max_value=reviewing.MOST_CASES,
        help_text=gettext_lazy("Fewer than all are drawn at random."),
    )


def _filters(request: Request, analysis: Analysis, result: dict[str, Any]) -> forms.Form:
    trials = [(str(number), wording.trial_name(trial)) for number, trial in enumerate(result["trials"])]
    across = [(ACROSS, _("Every transfer"))] * (analysis.kind == Kind.TRANSFER)
    codes = [(code.name, code.label) for code in wording.codes_of(result)]
    form = forms.Form({"trial": (across or trials)[0][0]} | request.GET.dict())
    for name, label, choices in (
        ("trial", _("Errors of"), [*across, *trials, ("", _("Everything"))]),
        ("code", _("Code"), [("", _("All codes")), *codes]),
        ("threshold", _("Threshold"), [("", _("One half")), ("own", _("The model's own"))]),
    ):
        form.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
    return form


def _trials(result: dict[str, Any], chosen: str) -> list[int]:
    return [
        number
        for number, trial in enumerate(result["trials"])
        if chosen in ("", str(number)) or (chosen == ACROSS and trial["train"] != trial["test"])
    ]


@for_members(LEADS)
def errors_page(request: Request, member: Member, analysis: int) -> HttpResponseBase:
    found = get_object_or_404(saved.visible(member), pk=analysis)
    reviewing.refuse_while_blind(member)
    if not found.result or found.kind == Kind.FREQUENCIES:
        raise Refusal(_("This analysis has no predictions."))
    filters = _filters(request, found, found.result)
    chosen = valid_data(filters)
    own = chosen["threshold"] == "own"
    wrong = errors.misclassified(found, own, _trials(found.result, chosen["trial"]), chosen["code"])
    if extension := request.GET.get("format"):
        audit.record(member.study, Act.EXPORT, stem := f"{found.kind}-{found.pk}-errors")
        return downloads.table(stem, extension, *errors.sheet(found, wrong))
    initial = {"title": found.title, "size": min(len(wrong), reviewing.MOST_CASES), "taggers": [member]}
    form: Any = ReviewForm(posted(request), initial=initial)
    form.fields["taggers"].queryset = member.study.members.filter(active=True, imported=False, role__in=CODERS)
    if form.is_valid():
        with refusals_into(form):
            review = reviewing.open_review(found, wrong, own, **form.cleaned_data)
            return redirect("review", member.study_id, review.pk)
    page = Paginator(wrong, PAGE).get_page(request.GET.get("page"))
    shown = errors.with_screens(member.study, [error.segment for error in page])
    codes, trials = {code.name: code for code in wording.codes_of(found.result)}, found.result["trials"]
    rows = [(e, codes[e.code], wording.trial_name(trials[e.trial]), shown.get(e.segment)) for e in page]
    context = {"analysis": found, "filters": filters, "form": form, "page": page, "rows": rows}
    return render(request, "analyses/errors.html", context)


urlpatterns = [path("analyses/<int:analysis>/errors/", errors_page, name="analysis-errors")]
