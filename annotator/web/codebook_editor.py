"""The lead's forms for dimensions, codes and examples."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.codebooks import editing
from annotator.codebooks.exchange import LANGUAGES, WORDED
from annotator.codebooks.models import Code, Dimension, Example, Kind
from annotator.jobs.queueing import request_retraining
from annotator.studies.access import LEADS
from annotator.studies.languages import language_name
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.forms import CommaList, posted, refusals_into, valid_data


class DimensionForm(forms.Form):
    en = forms.CharField(label=_("Title in English"), max_length=120, required=False)
    de = forms.CharField(label=_("Title in German"), max_length=120, required=False)
    kind = forms.ChoiceField(label=_("Coders are asked to"), choices=Kind.choices, widget=forms.RadioSelect)
    roles = CommaList(
        label=_("Only for these speaker roles"),
        required=False,
        help_text=_("Such as “teacher, tutor”. Leave it empty to ask about every segment."),
    )

    def clean(self) -> None:
        if not any(self.cleaned_data.get(language) for language in LANGUAGES):
            raise forms.ValidationError(_("Give the dimension a title in at least one language."))


class CodeForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Its column in sheets and exports."))
    key = forms.CharField(label=_("Key"), max_length=1, required=False, help_text=_("A digit or a letter."))
    colour = forms.CharField(label=_("Colour"), widget=forms.ColorInput)
    new_meaning = forms.BooleanField(
        label=_("This changes what the code means"),
        required=False,
        help_text=_("Its labels so far are withdrawn, and you can have them coded again. Past figures stay."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for language in LANGUAGES:
            for part, label, rows in zip(WORDED, (_("Label"), _("Definition"), _("Rules")), (0, 3, 4), strict=True):
                attributes = {"lang": language}
                widget = forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes)
                field = forms.CharField(label=label, required=False, widget=widget, max_length=5000 if rows else 120)
                self.fields[f"{part}_{language}"] = field

    def by_language(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(language_name(code), [self[f"{part}_{code}"] for part in WORDED]) for code in LANGUAGES]

    def wording(self) -> dict[str, dict[str, str]]:
        texts = {code: {part: self.cleaned_data[f"{part}_{code}"] for part in WORDED} for code in LANGUAGES}
        filled = {code: {part: text for part, text in parts.items() if text} for code, parts in texts.items()}
        return {code: parts for code, parts in filled.items() if parts}


class ExampleForm(forms.Form):
    text = forms.CharField(label=_("New example"), max_length=2000)
    language = forms.ChoiceField(label=_("Language"), choices=settings.LANGUAGES)
    counter = forms.BooleanField(label=_("It is a counter-example"), required=False)


def _changed(member: Member) -> HttpResponse:
    request_retraining(member.study_id)
    return redirect("codebook", member.study_id)


@for_members(LEADS)
def edit_dimension(request: Request, member: Member, dimension: int | None = None) -> HttpResponse:
    study = member.study
    edited = get_object_or_404(study.dimensions, pk=dimension) if dimension else Dimension(study=study, titles={})
    form = DimensionForm(posted(request), initial=edited.titles | {"kind": edited.kind, "roles": edited.roles})
    if form.is_valid():
        data = form.cleaned_data
        with refusals_into(form):
            titles = {language: data[language] for language in LANGUAGES if data[language]}
            editing.save_dimension(edited, titles, data["kind"], data["roles"])
            return _changed(member) if dimension else redirect("code-add", study.pk, edited.pk)
    title = _("Edit the dimension") if dimension else _("Add a dimension")
    intro = _("A dimension is a question that coders answer about each segment. Its codes are the possible answers.")
    return render(request, "parts/form_page.html", {"form": form, "title": title, "intro": intro, "verb": _("Save")})


@for_members(LEADS)
def add_code(request: Request, member: Member, dimension: int) -> HttpResponse:
    parent = get_object_or_404(member.study.dimensions, pk=dimension)
    initial = {"key": editing.free_key(member.study), "colour": editing.next_colour(member.study)}
    form = CodeForm(posted(request), initial=initial)
    if form.is_valid():
        data = form.cleaned_data
        with refusals_into(form):
            editing.add_code(parent, data["name"], form.wording(), colour=data["colour"], key=data["key"])
            return _changed(member)
    return render(request, "codebook/code.html", {"form": form})


@for_members(LEADS)
def edit_code(request: Request, member: Member, code: int) -> HttpResponse:
    edited = get_object_or_404(member.study.codes, pk=code, retired=False)
    wording = {f"{part}_{language}": text for language, texts in edited.wording.items() for part, text in texts.items()}
    form = CodeForm(
        posted(request), initial=wording | {"name": edited.name, "key": edited.key, "colour": edited.colour}
    )
    if form.is_valid():
        changes = {field: form.cleaned_data[field] for field in ("name", "key", "colour", "new_meaning")}
        with refusals_into(form):
            editing.change_code(edited, wording=form.wording(), **changes)
            return _changed(member)
    context = {
        "form": form,
        "code": edited,
        "examples": edited.examples.filter(removed=False),
        "example_form": ExampleForm(),
        "siblings": edited.dimension.codes.filter(retired=False).exclude(pk=code),
    }
    return render(request, "codebook/code.html", context)


@for_members(LEADS)
@require_POST
def rearrange(request: Request, member: Member, code: int) -> HttpResponse:
    class Form(forms.Form):
        action = forms.ChoiceField(choices=[(name, name) for name in ("up", "down", "retire", "restore", "merge")])
        into = forms.ModelChoiceField(member.study.codes.all(), required=request.POST.get("action") == "merge")

    moved: Code = get_object_or_404(member.study.codes, pk=code)
    data = valid_data(Form(request.POST))
    if data["action"] == "merge":
        editing.merge_code(moved, data["into"])
    elif data["action"] in ("up", "down"):
        editing.move_code(moved, up=data["action"] == "up")
    else:
        editing.set_retired(moved, data["action"] == "retire")
    return _changed(member)


@for_members(LEADS)
@require_POST
def add_example(request: Request, member: Member, code: int) -> HttpResponse:
    editing.add_example(get_object_or_404(member.study.codes, pk=code), **valid_data(ExampleForm(request.POST)))
    return redirect("code", member.study_id, code)


@for_members(LEADS)
@require_POST
def remove_example(request: Request, member: Member, example: int) -> HttpResponse:
    removed = get_object_or_404(Example, pk=example, code__study=member.study)
    editing.remove_example(removed)
    return redirect("code", member.study_id, removed.code_id)


urlpatterns = [
    path("codebook/dimensions/new/", edit_dimension, name="dimension-add"),
    path("codebook/dimensions/<int:dimension>/", edit_dimension, name="dimension"),
    path("codebook/dimensions/<int:dimension>/codes/new/", add_code, name="code-add"),
    path("codebook/codes/<int:code>/", edit_code, name="code"),
    path("codebook/codes/<int:code>/rearrange/", rearrange, name="code-rearrange"),
    path("codebook/codes/<int:code>/examples/", add_example, name="example-add"),
    path("codebook/examples/<int:example>/remove/", remove_example, name="example-remove"),
]
