"""How long work tells a page or a terminal where it stands."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, share: float, step: str = "", /) -> None:
        """Report the share done, from 0 to 1. In a job that was cancelled, this raises."""


def silent(share: float, step: str = "", /) -> None:
    """For callers that show no progress."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a stage that takes the whole from `start` to `end`."""

    def report(share: float, step: str = "", /) -> None:
        progress(start + share * (end - start), step)

    return report
