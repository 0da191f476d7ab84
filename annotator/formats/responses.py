"""A screening study's table: what each participant said to each item, and their outcome where it is known."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from annotator.formats import columns
from annotator.formats.problems import FormatError, excerpt, gettext_noop
from annotator.formats.table import Table

MISSING = ("NA", "N/A", "#N/A", "NaN")  # what R, pandas and Excel write for an empty cell
MAX_PARTICIPANTS, MAX_ITEMS, MAX_RESPONSES, MAX_OUTCOMES = 1_000, 100, 50_000, 20
MAX_NAME, MAX_TEXT = 90, 20_000

SYNONYMS = {
    "participant": "participant participantid student studentid reader readerid subject subjectid child pupil person "
    "teilnehmer teilnehmerin teilnehmende proband probandin schüler schülerin versuchsperson vp kind pid name id",
    "item": "item itemid itemno itemnr itemnumber sentenceid sentenceno sentencenumber questionid stimulusid trial "
    "satznr satznummer aufgabe",
    "stimulus": "stimulus stimuli stimulustext sentence prompt question reiz satz frage vorgabe",
    "response": "response responses responsetext answer utterance transcript antwort äusserung aeusserung reaktion",
    "outcome": "outcome diagnosis label group status class ergebnis diagnose befund gruppe",
}
ROLES = tuple(SYNONYMS)
_NAMES = {role: names.split() for role, names in SYNONYMS.items()}
_NO_RESPONSE = re.compile(r"(no|empty) (response|answer|submission)|keine (antwort|angabe)|missing|inaudible|[-–—?.]+")
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”“’»«」)]?$")
_PAIRED = {
    role: re.compile(rf"(?:{words})(?:[\W_]+|(?=\d))(.+)|(.+?)(?:[\W_]+|(?<=\d))(?:{words})", re.IGNORECASE)
    for role, words in (("response", "response|answer|antwort"), ("stimulus", "stimulus|sentence|prompt|reiz|satz"))
}


@dataclass
class Responses:
    stimuli: dict[str, str] = field(default_factory=dict)  # by item, in their order
    said: dict[str, dict[str, str]] = field(default_factory=dict)  # by participant and item; a missing one has no entry
    outcomes: dict[str, str] = field(default_factory=dict)  # by participant, where known


@dataclass
class Understood:
    responses: Responses
    layout: str  # "long", "wide", "by-item" or "outcomes"
    roles: dict[str, str]  # the header of each role
    unused: list[str]
    marked: int = 0  # cells that were read as missing although they are not empty


class _Cell(NamedTuple):
    row: int
    participant: str
    item: str = ""
    stimulus: str = ""
    response: str = ""
    outcome: str = ""


def is_known(name: str) -> bool:
    """For `read_table`, which looks for the header."""
    return len(name) < 60 and (any(_is(role, name) for role in ROLES) or any(_paired(r, name) for r in _PAIRED))


def read(
    table: Table,
    chosen: Mapping[str, str] | None = None,
    missing: Collection[str] = MISSING,
    stored: Mapping[str, str] | None = None,
) -> Understood:
    """`chosen` names a role's header, or none with a blank. `stored` holds the stimuli of items that exist already."""
    roles, stored = assign_roles(table.header, chosen or {}), stored or {}
    used = set(roles.values())
    if "stimulus" in roles and roles.keys() <= {"item", "stimulus"} and _is_distinct(table, roles["stimulus"]):
        layout, cells, used = "by-item", _by_item(table, roles), set(range(len(table.header)))
    elif "participant" not in roles:
        raise _lacking("participant", table)
    elif "response" in roles:
        if "item" not in roles and "stimulus" not in roles:
            raise _lacking("item", table)
        if "participant" not in (chosen or {}) and _numbers_rows(table, roles):
            raise _lacking("participant", table)
        layout, cells = "long", _long(table, roles)
    elif "item" in roles or "stimulus" in roles:
        raise _lacking("response", table)
    elif items := _item_columns(table, roles, stored):
        layout, cells = "wide", _wide(table, roles, items)
        used |= {at for item in items for at in (item.response, item.stimulus) if at is not None}
    elif "outcome" in roles and stored:
        layout, cells = "outcomes", _long(table, roles)
    else:
        raise FormatError(
            gettext_noop(
                "No responses were found. A long table needs the columns item, stimulus and response. A wide one needs "
                "its stimuli as headers, in a row whose participant is “stimulus”, or in columns such as stimulus_1."
            )
        )
    collected = _Collector(missing, stored)
    for cell in cells:
        collected.add(cell)
    headers = {role: table.header[at] for role, at in roles.items()}
    unused = [name for at, name in enumerate(table.header) if at not in used]
    return Understood(collected.finish(), layout, headers, unused, len(collected.marked))


