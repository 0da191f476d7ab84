"""An analysis's result as tables with a heading per row and column."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotator.analyses import wording
from annotator.analyses.models import Analysis, Kind
from annotator.analyses.wording import REASONS, NamedCode

Result = Mapping[str, Any]


class Table(NamedTuple):
    code: NamedCode | None  # of a matrix
    columns: list[str]
    rows: list[tuple[NamedCode | str, list[dict[str, Any]]]]


def context(analysis: Analysis) -> dict[str, Any]:
    result = analysis.result or {}
    codes = wording.codes_of(result)
    about = {
        "codes": codes,
        "only": [
            (wording.key_name(key), [wording.value_name(key, value) for value in values])
            for key, values in sorted(analysis.only.items())
        ],
        "unknown_sampling": any(code["sampling"] == "unknown" for code in result["codes"]),
    }
    if analysis.kind == Kind.FREQUENCIES:
        return about | {"rows": [(wording.slice_name(row["slice"]), row) for row in result["rows"]]}
    trials = result["trials"]
    return about | {
        "tables": _matrices(result) if analysis.kind == Kind.TRANSFER else [_by_code(analysis.kind, result)],
        "pairs": [_pair(pair, codes, trials) for pair in result["pairs"]],
        "methods": list(dict.fromkeys((wording.method_name(t), *(t["encoder"] or ("", ""))) for t in trials)),
        "misread": any(trial["misread"] for trial in trials),
        "unlogged": sum(t["unlogged"] for t in {str(t["test"]): t for t in trials if t["unlogged"]}.values()),
    }


def column_name(kind: str, result: Result, cell: Mapping[str, Any]) -> str:
    trial = result["trials"][cell["trial"]]
    if kind == Kind.INPUTS:
        return str(wording.INPUTS[trial["inputs"]])
    if kind == Kind.COMPARISON:
        return str(wording.MODELS[trial["model"]])
    return _with_part(wording.direction(trial), cell)


def _with_part(name: str, cell: Mapping[str, Any]) -> str:
    return f"{name}: {wording.slice_name(cell['part'])}" if cell["part"] else name


def _shown(cell: Mapping[str, Any], code: int) -> dict[str, Any]:
    figures = cell["codes"][code]
    return figures | {"why": REASONS.get(figures["reason"]), "groups": cell["groups"]}


def _mean(cell: Mapping[str, Any]) -> dict[str, Any]:
    mean = cell["mean"]
    return mean | {"auc": mean, "groups": cell["groups"]} if mean else {"why": _("No code has an AUC here.")}


def _by_code(kind: str, result: Result) -> Table:
    cells = result["cells"]
    rows: list[tuple[NamedCode | str, list[dict[str, Any]]]] = [
        (code, [_shown(cell, place) for cell in cells]) for place, code in enumerate(wording.codes_of(result))
    ]
    rows.append((_("Mean over codes"), [_mean(cell) for cell in cells]))
    for _name, figures in rows if kind != Kind.VALIDATION else []:
        defined = [each for each in figures if not each.get("why")]
        for each in defined if len(defined) > 1 else []:
            each["best"] = each["auc"]["value"] == max(other["auc"]["value"] for other in defined)
    return Table(None, [column_name(kind, result, cell) for cell in cells], rows)


def _matrices(result: Result) -> list[Table]:
    """Per code: a row for each training slice, and a column for each test slice and part of it."""
    by_source: dict[str, list[tuple[Mapping[str, Any], Mapping[str, Any]]]] = {}
    for cell in result["cells"]:
        trial = result["trials"][cell["trial"]]
        by_source.setdefault(repr(sorted(trial["train"].items())), []).append((trial, cell))
    lines = list(by_source.values())
    columns = [_with_part(wording.slice_name(trial["test"]), cell) for trial, cell in lines[0]]
    return [
        Table(
            code,
            columns,
            [
                (
                    wording.slice_name(line[0][0]["train"]),
                    [_shown(cell, place) | {"within": trial["train"] == trial["test"]} for trial, cell in line],
                )
                for line in lines
            ],
        )
        for place, code in enumerate(wording.codes_of(result))
    ]


def _pair(pair: dict[str, Any], codes: Sequence[NamedCode], trials: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    names = {side: wording.MODELS[trials[pair[side]]["model"]] for side in ("first", "second")}
    grouped = pair["grouped"]
    clear = pair["holm"] is not None and pair["holm"] < 0.05 and grouped and grouped[0] * grouped[1] > 0
    return pair | names | {"code": codes[pair["code"]], "why": REASONS.get(pair["reason"]), "clear": clear}
