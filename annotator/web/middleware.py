"""What holds for every page: the user's language, the content security policy, and how a refusal is shown."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils import translation
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from annotator.errors import Refusal
from annotator.web.access import Request

POLICY = (
    "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def back(request: Request, fallback: str = "home") -> str:
    """The page that the request came from, if it is one of ours."""
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else resolve_url(fallback)


class PageMiddleware:
    def __init__(self, respond: Callable[[Request], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: Request) -> HttpResponse:
        if request.path.startswith("/api/"):
            translation.activate("en")  # a script reads the same words whoever runs it
        elif request.user.is_authenticated and request.user.language:
            translation.activate(request.user.language)
        response = self.respond(request)
        if request.htmx and response.status_code == 302:  # a whole page opens, never inside a fragment
            target = response["Location"]
            if target.startswith(resolve_url("sign-in")):
                response["HX-Refresh"] = "true"
                response.status_code = 200
            else:
                response = HttpResponseClientRedirect(target)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        if request.method == "GET":
            return render(request, "refused.html", {"reason": str(error)}, status=409)
        messages.error(request, str(error))
        return redirect(back(request))
