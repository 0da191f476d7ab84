"""Charts as SVG. They need no script, take the page's text colour, and are whole files when downloaded."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.utils.formats import number_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

WIDTH = 760
DASHES = ["none", "7 3", "2 3", "9 3 2 3"]  # so that no meaning rests on colour alone
FAINT = {"stroke": "currentColor", "stroke_opacity": 0.15}
TARGET = {"stroke": "currentColor", "stroke_opacity": 0.7, "stroke_dasharray": "3 3"}


class Series(NamedTuple):
    label: str
    colour: str
    values: Sequence[float | None]


class Estimate(NamedTuple):
    label: str
    colour: str
    value: float | None
    low: float | None = None
    high: float | None = None
    note: str = ""  # beside the bar: the figure in words, or why there is none


def element(name: str, *children: str, **attributes: object) -> SafeString:
    values = (
        (key.replace("_", "-"), f"{v:.1f}" if isinstance(v, float) and v > 1 else v) for key, v in attributes.items()
    )
    inside = format_html_join("", "{}", ((child,) for child in children))
    return format_html("<{}{}>{}</{}>", name, format_html_join("", ' {}="{}"', values), inside, name)


def text(content: str, x: float, y: float, anchor: str = "middle", limit: int = 28) -> SafeString:
    short = content if len(content) <= limit else content[: limit - 1] + "…"
    return element("text", short, x=x, y=y + 4, text_anchor=anchor, fill="currentColor")


def figure(title: str, height: float, parts: Sequence[str], width: int = WIDTH) -> SafeString:
    frame = {"viewBox": f"0 0 {width} {height}", "class": "chart", "role": "img", "aria_label": title}
    font = {"font_family": "Inter, Arial, sans-serif", "font_size": 12}
    return element("svg", element("title", title), *parts, xmlns="http://www.w3.org/2000/svg", **frame, **font)


def axis(values: Sequence[float | None], start: float, end: float) -> tuple[Callable[[float], float], dict[float, str]]:
    """A scale from 0 to 1, stretched down for any negative value, and its ticks."""
    least = math.floor(5 * min([0, *(value for value in values if value is not None)]))
    ticks = {step / 5: number_format(f"{step / 5:.1f}", 1) for step in range(least, 6)}
    return (lambda value: start + (end - start) * (5 * value - least) / (5 - least)), ticks


def line_chart(title: str, ticks: Sequence[str], series: Sequence[Series], target: float | None = None) -> SafeString:
    left, right, bottom = 40, WIDTH - 215, 200
    y, levels = axis([value for each in series for value in each.values], bottom, 12)
    xs = [left + (right - left) * (index + 0.5) / len(ticks) for index in range(len(ticks))]
    parts = [text(tick, x, bottom + 18) for tick, x in zip(ticks, xs, strict=True)]
    for level, label in levels.items():
        parts += [
            element("line", x1=left, x2=right, y1=y(level), y2=y(level), **FAINT),
            text(label, 32, y(level), "end"),
        ]
    if target is not None:
        parts.append(element("line", x1=left, x2=right, y1=y(target), y2=y(target), **TARGET))
    for index, each in enumerate(series):
        pen = {
            "stroke": each.colour,
            "stroke_width": 2,
            "stroke_dasharray": DASHES[index % len(DASHES)],
            "fill": "none",
        }
        points = [(x, y(value)) for x, value in zip(xs, each.values, strict=True) if value is not None]
        parts.append(element("polyline", points=" ".join(f"{x:.1f},{height:.1f}" for x, height in points), **pen))
        parts += [element("circle", cx=x, cy=height, r=3.5, fill=each.colour) for x, height in points]
        row = 16 + 19 * index
        parts += [element("line", x1=right + 14, x2=right + 40, y1=row, y2=row, **pen)]
        parts += [text(each.label, right + 46, row, "start", 26)]
    return figure(title, max(bottom + 30, 16 + 19 * len(series)), parts)


def interval_chart(title: str, estimates: Sequence[Estimate], target: float | None = None) -> SafeString:
    bottom = 28 * len(estimates) + 4
    x, levels = axis([value for each in estimates for value in (each.value, each.low)], 200, WIDTH - 230)
    parts = []
    for level, label in levels.items():
        parts += [
            element("line", x1=x(level), x2=x(level), y1=0, y2=bottom, **FAINT),
            text(label, x(level), bottom + 12),
        ]
    if target is not None:
        parts.append(element("line", x1=x(target), x2=x(target), y1=0, y2=bottom, **TARGET))
    for index, each in enumerate(estimates):
        row = 28 * index + 16
        parts += [
            text(each.label, 186, row, "end"),
            text(each.note, WIDTH - 218, row, "start", 40),
            *_bar(each, x, row),
        ]
    return figure(title, bottom + 26, parts)


def interval(
    value: float | None, low: float | None, high: float | None, colour: str, target: float | None = None
) -> str:
    """For a table cell beside the same figures as text: a scale from 0 to 1, which cuts off what is below."""

    def x(share: float) -> str:
        return f"{100 * max(share, 0):.1f}%"

    parts = [element("line", x1=0, x2="100%", y1=11, y2=11, stroke_width=2, **FAINT)]
    if target is not None:
        parts.append(element("line", x1=x(target), x2=x(target), y1=0, y2=22, **TARGET))
    parts += _bar(Estimate("", colour, value, low, high), x, 11)
    return element("svg", *parts, aria_hidden="true", **{"class": "interval"})


def _bar(estimate: Estimate, x: Callable[[float], object], y: float) -> list[SafeString]:
    parts = []
    if estimate.low is not None and estimate.high is not None:
        ends = {"x1": x(estimate.low), "x2": x(estimate.high)}
        parts.append(element("line", **ends, y1=y, y2=y, stroke=estimate.colour, stroke_width=3))
    if estimate.value is not None:
        parts.append(element("circle", cx=x(estimate.value), cy=y, r=5, fill=estimate.colour))
    return parts
