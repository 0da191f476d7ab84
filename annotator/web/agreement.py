"""The agreement pages and their downloads."""

from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from annotator.coding.models import Purpose, Round
from annotator.corpus.models import Session
from annotator.reliability import discussion, summary, tables
from annotator.reliability.computing import Figures
from annotator.reliability.figures import ALL, HEADLINE, book_of, by_language, poolable
from annotator.reliability.verdicts import Verdict
from annotator.studies.access import READERS
from annotator.studies.models import Member
from annotator.web import charts, downloads
from annotator.web.access import Request, for_members
from annotator.web.agreement_selection import Selection, attribute_choices, selected, visible_rounds
from annotator.web.forms import number_in
from annotator.web.tags import with_interval
from modeling.agreement_rho import shaffer_rho


def _required(request: Request, member: Member) -> Selection:
    if (selection := selected(request, member)) is None:
        raise Http404
    return selection


def _named(pair: Figures | None, names: dict[int, str]) -> Figures:
    if pair is None:
        return {"why": tables.why_undefined(None)}
    return pair | {"coders": (names[pair["a"]], names[pair["b"]]), "why": tables.why_undefined(pair)}


def _attempts(rounds: list[Round]) -> dict[str, Any]:
    """A row per closed round that had shared segments, with the weakest pair's kappa under each code."""
    found = [(round, by_language(round)[ALL]) for round in rounds if not round.is_open]
    found = [(round, figures) for round, figures in found if figures["n"]]
    codes = list({code.id: code for round, _figures in found for code in book_of(round).codes}.values())
    rows = []
    for round, figures in found:
        pairs = {code["id"]: code["weakest"] for code in figures["codes"]}
        cells = [(pair := pairs.get(code.id)) and pair | {"why": tables.why_undefined(pair)} for code in codes]
        rows.append({"round": round, "n": figures["n"], "cells": cells})
    return {"codes": codes, "rows": rows}


def _rounds_chart(rounds: list[Round], target: float) -> str:
    attempts = _attempts([round for round in rounds if round.purpose in HEADLINE])
    rows = attempts["rows"]
    series = [
        charts.Series(code.label, code.colour, [(row["cells"][index] or {}).get("kappa") for row in rows])
        for index, code in enumerate(attempts["codes"])
    ]
    title = _("Cohen's kappa over the reliability rounds")
    return charts.line_chart(title, [str(row["round"]) for row in rows], series, target) if len(rows) > 1 else ""


def _drift_chart(selection: Selection) -> str:
    stretches = selection.figures.get("drift") if selection.language == ALL else None
    if not stretches:
        return ""
    series = [
        charts.Series(code.label, code.colour, [stretch["alphas"][index] for stretch in stretches])
        for index, code in enumerate(selection.book.codes)
    ]
    ticks = [f"{stretch['from']}–{stretch['to']}" for stretch in stretches]
    return charts.line_chart(
        _("Krippendorff's alpha over the course of the round"), ticks, series, selection.round.target
    )


def _kappa_chart(selection: Selection) -> str:
    estimates = []
    for code, found in zip(selection.book.codes, selection.figures["codes"], strict=True):
        pair = found["weakest"]
        if why := tables.why_undefined(pair):
            estimates.append(charts.Estimate(code.label, code.colour, None, note=why))
        else:
            values = [pair["kappa"], pair["low"], pair["high"]]
            note = f"{with_interval(*values)}, n = {pair['n']}"
            estimates.append(charts.Estimate(code.label, code.colour, values[0], values[1], values[2], note))
    return charts.interval_chart(_("Cohen's kappa with its 95% interval"), estimates, selection.round.target)


def _is_paradox(pair: Figures | None, target: float) -> bool:
    return pair is not None and pair["kappa"] is not None and pair["kappa"] < target and pair["percent"] >= 0.9


def _frame(member: Member, selection: Selection) -> dict[str, Any]:
    return {"member": member, "selection": selection, "round": selection.round, "figures": selection.figures}


