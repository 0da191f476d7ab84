"""The form that starts an analysis."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.analyses import options, wording
from annotator.analyses.models import Analysis, Kind
from annotator.detectors.vectors import encoder_name
from annotator.studies.models import Study

MOST_VALUES = 20  # of an attribute, for it to get a row of boxes
INTRODUCTIONS = {
    Kind.FREQUENCIES: gettext_lazy("How often each code occurs and how long segments are, by language or platform."),
    Kind.VALIDATION: gettext_lazy("A published recipe or the default detector, tested on unseen students or teams."),
    Kind.TRANSFER: gettext_lazy("Train on one language, platform or domain and test on the others."),
    Kind.INPUTS: gettext_lazy("Text, its context and the log, alone and together, under the collaboration recipe."),
    Kind.COMPARISON: gettext_lazy("The default detector, both recipes and a bag of words, with paired tests."),
}
FIELDS = {
    Kind.FREQUENCIES: ["by"],
    Kind.VALIDATION: ["by", "split", "model", "inputs", "encoder"],
    Kind.TRANSFER: ["by", "split", "model", "inputs", "encoder"],
    Kind.INPUTS: ["encoder"],
    Kind.COMPARISON: ["inputs", "encoder"],
}


class AnalysisForm(forms.Form):
    by = forms.MultipleChoiceField(
        label=gettext_lazy("Slice the sessions by"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("With several, each combination is a slice. Sessions get their attributes under Data."),
    )
    split = forms.ChoiceField(label=gettext_lazy("Also split the test results by"), required=False)
    model = forms.ChoiceField(
        label=gettext_lazy("Model"),
        choices=wording.MODELS,
        help_text=gettext_lazy("The default detector takes seconds. The recipes take up to a few minutes."),
    )
    inputs = forms.ChoiceField(label=gettext_lazy("What the collaboration recipe reads"), choices=wording.INPUTS)
    encoder = forms.ChoiceField(
        label=gettext_lazy("Encoder"),
        required=False,
        help_text=gettext_lazy(
            "Usually the study's. While the study keeps its default, the collaboration recipe uses all-MiniLM-L6-v2, "
            "which reads only English. Choose any other for the study under Detectors."
        ),
    )
    title = forms.CharField(label=gettext_lazy("Name, if you like"), max_length=200, required=False)

    def __init__(self, data: QueryDict | None, study: Study, kind: Kind, like: Analysis | None) -> None:
        super().__init__(data, initial=self._initial(kind, like))
        values = options.values_by_key(options.described(study).values())
        keys = [(key, wording.key_name(key)) for key in values]
        encoders = [
            ("", _("The model's usual one")),
            ("study", _("The study's: %(name)s") % {"name": encoder_name(study).rpartition("/")[2]}),
            ("english", "all-MiniLM-L6-v2"),
            ("multilingual", "paraphrase-multilingual-MiniLM-L12-v2"),
        ]
        fields: dict[str, Any] = self.fields
        for name, choices in (("by", keys), ("split", [("", _("Nothing")), *keys]), ("encoder", encoders)):
            fields[name].choices = choices
        self.fields = {name: fields[name] for name in FIELDS[kind]}
        self.filters = {f"only-{key}": key for key, found in values.items() if 0 < len(found) <= MOST_VALUES}
        for name, key in self.filters.items():
            self.fields[name] = forms.MultipleChoiceField(
                label=wording.key_name(key),
                choices=[(value, wording.value_name(key, value)) for value in values[key]],
                initial=like and like.only.get(key),
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.fields["title"] = fields["title"]

    @staticmethod
    def _initial(kind: Kind, like: Analysis | None) -> dict[str, Any]:
        if like:
            return dict(like.options)
        return {"by": [options.LANGUAGE], "model": "think-aloud" if kind == Kind.VALIDATION else "default"}

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.filters]

    def filter_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.filters]

    def filtered(self) -> bool:
        return any(field.value() for field in self.filter_fields())

    def options(self) -> options.Options:
        chosen = {name: value for name, value in self.cleaned_data.items() if name != "title"}
        only = {key: wanted for name, key in self.filters.items() if (wanted := chosen.pop(name))}
        return options.Options(**chosen, only=only)
