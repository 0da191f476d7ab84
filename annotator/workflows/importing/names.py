"""What file names say, and which names mean the same session."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from annotator.errors import Refusal

_PART = re.compile(r"\{(\w+)\}|\*")
_FILLERS = {"log", "logs", "events", "actions", "transcript", "transcripts", "transkript", "protokoll", "speech"}
_FILLERS |= {"audio", "video", "recording", "aufnahme", "coded"}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{group}_{session}_*` for a file name without its extension. A part ends at the sign that follows it."""
    pieces = _PART.split(pattern)
    texts, parts = pieces[::2], pieces[1::2]
    named = list(filter(None, parts))
    if not named or len(set(named)) < len(named) or not all(texts[1:-1]) or not all(map(str.isidentifier, named)):
        raise Refusal(_("Write the pattern like {group}_{session}_*, with each part once and a sign between parts."))
    expression = re.escape(texts[0])
    for part, text in zip(parts, texts[1:], strict=True):
        value = f"[^{re.escape(text[0])}]+" if text else ".+"
        expression += (f"(?P<{part}>{value})" if part else value) + re.escape(text)
    return re.compile(expression, re.IGNORECASE)


def core(name: str) -> str:
    """A name without case, leading zeros and words like "log", so that P07_log goes with p7-transcript."""
    words = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    return " ".join(word.lstrip("0") or "0" for word in words if word not in _FILLERS)


class Matcher:
    """Finds a name as it is written, or else the only one with the same core."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self.by_core: dict[str, list[str]] = defaultdict(list)
        for name in self.names:
            self.by_core[core(name)].append(name)

    def find(self, name: str) -> str | None:
        if name in self.names:
            return name
        alike = self.by_core.get(core(name), [])
        return alike[0] if len(alike) == 1 else None
