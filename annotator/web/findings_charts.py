"""The figures of rates and transitions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.findings.rates import CodeRates, is_estimated, reason
from annotator.findings.transitions import Step, Transitions
from annotator.web.charts import FAINT, WIDTH, element, figure, text
from annotator.web.findings_document import undefined
from annotator.web.tags import count, percent
from annotator.web.tags import figure as number
from modeling.rates import Rate

MARKS = {1: " ▲", 0: "", -1: " ▼"}


class Bar(NamedTuple):
    label: str
    colour: str
    rate: Rate
    corrected: bool = False


def span(rate: Rate, places: int = 1) -> str:
    if rate.low is None or rate.high is None:
        return ""
    return f"{number(100 * rate.low, places)}–{number(100 * rate.high, places)}"


def written(rate: Rate, places: int = 1) -> str:
    """The rate with its interval, or with why it has none."""
    if rate.value is None:
        return undefined(reason(rate))
    return f"{percent(rate.value, places)} " + (f"[{span(rate, places)}]" if span(rate) else f"({reason(rate)})")


def scale_end(rates: Sequence[Rate]) -> float:
    """The next tenth above every interval."""
    return max(math.ceil(10 * max([0.0, *(rate.high or rate.value or 0 for rate in rates)])), 1) / 10


def _bar(bar: Bar, places: Sequence[object], y: float) -> list[SafeString]:
    """`places` are those of the value and its two ends. A rate that draws on scores is dashed and hollow."""
    value, low, high = places
    pen = {"stroke": bar.colour, "stroke_width": 3} | ({"stroke_dasharray": "4 2"} if bar.corrected else {})
    line = [] if low is None else [element("line", x1=low, x2=high, y1=y, y2=y, **pen)]
    fill = "white" if bar.corrected else bar.colour
    dot = element("circle", cx=value, cy=y, r=4, fill=fill, stroke=bar.colour, stroke_width=2)
    return [] if value is None else [*line, dot]


def cell(bars: Sequence[Bar], end: float) -> SafeString:
    """For a table cell, beside the same figures as text."""
    parts, height = [], 14 * len(bars) + 8
    for index, bar in enumerate(bars):
        y = 11 + 14 * index
        parts.append(element("line", x1=0, x2="100%", y1=y, y2=y, stroke_width=2, **FAINT))
        parts += _bar(bar, [None if at is None else f"{100 * at / end:.1f}%" for at in bar.rate[:3]], y)
    return element("svg", *parts, aria_hidden="true", style=f"height: {height}px", **{"class": "interval"})


def rate_chart(title: str, blocks: Sequence[tuple[str, Sequence[Bar]]]) -> SafeString:
    """A block of bars under each heading."""
    left, right, end = 190, WIDTH - 290, scale_end([bar.rate for _heading, bars in blocks for bar in bars])
    parts, y = [], 30
    for heading, bars in blocks:
        y += 6
        parts.append(element("g", text(heading, 0, y, "start", 60), font_weight=600))
        for bar in bars:
            y += 18
            note = written(bar.rate) + (f", n = {count(bar.rate.n)}" if bar.rate.n else "")
            parts += [text(bar.label, left - 14, y, "end"), text(note, right + 16, y, "start", 50)]
            parts += _bar(bar, [None if at is None else left + (right - left) * at / end for at in bar.rate[:3]], y)
        y += 20
    for tenth in range(0, round(10 * end) + 1, 1 if end <= 0.6 else 2):
        x = left + (right - left) * tenth / 10 / end
        parts += [element("line", x1=x, x2=x, y1=28, y2=y - 6, **FAINT), text(percent(tenth / 10), x, y + 4)]
    return figure(title, y + 18, [text(title, 0, 10, "start", 120), *parts])


def overall_bars(found: CodeRates, estimated: bool) -> list[Bar]:
    colour = found.code.colour
    if not estimated:
        return [Bar(_("Coded segments"), colour, found.coded)]
    corrected = [Bar(_("Corrected"), colour, found.corrected, True)] * found.is_corrected
    return [Bar(_("Sample alone"), colour, found.sample), *corrected]


def overall_chart(found: list[CodeRates]) -> SafeString:
    estimated = is_estimated(found)
    title = _("Rates in the whole corpus") if estimated else _("Rates among the coded segments")
    if estimated and any(each.is_partial for each in found):
        title = _("Rates in the segments that the sample reaches")
    blocks = [(each.code.label, overall_bars(each, estimated)) for each in found]
    return rate_chart(_("%(title)s, with 95%% intervals") % {"title": title}, blocks)


def times(value: float) -> str:
    """Disputed labels can make it a fraction."""
    return count(round(value)) if abs(value - round(value)) < 0.05 else number(value, 1)


def out_of(step: Step) -> str:
    return _("%(times)s of %(total)s") % {"times": times(step.times), "total": times(step.out_of)}


def transition_chart(found: Transitions) -> SafeString:
    left, top, width, height = 170, 52, 130, 44
    title = _("How often the next segment has the column's code, after a segment with the row's")
    parts = [text(title, 0, 10, "start", 120)]
    for row, (code, steps) in enumerate(found.steps):
        y = top + height * row
        parts += [text(code.label, left - 10, y + height / 2, "end", 25)]
        parts += [text(code.label, left + width * (row + 0.5), top - 14, limit=21)]
        for column, step in enumerate(steps):
            x, value = left + width * column, step.rate.value
            shade = {"fill": "#4c72e0", "fill_opacity": f"{0.03 + 0.5 * (value or 0):.2f}"}
            parts.append(element("rect", x=x + 1, y=y + 1, width=width - 2, height=height - 2, rx=4, **shade))
            parts.append(text(percent(value) + MARKS[step.tendency], x + width / 2, y + 14))
            interval = f" [{span(step.rate, 0)}]" if span(step.rate) else ""
            parts.append(element("g", text(out_of(step) + interval, x + width / 2, y + 30), font_size=10))
    bottom = top + height * len(found.steps)
    note = _("95% intervals in brackets. ▲ and ▼: clearly more or less often than the column's code occurs anyway.")
    parts.append(text(note, 0, bottom + 16, "start", 130))
    return figure(title, bottom + 30, parts, max(WIDTH, left + width * len(found.steps)))
