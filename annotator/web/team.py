"""A study's members and settings."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.corpus.models import Session
from annotator.jobs.queueing import request_retraining
from annotator.studies import audit, links, team
from annotator.studies.access import LEADS
from annotator.studies.languages import language_name
from annotator.studies.models import Act, Member, Role, Study
from annotator.web.access import Request, for_members
from annotator.web.forms import posted, refusals_into


class MemberForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=150)
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        initial=Role.CODER,
        help_text=_(
            "Coders see their own work. Viewers see the figures and can read the transcripts. Leads do everything."
        ),
    )
    languages = forms.MultipleChoiceField(
        label=_("Codes in these languages"),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("With none ticked, they get segments in any language."),
    )

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        spoken = Session.objects.live(study).languages()
        codes = dict.fromkeys([*dict(settings.LANGUAGES), *spoken, *self.initial.get("languages", [])])
        self.fields["languages"].choices = [(code, language_name(code)) for code in codes]  # type: ignore[attr-defined]


class JoinedMemberForm(MemberForm):
    active = forms.BooleanField(
        label=_("Active"), required=False, help_text=_("An inactive member cannot open the study. Their answers stay.")
    )


class SettingsForm(forms.ModelForm):
    kappa_target = forms.FloatField(
        label=_("Target for kappa"),
        min_value=0.1,
        max_value=0.99,
        step_size=0.01,
        help_text=_("Each round keeps the target that it was opened with."),
    )

    class Meta:
        model = Study
        fields = ["name", "kappa_target", "hide_outcomes"]
        help_texts = {
            "hide_outcomes": _(
                "For research that relates codes to outcomes. Coders and detectors then get neither the outcome of an "
                "attempt nor its feedback."
            )
        }


def _team_page(request: Request, member: Member, invited: Member | None = None, form: Any = None) -> HttpResponse:
    context = {
        "members": member.study.members.all(),
        "form": form or MemberForm(member.study),
        "invited": invited,
        "link": invited and links.invite(invited),
        "local_only": any(f"//{name}" in settings.SITE_URL for name in ("127.0.0.1", "localhost")),
    }
    return render(request, "studies/team.html", context)


@for_members(LEADS)
def team_page(request: Request, member: Member) -> HttpResponse:
    form = MemberForm(member.study, posted(request))
    if form.is_valid():
        with refusals_into(form):
            return _team_page(request, member, invited=team.add_member(member.study, **form.cleaned_data))
    return _team_page(request, member, form=form)


@for_members(LEADS)
@require_POST
def new_link(request: Request, member: Member, person: int) -> HttpResponse:
    return _team_page(request, member, invited=get_object_or_404(member.study.members, pk=person))


@for_members(LEADS)
def edit_member(request: Request, member: Member, person: int) -> HttpResponse:
    edited = get_object_or_404(member.study.members, pk=person)
    form = JoinedMemberForm(member.study, posted(request), initial=forms.model_to_dict(edited))
    if form.is_valid():
        with refusals_into(form):
            team.change_member(edited, **form.cleaned_data)
            return redirect("home") if edited == member else redirect("team", member.study_id)
    return render(request, "parts/form_page.html", {"form": form, "title": _("Edit the member"), "verb": _("Save")})


@for_members(LEADS)
def study_settings(request: Request, member: Member) -> HttpResponse:
    form = SettingsForm(posted(request), instance=Study.objects.get(pk=member.study_id))
    if form.is_valid():
        form.save()
        audit.record(
            member.study, Act.SETTINGS, "; ".join(f"{name} = {form.cleaned_data[name]}" for name in form.changed_data)
        )
        request_retraining(member.study_id)
        messages.success(request, _("The settings are saved."))
        return redirect("overview", member.study_id)
    return render(request, "parts/form_page.html", {"form": form, "title": _("Settings"), "verb": _("Save")})


urlpatterns = [
    path("team/", team_page, name="team"),
    path("team/<int:person>/", edit_member, name="member"),
    path("team/<int:person>/link/", new_link, name="member-link"),
    path("settings/", study_settings, name="settings"),
]
