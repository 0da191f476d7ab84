"""A code's learning curves, laid out for an SVG of 340 by 220."""

from math import log
from typing import Any

from django.utils.translation import gettext as _

from annotator.detectors.advice import Standing

LEFT, RIGHT, TOP, BOTTOM = 56, 316, 10, 176


def charts(standing: Standing, target: float) -> list[dict[str, Any]]:
    if len(standing.curve) < 2:
        return []
    return [
        _chart(standing, "auc", _("AUC"), None),
        _chart(standing, "precision", _("Average precision"), None),
        _chart(standing, "kappa", _("Kappa with the labels"), target),
    ]


def _chart(standing: Standing, name: str, title: str, target: float | None) -> dict[str, Any]:
    """Training sizes double from point to point, so they are spaced by their logarithm."""
    first, last = log(standing.curve[0]["size"]), log(standing.curve[-1]["size"])
    points = []
    for point in standing.curve:
        estimate = point[name]
        heights = {end: _height(estimate["value"] if value is None else value) for end, value in estimate.items()}
        x = round(LEFT + (RIGHT - LEFT) * (log(point["size"]) - first) / (last - first))
        points.append({"x": x, "size": point["size"], **heights})
    band = [*((p["x"], p["high"]) for p in points), *((p["x"], p["low"]) for p in reversed(points))]
    return {
        "title": title,
        "points": points,
        "line": " ".join(f"{point['x']},{point['value']}" for point in points),
        "band": " ".join(f"{x},{y}" for x, y in band),
        "ticks": [(value, _height(value)) for value in (0, 0.25, 0.5, 0.75, 1)],
        "target": None if target is None else _height(target),
    }


def _height(value: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * max(value, 0))
