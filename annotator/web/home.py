"""The page that a user lands on: their studies, with any work that waits for them."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotator.studies import team
from annotator.studies.models import Study
from annotator.web.access import Request, signed_in
from annotator.web.forms import posted, refusals_into


class StudyForm(forms.Form):
    name = forms.CharField(label=_("Name of the new study"), max_length=120)
    kind = forms.ChoiceField(
        label=_("Kind of study"),
        choices=Study.Kind.choices,
        initial=Study.Kind.SESSIONS,
        widget=forms.RadioSelect,
        required=False,
    )


@signed_in
def home(request: Request) -> HttpResponse:
    form = StudyForm(posted(request))
    if form.is_valid():
        with refusals_into(form):
            kind = form.cleaned_data["kind"] or Study.Kind.SESSIONS
            return redirect("overview", team.create_study(form.cleaned_data["name"], request.user, kind=kind).pk)
    members = request.user.memberships.filter(active=True).select_related("study").order_by("-study_id")
    return render(request, "studies/home.html", {"members": members, "form": form})


urlpatterns = [path("", home, name="home")]
