"""What can be wrong with a file, as untranslated messages that the pages and commands translate."""

from dataclasses import dataclass, field


def gettext_noop(message: str) -> str:
    """Mark a message for the translation catalogue."""
    return message


@dataclass(frozen=True)
class Problem:
    template: str
    params: dict[str, object] = field(default_factory=dict)
    row: int | None = None
    asks: str = ""  # the field of `Options` that settles it

    def __str__(self) -> str:
        return self.template % self.params


class FormatError(Exception):
    """The file cannot be read any further."""

    def __init__(self, template: str, *, row: int | None = None, asks: str = "", **params: object) -> None:
        self.problem = Problem(template, params, row, asks)
        super().__init__(str(self.problem))


def excerpt(value: str) -> str:
    """A cell's value, short enough to quote in a one-line message."""
    value = " ".join(value.split())
    return value if len(value) <= 40 else value[:39] + "…"
