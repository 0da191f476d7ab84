"""Putting a log on the recording's clock."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import inf

from annotator.corpus.models import Alignment, LogClock

Span = tuple[float, float]
SLACK = 10  # seconds that may lie between speech and log before they count as not overlapping


class Clock:
    """Anchors as pairs of log time and moment. Each holds from its event on, and the first also before it.

    After a pause in the recording, what the log holds from the gap lands on the next anchor, so the order is kept.
    """

    def __init__(self, anchors: Iterable[Sequence[float]] = ()) -> None:
        self.anchors = sorted((time, moment) for time, moment in anchors)
        self._times = [time for time, _ in self.anchors]
        self._moments = [moment for _, moment in self.anchors]

    def __bool__(self) -> bool:
        return bool(self.anchors)

    def moment(self, time: float) -> float:
        """Rounded to milliseconds, so that float noise never decides whether an event came before an utterance."""
        index = max(bisect_right(self._times, time) - 1, 0)
        ceiling = self._moments[index + 1] if index + 1 < len(self._moments) else inf
        return round(min(self._moments[index] + time - self._times[index], ceiling), 3)

    def time(self, moment: float) -> float:
        """The log time before which events lie at or before `moment`."""
        index = max(bisect_right(self._moments, moment) - 1, 0)
        ceiling = self._times[index + 1] if index + 1 < len(self._times) else inf
        return min(self._times[index] + moment - self._moments[index], ceiling)

    @property
    def in_order(self) -> bool:
        """Whether later events are anchored at later moments."""
        return len(set(self._times)) == len(self._times) and self._moments == sorted(set(self._moments))


def align(
    speech: Span | None, log: Span | None, log_clock: str, anchors: Sequence[Sequence[float]], spoken: bool = True
) -> tuple[Alignment, Clock]:
    """`speech` and `log` are first and last times, if any. The clock is empty where the log cannot be trusted."""
    if log is None:
        return Alignment.NO_LOG, Clock()
    if not spoken:
        return Alignment.NO_SPEECH, Clock(anchors or [(0 if log_clock == LogClock.RELATIVE else log[0], 0)])
    if log_clock == LogClock.MINUTES:
        return Alignment.NO_SECONDS, Clock()
    if speech is None:
        return Alignment.UNTIMED, Clock()
    if not anchors and log_clock != LogClock.RELATIVE:
        return Alignment.UNANCHORED, Clock()
    clock = Clock(anchors or [(0, 0)])
    if clock.moment(log[0]) > speech[1] + SLACK or clock.moment(log[1]) < speech[0] - SLACK:
        return Alignment.NO_OVERLAP, Clock()
    return Alignment.ALIGNED, clock
