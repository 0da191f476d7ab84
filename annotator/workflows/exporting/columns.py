"""What the exports' columns mean, and what becomes of each in the shareable form."""

from enum import Enum
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.codebooks.book import BookCode
from annotator.coding.labels import Status


class Shared(Enum):
    """Kept, left out, kept only with text, or replaced by a pseudonym that starts with this letter."""

    KEPT = "kept"
    NEVER = "never"
    TEXT = "text"
    ID = "U"
    SESSION = "S"
    GROUP = "G"
    PERSON = "P"
    CODER = "C"
    EVENT = "E"


class Column(NamedTuple):
    name: str
    meaning: str
    shared: Shared = Shared.KEPT
    source: str = ""  # the field that it is read from


def of_session(path: str) -> list[Column]:
    return [
        Column("session", _("The recording or conversation"), Shared.SESSION, f"{path}session__name"),
        Column("group", _("Its student or team"), Shared.GROUP, f"{path}session__group"),
        Column("language", _("Its language, as an ISO 639 code"), source=f"{path}session__language"),
    ]


def of_segment(path: str = "") -> list[Column]:
    return [
        Column(
            "id",
            _("The segment, within its session: the file's own id where it had one"),
            Shared.ID,
            f"{path}source_id",
        ),
        *of_session(path),
        Column("speaker", _("Who speaks in the segment"), Shared.PERSON, f"{path}speaker"),
        Column("start", _("Seconds into the recording"), source=f"{path}start"),
        Column("end", _("Seconds into the recording"), source=f"{path}end"),
        Column("text", _("The utterances, joined with “ / ”"), Shared.TEXT, f"{path}text"),
        Column(
            "event_before", _("The id of the event before the segment"), Shared.EVENT, f"{path}event_before__source_id"
        ),
        Column(
            "event_after", _("The id of the event after the segment"), Shared.EVENT, f"{path}event_after__source_id"
        ),
    ]


def of_event(prefix: str, path: str) -> list[Column]:
    parts = [
        ("problem", _("The event's problem"), Shared.TEXT),
        ("actor", _("Who acted"), Shared.PERSON),
        ("action", _("The action"), Shared.KEPT),
        ("input", _("What was entered"), Shared.TEXT),
        ("outcome", _("correct, incorrect, hint, or the log's own word"), Shared.KEPT),
        ("feedback", _("The feedback or hint"), Shared.TEXT),
    ]
    return [Column(f"{prefix}_{name}", meaning, shared, path + name) for name, meaning, shared in parts]


def log_context(path: str = "") -> list[Column]:
    return [*of_event("before", f"{path}event_before__"), *of_event("after", f"{path}event_after__")]


def of_code(code: BookCode) -> Column:
    return Column(code.name, f"{code.label}. {code.definition} " + _("1: applies. 0: does not. Blank: not known."))


def status_of(code: BookCode) -> Column:
    statuses = "; ".join(f"{value}: {label}" for value, label in Status.choices)
    return Column(f"{code.name}_status", _("Where the label came from, or why there is none.") + f" {statuses}")


def of_sample() -> list[Column]:
    return [
        Column("random_sample", _("1 if the segment is in a random draw that has been coded through")),
        Column("inclusion_probability", _("For a drawn segment, its probability of being in a draw")),
    ]
