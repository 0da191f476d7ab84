"""An analysis as one figure: for each code, every estimate with both of its intervals."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from annotator.analyses import wording
from annotator.analyses.models import Analysis, Kind
from annotator.web import charts
from annotator.web.analyses_tables import column_name
from annotator.web.charts import FAINT, TARGET, WIDTH, Estimate, element, text
from annotator.web.tags import count, figure

RIGHT, ROW, TOP = WIDTH - 120, 19, 30
LONGEST, LETTER = 52, 6.2  # characters of a label, and their usual width
GREY = "#7d8699"
Line = tuple[Estimate, Sequence[float] | None]  # with the interval over groups


def draw(analysis: Analysis) -> str:
    blocks = _blocks(analysis)
    longest = max([25, *(len(each.label) for _name, lines in blocks for each, _grouped in lines)])
    x, levels = charts.axis([], 20 + LETTER * min(longest, LONGEST), RIGHT)
    bottom = TOP + sum(ROW * (len(lines) + 1) + 8 for _name, lines in blocks)
    parts: list[str] = []
    for level, label in levels.items():
        parts.append(element("line", x1=x(level), x2=x(level), y1=TOP - 8, y2=bottom, **FAINT))
        parts += [text(label, x(level), TOP - 20), text(label, x(level), bottom + 12)]
    if analysis.kind != Kind.FREQUENCIES:
        parts.append(element("line", x1=x(0.5), x2=x(0.5), y1=TOP - 8, y2=bottom, **TARGET))
    y = TOP
    for name, lines in blocks:
        parts.append(element("g", text(name, 0, y, "start", 42), font_weight=700))
        for line in lines:
            y += ROW
            parts += _line(line, x, y)
        y += ROW + 8
    if analysis.kind == Kind.FREQUENCIES:
        legend = _("Share of segments. Line: Wilson's 95% interval. Band: 95% interval from resampling groups.")
    else:
        legend = _("AUC. Line: DeLong's 95% interval. Band: 95% interval from resampling groups. Dashed: guessing.")
    return charts.figure(analysis.title, bottom + 46, [*parts, text(legend, WIDTH / 2, bottom + 34, limit=140)])


def _line(line: Line, x: Callable[[float], float], y: float) -> list[str]:
    each, grouped = line
    parts: list[str] = [text(each.label, x(0) - 12, y, "end", LONGEST), text(each.note, RIGHT + 14, y, "start")]
    pen = {"y1": y, "y2": y, "stroke": each.colour}
    if grouped:
        parts.append(element("line", x1=x(grouped[0]), x2=x(grouped[1]), stroke_width=11, opacity=0.3, **pen))
    if each.low is not None and each.high is not None:
        parts.append(element("line", x1=x(each.low), x2=x(each.high), stroke_width=2, **pen))
    if each.value is not None:
        parts.append(element("circle", cx=x(each.value), cy=y, r=3.5, fill=each.colour))
    return parts


def _blocks(analysis: Analysis) -> list[tuple[str, list[Line]]]:
    result = analysis.result or {}
    if analysis.kind == Kind.FREQUENCIES:
        key, cells = "rate", [(wording.slice_name(row["slice"]), row) for row in result["rows"]]
    else:
        key, cells = "auc", [(column_name(analysis.kind, result, cell), cell) for cell in result["cells"]]
    blocks = []
    for place, code in enumerate(wording.codes_of(result)):
        lines: list[Line] = []
        for name, cell in cells:
            found = cell["codes"][place]
            estimate = found.get(key, {"value": None})
            note = f"{figure(estimate['value'])} · n {count(found['n'])}"
            lines.append((Estimate(name, code.colour, **estimate, note=note), found.get("grouped")))
        blocks.append((code.label, lines))
    if analysis.kind in (Kind.INPUTS, Kind.COMPARISON):
        means = [(name, cell["mean"] or {"value": None, "grouped": None}) for name, cell in cells]
        lines = [(Estimate(name, GREY, m["value"], note=figure(m["value"])), m["grouped"]) for name, m in means]
        blocks.append((_("Mean over codes"), lines))
    return blocks