def assign_roles(header: list[str], chosen: Mapping[str, str]) -> dict[str, int]:
    roles, keys = {}, [columns.key(name) for name in header]
    for role, name in chosen.items():
        if name and (at := columns.find(header, name)) is not None:
            roles[role] = at
        elif name:
            raise FormatError(gettext_noop("The table has no column “%(name)s”."), name=excerpt(name))
    if len(set(roles.values())) < len(roles):
        raise FormatError(gettext_noop("One column cannot play two roles."))
    for role in (role for role in ROLES if role not in chosen):
        found = [keys.index(name) for name in _NAMES[role] if name in keys and keys.index(name) not in roles.values()]
        if found:
            roles[role] = found[0]
    for at in roles.values():
        if keys.count(keys[at]) > 1:
            raise FormatError(gettext_noop("Two columns are called “%(name)s”. Rename one."), name=excerpt(header[at]))
    return roles


def check_limits(responses: Responses) -> None:
    total = sum(map(len, responses.said.values()))
    if len(responses.said) > MAX_PARTICIPANTS or len(responses.stimuli) > MAX_ITEMS or total > MAX_RESPONSES:
        message = gettext_noop(
            "A study holds at most %(participants)s participants, %(items)s items and %(responses)s responses."
        )
        raise FormatError(message, participants=MAX_PARTICIPANTS, items=MAX_ITEMS, responses=MAX_RESPONSES)


def gist(text: str) -> str:
    """The same for "No response." and "[no response]"."""
    return _plain(text).strip(" .!()[]<>") or text.strip()


def is_usual_placeholder(text: str) -> bool:
    return bool(_NO_RESPONSE.fullmatch(gist(text)))


def placeholders(responses: Responses) -> Counter[str]:
    """Texts that may stand for no response, the commonest first: usual ones, and short ones under three items."""
    short = [(text, item) for said in responses.said.values() for item, text in said.items() if len(text) < 30]
    items = Counter(own for own, _item in {(gist(text), item) for text, item in short})
    found = Counter(text for text, _item in short if items[gist(text)] > 2 or is_usual_placeholder(text))
    return Counter(dict(found.most_common()))


def without(responses: Responses, texts: Collection[str]) -> Responses:
    """With these texts as missing, and without the items that then have no response."""
    said = {name: {item: t for item, t in own.items() if t not in texts} for name, own in responses.said.items()}
    answered = {item for own in said.values() for item in own}
    return Responses({item: t for item, t in responses.stimuli.items() if item in answered}, said, responses.outcomes)


def _is_distinct(table: Table, at: int) -> bool:
    return len(set(table.column(at))) == len(table.rows)


def _numbers_rows(table: Table, roles: dict[str, int]) -> bool:
    """Whether the column "id" counts responses. Taken for participants, it would put one person into several folds."""
    at, items = roles["participant"], table.column(roles.get("item", roles.get("stimulus")))
    return columns.key(table.header[at]) == "id" and _is_distinct(table, at) and len(set(items)) > 1


def _lacking(role: str, table: Table) -> FormatError:
    message = gettext_noop("No column is recognised as “%(role)s”. Say which one it is. The columns are: %(header)s.")
    return FormatError(message, asks="columns", role=role, header=", ".join(table.header)[:300])


def _is(role: str, name: str) -> bool:
    return columns.key(name) in _NAMES[role]


