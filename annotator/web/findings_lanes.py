"""A session's timeline as one figure. Shape, and not only colour, tells a label from a prediction."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.corpus.clock import Span
from annotator.corpus.timeline import Action
from annotator.findings.lanes import Lanes
from annotator.web.charts import FAINT, element, figure, text
from annotator.web.tags import clock, count

WIDTH, LEFT, RIGHT, LANE, TOP = 1080, 190, 1060, 24, 26
MOST_LANES = 8  # of speakers, and of kinds of action; the rest share one
STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
OUTCOME_COLOURS = {"correct": "#2e9e5b", "incorrect": "#e0483e", "hint": "#c98a00"}
GREY = "#8892a6"
Box = tuple[float, float]  # left and width


def marks(state: str, boxes: Iterable[Box], y: float, colour: str) -> SafeString:
    """One path for all the boxes of a lane that look alike."""
    looks: dict[str, tuple[float, float, dict[str, Any]]] = {
        "present": (-8, 16, {"fill": colour}),
        "disputed": (0, 8, {"fill": colour}),
        "absent": (-1, 2, {"fill": GREY}),
        "unknown": (-8, 16, {"fill": GREY, "fill_opacity": 0.16}),
        "predicted": (-7, 14, {"fill": "none", "stroke": colour, "stroke_dasharray": "3 2"}),
        "predicted_absent": (0, 0, {"fill": "none", "stroke": GREY, "stroke_dasharray": "1 3"}),
    }
    top, height, look = looks[state]
    outline = "M{0:.1f} {1}h{2:.1f}v{3}h-{2:.1f}z" if height else "M{0:.1f} {1}h{2:.1f}"
    path = "".join(outline.format(left, y + top, width, height) for left, width in dict.fromkeys(boxes))
    return element("path", d=path, stroke_width=1.5, data_state=state, **look)


class Drawing:
    def __init__(self, lanes: Lanes) -> None:
        self.lanes, self.parts, self.y = lanes, list[str](), TOP

    def x(self, time: float) -> float:
        first, last = self.lanes.span
        return round(LEFT + (RIGHT - LEFT) * (time - first) / (last - first), 1)

    def box(self, span: Span) -> Box:
        return self.x(span[0]), max(self.x(span[1]) - self.x(span[0]) - 0.5, 2)

    def heading(self, title: str) -> None:
        self.parts.append(element("line", x1=0, x2=RIGHT, y1=self.y + 2, y2=self.y + 2, **FAINT))
        self.parts.append(element("g", text(title, 0, self.y + 14, "start", 60), font_weight=600))
        self.y += 22

    def lane(self, title: str, colour: str, boxes: dict[str, list[Box]]) -> None:
        middle = self.y + LANE // 2
        self.parts.append(text(title, LEFT - 12, middle, "end", 27))
        self.parts += [marks(state, own, middle, colour) for state, own in boxes.items() if state != "not_applicable"]
        self.y += LANE

    def speech(self) -> None:
        self.heading(_("Who speaks"))
        for name, spans in _fewer({name or _("Speech"): spans for name, spans in self.lanes.speech.items()}).items():
            self.lane(name, GREY, {"present": [self.box(span) for span in spans]})

    def actions(self) -> None:
        kinds: dict[str, list[Action]] = defaultdict(list)
        for action in self.lanes.actions:
            kinds[_kind(action)].append(action)
        self.heading(_("What is done"))
        for kind, actions in _fewer(kinds).items():
            outcomes = {action.outcome for action in actions}
            colour = OUTCOME_COLOURS.get(outcomes.pop(), GREY) if len(outcomes) == 1 else GREY
            self.lane(kind, colour, {"present": [(self.x(action.start) - 1.25, 2.5) for action in actions]})

    def codes(self) -> set[str]:
        """Returns the states that occur."""
        states, column = [(self.box(moment.span), moment.states()) for moment in self.lanes.moments], 0
        for dimension in self.lanes.book.dimensions:
            self.heading(dimension.title)
            for code in dimension.codes:
                boxes: dict[str, list[Box]] = defaultdict(list)
                for box, own in states:
                    boxes[own[column]].append(box)
                self.lane(code.label, code.colour, dict(sorted(boxes.items(), key=lambda pair: pair[0] != "unknown")))
                column += 1
        return {state for _box, own in states for state in own}

    def axis(self) -> None:
        first, last = self.lanes.span
        step = next((step for step in STEPS if (last - first) / step <= 10), 3600 * (1 + int(last - first) // 36000))
        self.parts.append(text(_("Time") if self.lanes.timed else _("Segment"), 0, 10, "start"))
        for tick in range(-int(-first // step) * step, int(last) + 1, step):
            x = self.x(tick)
            self.parts.append(text(clock(tick) if self.lanes.timed else count(tick), x, 10))
            self.parts.append(element("line", x1=x, x2=x, y1=20, y2=self.y, **FAINT))

    def targets(self, chosen: int | None) -> None:
        """A column per segment, reaching to the next, so that any click opens one."""
        moments = sorted(self.lanes.moments, key=lambda moment: moment.span[0])
        edges = [LEFT, *(self.x(moment.span[0]) for moment in moments[1:]), RIGHT]
        for moment, left, right in zip(moments, edges, edges[1:], strict=False):
            place = {"x": left, "y": TOP, "width": max(right - left, 2), "height": self.y - TOP}
            marked = {"class": "chosen"} if moment.segment.pk == chosen else {}
            hint = element("title", f"{clock(moment.segment.start)} {moment.segment.text[:120]}".strip())
            self.parts.append(element("rect", hint, data_segment=moment.segment.pk, **place, **marked))

    def legend(self, states: set[str]) -> None:
        words = {
            "present": _("Given by coders"),
            "disputed": _("Coders disagree"),
            "absent": _("Coded as absent"),
            "unknown": _("Not known"),
            "predicted": _("Predicted by a detector"),
            "predicted_absent": _("Predicted absent"),
        }
        x, self.y = 0.0, self.y + 22 * bool(states)
        for state, title in words.items():
            if state in states:
                self.parts += [
                    marks(state, [(x + 1, 22)], self.y, "currentColor"),
                    text(title, x + 30, self.y, "start", 40),
                ]
                x += 54 + 6.2 * len(title)


def _kind(action: Action) -> str:
    outcomes = {"correct": _("Correct step"), "incorrect": _("Incorrect step"), "hint": _("Hint")}
    return outcomes.get(action.outcome) or action.category or action.action or _("Action")


def _fewer(lanes: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The busiest keep their lanes, in an order that holds from one stretch to the next."""
    busiest = sorted(lanes, key=lambda name: -len(lanes[name]))
    kept = busiest if len(lanes) <= MOST_LANES else busiest[: MOST_LANES - 1]
    rest = [item for name in busiest[len(kept) :] for item in lanes[name]]
    return {name: lanes[name] for name in sorted(kept)} | ({_("All others"): rest} if rest else {})


def timeline_chart(title: str, lanes: Lanes, chosen: int | None = None) -> SafeString:
    """With a `chosen` segment it is for the page, and can be clicked."""
    drawing = Drawing(lanes)
    if lanes.speech:
        drawing.speech()
    if lanes.actions:
        drawing.actions()
    states = drawing.codes()
    drawing.axis()
    if chosen:
        drawing.targets(chosen)
    drawing.legend(states)
    return figure(title, drawing.y + 14, drawing.parts, WIDTH)
