"""The names of models, inputs, slices and trials, and the reasons why a figure is missing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.analyses.models import Kind
from annotator.analyses.options import LANGUAGE, Options, Slice
from annotator.codebooks.book import in_readers_language
from annotator.detectors import advice
from annotator.studies.languages import language_name

MODELS = {
    "default": gettext_lazy("Default detector"),
    "think-aloud": gettext_lazy("Think-aloud recipe"),
    "collaboration": gettext_lazy("Collaboration recipe"),
    "bag-of-words": gettext_lazy("Bag of words"),
}
INPUTS = {
    "text": gettext_lazy("Text"),
    "text-context": gettext_lazy("Text with context"),
    "log": gettext_lazy("Log only"),
    "log-text": gettext_lazy("Log and text"),
    "log-text-context": gettext_lazy("Log and text with context"),
}
REASONS = advice.REASONS | {
    "no_training": gettext_lazy("The training slice has no labels."),
    "no_log": gettext_lazy("These sessions have no log on one clock with their speech."),
}


class NamedCode(NamedTuple):
    name: str
    label: str
    colour: str


def codes_of(result: Mapping[str, Any]) -> list[NamedCode]:
    return [
        NamedCode(code["name"], in_readers_language(code["labels"])[1] or code["name"], code["colour"])
        for code in result["codes"]
    ]


def key_name(key: str) -> str:
    return _("Language") if key == LANGUAGE else key


def value_name(key: str, value: str) -> str:
    if key == LANGUAGE:
        return language_name(value)
    return value or _("no %(attribute)s") % {"attribute": key}


def slice_name(values: Slice) -> str:
    """Language first and the rest by name, since PostgreSQL does not keep the order of an object's keys."""
    keys = sorted(values, key=lambda key: (key != LANGUAGE, key))
    return ", ".join(value_name(key, values[key]) for key in keys) or _("All sessions")


def conditions(values: Slice) -> str:
    """A slice in a download: as `evaluate` takes it, and the same in every language."""
    return "; ".join(f"{key}={value}" for key, value in sorted(values.items()))


def method_name(trial: Mapping[str, Any]) -> str:
    model = str(MODELS[trial["model"]])
    return f"{model} ({INPUTS[trial['inputs']]})" if trial["model"] == "collaboration" else model


def direction(trial: Mapping[str, Any]) -> str:
    source, target = slice_name(trial["train"]), slice_name(trial["test"])
    return source if trial["train"] == trial["test"] else f"{source} → {target}"


def trial_name(trial: Mapping[str, Any]) -> str:
    return f"{direction(trial)} · {method_name(trial)}" if trial["train"] else method_name(trial)


def usual_title(kind: str, options: Options) -> str:
    model = str(MODELS[options.model]) if kind in (Kind.VALIDATION, Kind.TRANSFER) else ""
    return " · ".join(filter(None, [str(Kind(kind).label), " × ".join(map(key_name, options.by)), model]))[:200]
