"""Opening rounds, following them, moving work and closing them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotator.coding import imported, planning, rounds
from annotator.coding.blindness import may_see_answers
from annotator.coding.models import Answer, Draw, Purpose, Round
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.jobs.queueing import request_retraining
from annotator.reliability import planner
from annotator.reliability.verdicts import assumed_kappa
from annotator.studies.access import EVERYONE, LEADS
from annotator.studies.languages import language_name
from annotator.studies.models import Member, Role, Study
from annotator.studies.team import coders_of
from annotator.web.access import Request, for_members
from annotator.web.forms import language_choices, number_in, posted, refusals_into, valid_data

KINDS = {
    "practice": (_("Practice"), _("Everyone codes the same segments and sees settled answers. Nothing counts.")),
    "reliability": (_("Reliability"), _("Two or more coders code a fresh random sample, blind. This gives kappa.")),
    "coding": (_("Coding"), _("The coders split the uncoded segments, with a hidden overlap that shows drift.")),
    "recoding": (_("Coding again"), _("Segments that were coded before a code was added or changed its meaning.")),
}


class CoderChoice(forms.ModelMultipleChoiceField):
    def label_from_instance(self, coder: Any) -> str:
        return f"{coder} ({', '.join(map(language_name, coder.languages)) or _('any language')})"


class RoundForm(forms.Form):
    coders = CoderChoice(
        Member.objects.none(),
        label=_("Coders"),
        widget=forms.CheckboxSelectMultiple,
        help_text=_("A lead who takes part sees no answers of this round until they have finished."),
    )
    size = forms.IntegerField(label=_("Segments"), min_value=1, max_value=1_000_000)
    language = forms.ChoiceField(label=_("Language"), required=False)
    in_order = forms.BooleanField(label=_("Show the segments in session order"), required=False, initial=True)
    double_share = forms.IntegerField(label=_("Percent to be coded twice"), min_value=0, max_value=100, initial=10)

    def __init__(self, study: Study, kind: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["language"].choices = language_choices(study)
        fields["coders"].queryset = everyone = coders_of(study)
        plain = everyone.filter(role=Role.CODER)
        self.initial["coders"] = plain if plain.count() >= (2 if kind == "reliability" else 1) else everyone
        if kind == "coding":
            fields["size"].required = False
            fields["size"].help_text = _("Drawn at random. Leave it empty for all that are uncoded.")
        self.fields = {name: fields[name] for name in ("coders", *planning.OPTIONS[kind])}

    def clean_double_share(self) -> float:
        return self.cleaned_data["double_share"] / 100


def _round(member: Member, number: int) -> Round:
    return get_object_or_404(Round.objects.live(member.study), number=number)


def round_rows(member: Member, limit: int | None = None) -> list[dict[str, Any]]:
    """A coder sees their own part of each round, and neither its size nor its purpose, which tell how it was drawn."""
    everything = Round.objects.live(member.study).order_by("-number")
    shown = everything.filter(seats__member=member) if member.role == Role.CODER else everything
    rows = []
    for round in shown[:limit]:
        standings = rounds.standings(round)
        own = next((standing for standing in standings if standing.seat.member_id == member.pk), None)
        counted = [own] if own and (member.role == Role.CODER or not may_see_answers(member, round)) else standings
        done, total = sum(each.done for each in counted), sum(each.total for each in counted)
        rows.append(
            {"round": round, "own": own, "done": done, "total": total, "coders": [s.seat.member for s in counted]}
        )
    return rows


@for_members(EVERYONE)
def round_list(request: Request, member: Member) -> HttpResponse:
    return render(request, "rounds/list.html", {"member": member, "rows": round_rows(member)})


@for_members(LEADS)
def new_round(request: Request, member: Member) -> HttpResponse:
    kind = request.GET.get("kind", "")
    kind = kind if kind in KINDS else "reliability"
    needs = planner.needs(member) if kind == "reliability" else []
    available = Segment.objects.live(member.study).count()
    size = {"practice": min(20, available), "reliability": min(planner.proposed_size(needs), available)}.get(kind)
    initial = {"size": number_in(request, "size") or size, "language": request.GET.get("language")}
    form = RoundForm(member.study, kind, posted(request), initial=initial)
    if form.is_valid():
        with refusals_into(form):
            opened = planning.OPENERS[kind](member.study, **form.cleaned_data)
            return redirect("round", member.study_id, opened.number)
    context = {"form": form, "kind": kind, "kinds": KINDS, "needs": needs}
    return render(request, "rounds/new.html", context | {"assumed": assumed_kappa(member.study.kappa_target)})


@for_members(LEADS)
def round_page(request: Request, member: Member, round: int) -> HttpResponse:
    shown = _round(member, round)
    sighted = may_see_answers(member, shown)
    answers = Answer.objects.filter(assignment__round=shown)
    standings = rounds.standings(shown)
    context = {
        "member": member,
        "round": shown,
        "sighted": sighted,
        "standings": standings,
        "unanswered": sum(standing.total - standing.done for standing in standings),
        "takers": coders_of(member.study),
        "probability": Draw.objects.filter(round=shown).values_list("probability", flat=True).first(),
        "conflicts": sighted and answers.filter(~Q(conflict="")).count(),
    }
    return render(request, "rounds/round.html", context)


@for_members(LEADS)
@require_POST
def close(request: Request, member: Member, round: int) -> HttpResponse:
    rounds.close(_round(member, round))
    return redirect("round", member.study_id, round)


@for_members(LEADS)
@require_POST
def reassign(request: Request, member: Member, round: int) -> HttpResponse:
    class Form(forms.Form):
        giver = forms.ModelChoiceField(member.study.members.all())
        taker = forms.ModelChoiceField(member.study.members.all())

    moved = rounds.reassign(_round(member, round), **valid_data(Form(request.POST)))
    messages.success(request, ngettext("%(n)s segment has moved.", "%(n)s segments have moved.", moved) % {"n": moved})
    return redirect("round", member.study_id, round)


@for_members(LEADS)
@require_POST
def declare_random(request: Request, member: Member, round: int) -> HttpResponse:
    declared = _round(member, round)
    if declared.purpose != Purpose.IMPORTED:
        raise Refusal(_("Only imported answers can be declared a random sample."))
    imported.declare_random(declared)
    request_retraining(member.study_id)
    return redirect("round", member.study_id, round)


urlpatterns = [
    path("rounds/", round_list, name="rounds"),
    path("rounds/new/", new_round, name="round-new"),
    path("rounds/<int:round>/", round_page, name="round"),
    path("rounds/<int:round>/close/", close, name="round-close"),
    path("rounds/<int:round>/reassign/", reassign, name="round-reassign"),
    path("rounds/<int:round>/random/", declare_random, name="round-random"),
]
