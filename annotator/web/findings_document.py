"""What the report is made of: sections of paragraphs, tables and figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _


@dataclass
class Table:
    title: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    note: str = ""
    number: int = 0


class Figure(NamedTuple):
    svg: str


Part = str | Table | Figure


class Section(NamedTuple):
    title: str
    parts: list[Part]


def assemble(sections: Iterable[tuple[str, Iterable[Part]]]) -> list[Section]:
    """Without empty tables and sections, and with the tables numbered."""
    kept, number = [], 0
    for title, parts in sections:
        filled = [part for part in parts if (part.rows if isinstance(part, Table) else part)]
        for part in filled:
            if isinstance(part, Table):
                part.number = number = number + 1
        if filled:
            kept.append(Section(title, filled))
    return kept


def undefined(reason: str) -> str:
    return _("undefined: %(reason)s") % {"reason": reason}
