"""DataShop transaction exports."""

import datetime as dt
from collections import defaultdict
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from annotator.formats import log_table, times
from annotator.formats.columns import key, unique_names
from annotator.formats.problems import gettext_noop
from annotator.formats.records import Event, Options, Reading
from annotator.formats.table import Table

FINE_TIME = "CF (tool_event_time)"
_FIELDS = {
    "session": "Anon Student Id",
    "id": "Transaction Id",
    "action": "Action",
    "input": "Input",
    "outcome": "Outcome",
    "feedback": "Feedback Text",
    "problem": "Problem Name",
    "context": "Step Name",
}


def matches(header: list[str]) -> bool:
    return {"anonstudentid", "time"} <= set(map(key, header))


def read(table: Table, options: Options, reading: Reading) -> None:
    moments, lacks_seconds = _moments(table, options, reading)
    fields = {name: _column(table, header) for name, header in _FIELDS.items()}
    types, subtypes = _column(table, "Student Response Type"), _column(table, "Student Response Subtype")
    raw_times, selections, names = _column(table, "Time"), _column(table, "Selection"), unique_names(table.header)
    used = {key(header) for header in (*_FIELDS.values(), "Time", "Row", "Sample Name")}
    kept = [position for position, name in enumerate(names) if key(name) not in used]
    events = []
    for index, (row, moment) in enumerate(zip(table.rows, moments, strict=True)):
        if moment is None:
            continue
        event = Event(moment, raw_times[index], row=table.numbers[index])
        for name, cells in fields.items():
            setattr(event, name, cells[index])
        event.extra = {names[position]: row[position] for position in kept if row[position] not in ("", ".")}
        event.is_hint = key(types[index]) == "hintrequest" or key(event.outcome) == "hint"
        event.by_tutor = key(subtypes[index]) == "tutorperformed"
        event.actor = "tutor" if event.by_tutor else "student"
        event.outcome = event.outcome or ("HINT" if event.is_hint else "")
        event.context = event.context or selections[index]
        events.append(event)
    log_table.finish(events, lacks_seconds, reading)


def _column(table: Table, header: str) -> list[str]:
    """Names repeat, so a row's value is the first one that is filled."""
    positions = [position for position, name in enumerate(table.header) if key(name) == key(header)]
    if len(positions) < 2:
        return table.column(positions[0] if positions else None)
    return [next((row[position] for position in positions if row[position]), "") for row in table.rows]


def _moments(table: Table, options: Options, reading: Reading) -> tuple[list[float | None], bool]:
    """The tutor's finer clock where a row has it, and otherwise its local time moved onto that clock."""
    fine = times.read_times(
        [cell if cell != "." else "" for cell in _column(table, FINE_TIME)], table.numbers, options, reading
    )
    if fine.dated and None not in fine.values:
        reading.dated = True
        return fine.values, fine.lacks_seconds
    local = log_table.read_moments(_column(table, "Time"), "Time", table.numbers, options, reading)
    if not fine.dated:
        fine.values = [None] * len(table.rows)
    students, zones = _column(table, "Anon Student Id"), _column(table, "Time Zone")
    shifts: dict[str, float] = defaultdict(float)
    for student, exact, rough in zip(students, fine.values, local.values, strict=True):
        if exact is not None and rough is not None:
            shifts[student] = round((exact - rough) / 900) * 900  # zones differ by quarters of an hour
    if unknown := sorted({zone for zone in zones if zone and _zone(zone) is None}):
        message = gettext_noop("The time zone “%(zone)s” is unknown, so its times are taken as written.")
        reading.note(message, zone=unknown[0])
    moments = [
        exact if exact is not None or rough is None else _universal(rough, _zone(zone), shifts[student])
        for student, zone, exact, rough in zip(students, zones, fine.values, local.values, strict=True)
    ]
    return moments, local.lacks_seconds


def _universal(local: float, zone: ZoneInfo | None, shift: float) -> float:
    if zone is None or not times.EARLIEST_DATE < local < times.LATEST_DATE:
        return local + shift
    return dt.datetime.fromtimestamp(local, dt.UTC).replace(tzinfo=zone).timestamp()


def _zone(name: str) -> ZoneInfo | None:
    known = _zone_names().get(name.casefold())
    return ZoneInfo(known) if known else None


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
