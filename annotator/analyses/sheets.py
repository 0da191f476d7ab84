"""An analysis as spreadsheets: its figures, and the values per segment from which they follow."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from annotator.analyses import saved
from annotator.analyses.models import Analysis, Kind, Task
from annotator.analyses.wording import REASONS, conditions
from annotator.formats.spreadsheet import Cell

Sheet = tuple[list[str], Iterator[list[Cell]]]
TRIAL = Task.TRIAL
GROUPED = ["group_low", "group_high"]


def figures(analysis: Analysis) -> Sheet:
    if analysis.kind == Kind.FREQUENCIES:
        sizes = ["sessions", "groups", "segments", "words_mean", "words_sd", "words_median"]
        counts = ["present", "labelled", "disputed", "n", "rate", "low", "high"]
        return ["slice", *sizes, "code", *counts, *GROUPED, "sampling"], _frequencies(analysis.result or {})
    counts = ["n", "cases", "disputed", "groups", "folds", "auc", "sd", "low", "high"]
    return [*TRIAL, "part", "code", *counts, *GROUPED, "sampling", "reason"], _aucs(analysis.result or {})


def _frequencies(result: Mapping[str, Any]) -> Iterator[list[Cell]]:
    for row in result["rows"]:
        sizes = [conditions(row["slice"]), *_of(row, "sessions groups segments"), *_of(row["words"], "mean sd median")]
        if not result["codes"]:
            yield sizes
        for code, found in zip(result["codes"], row["codes"], strict=True):
            counts = [*_of(found, "present labelled disputed n"), *_of(found["rate"], "value low high")]
            yield [*sizes, code["name"], *counts, *_grouped(found), code["sampling"]]


def _aucs(result: Mapping[str, Any]) -> Iterator[list[Cell]]:
    for cell in result["cells"]:
        place = [*trial_cells(result["trials"][cell["trial"]]), conditions(cell["part"])]
        for code, found in zip(result["codes"], cell["codes"], strict=True):
            value, low, high = _of(found.get("auc", {}), "value low high")
            counts = [*_of(found, "n cases disputed"), cell["groups"], found.get("folds")]
            ending = [*_grouped(found), code["sampling"], str(REASONS.get(found["reason"], ""))]
            yield [*place, code["name"], *counts, value, found.get("sd"), low, high, *ending]
        if mean := cell["mean"]:  # no code, since a code could have any name that stood here
            counts = [None, None, None, cell["groups"], None]
            yield [*place, None, *counts, mean["value"], None, None, None, *_grouped(mean), None, None]


def paired_tests(analysis: Analysis) -> Sheet:
    result = analysis.result or {}
    rows = (
        [
            result["codes"][pair["code"]]["name"],
            *(result["trials"][pair[side]]["model"] for side in ("first", "second")),
            *_of(pair, "value low high z p holm"),
            *_grouped(pair),
            str(REASONS.get(pair["reason"], "")),
        ]
        for pair in result.get("pairs", [])
    )
    return ["code", "first", "second", "difference", "low", "high", "z", "p", "p_holm", *GROUPED, "reason"], rows


def segments(analysis: Analysis) -> Sheet:
    """A row per segment and code, and per trial where models were trained."""
    arrays, result = saved.read(analysis), analysis.result or {}
    described = ["id", "session", "group", *(f"session_{key}" for key in arrays["keys"].tolist())]
    if analysis.kind == Kind.FREQUENCIES:
        return [*described, "words", "code", "label", "share", "weight"], _counted(result, arrays)
    return [*TRIAL, *described, "fold", "code", "label", "weight", "score", "predicted"], _predicted(result, arrays)


def _counted(result: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Iterator[list[Cell]]:
    columns = (arrays[name].tolist() for name in ("described", "words", "labels", "shares", "weights"))
    for described, words, *values in zip(*columns, strict=True):
        if not result["codes"]:
            yield [*described, words]
        for code, label, share, weight in zip(result["codes"], *values, strict=True):
            yield [*described, words, code["name"], int(label) if label == label else None, share, weight]


def _predicted(result: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Iterator[list[Cell]]:
    for number, trial in enumerate(result["trials"]):
        if (rows := arrays.get(f"{number}.rows")) is None:
            continue
        named = trial_cells(trial)
        columns = [arrays[name][rows].tolist() for name in ("described", "labels", "weights")]
        columns += [arrays[f"{number}.{name}"].tolist() for name in ("scores", "predicted", "folds")]
        for described, *values, fold in zip(*columns, strict=True):
            for code, label, weight, score, predicted in zip(result["codes"], *values, strict=True):
                if label == label and score == score:
                    yield [*named, *described, fold + 1, code["name"], int(label), weight, score, int(predicted)]


def trial_cells(trial: Mapping[str, Any]) -> list[Cell]:
    inputs = trial["inputs"] if trial["model"] == "collaboration" else ""
    return [trial["model"], inputs, conditions(trial["train"]), conditions(trial["test"])]


def _of(values: Mapping[str, Any], names: str) -> list[Cell]:
    return [values.get(name) for name in names.split()]


def _grouped(found: Mapping[str, Any]) -> list[Cell]:
    return list(found.get("grouped") or (None, None))
