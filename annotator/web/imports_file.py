"""The form about one file of an import: its columns, code values, tiers and whatever its reader asked."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from annotator.formats.columns import SYNONYMS
from annotator.formats.records import Kind
from annotator.workflows.models import Upload

KINDS = {
    "transcript": _("Transcript"),
    "log": _("Log"),
    "sessions": _("Session sheet"),
    "codes": _("Codes without text"),
    "recording": _("Recording"),
}
ROLES = {
    "text": _("Text"),
    "start": _("Start"),
    "end": _("End"),
    "speaker": _("Speaker"),
    "session": _("Session"),
    "group": _("Group"),
    "id": _("Id"),
    "language": _("Language"),
    "coder": _("Coder"),
    "code": _("Names of codes"),
    "time": _("Time"),
    "action": _("Action"),
    "actor": _("Actor"),
    "input": _("Input"),
    "outcome": _("Outcome"),
    "feedback": _("Feedback"),
    "problem": _("Problem"),
    "context": _("Task context"),
    "student": _("Id in the log"),
    "anchor_event": _("Anchor's event"),
    "anchor_time": _("Anchor's moment"),
    "ignore_speakers": _("Speakers who are context only"),
    "recording": _("Recording"),
}
QUESTIONS = {
    "time_unit": (
        _("Times that are plain numbers count"),
        {
            "seconds": _("seconds"),
            "milliseconds": _("milliseconds"),
            "minutes": _("minutes"),
            "days": _("days, as in a spreadsheet"),
        },
    ),
    "clock": (_("The first number of a time counts"), {"minutes": _("minutes"), "hours": _("hours")}),
    "date_order": (_("Dates begin with"), {"day-first": _("the day"), "month-first": _("the month")}),
    "blank": (
        _("A blank code cell means"),
        {"absent": _("the code does not apply"), "uncoded": _("not yet coded")},
    ),
    "pieces": (_("Pieces of one utterance"), {"join": _("join them"), "keep": _("keep them apart")}),
}


def are_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether what is said about one file can hold for the other."""
    if one["layout"]:
        return bool(one["layout"] == other["layout"])
    tiers = [[tier["name"] for tier in file["tiers"]] for file in (one, other)]
    return one["format"] == other["format"] != "" and not other["layout"] and tiers[0] == tiers[1]