@for_members(READERS)
def agreement(request: Request, member: Member) -> HttpResponse:
    if (selection := selected(request, member)) is None:
        return render(request, "agreement/none.html")
    round, figures, book, rounds = selection.round, selection.figures, selection.book, visible_rounds(member)
    names, settled = dict(member.study.members.values_list("id", "name")), discussion.settled(round)
    rows = [
        found
        | {"code": code, "pair": _named(found["weakest"], names), "verdict": Verdict(found["verdict"])}
        | {"to_review": len(set(found["disputed"]) - settled)}
        for code, found in zip(book.codes, figures["codes"], strict=True)
    ]
    coders = sorted({names[pair[side]] for found in figures["codes"] for pair in found["pairs"] for side in "ab"})
    dimensions = {dimension.id: dimension for dimension in book.dimensions}
    context = {
        "rows": rows,
        "coders": coders,
        "many": len(coders) > 2,
        "dimensions": [
            found | {"dimension": dimensions[found["id"]], "pairs": [_named(pair, names) for pair in found["pairs"]]}
            for found in figures["dimensions"]
        ],
        "sampling": tables.sampling(round),
        "judged": round.purpose != Purpose.ACTIVE,
        "sentence": summary.verdict_sentence(figures, book),
        "confusion": summary.confusion_sentence(figures, book),
        "wants_more": any(row["verdict"] in (Verdict.TOO_FEW, Verdict.PROVISIONAL) for row in rows),
        "to_review": any(row["to_review"] for row in rows),
        "rare": any(_is_paradox(row["weakest"], round.target) for row in rows),
        "unchecked": summary.unchecked_languages(member.study),
        "rounds": rounds,
        "poolable": poolable(round),
        "languages": Session.objects.live(member.study).languages(),
        "attributes": attribute_choices(member),
        "attempts": _attempts([each for each in rounds if each.purpose != Purpose.ACTIVE]),
        "hard": _attempts([each for each in rounds if each.purpose == Purpose.ACTIVE]),
        "rounds_chart": _rounds_chart(rounds, round.target),
        "drift_chart": _drift_chart(selection),
    }
    return render(request, "agreement/agreement.html", _frame(member, selection) | context)


@for_members(READERS)
def code_details(request: Request, member: Member, code: int) -> HttpResponse:
    selection, names = _required(request, member), dict(member.study.members.values_list("id", "name"))
    both = zip(selection.book.codes, selection.figures["codes"], strict=True)
    shown, found = next(((each, found) for each, found in both if each.id == code), (None, None))
    if found is None:
        raise Http404
    pairs = [
        _named(pair, names) | {"verdict": Verdict(pair["verdict"]), "rho": _rho(pair, selection.round.target)}
        for pair in found["pairs"]
    ]
    context = {"code": shown, "found": found, "pairs": pairs, "judged": selection.round.purpose != Purpose.ACTIVE}
    return render(request, "agreement/code.html", _frame(member, selection) | context)


def _rho(pair: Figures, target: float) -> float | None:
    (_neither, only_b), (only_a, both) = pair["table"]
    rate = (2 * both + only_a + only_b) / (2 * pair["n"])
    return None if pair["kappa"] is None else shaffer_rho(pair["kappa"], rate, pair["n"], target)


@for_members(READERS)
def confusion(request: Request, member: Member, dimension: int) -> HttpResponse:
    selection, names = _required(request, member), dict(member.study.members.values_list("id", "name"))
    pairs = [pair for found in selection.figures["dimensions"] if found["id"] == dimension for pair in found["pairs"]]
    if (index := number_in(request, "pair") or 0) >= len(pairs):
        raise Http404
    shown = next(each for each in selection.book.dimensions if each.id == dimension)
    rows = list(zip(shown.codes, pairs[index]["table"], strict=True))
    context = {"dimension": shown, "pair": _named(pairs[index], names), "rows": rows}
    return render(request, "agreement/confusion.html", _frame(member, selection) | context)


@for_members(READERS)
def download(request: Request, member: Member) -> HttpResponseBase:
    selection, extension = _required(request, member), request.GET.get("format", "")
    stem = f"{member.study} agreement"
    if extension == "svg":
        drawn = {
            "rounds": lambda: _rounds_chart(visible_rounds(member), selection.round.target),
            "drift": lambda: _drift_chart(selection),
        }.get(request.GET.get("chart", ""), lambda: _kappa_chart(selection))()
        if not drawn:
            raise Http404
        return downloads.file(f"{stem}.svg", drawn, "image/svg+xml")
    if "every" in request.GET:
        closed = [round for round in visible_rounds(member) if not round.is_open]
        rows = [row for round in closed for row in tables.pair_rows([round], by_language(round)[ALL])]
        part = ["", ""]
    else:
        rows = list(tables.pair_rows(selection.rounds, selection.figures))
        part = ["" if selection.language == ALL else selection.language, selection.attribute]
    header = [*tables.COLUMNS, "only_language", "only_attribute"]
    return downloads.table(stem, extension, header, ([*row.values(), *part] for row in rows))


urlpatterns = [
    path("agreement/", agreement, name="agreement"),
    path("agreement/codes/<int:code>/", code_details, name="agreement-code"),
    path("agreement/dimensions/<int:dimension>/", confusion, name="agreement-confusion"),
    path("agreement/download/", download, name="agreement-download"),
]
