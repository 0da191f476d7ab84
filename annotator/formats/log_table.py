"""Any table of timed events."""

from collections.abc import Iterable
from dataclasses import replace

from annotator.formats import columns, times
from annotator.formats.problems import gettext_noop
from annotator.formats.records import Event, Options, Reading
from annotator.formats.table import Table

_FIELDS = ("session", "id", "actor", "action", "input", "outcome", "feedback", "problem", "context")
_HINTS = {"hint", "hintrequest", "hinweis", "tipp"}


def read(table: Table, roles: dict[str, int], options: Options, reading: Reading) -> None:
    cells = _time_cells(table, roles["time"])
    moments = read_moments(cells, table.header[roles["time"]], table.numbers, options, reading)
    kept = [position for position in range(len(table.header)) if position not in roles.values()]
    events = []
    for row, number, cell, moment in zip(table.rows, table.numbers, cells, moments.values, strict=True):
        if moment is not None:
            event = Event(moment, cell, row=number, extra={table.header[at]: row[at] for at in kept if row[at]})
            for name in _FIELDS:
                if name in roles:
                    setattr(event, name, row[roles[name]])
            event.is_hint = not _HINTS.isdisjoint((columns.key(event.action), columns.key(event.outcome)))
            event.by_tutor = any(value.casefold() == "tutor-performed" for value in event.extra.values())
            events.append(event)
    order = columns.find(table.header, "Order")  # ProgSnap2 settles its many ties with this column
    if order is not None and all(event.extra.get(table.header[order], "").isdecimal() for event in events):
        events.sort(key=lambda event: int(event.extra[table.header[order]][:18]))
    finish(events, moments.lacks_seconds, reading)


def read_moments(cells: list[str], header: str, rows: list[int], options: Options, reading: Reading) -> times.Times:
    moments = times.read_times(cells, rows, options, reading)
    for cell, row in zip(cells, rows, strict=True):
        if not cell:
            reading.reject(row, gettext_noop("This event has no time."))
    if moments.bare:
        numbers = [value for value in moments.values if value is not None]
        unit = options.time_unit or times.unit_in_header(header) or times.epoch_unit(numbers)
        if not unit and (unit := times.log_unit(numbers)) and all(value.is_integer() for value in numbers):
            reading.note(gettext_noop("Times are read as seconds."), asks="time_unit")
        times.apply_unit(moments, unit, header)
    reading.dated = moments.dated
    return moments


def finish(events: list[Event], lacks_seconds: bool, reading: Reading) -> None:
    """Drop repeats, and order each session's events by time and then by their place in the file."""
    if any(event.session for event in events):
        for event in events:
            if not event.session:
                reading.reject(event.row, gettext_noop("This row names no session, although others do."))
    reading.events = sorted(_distinct(events, reading), key=lambda event: (event.session, event.time))
    if repeats := len(events) - len(reading.events):
        reading.note(gettext_noop("Events that are listed twice are read once: %(count)s."), count=repeats)
    reading.lacks_seconds = lacks_seconds
    if lacks_seconds:
        reading.note(
            gettext_noop(
                "The log's times have no seconds, as happens when a spreadsheet saves it again, so it cannot be "
                "aligned with speech. Use the original export."
            )
        )


def _distinct(events: list[Event], reading: Reading) -> Iterable[Event]:
    seen: dict[tuple[str, str], Event] = {}
    for event in events:
        first = seen.setdefault((event.session, event.id), event) if event.id else event
        if first is event:
            yield event
        elif replace(event, row=first.row, extra=first.extra) != first:
            message = gettext_noop("The id “%(id)s” is also in row %(other)s, for a different event.")
            reading.reject(event.row, message, id=event.id, other=first.row)


def _time_cells(table: Table, position: int) -> list[str]:
    """The time column, with the day before it where the log keeps that in a column of its own."""
    cells = table.column(position)
    day = next((at for at, name in enumerate(table.header) if columns.key(name) in ("date", "datum")), position)
    if day == position or not all(cell.count(":") == 2 and times.clock_seconds(cell) is not None for cell in cells):
        return cells
    return [f"{date} {cell}" for date, cell in zip(table.column(day), cells, strict=True)]
