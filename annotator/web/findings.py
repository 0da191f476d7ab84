"""The pages of rates and transitions, which also give their downloads."""

from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.codebooks.book import current_book
from annotator.coding.blindness import blind_since
from annotator.coding.models import Purpose, Round
from annotator.corpus.models import Segment
from annotator.findings import background, rates, transitions
from annotator.findings.rates import CodeRates
from annotator.findings.slices import SINGLE_GROUPS, Slices, title_of
from annotator.findings.tally import Tally
from annotator.formats.spreadsheet import Cell
from annotator.jobs.models import Job
from annotator.studies.access import READERS
from annotator.studies.models import Member
from annotator.web import downloads, findings_report, findings_timeline
from annotator.web import findings_charts as charts
from annotator.web.access import Request, for_members
from annotator.web.agreement_selection import MOST_VALUES
from annotator.web.middleware import back
from modeling.rates import Rate

PARTS_PER_PAGE = 30
SUGGESTED_SAMPLE = 300


class Counted:
    """What both pages start from."""

    def __init__(self, member: Member, tally: Tally, job: Job | None) -> None:
        self.member, self.tally, self.job = member, tally, job
        self.book, self.slices = current_book(member.study), Slices(member, tally)

    @cached_property
    def overall(self) -> list[CodeRates]:
        return rates.rates(self.tally, self.book, self.slices.groups)

    def within(self, way: str, rows: Any) -> list[CodeRates]:
        return rates.rates(self.tally, self.book, None if way in SINGLE_GROUPS else self.slices.groups, rows)

    def context(self) -> dict[str, Any]:
        return {
            "member": self.member,
            "job": self.job,
            "stale": self.job and self.job.result["state"] != background.state_of(self.member),
            "blind": blind_since(self.member),
            "complete": rates.is_complete(self.overall),
        }


