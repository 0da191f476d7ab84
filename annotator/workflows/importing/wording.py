"""What an import has to say, in the reader's language."""

from typing import NamedTuple

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.errors import worded
from annotator.formats.problems import Problem


class Remark(NamedTuple):
    text: str
    file: str = ""
    row: int | None = None
    asks: str = ""  # the choice that settles it

    def __str__(self) -> str:
        if self.row:
            return _("%(file)s, row %(row)s: %(text)s") % self._asdict()
        return f"{self.file}: {self.text}" if self.file else self.text


def remark(problem: Problem, file: str) -> Remark:
    return Remark(worded(problem), file, problem.row, problem.asks)


def some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def in_words(counts: dict[str, int]) -> str:
    """What an import adds, such as "2 sessions, 16 utterances"."""
    phrases = {
        "sessions": lambda n: ngettext("%(count)s session", "%(count)s sessions", n),
        "utterances": lambda n: ngettext("%(count)s utterance", "%(count)s utterances", n),
        "events": lambda n: ngettext("%(count)s event", "%(count)s events", n),
        "segments": lambda n: ngettext("%(count)s segment", "%(count)s segments", n),
        "answers": lambda n: ngettext("%(count)s answer", "%(count)s answers", n),
        "recordings": lambda n: ngettext("%(count)s recording", "%(count)s recordings", n),
        "updated": lambda n: ngettext("changes to %(count)s session", "changes to %(count)s sessions", n),
        "waiting": lambda n: ngettext("%(count)s file kept for later", "%(count)s files kept for later", n),
    }
    return ", ".join(
        phrase(counts[name]) % {"count": number_format(counts[name], force_grouping=True)}
        for name, phrase in phrases.items()
        if counts.get(name)
    )