def _paired(role: str, header: str) -> str:
    """The item of a header such as `response_3` or `q3 stimulus`. A sentence that holds such a word is none."""
    match = _PAIRED[role].fullmatch(header) if len(header) < 60 and len(header.split()) <= 3 else None
    return (match[1] or match[2]) if match else ""


def _long(table: Table, roles: dict[str, int]) -> Iterator[_Cell]:
    return map(_Cell._make, zip(table.numbers, *(table.column(roles.get(role)) for role in ROLES), strict=True))


class _ItemColumn(NamedTuple):
    name: str
    response: int
    stimulus: int | None = None
    text: str = ""  # its stimulus, where the header or a row of stimuli has it


def _item_columns(table: Table, roles: dict[str, int], stored: Mapping[str, str]) -> list[_ItemColumn]:
    """A stimulus stands in a column of its own, in a row called "stimulus", in the header, or in the study already."""
    free = {at: name for at, name in enumerate(table.header) if at not in roles.values()}
    stimuli = {columns.key(item): at for at, name in free.items() if (item := _paired("stimulus", name))}
    texts = next((row for row in table.rows if row[roles["participant"]].casefold() in ("stimulus", "stimuli")), None)
    paired, named, sentences, phrases = [], [], [], []
    for at, header in free.items():
        name, text = _paired("response", header) or header, texts[at] if texts else ""
        if name != header:
            paired.append(_ItemColumn(name, at, stimuli.get(columns.key(name)), text))
        elif text or name in stored or columns.key(name) in stimuli:
            named.append(_ItemColumn(name, at, stimuli.get(columns.key(name)), text))
        elif _SENTENCE_END.search(header):
            sentences.append(_ItemColumn("", at, None, header))
        elif len(header.split()) > 2:
            phrases.append(_ItemColumn("", at, None, header))
    return paired or named or sentences or phrases


def _wide(table: Table, roles: dict[str, int], items: list[_ItemColumn]) -> Iterator[_Cell]:
    for row, number, outcome in zip(table.rows, table.numbers, table.column(roles.get("outcome")), strict=True):
        if (participant := row[roles["participant"]]).casefold() not in ("stimulus", "stimuli"):
            for item in items:
                stimulus = item.text if item.stimulus is None else row[item.stimulus]
                yield _Cell(number, participant, item.name, stimulus, row[item.response], outcome)


def _by_item(table: Table, roles: dict[str, int]) -> Iterator[_Cell]:
    """A row per item and a column per participant. A row called "outcome" holds the outcomes."""
    people = [(at, name) for at, name in enumerate(table.header) if at not in roles.values()]
    for row, number, item in zip(table.rows, table.numbers, table.column(roles.get("item")), strict=True):
        stimulus = row[roles["stimulus"]]
        for at, name in people:
            if _is("outcome", stimulus or item):
                yield _Cell(number, name, outcome=row[at])
            else:
                yield _Cell(number, name, item, stimulus, row[at])