class FileForm(forms.Form):
    def __init__(self, data: QueryDict | None, file: dict[str, Any], others: int) -> None:
        super().__init__(data)
        self.file, self.options = file, file["options"]
        self._add_questions()
        self.questions = list(self)
        self.columns = [column | {"field": self._role(n, column)} for n, column in enumerate(file["columns"])]
        self.spellings: dict[str, str] = {}  # by field name
        self.code_columns = [
            column | {"values": [value | {"field": self._meaning(column, value)} for value in column["values"]]}
            for column in file["code_columns"]
        ]
        if others:
            label = ngettext("Also for %(count)s other file like it", "Also for %(count)s other files like it", others)
            self.fields["alike"] = forms.BooleanField(label=label % {"count": others}, initial=True, required=False)

    def apply(self, upload: Upload, alike: Iterable[Upload]) -> None:
        given = self.cleaned_data
        options = self.options | {name: given[name] for name in (*QUESTIONS, "tiers", "sheet") if name in given}
        if given.get("kind", self.file["kind"]) != self.file["kind"] or "sheet" in self.changed_data:
            kind = given.get("kind", "") if "kind" in self.changed_data else ""
            options |= {"kind": kind, "columns": {}, "codes": []}  # the roles on show were another table's
        elif self.columns:
            options |= self._column_options()
        for other in (upload, *(alike if given.get("alike") else ())):
            other.options = options
            other.save(update_fields=["options"])
        for name in {"session", "coder"} & set(self.changed_data):
            setattr(upload, name, given[name])
        upload.save()

    def clean(self) -> None:
        roles = [self.cleaned_data.get(column["field"].name) for column in self.columns]
        for role in ROLES:
            if roles.count(role) > 1:
                raise forms.ValidationError(_("Only one column can be “%(role)s”.") % {"role": ROLES[role]})

    def _column_options(self) -> dict[str, Any]:
        roles = {column["name"]: self.cleaned_data[column["field"].name] for column in self.columns}
        if "take_codes" in self.data:
            roles |= dict.fromkeys(self.file["likely_codes"], "codes")
        meanings = self.options["values"] | {value: self.cleaned_data[name] for name, value in self.spellings.items()}
        return {
            "columns": {name: role for name, role in roles.items() if role != "codes"},
            "codes": [name for name, role in roles.items() if role == "codes"],
            "values": {value: meaning for value, meaning in meanings.items() if meaning != value},
        }

    def _add_questions(self) -> None:
        file = self.file
        if file["columns"]:
            kinds = [(kind.value, KINDS[kind]) for kind in Kind]
            self.fields["kind"] = forms.ChoiceField(label=_("The table is a"), choices=kinds, initial=file["kind"])
        if len(file["sheets"]) > 1:
            sheets = [(name, name) for name in file["sheets"]]
            self.fields["sheet"] = forms.ChoiceField(label=_("Sheet"), choices=sheets, initial=file["sheets"][0])
        for name, label, length in (("session", _("Session"), 200), ("coder", _("Coder"), 150)):
            if file[name]:
                self.fields[name] = forms.CharField(label=label, initial=file[name], max_length=length, required=False)
        times = [cell for c in file["columns"] if c["role"] in ("start", "time", "anchor_time") for cell in c["sample"]]
        offered = {
            "time_unit": any(cell and ":" not in cell for cell in times),
            "pieces": file["format"] in ("EXMARaLDA", "WebVTT"),
        }
        for name, (label, answers) in QUESTIONS.items():
            if name in file["asks"] or self.options[name] or offered.get(name):
                is_open = any(problem["asks"] == name for problem in file["problems"])
                choices = [("", _("Choose…") if is_open else _("automatic")), *answers.items()]
                self.fields[name] = forms.ChoiceField(
                    label=label, choices=choices, initial=self.options[name], required=False
                )
        if file["tiers"]:
            self.fields["tiers"] = forms.MultipleChoiceField(
                label=_("Tiers to import"),
                choices=[(tier["name"], f"{tier['name']} ({tier['count']})") for tier in file["tiers"]],
                initial=[tier["name"] for tier in file["tiers"] if tier["chosen"]],
                widget=forms.CheckboxSelectMultiple,
            )

    def _role(self, number: int, column: dict[str, Any]) -> forms.BoundField:
        roles = SYNONYMS[Kind(self.file["kind"])]
        choices = [("", _("Keep as an extra column")), *((role, ROLES[role]) for role in roles)]
        if "code" in roles:
            choices.append(("codes", _("Code")))
        return self._cell(f"role-{number}", forms.ChoiceField(choices=choices, initial=column["role"]), column["name"])

    def _meaning(self, column: dict[str, Any], row: dict[str, Any]) -> forms.BoundField | None:
        value = row["value"]
        if not value or (row["means"] and not column["holds_names"]):
            return None
        name, initial = f"value-{len(self.spellings)}", self.options["values"].get(value, value)
        if value in self.spellings.values():  # a spelling means the same in every column, and is asked once
            return None
        self.spellings[name] = value
        if column["holds_names"]:
            return self._cell(name, forms.CharField(initial=initial, max_length=90), value)
        choices = [(value, _("Choose…")), ("1", _("yes")), ("0", _("no")), ("", _("blank"))]
        return self._cell(name, forms.ChoiceField(choices=choices, initial=initial), value)

    def _cell(self, name: str, field: forms.Field, label: str) -> forms.BoundField:
        field.required, field.widget.attrs["aria-label"] = False, label
        self.fields[name] = field
        return self[name]
