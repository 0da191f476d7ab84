"""A whole session as a strip: SVG paths on a grid of 1000 by 30, whose size does not grow with the session."""

from collections.abc import Iterable
from typing import Any

from annotator.corpus.models import Session
from annotator.corpus.timeline import actions_by_session
from annotator.studies.models import Study

WIDTH = 1000
# Outcomes differ in height as well as in colour.
TICKS = {"correct": "17v6", "incorrect": "17v13", "hint": "24v6", "other": "17v3"}


def strip(study: Study, session: Session) -> dict[str, Any]:
    """Without times it runs over the transcript's lines."""
    timed = session.utterances.exclude(start=None).order_by("start").values_list("start", "end")
    speech = [(start, max(start, end or start)) for start, end in timed if start is not None]
    actions = actions_by_session(study, [session])[session.pk]
    moments = [*(moment for span in speech for moment in span), *(action.start for action in actions)]
    if not moments:
        whole = {"speech": _blocks([(0, WIDTH)])}
        return {"timed": False, "from": 0, "to": session.utterances.count() or 1, "paths": whole}
    first, last = min(moments), max(*moments, min(moments) + 1)

    def place(moment: float) -> int:
        return round(WIDTH * (moment - first) / (last - first))

    paths = {"speech": _blocks((place(start), place(end)) for start, end in speech)}
    for kind, x in sorted({(act.outcome if act.outcome in TICKS else "other", place(act.start)) for act in actions}):
        paths[kind] = paths.get(kind, "") + f"M{x} {TICKS[kind]}"
    return {"timed": True, "from": first, "to": last, "paths": paths}


def _blocks(spans: Iterable[tuple[int, int]]) -> str:
    joined: list[list[int]] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, max(end, start + 2)])
    return "".join(f"M{start} 3H{end}v10H{start}z" for start, end in joined)