class _Collector:
    def __init__(self, missing: Collection[str], stored: Mapping[str, str]) -> None:
        self.found, self.missing, self.stored = Responses(), missing, stored
        self.marked: set[tuple[str, ...]] = set()
        self.rows: dict[tuple[str, ...], int] = {}  # where each value was first given
        self.spellings: dict[str, str] = {}  # of outcomes, whose letter case means nothing
        self.items = {_plain(text): item for item, text in stored.items()}

    def add(self, cell: _Cell) -> None:
        if not cell.participant:
            raise FormatError(gettext_noop("This row names no participant."), row=cell.row)
        if max(map(len, (cell.participant, cell.item, cell.outcome))) > MAX_NAME:
            message = gettext_noop("A participant, item or outcome is named with more than %(limit)s characters.")
            raise FormatError(message, row=cell.row, limit=MAX_NAME)
        if max(len(cell.stimulus), len(cell.response)) > MAX_TEXT:
            raise FormatError(gettext_noop("A text has more than %(limit)s characters."), row=cell.row, limit=MAX_TEXT)
        said = self.found.said.setdefault(cell.participant, {})
        if self._given(cell.outcome, cell.participant):
            outcome = self.spellings.setdefault(_plain(cell.outcome), cell.outcome)
            message = gettext_noop("This row and row %(other)s give “%(name)s” different outcomes.")
            self._keep(self.found.outcomes, cell.participant, outcome, cell.row, message)
        stimulus = "" if cell.stimulus in self.missing else cell.stimulus
        if item := _item_name(cell.item) or (stimulus and self._item_of(stimulus)):
            message = gettext_noop("This row and row %(other)s give item “%(name)s” different stimuli.")
            self._keep(self.found.stimuli, item, stimulus, cell.row, message)
        if self._given(cell.response, cell.participant, item):
            if not item:
                raise FormatError(gettext_noop("This row has a response but names no item."), row=cell.row)
            message = gettext_noop("This row and row %(other)s give one participant two responses to item “%(name)s”.")
            self._keep(said, item, cell.response, cell.row, message, cell.participant)
        if len(self.found.said) > MAX_PARTICIPANTS or len(self.found.stimuli) > MAX_ITEMS:
            check_limits(self.found)

    def finish(self) -> Responses:
        """Items that nobody responded to are left out. Numbered ones are put in their order."""
        found = self.found
        check_limits(found)
        answered = {item for said in found.said.values() for item in said}
        items = [item for item in found.stimuli if item in answered]
        if not items and not found.outcomes:
            raise FormatError(gettext_noop("The table holds no response and no outcome."))
        if len(self.spellings) > MAX_OUTCOMES:
            message = gettext_noop("The outcome has more than %(limit)s values. It must name groups, not give scores.")
            raise FormatError(message, limit=MAX_OUTCOMES)
        if all(item.isdecimal() for item in items):
            items.sort(key=int)
        found.stimuli = {item: self._stimulus(item) for item in items}
        self._check_twins()
        return found

    def _check_twins(self) -> None:
        """A text may repeat a sentence. But if nobody responded to both, one item has been spelled in two ways."""
        first = {_plain(text): item for item, text in self.stored.items()}
        for item, text in self.found.stimuli.items():
            twin = item if item in self.stored else first.setdefault(_plain(text), item)
            if not any(item in said and twin in said for said in self.found.said.values()):
                message = gettext_noop("Items “%(name)s” and “%(other)s” have the same stimulus. Give them one name.")
                raise FormatError(message, name=item, other=twin)

    def _stimulus(self, item: str) -> str:
        given, stored = self.found.stimuli[item], self.stored.get(item, "")
        if given and stored and _plain(given) != _plain(stored):
            message = gettext_noop(
                "Item “%(name)s” has another stimulus in the study. Give a new text a new item name, or leave the "
                "stimulus blank to keep the stored one."
            )
            raise FormatError(message, name=item)
        if not (given or stored):
            raise FormatError(gettext_noop("The table gives no stimulus for item “%(name)s”."), name=item)
        return stored or given

    def _given(self, value: str, *place: str) -> bool:
        if value in self.missing:
            self.marked.add(place)
        return bool(value) and value not in self.missing

    def _item_of(self, stimulus: str) -> str:
        """Where the table names no items, each stimulus is one, and they are numbered."""
        if _plain(stimulus) not in self.items:
            taken = {*self.stored, *self.found.stimuli}
            self.items[_plain(stimulus)] = next(name for name in map(str, count(1)) if name not in taken)
        return self.items[_plain(stimulus)]

    def _keep(self, values: dict[str, str], name: str, value: str, row: int, message: str, owner: str = "") -> None:
        if not values.get(name):
            values[name], self.rows[message, owner, name] = value, row
        elif value and value != values[name] and _plain(value) != _plain(values[name]):
            raise FormatError(message, row=row, other=self.rows[message, owner, name], name=excerpt(name))


def _item_name(cell: str) -> str:
    """Spreadsheets and pandas write item 3 as 3.0."""
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", cell)
    return unicodedata.normalize("NFKC", number[1]) if number else cell


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
