"""Every view states who may use it with one of these decorators. A test fails for a route that has none."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from annotator.studies import audit
from annotator.studies.access import Roles, membership
from annotator.studies.models import Member, User

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    user: User
    member: Member
    htmx: HtmxDetails


def stating(rule: object, view: View) -> View:
    view.access = rule  # type: ignore[attr-defined]
    return view


def public(view: View) -> View:
    return stating("public", view)


def signed_in(view: View) -> View:
    return stating("signed in", login_required(view))


def for_members(roles: Roles) -> Callable[[View], View]:
    """Call the view with the user's membership in place of the address's `study`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, study: int, **arguments: Any) -> HttpResponseBase:
            request.member = membership(request.user, study, roles)
            with audit.acting(request.member):
                return view(request, request.member, **arguments)

        return stating(roles, login_required(checked))

    return decorate
