"""Splitting a tally's segments by what is known of their sessions."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from annotator.corpus.models import Session
from annotator.findings.tally import Tally
from annotator.studies.languages import language_name
from annotator.studies.models import Member

ATTRIBUTE = "attribute:"
SINGLE_GROUPS = ("group", "session")  # ways to split whose parts hold one group each


class Slices:
    def __init__(self, member: Member, tally: Tally) -> None:
        self.member = member
        ids, self._places = np.unique(tally.sessions, return_inverse=True)
        rows = Session.objects.filter(study=member.study).values_list("id", "name", "group", "language", "attributes")
        found = {row[0]: row[1:] for row in rows}
        self._sessions = [found.get(id, ("", "", "", {})) for id in ids.tolist()]

    @cached_property
    def ways(self) -> dict[str, str]:
        """Keys and titles. Viewers get only the attributes that the lead has shown: others may hold a diagnosis."""
        names = {name for session in self._sessions for name in session[3]}
        if not self.member.is_lead:
            names &= set(self.member.study.shown_attributes)
        fixed = {"group": _("Group"), "session": _("Session"), "language": _("Language")}
        return fixed | {ATTRIBUTE + name: name for name in sorted(names, key=str.casefold)}

    @cached_property
    def groups(self) -> np.ndarray:
        """A number per segment."""
        return self._numbered("group")[1]

    def values(self, way: str) -> list[str]:
        """Blank, and last, for the sessions that have none."""
        return sorted(set(self._described(way)), key=lambda value: (not value, title_of(way, value).casefold(), value))

    def parts(self, way: str) -> Iterator[tuple[str, np.ndarray]]:
        """Each value with its rows, which stay in order."""
        values, numbers = self._numbered(way)
        rows = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
        return zip(values, rows, strict=False)  # without segments there is one empty part, and no value

    def _numbered(self, way: str) -> tuple[list[str], np.ndarray]:
        numbers = {value: number for number, value in enumerate(self.values(way))}
        return list(numbers), np.array([numbers[value] for value in self._described(way)], int)[self._places]

    def _described(self, way: str) -> list[str]:
        if way.startswith(ATTRIBUTE):
            values = (session[3].get(way.removeprefix(ATTRIBUTE)) for session in self._sessions)
            return ["" if value is None else str(value) for value in values]
        return [session[("session", "group", "language").index(way)] for session in self._sessions]


def title_of(way: str, value: str) -> str:
    return _("Not given") if not value else language_name(value) if way == "language" else value
