"""The import page's forms about sessions, speakers and file names. Their fields follow from the preview."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotator.studies.languages import language_code
from annotator.web.forms import CommaList
from annotator.workflows.importing import names
from annotator.workflows.importing.plan import Choices


class Section(forms.Form):
    def __init__(self, data: QueryDict | None, preview: dict[str, Any], **options: Any) -> None:
        super().__init__(data, **options)
        self.preview = preview
        self.add_fields()

    def add_fields(self) -> None:
        """For fields that depend on the preview."""

    def apply(self, choices: Choices) -> None:
        raise NotImplementedError


class NamesForm(Section):
    pattern = forms.CharField(label=_("Parts of the file names"), required=False, max_length=200)
    pattern.widget.attrs["placeholder"] = "{group}_{session}_{language}"

    def apply(self, choices: Choices) -> None:
        choices.pattern = self.cleaned_data["pattern"]
        if choices.pattern:
            names.compile_pattern(choices.pattern)


class RecutForm(Section):
    def apply(self, choices: Choices) -> None:
        choices.recut = True


class SessionsForm(Section):
    language = forms.CharField(label=_("Language"), required=False, max_length=40)
    group = forms.CharField(label=_("Group"), required=False, max_length=200)
    log_ids = CommaList(label=_("Id in the log"), required=False)
    attribute = forms.CharField(label=_("Attribute"), required=False, max_length=100)
    value = forms.CharField(label=_("Its value"), required=False, max_length=500)
    every = forms.BooleanField(required=False)

    def add_fields(self) -> None:
        self.names = [session["name"] for session in self.preview["sessions"]]
        self.fields["chosen"] = forms.MultipleChoiceField(choices=[(n, n) for n in self.names], required=False)
        self.fields["log_ids"].widget.attrs["list"] = "log-ids"
        self.fields["language"].widget.attrs["placeholder"] = "en, de, …"

    def clean(self) -> None:
        given = self.cleaned_data
        if not (given.get("every") or given.get("chosen")):
            raise forms.ValidationError(_("Tick the sessions to change."))
        if language_code(given.get("language", "")) is None:
            raise forms.ValidationError(_("That is no known language. Write en, de or a language's name."))
        if bool(given.get("attribute")) != bool(given.get("value")):
            raise forms.ValidationError(_("An attribute needs a name and a value."))
        if unknown := set(given.get("log_ids", ())) - {*self.preview["log_ids"], "-"}:
            raise forms.ValidationError(_("No log has the id “%(id)s”.") % {"id": min(unknown)})

    def apply(self, choices: Choices) -> None:
        given = self.cleaned_data
        for name in self.names if given["every"] else given["chosen"]:
            edits = choices.sessions.setdefault(name, {})
            edits |= {field: given[field] for field in ("language", "group") if given[field]}
            if given["log_ids"]:
                edits["log_ids"] = [log_id for log_id in given["log_ids"] if log_id != "-"]
            if given["attribute"]:
                edits.setdefault("attributes", {})[given["attribute"]] = given["value"]


class SpeakersForm(Section):
    def add_fields(self) -> None:
        for number, speaker in enumerate(self.preview["speakers"]):
            own: dict[str, forms.Field] = {
                "name": forms.CharField(label=_("Merge into"), initial=speaker["becomes"], max_length=200),
                "role": forms.CharField(label=_("Role"), initial=speaker["role"], max_length=60),
                "context_only": forms.BooleanField(label=_("Context only"), initial=speaker["context_only"]),
            }
            own["name"].widget.attrs["list"] = "speaker-names"
            for part, field in own.items():
                field.required = False
                field.widget.attrs["aria-label"] = f"{speaker['name']}: {field.label}"
                self.fields[f"{part}-{number}"] = field

    def rows(self) -> list[dict[str, Any]]:
        return [
            speaker | {"fields": [self[f"{part}-{number}"] for part in ("name", "role", "context_only")]}
            for number, speaker in enumerate(self.preview["speakers"])
        ]

    def apply(self, choices: Choices) -> None:
        """Only what was changed, so that the session sheet still decides the rest."""
        for field in self.changed_data:
            part, number = field.split("-")
            speaker = self.preview["speakers"][int(number)]["name"]
            choices.speakers.setdefault(speaker, {})[part] = self.cleaned_data[field]


SECTIONS: dict[str, type[Section]] = {
    "names": NamesForm,
    "recut": RecutForm,
    "sessions": SessionsForm,
    "speakers": SpeakersForm,
}
