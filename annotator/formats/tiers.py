"""What the linguistic editors share: a timeline with gaps, and tiers to choose from."""

import math
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats.problems import FormatError, excerpt, gettext_noop
from annotator.formats.records import Options, Reading, Tier, Utterance


@dataclass
class Layer:
    name: str
    utterances: list[Utterance]
    is_speech: bool


class Timeline:
    """Named points in order. Those without a time are spread evenly between their timed neighbours."""

    def __init__(self, points: list[tuple[str, str | None]], per_second: int = 1) -> None:
        timed = [(index, seconds(value, per_second)) for index, (_, value) in enumerate(points) if value]
        self.times: dict[str, float | None] = {name: None for name, _ in points}
        self.estimated = {name for name, value in points if not value}
        for (left, early), (right, late) in pairwise(timed):
            for index in range(left, right):
                self.times[points[index][0]] = round(early + (late - early) * (index - left) / (right - left), 3)
        if timed:
            self.times[points[timed[-1][0]][0]] = timed[-1][1]

    def utterance(self, text: str, start: str, end: str, speaker: str) -> Utterance:
        for name in (start, end):
            if name not in self.times:
                message = gettext_noop("The file refers to the point “%(name)s”, which is not on its timeline.")
                raise FormatError(message, name=excerpt(name))
        extra = {"time": "estimated"} if start in self.estimated or end in self.estimated else {}
        return Utterance(" ".join(text.split()), self.times[start], self.times[end], speaker, extra=extra)


def seconds(value: str | float, per_second: int = 1) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise FormatError(gettext_noop("“%(value)s” is not a possible time."), value=excerpt(str(value)))
    return round(number / per_second, 3)


def choose(layers: list[Layer], options: Options, reading: Reading) -> None:
    """Take the tiers that a person named, or else those that hold speech."""
    wanted = [layer for layer in layers if (layer.name in options.tiers if options.tiers else layer.is_speech)]
    names = {layer.name for layer in wanted}
    reading.tiers = [Tier(layer.name, len(layer.utterances), layer.name in names) for layer in layers]
    if options.tiers and not wanted:
        message = gettext_noop("The file has none of the chosen tiers. Its tiers are: %(tiers)s.")
        raise FormatError(message, asks="tiers", tiers=", ".join(layer.name for layer in layers))
    for layer in wanted:
        for utterance in layer.utterances:
            utterance.extra["tier"] = layer.name
        reading.utterances += layer.utterances
    if all(utterance.start is not None for utterance in reading.utterances):
        reading.utterances.sort(key=lambda utterance: utterance.start or 0)
    if estimated := sum("time" in utterance.extra for utterance in reading.utterances):
        message = gettext_noop("Utterances whose times are estimated from the points around them: %(count)s.")
        reading.note(message, count=estimated)
