"""The records that every reader produces. Times are seconds, rounded to milliseconds."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from annotator.formats.problems import FormatError, Problem, gettext_noop

MAX_PROBLEMS = 100


class Kind(StrEnum):
    TRANSCRIPT = "transcript"
    LOG = "log"
    SESSIONS = "sessions"
    CODES = "codes"  # answers without text, for segments that exist


@dataclass(slots=True)
class Utterance:
    text: str
    start: float | None = None
    end: float | None = None
    speaker: str = ""
    session: str = ""
    id: str = ""
    group: str = ""
    language: str = ""
    row: int | None = None
    extra: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Event:
    time: float  # on the log's own clock; since 1970 where the log has dates
    raw_time: str = ""
    session: str = ""  # the student, team or session that the log names
    id: str = ""
    actor: str = ""
    action: str = ""
    input: str = ""
    outcome: str = ""
    feedback: str = ""
    problem: str = ""
    context: str = ""
    is_hint: bool = False
    by_tutor: bool = False
    row: int | None = None
    extra: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class SessionRow:
    name: str
    row: int
    log_ids: list[str] = field(default_factory=list)
    group: str = ""
    language: str = ""
    recording: str = ""
    anchors: list[tuple[str, float]] = field(default_factory=list)  # event id, moment in the recording
    ignore_speakers: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Answer:
    """One coder's row of a coded sheet. A code that is not in `values` was not coded."""

    session: str
    id: str
    coder: str
    values: dict[str, bool]
    row: int
    utterance: Utterance | None = None


@dataclass(slots=True)
class CodeColumn:
    header: str
    holds_names: bool
    counts: Counter[str]  # its values as the file spells them
    codes: list[str]
    exclusive: bool = False
    blank: str = ""  # what its blank cells were taken to mean: absent, uncoded


@dataclass(slots=True)
class Tier:
    name: str
    count: int
    chosen: bool


@dataclass
class Options:
    """What a person has said about a file. Whatever is left empty is worked out, or asked for."""

    kind: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # header to role; "" keeps it as an extra column
    codes: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # a code cell's spelling to what it means
    blank: str = ""  # absent, uncoded
    time_unit: str = ""  # a key of times.UNITS
    clock: str = ""  # hours, minutes: what the first number of 1:30:00 counts
    date_order: str = ""  # day-first, month-first
    tiers: list[str] = field(default_factory=list)
    pieces: str = ""  # join, keep
    sheet: str = ""


@dataclass
class Reading:
    """How one file was understood. It can be stored only if `problems` is empty."""

    format: str = ""
    kind: Kind | None = None
    utterances: list[Utterance] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    sessions: list[SessionRow] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    language: str = ""
    recordings: list[str] = field(default_factory=list)  # media files that the transcript names
    dated: bool = False  # times are moments since 1970
    lacks_seconds: bool = False
    tiers: list[Tier] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    sample: list[list[str]] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # header to role
    code_columns: list[CodeColumn] = field(default_factory=list)
    likely_codes: list[str] = field(default_factory=list)

    @property
    def is_export(self) -> bool:
        """Whether this is CodeAloud's own table of segments: its times are seconds, and its rows may be silent."""
        return "event_before" in self.header

    def note(self, template: str, *, asks: str = "", **params: object) -> None:
        self.notes.append(Problem(template, params, asks=asks))

    def reject(self, row: int | None, template: str, *, asks: str = "", **params: object) -> None:
        """Record a problem and read on, so that one attempt names them all."""
        self.problems.append(Problem(template, params, row, asks))
        if len(self.problems) == MAX_PROBLEMS:
            raise FormatError(gettext_noop("Reading stopped after %(count)s problems."), count=MAX_PROBLEMS)
