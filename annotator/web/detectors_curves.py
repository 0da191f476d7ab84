"""A code's learning curves: three panels in one figure, each with its band of intervals."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from annotator.detectors.advice import Standing
from annotator.web.charts import FAINT, TARGET, WIDTH, axis, element, figure, text
from annotator.web.tags import count

PANEL = WIDTH // 3
TOP, BOTTOM = 28, 170


def learning_curves(standing: Standing, target: float) -> str:
    if len(standing.curve) < 2:
        return ""
    panels = [
        *_panel(standing, "auc", _("AUC"), 0),
        *_panel(standing, "precision", _("Average precision"), PANEL),
        *_panel(standing, "kappa", _("Kappa with the labels"), 2 * PANEL, target),
    ]
    return figure(_("Learning curves"), BOTTOM + 46, panels)


def _panel(standing: Standing, name: str, title: str, offset: int, target: float | None = None) -> list[str]:
    """Training sizes double from point to point, so even spacing is a logarithmic axis."""
    estimates, colour = [point[name] for point in standing.curve], standing.code.colour
    left, right = offset + 32, offset + PANEL - 14
    y, levels = axis([estimate["low"] for estimate in estimates], BOTTOM, TOP)
    xs = [left + (right - left) * (index + 0.5) / len(estimates) for index in range(len(estimates))]
    low, middle, high = (
        [(x, y(each["value"] if each[end] is None else each[end])) for x, each in zip(xs, estimates, strict=True)]
        for end in ("low", "value", "high")
    )
    centre = (left + right) / 2
    parts: list[str] = [text(title, centre, 10, limit=40), text(_("Training labels"), centre, BOTTOM + 32)]
    parts += [text(count(point["size"]), x, BOTTOM + 14) for x, point in zip(xs, standing.curve, strict=True)]
    for level, label in levels.items():
        parts.append(element("line", x1=left, x2=right, y1=y(level), y2=y(level), **FAINT))
        parts.append(text(label, left - 6, y(level), "end"))
    if target is not None:
        parts.append(element("line", x1=left, x2=right, y1=y(target), y2=y(target), **TARGET))
    parts.append(element("polygon", points=_points([*high, *reversed(low)]), fill=colour, opacity=0.18))
    parts.append(element("polyline", points=_points(middle), stroke=colour, stroke_width=2, fill="none"))
    return [*parts, *(element("circle", cx=x, cy=height, r=3, fill=colour) for x, height in middle)]


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
