"""Tagging errors with themes, and the table of themes."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.analyses import errors, reviewing, themes
from annotator.analyses.models import Case, Review, Tagging
from annotator.analyses.themes import State, Tally
from annotator.studies import audit
from annotator.studies.access import CODERS, EVERYONE, LEADS
from annotator.studies.models import Act, Member, Role
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import posted, refusals_into, valid_data

PAGE = 25
SHEETS = {"themes": themes.theme_sheet, "errors": themes.case_sheet, "history": themes.history_sheet}
OPEN = (State.UNTAGGED, State.DIFFERENT)


class TagForm(forms.Form):
    new_theme = forms.CharField(label=gettext_lazy("A new theme"), max_length=120, required=False)
    note = forms.CharField(
        label=gettext_lazy("Note"), max_length=2000, required=False, widget=forms.Textarea({"rows": 2, "dir": "auto"})
    )
    example = forms.BooleanField(label=gettext_lazy("Show it as an example of its themes"), required=False)
    joint = forms.BooleanField(required=False, widget=forms.HiddenInput)
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)


class ThemeForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=120)
    description = forms.CharField(
        label=gettext_lazy("Why the model fails here"), max_length=2000, required=False, widget=forms.Textarea
    )


def _review(member: Member, review: int) -> Review:
    return get_object_or_404(reviewing.reviews_of(member), pk=review)


@for_members(EVERYONE)
def review_page(request: Request, member: Member, review: int) -> HttpResponse:
    found = _review(member, review)
    tally, reads = Tally(found, member, reviewing.cases_for(found, member)), member.role != Role.VIEWER
    state, counts = request.GET.get("state", ""), tally.counts()
    listed = [case for case in tally.cases if reads and state in ("", tally.verdicts[case.pk].state)]
    page = Paginator(listed, PAGE).get_page(request.GET.get("page"))
    examples = [count.cases[: themes.EXAMPLES] if reads else [] for count in counts]
    shown = errors.with_screens(member.study, [case.segment_id for some in (page, *examples) for case in some])
    states = Counter(verdict.state for verdict in tally.verdicts.values())
    done = Tagging.objects.filter(case__review=found, joint=False, late=False).values_list("member", "case")
    tagged = Counter(person for person, _case in set(done))
    context = {
        "review": found,
        "tally": tally,
        "size": found.cases.count(),
        "taggers": [(place, tagged[place.member_id]) for place in found.taggers.select_related("member")],
        "may_tag": reads and reviewing.may_tag(found, member),
        "next": _next_open(tally, 0),
        "counts": [
            (count, [(case, shown[case.segment_id]) for case in some if case.segment_id in shown])
            for count, some in zip(counts, examples, strict=True)
        ],
        "merged": [theme for theme in tally.themes.values() if theme.merged_into_id],
        "states": [(each, states[each]) for each in State if states[each]],
        "state": state,
        "page": page,
        "rows": [(case, tally.code_label(case), tally.verdicts[case.pk], shown.get(case.segment_id)) for case in page],
    }
    return render(request, "analyses/review.html", context)


def _next_open(tally: Tally, after: int) -> Case | None:
    return next((case for case in tally.cases if case.number > after and tally.verdicts[case.pk].state in OPEN), None)


@for_members(CODERS)
def case_page(request: Request, member: Member, review: int, case: int) -> HttpResponse:
    found = _review(member, review)
    if request.method == "POST":
        return _save(request, member, get_object_or_404(found.cases, number=case))
    cases = reviewing.cases_for(found, member)
    this = get_object_or_404(cases, number=case)
    tally, latest = Tally(found, member, [this]), reviewing.current(this, member, found.together)
    verdict, voices = tally.verdicts[this.pk], list(tally.alone[this.pk].values())
    earlier = {"seen": latest.pk, "note": latest.note} if latest else {}
    form = TagForm(initial={"joint": found.together, "example": verdict.example, **earlier})
    context = {
        "review": found,
        "case": this,
        "code": tally.code_label(this),
        "task": tally.task_name(tally.tasks[this.task_id]),
        "shown": errors.with_screens(member.study, [this.segment_id]).get(this.segment_id),
        "themes": reviewing.themes_for(found, member),
        "verdict": verdict,
        "voices": [(voice, tally.merged(voice)) for voice in voices] if found.together else [],
        "joint": tally.joint.get(this.pk),
        "form": form,
        "may_tag": reviewing.may_tag(found, member),
        "previous": cases.filter(number__lt=case).last(),
        "next": cases.filter(number__gt=case).first(),
    }
    return render(request, "analyses/case.html", context)


def _save(request: Request, member: Member, case: Case) -> HttpResponse:
    """It is saved even if a round has opened since the page was shown, and hides the case now."""
    chosen = [int(id) for id in request.POST.getlist("themes") if id.isdecimal() and len(id) < 10]
    tagging = reviewing.tag(case, member, chosen, **valid_data(TagForm(request.POST)))
    review, following = case.review, None
    if tagging.late:
        text = _("This error changed while you were looking at it. Your tags are kept in the history but do not count.")
        messages.warning(request, text)
        following = case
    elif not reviewing.is_blind(member):
        following = _next_open(Tally(review, member, reviewing.cases_for(review, member)), case.number)
    if following:
        return redirect("review-case", member.study_id, review.pk, following.number)
    return redirect("review", member.study_id, review.pk)


@for_members(CODERS)
def theme_page(request: Request, member: Member, review: int, theme: int) -> HttpResponse:
    found = _review(member, review)
    reviewing.refuse_while_blind(member)
    this = get_object_or_404(found.themes.all() if found.together else reviewing.themes_for(found, member), pk=theme)
    form = ThemeForm(
        posted(request), initial={"name": this.name, "description": this.description, "into": this.merged_into_id}
    )
    if found.together:
        others = reviewing.themes_for(found, member).exclude(pk=theme)
        label, none = _("Merge it into"), _("No other theme")
        form.fields["into"] = forms.ModelChoiceField(others, label=label, required=False, empty_label=none)
    if form.is_valid():
        with refusals_into(form):
            reviewing.change_theme(this, member, **form.cleaned_data)
            return redirect("review", member.study_id, found.pk)
    return render(request, "parts/form_page.html", {"form": form, "title": _("Edit the theme"), "verb": _("Save")})


@for_members(CODERS)
@require_POST
def finish(request: Request, member: Member, review: int) -> HttpResponse:
    reviewing.finish(_review(member, review), member)
    return redirect("review", member.study_id, review)


@for_members(LEADS)
@require_POST
def together(request: Request, member: Member, review: int) -> HttpResponse:
    reviewing.come_together(_review(member, review))
    return redirect("review", member.study_id, review)


@for_members(LEADS)
@require_POST
def delete(request: Request, member: Member, review: int) -> HttpResponse:
    reviewing.delete_review(_review(member, review))
    return redirect("analyses", member.study_id)


@for_members(LEADS)
def download(request: Request, member: Member, review: int) -> HttpResponseBase:
    found, asked = _review(member, review), request.GET.get("table", "")
    name = asked if asked in SHEETS else "errors"
    tally = Tally(found, member, reviewing.cases_for(found, member))
    audit.record(member.study, Act.EXPORT, stem := f"themes-{found.pk}-{name}")
    return downloads.table(stem, request.GET.get("format", "xlsx"), *SHEETS[name](tally))


urlpatterns = [
    path("analyses/themes/<int:review>/", review_page, name="review"),
    path("analyses/themes/<int:review>/errors/<int:case>/", case_page, name="review-case"),
    path("analyses/themes/<int:review>/<int:theme>/", theme_page, name="review-theme"),
    path("analyses/themes/<int:review>/finish/", finish, name="review-finish"),
    path("analyses/themes/<int:review>/together/", together, name="review-together"),
    path("analyses/themes/<int:review>/delete/", delete, name="review-delete"),
    path("analyses/themes/<int:review>/download/", download, name="review-download"),
]