def counting(view: Callable[[Request, Counted], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Call the view once there is something to count, and it has been counted."""

    @wraps(view)
    def counted(request: Request, member: Member) -> HttpResponseBase:
        if not (current_book(member.study).codes and Segment.objects.live(member.study).exists()):
            return render(request, "findings/waiting.html", {"member": member})
        tally, job = background.tally_for(member)
        if tally is None:
            return render(request, "findings/waiting.html", {"member": member, "job": job})
        return view(request, Counted(member, tally, job))

    return counted


def _shown(rate: Rate, corrected: bool = False) -> dict[str, Any]:
    return rate._asdict() | {"span": charts.span(rate), "why": rates.reason(rate), "corrected": corrected}


def _bar(label: str, found: CodeRates, basis: str) -> charts.Bar:
    rate = {"corpus": "best", "sample": "sample", "coded": "coded"}[basis]
    return charts.Bar(label, found.code.colour, getattr(found, rate), basis == "corpus" and found.is_corrected)


def _bases(estimated: bool) -> dict[str, str]:
    sampled = {"corpus": _("Whole corpus"), "sample": _("Sample alone")} if estimated else {}
    return sampled | {"coded": _("Coded segments")}


@for_members(READERS)
@counting
def rates_page(request: Request, counted: Counted) -> HttpResponseBase:
    slices, overall, estimated = counted.slices, counted.overall, rates.is_estimated(counted.overall)
    way = request.GET.get("by") or ("language" if slices.values("language")[1:] else "group")
    if way not in slices.ways:
        raise Http404
    bases = _bases(estimated)
    basis = asked if (asked := request.GET.get("basis", "")) in bases else next(iter(bases))
    extension, whole, stem = request.GET.get("format"), "whole" in request.GET, f"{counted.member.study} rates"
    if extension == "svg" and whole:
        return downloads.file(f"{stem}.svg", charts.overall_chart(overall), "image/svg+xml")
    if extension and whole:
        return downloads.table(stem, extension, rates.COLUMNS, (each.cells() for each in overall))
    if extension and extension != "svg":
        return downloads.table(stem, extension, ["by", "value", *rates.COLUMNS], _part_rows(counted, way))

    page = Paginator(list(slices.parts(way)), PARTS_PER_PAGE).get_page(request.GET.get("page"))
    parts = [(title_of(way, value), len(rows), counted.within(way, rows)) for value, rows in page]
    if extension:
        blocks = [
            (code.label, [_bar(title, found[column], basis) for title, _size, found in parts])
            for column, code in enumerate(counted.book.codes)
        ]
        partial = basis != "coded" and any(each.is_partial for each in overall)
        scope = _("Rates in the segments that the sample reaches") if partial else bases[basis]
        title = _("%(title)s, with 95%% intervals") % {"title": f"{scope} · {slices.ways[way]}"}
        return downloads.file(f"{stem}.svg", charts.rate_chart(title, blocks), "image/svg+xml")
    context = {
        "ways": slices.ways,
        "way": way,
        "way_title": slices.ways[way],
        "single_groups": way in SINGLE_GROUPS,
        "bases": bases,
        "basis": basis,
        "page": page,
        "codes": counted.book.codes,
        "parts": [(title, size, [_part_cell(each, basis) for each in found]) for title, size, found in parts],
    }
    return render(request, "findings/rates.html", counted.context() | _overall(counted, estimated) | context)


def _part_cell(found: CodeRates, basis: str) -> dict[str, Any]:
    bar = _bar("", found, basis)
    return _shown(bar.rate, bar.corrected) | {"partial": basis != "coded" and found.is_partial, "of": found.segments}


def _part_rows(counted: Counted, way: str) -> Iterator[list[Cell]]:
    for value, rows in counted.slices.parts(way):
        yield from ([way, value, *each.cells()] for each in counted.within(way, rows))


def _overall(counted: Counted, estimated: bool) -> dict[str, Any]:
    overall, study = counted.overall, counted.member.study
    bars = [charts.overall_bars(each, estimated) for each in overall]
    end = charts.scale_end([bar.rate for own in bars for bar in own])
    rows = [
        {"found": each, "code": each.code, "bars": charts.cell(own, end), "coded": _shown(each.coded)}
        | {"sample": _shown(each.sample), "corrected": _shown(each.corrected, each.is_corrected)}
        for each, own in zip(overall, bars, strict=True)
    ]
    unfinished = counted.tally.unfinished.tolist()
    still_open = set(Round.objects.live(study).filter(state=Round.State.OPEN).values_list("number", flat=True))
    return {
        "rows": rows,
        "end": end,
        "estimated": estimated,
        "segments": len(counted.tally.sessions),
        "groups": len(counted.slices.values("group")),
        "any_coded": any(each.coded.n for each in overall),
        "any_corrected": any(each.is_corrected for each in overall),
        "partial": any(each.is_partial or (each.segments and not each.sample.n) for each in overall),
        "sample_size": max(each.sample.n for each in overall),
        "unfinished": [number for number in unfinished if number in still_open],
        "abandoned": [number for number in unfinished if number not in still_open],
        "imported": Round.objects.live(study).filter(purpose=Purpose.IMPORTED, draw=None).last(),
        "suggested": min(SUGGESTED_SAMPLE, len(counted.tally.sessions)),
    }


@for_members(READERS)
@counting
def transitions_page(request: Request, counted: Counted) -> HttpResponseBase:
    slices, chosen = counted.slices, request.GET.get("only", "")
    choices = {
        f"{way}={value}": (way, value, f"{title}: {title_of(way, value)}")
        for way, title in slices.ways.items()
        if way != "session" and 1 < len(values := slices.values(way)) <= MOST_VALUES
        for value in values
    }
    rows, title = None, ""
    if chosen in choices:
        way, value, title = choices[chosen]
        rows = dict(slices.parts(way))[value]
    elif chosen:
        raise Http404
    found = transitions.transitions(counted.tally, counted.book, slices.groups, rows)
    stem = f"{counted.member.study} transitions {title}"
    if (extension := request.GET.get("format")) == "svg":
        return downloads.file(f"{stem.strip()}.svg", charts.transition_chart(found), "image/svg+xml")
    if extension:
        cells = ([*row, chosen] for row in found.cells())
        return downloads.table(stem.strip(), extension, [*transitions.COLUMNS, "only"], cells)
    context = {
        "found": found,
        "choices": {key: choice[2] for key, choice in choices.items()},
        "chosen": chosen,
        "table": [(code, [_step_cell(step) for step in steps]) for code, steps in found.steps],
    }
    return render(request, "findings/transitions.html", counted.context() | context)


def _step_cell(step: transitions.Step) -> dict[str, Any]:
    shade = round(40 * (step.rate.value or 0))
    return {"step": step, "span": charts.span(step.rate, 0), "out_of": charts.out_of(step), "shade": shade}


@for_members(READERS)
@require_POST
def count_again(request: Request, member: Member) -> HttpResponse:
    background.start_counting(member)
    return redirect(back(request))


urlpatterns = [
    path("findings/", rates_page, name="findings"),
    path("findings/transitions/", transitions_page, name="findings-transitions"),
    path("findings/count/", count_again, name="findings-count"),
    *findings_timeline.urlpatterns,
    *findings_report.urlpatterns,
]
