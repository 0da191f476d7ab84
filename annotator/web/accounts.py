"""Signing in and out, one-time links, and the interface's language."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.studies import links
from annotator.studies.models import Link, User
from annotator.web.access import Request, public
from annotator.web.forms import posted, refusals_into
from annotator.web.middleware import back


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": gettext_lazy("You sign in with this name. It has no spaces.")}


def _enter(request: Request, link: Link, user: User) -> HttpResponse:
    links.redeem(link, user)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("overview", link.member.study_id) if link.member else redirect("home")


@public
def follow_link(request: Request, token: str) -> HttpResponse:
    link = links.find(token)
    if link is None:
        return render(request, "accounts/expired.html", status=410)
    if link.user and link.kind == Link.Kind.SIGN_IN:
        return _enter(request, link, link.user)
    if link.member and request.user.is_authenticated:
        if request.method == "POST":
            return _enter(request, link, request.user)
        return render(request, "accounts/join.html", {"link": link})
    form = SetPasswordForm(link.user, posted(request)) if link.user else AccountForm(posted(request))
    if form.is_valid():
        with refusals_into(form):
            return _enter(request, link, form.save(commit=False))
    return render(request, "accounts/new.html", {"link": link, "form": form})


@public
@require_POST
def set_language(request: Request) -> HttpResponse:
    response, language = redirect(back(request)), request.POST.get("language", "")
    if language in dict(settings.LANGUAGES):
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, samesite="Lax")
        User.objects.filter(pk=request.user.pk).update(language=language)
    return response


urlpatterns = [
    path("sign-in/", public(LoginView.as_view(template_name="accounts/sign_in.html")), name="sign-in"),
    path("sign-out/", public(LogoutView.as_view()), name="sign-out"),
    path("link/<str:token>/", follow_link, name="link"),
    path("language/", set_language, name="language"),
]
