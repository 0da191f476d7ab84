"""The session sheet: whose session each is, its language, anchors and attributes. Further anchors take further rows."""

import re

from annotator.formats import times
from annotator.formats.problems import gettext_noop
from annotator.formats.records import Options, Reading, SessionRow
from annotator.formats.table import Table

_LONGEST_RECORDING = 6 * 3600


def read(table: Table, roles: dict[str, int], options: Options, reading: Reading) -> None:
    sessions: dict[str, SessionRow] = {}
    moments = _anchor_times(table, roles, options, reading)
    for row, number, moment in zip(table.rows, table.numbers, moments, strict=True):
        cells = {role: row[position] for role, position in roles.items()}
        if not cells["session"]:
            reading.reject(number, gettext_noop("This row names no session, although others do."))
            continue
        session = sessions.setdefault(cells["session"], SessionRow(cells["session"], number))
        session.log_ids = _extended(session.log_ids, cells.get("student", ""))
        session.ignore_speakers = _extended(session.ignore_speakers, cells.get("ignore_speakers", ""))
        for name in ("group", "language", "recording"):
            if cells.get(name) and getattr(session, name) not in ("", cells[name]):
                message = gettext_noop("This row and row %(other)s differ in the session's “%(column)s”.")
                reading.reject(number, message, other=session.row, column=table.header[roles[name]])
            setattr(session, name, getattr(session, name) or cells.get(name, ""))
        session.attributes |= {table.header[at]: v for at, v in enumerate(row) if v and at not in roles.values()}
        if bool(cells.get("anchor_event")) != bool(cells.get("anchor_time")):
            reading.reject(number, gettext_noop("An anchor needs both an event and its time in the recording."))
        elif moment is not None:
            session.anchors.append((cells["anchor_event"], moment))
    reading.sessions = list(sessions.values())


def _anchor_times(table: Table, roles: dict[str, int], options: Options, reading: Reading) -> list[float | None]:
    moments = times.read_times(table.column(roles.get("anchor_time")), table.numbers, options, reading)
    numbers = [value for value in moments.values if value]
    header = table.header[roles["anchor_time"]] if numbers else ""
    if moments.bare and numbers:
        plain = "seconds" if all(0.1 < value < 1000 or (value > 1 and value % 1) for value in numbers) else ""
        times.apply_unit(moments, options.time_unit or times.unit_in_header(header) or plain, header)
    for moment, number in zip(moments.values, table.numbers, strict=True):
        if moment is not None and (moment < 0 or moments.dated or (moment > _LONGEST_RECORDING and not options.clock)):
            message = gettext_noop("An anchor's time counts from the start of the recording. It is no time of day.")
            reading.reject(number, message)
    return moments.values


def _extended(names: list[str], cell: str) -> list[str]:
    return list(dict.fromkeys([*names, *filter(None, map(str.strip, re.split(r"[;,|\n]", cell)))]))
