"""How forms are drawn, and how a refusal gets back into the form that caused it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict

from annotator.errors import Refusal
from annotator.web.access import Request


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


def posted(request: Request) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_into(form: BaseForm) -> Iterator[None]:
    """Show a refusal above the form, with what was typed still in it."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))
