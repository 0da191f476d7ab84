"""The four rules. They take values in order and return ranges of their indices."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby, pairwise


def _runs(keys: Iterable[Hashable]) -> list[range]:
    runs, start = [], 0
    for _, run in groupby(keys):
        stop = start + len(list(run))
        runs.append(range(start, stop))
        start = stop
    return runs


def utterance(count: int) -> list[range]:
    return [range(index, index + 1) for index in range(count)]


def turn(speakers: Sequence[str]) -> list[range]:
    """Consecutive utterances of one speaker. Those with no speaker need not be one person's, and stay apart."""
    return _runs(speaker or index for index, speaker in enumerate(speakers))


def between_events(starts: Sequence[float], cuts: Sequence[float]) -> list[range]:
    """Utterances that start between the same two cuts. One that starts exactly at a cut comes after it."""
    return _runs(bisect_right(cuts, start) for start in starts)


def task_context(
    starts: Sequence[float], moments: Sequence[float], contexts: Sequence[str]
) -> list[tuple[range, range, str]]:
    """The utterances, events and context of each run of events in one context.

    An event with no context continues the run. A run lasts until the next one's first event, and the first run also
    takes whatever precedes it.
    """
    current = next(filter(None, contexts), "")
    filled = [current := context or current for context in contexts]
    runs = _runs(filled)
    edges = [0, *(bisect_left(starts, moments[run.start]) for run in runs[1:]), len(starts)] if runs else []
    return [(range(*said), run, filled[run.start]) for said, run in zip(pairwise(edges), runs, strict=True)]
