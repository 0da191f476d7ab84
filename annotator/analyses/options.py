"""What a lead chooses for an analysis, and the slices of sessions that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from annotator.analyses.models import Kind
from annotator.corpus.models import Session
from annotator.errors import Refusal
from annotator.studies.models import Study

LANGUAGE = "language"
MOST_KEYS = 3
MOST_SLICES = 8  # a matrix grows with their square
MOST_ROWS = 60  # of frequencies
Slice = dict[str, str]  # key -> value; blank for sessions that have none


@dataclass(frozen=True)
class Options:
    by: list[str] = field(default_factory=list)
    split: str = ""
    only: dict[str, list[str]] = field(default_factory=dict)
    model: str = "default"
    inputs: str = "text"
    encoder: str = ""  # blank for the model's usual one, or "study", "english" or "multilingual"


def described(study: Study) -> dict[int, Slice]:
    """Each session's language and attributes."""
    rows = Session.objects.live(study).values_list("id", "language", "attributes")
    return {
        id: {key: str(value) for key, value in attributes.items() if value is not None} | {LANGUAGE: language}
        for id, language, attributes in rows
    }


def values_by_key(sessions: Iterable[Slice]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = defaultdict(set, {LANGUAGE: set()})
    for values in sessions:
        for key, value in values.items():
            found[key].add(value)
    return {key: sorted(values - {""}) for key, values in found.items()}


def selected(study: Study, options: Options) -> dict[int, Slice]:
    return {
        id: values
        for id, values in described(study).items()
        if all(values.get(key, "") in wanted for key, wanted in options.only.items())
    }


def slices(sessions: Mapping[int, Slice], keys: Sequence[str]) -> list[tuple[Slice, list[int]]]:
    """The combinations of values that occur, each with its sessions."""
    found = defaultdict(list)
    for id, values in sessions.items():
        found[tuple(values.get(key, "") for key in keys)].append(id)
    return [(dict(zip(keys, values, strict=True)), ids) for values, ids in sorted(found.items())]


def check(kind: str, options: Options, sessions: Mapping[int, Slice]) -> None:
    if not sessions:
        raise Refusal(_("No session fits this selection."))
    if len(options.by) > MOST_KEYS:
        raise Refusal(_("Choose at most three things to slice by."))
    if options.split in options.by:
        raise Refusal(_("Split the results by something other than what the slices are made of."))
    count, limit = len(slices(sessions, options.by)), MOST_ROWS if kind == Kind.FREQUENCIES else MOST_SLICES
    for made in (count, len(slices(sessions, [options.split]))):
        if made > limit:
            message = _("That makes %(count)s slices, and this analysis takes up to %(limit)s. Select fewer sessions.")
            raise Refusal(message % {"count": made, "limit": limit})
    if kind == Kind.TRANSFER and count < 2:
        raise Refusal(_("A transfer needs two slices. Choose something in which the selected sessions differ."))
