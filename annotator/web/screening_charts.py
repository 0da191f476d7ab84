"""The figures of a screening analysis."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.screening import tables
from annotator.screening.results import Screening
from annotator.web import charts
from annotator.web.charts import FAINT, WIDTH, element, text
from annotator.web.tags import figure, percent

COLOURS = {"cases": "#d55e00", "others": "#1f86c9"}
LEFT, RIGHT, TOP, BOTTOM = 48, WIDTH - 12, 52, 232
HEIGHT = BOTTOM + 46
MOST_LABELS = 25


class Line(NamedTuple):
    label: str
    colour: str
    shape: str
    values: Sequence[float | None]
    errors: Sequence[float | None] | None = None


def histogram(found: Screening, embedding: str) -> SafeString:
    """As shares of each group's responses, so that groups of unequal size compare."""
    counted = found.figures["groups"][embedding]["histogram"]
    edges = counted["edges"]
    shares = {side: [count / sum(counted[side]) for count in counted[side]] for side in COLOURS}
    y, parts = _frame([0, *shares["cases"], *shares["others"]], percent, _("Share of responses"), _("Similarity"))
    width = (RIGHT - LEFT) / (len(edges) - 1)
    for index, edge in enumerate(edges):
        if round(edge * 100) % 10 == 0:
            parts.append(text(figure(edge, 1), LEFT + index * width, BOTTOM + 14))
    for place, (side, colour) in enumerate(COLOURS.items()):
        pen = _pen(colour, "square" if side == "cases" else "circle")
        for index, share in enumerate(shares[side]):
            x = LEFT + width * (index + 0.1 + 0.42 * place)
            parts += [element("rect", x=x, y=y(share), width=0.38 * width, height=BOTTOM - y(share), **pen)] * (
                share > 0
            )
        label = _("%(group)s (responses: %(n)s)") % {"group": _name(found, side), "n": sum(counted[side])}
        parts += _key(place, label, lambda x, y, pen=pen: element("rect", x=x - 5, y=y - 5, width=10, height=10, **pen))
    title = _("Similarity of all responses: %(embedding)s") % {"embedding": tables.EMBEDDINGS[embedding]}
    return charts.figure(title, HEIGHT, parts)


def items(found: Screening, embedding: str, person: dict[str, Any] | None = None) -> SafeString:
    """The groups' means with their standard errors, and one participant's profile if there is one."""
    lines, names = [], found.figures["items"]
    if compared := found.figures["groups"].get(embedding):
        for side, shape in (("cases", "square"), ("others", "circle")):
            means, errors = ([item[side][key] for item in compared["items"]] for key in ("mean", "se"))
            lines.append(Line(_name(found, side), COLOURS[side], shape, means, errors))
    if person:
        lines.append(Line(person["name"], "currentColor", "diamond", person[embedding]))
    ends = [end for line in lines for point in _points(line) for end in point[2:]]
    y, parts = _frame(ends, figure, _("Similarity") if person else _("Mean similarity ± standard error"), _("Item"))
    step, every = (RIGHT - LEFT) / len(names), math.ceil(len(names) / MOST_LABELS)
    for index in range(0, len(names), every):
        parts.append(text(names[index], LEFT + step * (index + 0.5), BOTTOM + 14, limit=int(step * every / 7)))
    for place, line in enumerate(lines):
        parts += _drawn(line, LEFT + step / 2 + min(step / 4, 8) * (place - (len(lines) - 1) / 2), step, y)
        parts += _key(place, line.label, lambda x, y, line=line: _mark(line, x, y))
    title = _("Similarity by item: %(embedding)s") % {"embedding": tables.EMBEDDINGS[embedding]}
    return charts.figure(title, HEIGHT, parts)


def classifiers(found: Screening, embedding: str) -> SafeString:
    estimates = []
    for row in found.figures["classifiers"]:
        label = str(tables.CLASSIFIERS[row["classifier"]])
        if row["embedding"] == embedding and row["tuned"]:
            f1, paper = row["tuned"]["f1"], row["paper"]["f1"]["mean"]
            note = _("F1 %(f1)s; the paper's way %(paper)s") % {"f1": figure(f1["mean"]), "paper": figure(paper)}
            estimates.append(charts.Estimate(label, COLOURS["others"], f1["mean"], f1["low"], f1["high"], note))
        elif row["embedding"] == embedding:
            estimates.append(charts.Estimate(label, "none", None, note=figure(None)))
    title = _("F1 tuned inside the folds, with 95%% interval: %(embedding)s. Dashed: flagging everyone.")
    return charts.interval_chart(
        title % {"embedding": tables.EMBEDDINGS[embedding]}, estimates, found.figures["baseline_f1"]
    )


def _name(found: Screening, side: str) -> str:
    name = found.cases if side == "cases" else found.others
    return name if len(name) < 18 else f"{name[:16]}…"


def _frame(
    values: Sequence[float], label: Callable[[float], str], upward: str, across: str
) -> tuple[Callable[[float], float], list[SafeString]]:
    """A vertical scale that fits the values in round steps, with its grid and both axes' titles."""
    step = next(step for step in (0.02, 0.05, 0.1, 0.2, 0.5) if max(values) - min(values) <= 6 * step)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step - 1e-9), first + 1)

    def y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (value / step - first) / (last - first)

    parts = [text(upward, 2, TOP - 20, "start", 60), text(across, (LEFT + RIGHT) / 2, BOTTOM + 34)]
    for level in (step * index for index in range(first, last + 1)):
        parts.append(element("line", x1=LEFT, x2=RIGHT, y1=y(level), y2=y(level), **FAINT))
        parts.append(text(label(level), LEFT - 8, y(level), "end"))
    return y, parts


def _points(line: Line) -> list[tuple[int, float, float, float]]:
    errors = line.errors or [0] * len(line.values)
    return [
        (index, value, value - (error or 0), value + (error or 0))
        for index, (value, error) in enumerate(zip(line.values, errors, strict=True))
        if value is not None
    ]


def _drawn(line: Line, start: float, step: float, y: Callable[[float], float]) -> list[SafeString]:
    """A missing value leaves a gap."""
    strokes, marks, pen = [], [], {"stroke": line.colour, "stroke_width": 1.5}
    for index, value, low, high in _points(line):
        x = start + step * index
        if index and (before := line.values[index - 1]) is not None:
            faint = {"stroke_opacity": 0.35} if line.errors else {}
            strokes.append(element("line", x1=x - step, x2=x, y1=y(before), y2=y(value), **pen, **faint))
        marks += [element("line", x1=x, x2=x, y1=y(low), y2=y(high), **pen), _mark(line, x, y(value))]
    return strokes + marks


def _pen(colour: str, shape: str) -> dict[str, Any]:
    """The others are drawn hollow, so that no meaning rests on colour alone."""
    return {"fill": colour, "stroke": colour, "stroke_width": 1.5, "fill_opacity": 0.2 if shape == "circle" else 1}


def _mark(line: Line, x: float, y: float) -> SafeString:
    pen = _pen(line.colour, line.shape)
    if line.shape == "square":
        return element("rect", x=x - 3.5, y=y - 3.5, width=7, height=7, **pen)
    if line.shape == "circle":
        return element("circle", cx=x, cy=y, r=4, **pen)
    return element("path", d=f"M{x:.1f} {y - 5:.1f}l5 5l-5 5l-5 -5z", **pen)


def _key(place: int, label: str, mark: Callable[..., SafeString]) -> list[SafeString]:
    x = 8 + 260 * place
    return [mark(x, 10), text(label, x + 12, 10, "start", 40)]
