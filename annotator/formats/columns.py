"""Which column of a table plays which role, from the usual English and German names."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from annotator.formats.problems import FormatError, gettext_noop
from annotator.formats.records import Kind, Options
from annotator.formats.table import Table
from annotator.formats.times import UNIT_WORDS

# Names are written as `key` leaves them, the likeliest first.
_SESSION = (
    "session sessionid sessionname sitzung sitzungsid conversation conversationid dialogue dialogueid dialog dialogid "
    "gespräch interview transcriptid document documentname dokument dokumentname "
)
_PERSON = (
    "student studentid anonstudentid participant participantid user userid learner subjectid teilnehmer teilnehmerin "
    "teilnehmende proband probandin schüler schülerin versuchsperson vp nutzer "
)
_GROUP = "group groupid gruppe team teamid teamno pair dyad paar "
_TIME = "time timestamp zeit zeitstempel zeitpunkt uhrzeit datetime timecode eventtime clienttimestamp servertimestamp "
_LANGUAGE = "language lang sprache"
_SEGMENT_ID = "id segmentid utteranceid utteranceno messageid itemid kennung"
_CODER = "coder coderid rater raterid annotator annotatorid kodierer kodiererin codierer codiererin kodierende"
_CODE = "code codes kode kodes kodierung codierung label labels kategorie category"
PERHAPS_CODES = frozenset(_CODE.split()[-4:])  # as often something else, so taken only where codes are named

_NAMES = {
    Kind.TRANSCRIPT: {
        "text": "text utterance utterances utterancecombined transcript transcription äusserung aeusserung transkript "
        "sentence message speech content satz nachricht aussage beitrag inhalt",
        "start": "start starttime begin begintime onset from anfang beginn startzeit anfangszeit von " + _TIME,
        "end": "end endtime stop stoptime offset to ende endzeit bis",
        "speaker": "speaker speakerid speakername sprecher sprecherin sprechende interlocutor who wer redner person "
        "sender from von",
        "session": _SESSION + "recording aufnahme file filename datei",
        "group": _GROUP + _PERSON,
        "id": _SEGMENT_ID,
        "language": _LANGUAGE,
        "coder": _CODER,
        "code": _CODE,
    },
    Kind.LOG: {
        "time": _TIME + "start starttime",
        "action": "action aktion verb eventtype event ereignis activity aktivität handlung",
        "session": _SESSION + _GROUP + _PERSON,
        "actor": "actor akteur akteurin subject agent who wer " + _PERSON,
        "input": "input eingabe object objekt answer antwort response value wert",
        "outcome": "outcome ergebnis result resultat correctness correct korrekt",
        "feedback": "feedback feedbacktext rückmeldung rueckmeldung hint hinweis",
        "problem": "problem problemname problemid aufgabe task assignmentid exercise",
        "context": "context taskcontext kontext aufgabenkontext step stepname schritt",
        "id": "id eventid transactionid eventno ereignisid kennung",
    },
    Kind.SESSIONS: {
        "session": _SESSION + "transcript transkript file filename datei",
        "student": _PERSON + "students logid logids",
        "group": _GROUP,
        "language": _LANGUAGE,
        "anchor_event": "anchorevent ankerereignis",
        "anchor_time": "anchortime ankerzeit",
        "ignore_speakers": "ignorespeakers ignorespeaker sprecherignorieren ignoriertesprecher",
        "recording": "recording aufnahme audio video",
    },
    Kind.CODES: {"id": _SEGMENT_ID, "session": _SESSION, "coder": _CODER, "code": _CODE},
}
SYNONYMS = {kind: {role: names.split() for role, names in roles.items()} for kind, roles in _NAMES.items()}
ROLES = sorted({role for roles in SYNONYMS.values() for role in roles})
_ALL_NAMES = {name for roles in SYNONYMS.values() for names in roles.values() for name in names}
_NEEDED = {Kind.TRANSCRIPT: "text", Kind.LOG: "time", Kind.SESSIONS: "session", Kind.CODES: "id"}


def key(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def is_known(name: str) -> bool:
    return len(name) < 60 and _role_key(name) in _ALL_NAMES


def find(header: list[str], name: str) -> int | None:
    """The position of a column that a person named, forgiving case and spacing."""
    if name in header:
        return header.index(name)
    return next((position for position, candidate in enumerate(header) if key(candidate) == key(name)), None)


def unique_names(header: list[str]) -> list[str]:
    """The header with its repeats numbered, so that no column hides another."""
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def guess_kind(table: Table, options: Options) -> Kind:
    if options.kind:
        return Kind(options.kind)
    speech, log, sheet = (assign_roles(table, kind, options) for kind in (Kind.TRANSCRIPT, Kind.LOG, Kind.SESSIONS))
    coded = any(find(table.header, code) is not None for code in options.codes)
    acts = "time" in log and bool({"action", "outcome", "input"} & log.keys())
    spoken = "text" in speech and (coded or not acts or "action" not in log or bool({"end", "speaker"} & speech.keys()))
    if "anchor_event" in sheet:
        return Kind.SESSIONS
    if spoken or acts:
        return Kind.TRANSCRIPT if spoken else Kind.LOG
    if "id" in speech and (coded or "code" in speech or "coder" in speech):
        return Kind.CODES
    if "session" in sheet and not {"start", "speaker", "id"} & speech.keys() and not coded:
        names = table.column(sheet["session"])
        if len(set(names)) == len(names):
            return Kind.SESSIONS
    return Kind.TRANSCRIPT


def assign_roles(table: Table, kind: Kind, options: Options) -> dict[str, int]:
    """The position of each role: as a person chose, and otherwise by name."""
    roles: dict[str, int] = {}
    taken = {position for code in options.codes if (position := find(table.header, code)) is not None}
    for name, role in options.columns.items():
        position = find(table.header, name)
        if position is not None and (not role or role in SYNONYMS[kind]):
            taken.add(position)
            if role:
                roles.setdefault(role, position)
    # A segment export marks its codes with a status column, and a code may be called "action" or "label".
    taken |= {position for position, name in enumerate(table.header) if f"{name}_status" in table.header}
    keys = [_role_key(name) for name in table.header]
    for role, names in SYNONYMS[kind].items():
        found = [(names.index(name), at) for at, name in enumerate(keys) if name in names and at not in taken]
        found = [(rank, at) for rank, at in found if _is_plausible(role, keys[at], table, at, options)]
        if found and role not in roles:
            roles[role] = min(found)[1]
            taken.add(roles[role])
    if kind is Kind.TRANSCRIPT and "group" in roles and "group" not in options.columns.values():
        _settle_person_column(table, roles, is_person=keys[roles["group"]] in _PERSON.split())
    return roles


def check_roles(table: Table, kind: Kind, roles: dict[str, int]) -> None:
    if _NEEDED[kind] not in roles:
        message = gettext_noop(
            "No column is recognised as “%(role)s”. Say which one it is. The columns are: %(header)s."
        )
        raise FormatError(message, asks="columns", role=_NEEDED[kind], header=", ".join(table.header)[:300])


def listed_names(table: Table, options: Options) -> list[str]:
    """Codes that were named but are no columns are the names to expect in a column of names."""
    return [] if any(find(table.header, code) is not None for code in options.codes) else options.codes


def _is_plausible(role: str, name: str, table: Table, position: int, options: Options) -> bool:
    top = [row[position] for row in table.rows[:50]]
    if role == "code":  # in a study of programming, the column may hold programs
        by_itself = not options.codes and name not in PERHAPS_CODES and all(len(cell) < 200 for cell in top)
        return by_itself or bool(listed_names(table, options))
    if name in ("from", "to", "von", "bis"):  # times, or a chat's sender and recipient
        return (role != "speaker") == any(cell[:1].isdigit() for cell in top)
    return True


@lru_cache(maxsize=4096)
def _role_key(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    plain = [word for word in words if word.lower() not in UNIT_WORDS and word.lower() not in ("in", "hh", "mm", "ss")]
    return key("".join(plain))


def _settle_person_column(table: Table, roles: dict[str, int], is_person: bool) -> None:
    """Participants who take turns are speakers; otherwise, without a session column, each has a session."""
    values = table.column(roles["group"])
    if is_person and "speaker" not in roles and sum(a != b for a, b in pairwise(values)) >= len(set(values)):
        sessions = table.column(roles.get("session"))
        if len(set(zip(sessions, values, strict=True))) > len(set(sessions)):
            roles["speaker"] = roles.pop("group")
            return
    if "session" not in roles:
        roles["session"] = roles.pop("group")
