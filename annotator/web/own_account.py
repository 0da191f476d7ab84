"""A user's password and API tokens, and the owner's backup."""

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.studies import tokens
from annotator.studies.models import Backup
from annotator.web import downloads
from annotator.web.access import Request, signed_in
from annotator.web.forms import posted, valid_data
from annotator.workflows.backup import backup_chunks


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)


def _password_form(request: Request, data: QueryDict | None) -> PasswordChangeForm:
    form = PasswordChangeForm(request.user, data)
    del form.fields["old_password"].widget.attrs["autofocus"]
    return form


def _page(request: Request, form: PasswordChangeForm, secret: str = "") -> HttpResponse:
    context = {"form": form, "secret": secret, "last_backup": Backup.objects.order_by("created").last()}
    return render(request, "accounts/account.html", context)


@signed_in
def account(request: Request) -> HttpResponse:
    form = _password_form(request, posted(request))
    if not form.is_valid():
        return _page(request, form)
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is changed."))
    return redirect("account")


@signed_in
@require_POST
def add_token(request: Request) -> HttpResponse:
    secret = tokens.issue(request.user, valid_data(TokenForm(request.POST))["name"])
    return _page(request, _password_form(request, None), secret)


@signed_in
@require_POST
def revoke_token(request: Request, key: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=key).delete()
    return redirect("account")


@signed_in
@require_POST
def backup(request: Request) -> HttpResponseBase:
    if not request.user.is_owner:
        raise PermissionDenied
    name = f"codealoud-{timezone.now():%Y-%m-%d-%H%M}.zip"
    place = _("%(file)s, downloaded by %(user)s") % {"file": name, "user": request.user.username}
    return downloads.streamed(name, backup_chunks(place), "application/zip")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/", add_token, name="token-add"),
    path("account/tokens/<int:key>/revoke/", revoke_token, name="token-revoke"),
    path("account/backup/", backup, name="backup"),
]
