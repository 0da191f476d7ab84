"""What the pages' forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict
from django.utils.translation import gettext as _

from annotator.corpus.models import Session
from annotator.errors import Refusal
from annotator.studies.languages import language_name
from annotator.studies.models import Study
from annotator.web.access import Request


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


class CommaList(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [item.strip() for item in super().clean(value).replace(";", ",").split(",") if item.strip()]


def language_choices(study: Study) -> list[tuple[str, str]]:
    return [
        ("", _("All languages")),
        *((code, language_name(code)) for code in Session.objects.live(study).languages()),
    ]


def posted(request: Request) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def number_in(request: Request, parameter: str) -> int | None:
    text = request.GET.get(parameter, "")
    return int(text) if text.isdecimal() and len(text) < 18 else None


def valid_data(form: forms.BaseForm) -> dict[str, Any]:
    """For a form with no page of its own to show its errors on."""
    if not form.is_valid():
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return form.cleaned_data


@contextmanager
def refusals_into(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal above the form, with what was typed still in it."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))
