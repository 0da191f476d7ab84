"""A plan as plain values, which are stored with the draft and drawn by the import page."""

import re
from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any

from django.utils.translation import get_language

from annotator.corpus.models import UNALIGNED
from annotator.formats.coded import yes_or_no
from annotator.formats.problems import excerpt
from annotator.formats.records import CodeColumn
from annotator.workflows.importing.plan import Plan, Planned, Source
from annotator.workflows.importing.wording import Remark, in_words

SHOWN_LINES = 4
SHOWN_VALUES = 200
SHOWN_SPEAKERS = 500
SHOWN_REMARKS = 100


def circumstances(last_change: datetime | None) -> str:
    return f"{get_language()} {last_change}"


def describe(plan: Plan) -> dict[str, Any]:
    return {
        "made_for": circumstances(plan.based_on),
        "adds": in_words(plan.counts),
        "problem_count": len(plan.problems),
        "problems": _remarks(plan.problems, ""),
        "notes": _remarks(plan.notes, ""),
        "coded_at_risk": plan.coded_at_risk,
        "files": [_file(plan, source) for source in plan.sources if not source.is_earlier],
        "sessions": [_session(s) for s in plan.sessions.values() if s.changes_something],
        "speakers": _speakers(plan),
        "log_ids": plan.log_ids,
    }


def _remarks(remarks: list[Remark], file: str) -> list[dict[str, Any]]:
    return [remark._asdict() for remark in remarks if remark.file == file][:SHOWN_REMARKS]


def _file(plan: Plan, source: Source) -> dict[str, Any]:
    reading = source.reading
    problems, notes = _remarks(plan.problems, source.name), _remarks(plan.notes, source.name)
    coded = {column.header for column in reading.code_columns}
    counts = {name: len(getattr(reading, name)) for name in ("utterances", "events", "answers", "sessions")}
    named = any(row.session for row in reading.utterances[:1]) or any(row.session for row in reading.events[:1])
    return {
        "id": source.upload.pk,
        "name": source.name,
        "format": reading.format,
        "kind": "recording" if source.is_recording else reading.kind or "",
        "holds": in_words(counts),
        "duration": source.duration,
        "seen": source.seen,
        "layout": source.upload.layout,
        "problems": problems,
        "notes": notes,
        "asks": sorted({remark["asks"] for remark in (*problems, *notes)}),
        "options": asdict(source.options),
        "session": "" if named or reading.sessions or (reading.answers and not reading.utterances) else source.session,
        "coder": source.coder if any(not answer.coder for answer in reading.answers) else "",
        "columns": [
            {
                "name": name,
                "role": reading.roles.get(name, "codes" if name in coded else ""),
                "sample": [excerpt(row[position]) for row in reading.sample],
            }
            for position, name in enumerate(reading.header)
        ],
        "likely_codes": reading.likely_codes,
        "code_columns": [
            {
                "name": column.header,
                "holds_names": column.holds_names,
                "values": [
                    {"value": value, "count": count, "means": _meaning(value, column)}
                    for value, count in column.counts.most_common(SHOWN_VALUES)
                ],
            }
            for column in reading.code_columns
        ],
        "tiers": [asdict(tier) for tier in reading.tiers],
        "sheets": reading.sheets,
        "lines": _lines(source),
    }


def _meaning(value: str, column: CodeColumn) -> str:
    if not value:
        return {"absent": "no"}.get(column.blank, column.blank)
    return {True: "yes", False: "no", None: ""}[yes_or_no(value)]


def _lines(source: Source) -> list[dict[str, Any]]:
    reading = source.reading
    said = [
        {"start": None if reading.dated else u.start, "who": u.speaker[:60], "text": u.text[:300]}
        for u in reading.utterances[:SHOWN_LINES]
    ]
    done = [
        {"start": None if reading.dated else e.time, "who": e.actor[:60], "text": f"{e.action} {e.input}"[:300]}
        | {"date": str(datetime.fromtimestamp(e.time, UTC))[:19] if reading.dated else ""}
        for e in reading.events[:SHOWN_LINES]
    ]
    return [*said, *done]


def _session(session: Planned) -> dict[str, Any]:
    stored, speech = session.stored, session.speech
    length = speech[1] if speech else (stored and stored.length) or (session.recording and session.recording.duration)
    return {
        "name": session.name,
        "is_new": stored is None,
        "length": length,
        "utterances": len(session.utterances),
        "transcript": session.transcript.name if session.transcript else "",
        "events": len(session.events),
        "logs": session.logs,
        "log_ids": session.log_ids,
        "recording": session.recording.name if session.recording else "",
        "language": session.language or (stored.language if stored else ""),
        "group": session.group or (stored.group if stored else ""),
        "attributes": {name: excerpt(value) for name, value in list(session.attributes.items())[:8]},
        "alignment": session.alignment.value,
        "alignment_label": str(session.alignment.label),
        "unaligned": session.alignment in UNALIGNED,
    }


def _speakers(plan: Plan) -> list[dict[str, Any]]:
    counts: Counter[str] = Counter()
    heard = set()
    for session in plan.sessions.values():
        own = Counter(said.speaker for said in session.utterances if said.speaker)
        counts.update(own)
        heard |= {name for name in own if not plan.voice(session, name).context_only}
    common = counts.most_common(SHOWN_SPEAKERS)
    return [
        {
            "name": name,
            "count": count,
            "becomes": plan.choices.speakers.get(name, {}).get("name", ""),
            "role": plan.voice(Planned(""), name).role,
            "context_only": name not in heard,
            "alike": _likely_meant(name, [other for other, more in common[:50] if more > 2 * count]),
        }
        for name, count in sorted(common)
    ]


def _likely_meant(name: str, commoner: list[str]) -> str:
    """A far commoner name that differs by a slip. P01 and P02 are different people."""
    digits = re.findall(r"\d", name)
    others = {other.casefold(): other for other in commoner if re.findall(r"\d", other) == digits}
    close = get_close_matches(name.casefold(), others, n=1, cutoff=0.82)
    return others[close[0]] if close and name[:-1] != others[close[0]][:-1] else ""
