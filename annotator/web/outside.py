"""The owner sets up an outside server, and a lead switches it on for a study."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.validators import RegexValidator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.outside import client, consent, endpoint
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members, signed_in
from annotator.web.forms import posted, refusals_into


class EndpointForm(forms.Form):
    url = forms.RegexField(
        r"^https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[!-~]*)?$",
        label=gettext_lazy("Address"),
        max_length=300,
        strip=True,
        help_text=gettext_lazy("Such as https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama."),
        error_messages={"invalid": gettext_lazy("Give an address that starts with http:// or https://.")},
    )
    key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        max_length=1000,
        validators=[RegexValidator(r"^[!-~]*$")],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=gettext_lazy("It is never shown again. Leave it empty to keep the stored one, or if none is needed."),
    )


@signed_in
def server(request: Request) -> HttpResponse:
    if not request.user.is_owner:
        raise PermissionDenied
    if "remove" in request.POST:
        endpoint.remove()
        return redirect("outside-server")
    stored, names = endpoint.configured(), None
    form = EndpointForm(posted(request), initial={"url": stored and stored.url})
    if form.is_valid():
        with refusals_into(form):
            endpoint.configure(**form.cleaned_data)
            messages.success(request, _("Saved."))
            if stored := endpoint.configured():
                names = client.model_names(stored)
    return render(request, "outside/server.html", {"form": form, "stored": bool(stored), "names": names})


@for_members(LEADS)
def switch(request: Request, member: Member) -> HttpResponse:
    if request.method == "POST":
        consent.give(member.study, request.POST["on"]) if "on" in request.POST else consent.withdraw(member.study)
        return redirect("outside", member.study_id)
    context = {"endpoint": endpoint.configured(), "allowed": bool(consent.allowed(member.study))}
    return render(request, "outside/switch.html", context)


urlpatterns = [
    path("account/outside/", server, name="outside-server"),
    path("studies/<int:study>/privacy/outside/", switch, name="outside"),
]
