"""Asking before a change retires segments that coders have worked on."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from annotator.web.access import Request
from annotator.web.middleware import back
from annotator.workflows.resegmenting import NeedsConfirmation


def accepted(request: Request) -> int:
    """How much affected work the lead was shown."""
    figure = request.POST.get("accepted", "")
    return int(figure) if figure.isdecimal() and len(figure) < 12 else 0


def confirming(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Show the impact, with a button that sends the same form again."""

    @wraps(view)
    def asking(request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except NeedsConfirmation as question:
            own = ("accepted", "csrfmiddlewaretoken")
            sent = [(name, value) for name, values in request.POST.lists() if name not in own for value in values]
            return render(
                request, "data/confirm.html", {"impact": question.impact, "sent": sent, "back": back(request)}
            )

    return asking
