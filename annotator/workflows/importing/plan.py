"""What an import would do. Making a plan stores nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath
from typing import IO, Any

from annotator.corpus.clock import Span
from annotator.corpus.material import Voice
from annotator.corpus.models import Alignment, LogClock, Session
from annotator.formats.records import Event, Kind, Options, Reading, Utterance
from annotator.studies.models import Study
from annotator.workflows.importing.wording import Remark
from annotator.workflows.models import Upload


@dataclass
class Choices:
    """What the lead said about the import as a whole."""

    language: str = ""  # of sessions whose files name none
    pattern: str = ""  # parts of file names, such as {group}_{session}
    sessions: dict[str, dict[str, Any]] = field(default_factory=dict)  # by name: language, group, log_ids, attributes
    speakers: dict[str, dict[str, Any]] = field(default_factory=dict)  # by name: name, role, context_only
    recut: bool = False  # coded segments may be cut anew


@dataclass(eq=False)
class Source:
    """A file, with its reading once it has been read."""

    upload: Upload
    open: Callable[[], IO[bytes]]
    options: Options
    reading: Reading = field(default_factory=Reading)
    parts: dict[str, str] = field(default_factory=dict)  # of its name
    session: str = ""  # for a file that names none
    coder: str = ""
    is_recording: bool = False
    duration: float | None = None
    is_earlier: bool = False  # a log or session sheet that an earlier import kept
    seen: bool = False  # an earlier import had the same bytes
    skipped: bool = False

    @property
    def name(self) -> str:
        return self.upload.name

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem.strip()

    @property
    def is_kept(self) -> bool:
        return self.reading.kind in (Kind.LOG, Kind.SESSIONS)


@dataclass(eq=False)
class Planned:
    """A new session, or what is added to a stored one."""

    name: str
    stored: Session | None = None
    transcript: Source | None = None
    fingerprint: str = ""
    utterances: list[Utterance] = field(default_factory=list)  # to be added, in order
    began: float | None = None
    by_row: bool = False
    language: str = ""
    group: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # speakers who are context only
    in_sheet: bool = False
    log_ids: list[str] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)  # file names
    log_clock: str = LogClock.RELATIVE
    events: list[Event] = field(default_factory=list)  # to be added, in order
    anchors: list[tuple[str, float]] = field(default_factory=list)  # event id, moment
    recording: Source | None = None
    alignment: Alignment = Alignment.NO_LOG

    @property
    def speech(self) -> Span | None:
        times = [time for said in self.utterances for time in (said.start, said.end) if time is not None]
        return (min(times), max(times)) if times else None

    @property
    def needs_cut(self) -> bool:
        return bool(self.utterances or self.events or self.anchors or self.ignored)

    @property
    def changes_something(self) -> bool:
        details = self.language or self.group or self.attributes or self.recording
        return self.stored is None or self.needs_cut or bool(details)


@dataclass(slots=True)
class PlannedAnswer:
    coder: str
    target: Utterance | int  # a new utterance, or the id of a stored segment
    values: dict[str, bool]
    source: Source
    row: int


@dataclass
class Plan:
    study: Study
    sources: list[Source]
    choices: Choices
    stored: dict[str, Session]  # the study's sessions by name
    based_on: datetime | None
    sessions: dict[str, Planned] = field(default_factory=dict)
    # By `id()` of a file's row: the new utterance or stored segment that it turned out to repeat.
    repeats: dict[int, Utterance | int] = field(default_factory=dict)
    answers: list[PlannedAnswer] = field(default_factory=list)
    known_codes: dict[str, int] = field(default_factory=dict)  # a sheet's name for a code of the codebook
    log_ids: list[str] = field(default_factory=list)
    waiting: set[Source] = field(default_factory=set)  # files with rows for sessions that are yet to come
    coded_at_risk: int = 0
    problems: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    def of_kind(self, *kinds: Kind) -> list[Source]:
        return [s for s in self.sources if s.reading.kind in kinds and not s.skipped and not s.reading.problems]

    def session(self, name: str) -> Planned:
        if name not in self.sessions:
            self.sessions[name] = Planned(name, self.stored.get(name))
        return self.sessions[name]

    def voice(self, session: Planned, speaker: str) -> Voice:
        """A file's speaker after the lead's merges, with the role given to the name that remains."""
        name = self.choices.speakers.get(speaker, {}).get("name") or speaker
        edits = self.choices.speakers.get(speaker, {}) | self.choices.speakers.get(name, {})
        in_sheet = any(ignored.casefold() in (speaker.casefold(), name.casefold()) for ignored in session.ignored)
        return Voice(name, edits.get("role", ""), edits.get("context_only", in_sheet))

    def reject(self, text: str, source: Source | None = None, row: int | None = None, asks: str = "") -> None:
        self.problems.append(Remark(text, source.name if source else "", row, asks))

    def note(self, text: str, source: Source | None = None) -> None:
        self.notes.append(Remark(text, source.name if source else ""))

    @property
    def counts(self) -> dict[str, int]:
        sessions = self.sessions.values()
        return {
            "sessions": sum(session.stored is None for session in sessions),
            "utterances": sum(len(session.utterances) for session in sessions),
            "events": sum(len(session.events) for session in sessions),
            "answers": len(self.answers),
            "recordings": sum(session.recording is not None for session in sessions),
            "updated": sum(session.stored is not None and session.changes_something for session in sessions),
            "waiting": sum(not source.seen and not source.is_earlier for source in self.waiting),
        }
