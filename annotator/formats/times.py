"""Columns of times. A column is read as a whole, since only the whole shows its unit or its order of day and month."""

import datetime as dt
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import gcd
from statistics import median

from annotator.formats.problems import FormatError, excerpt, gettext_noop
from annotator.formats.records import Options, Reading

UNITS = {"seconds": 1.0, "milliseconds": 0.001, "minutes": 60.0, "days": 86_400.0}
EXCEL_DAYS_TO_1970 = 25_569
EARLIEST_DATE = 1e8  # seconds since 1970; no recording is three years long
LATEST_DATE = 1e10

_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?", re.IGNORECASE)
_CLOCK = re.compile(r"(\d{1,4}):(\d\d?)(?::(\d\d?))?(?:[.,-](\d{1,9}))?(?: ?([ap])\.?m\.?)?", re.IGNORECASE)
_DATE = re.compile(
    r"(\d{1,4})([-/.])(\d\d?)[-/.](\d{1,4})(?:,? +|T)([\d:.,]+(?: ?[ap]m)?) ?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)?",
    re.IGNORECASE,
)
_NAMED_MONTH = re.compile(
    r"(?:(?P<day>\d\d?)\.?[ -])?(?P<month>[^\W\d]{3,9})\.?[ -](?:(?P<later>\d\d?),? )?(?P<year>\d{4}),? (?P<time>.+)"
)
_MONTHS = {
    name: number
    for names in ("jan feb mar apr may jun jul aug sep oct nov dec", "jan feb mär apr mai jun jul aug sep okt nov dez")
    for number, name in enumerate(names.split(), 1)
}
_UNIT_NAMES = {
    "milliseconds": {"ms", "msec", "millis", "milliseconds", "millisekunden"},
    "seconds": {"s", "sec", "secs", "sek", "seconds", "sekunden"},
}
UNIT_WORDS = frozenset().union(*_UNIT_NAMES.values())


@dataclass
class Times:
    values: list[float | None]
    bare: bool = False  # plain numbers, whose unit is still open
    dated: bool = False
    lacks_seconds: bool = False


def clock_seconds(text: str, minutes_first: bool | None = None) -> float | None:
    """`M:SS` or `H:MM:SS`, with an optional fraction. `minutes_first` overrides what the number of parts suggests."""
    match = _CLOCK.fullmatch(text)
    if not match:
        return None
    first, second, third = int(match[1]), int(match[2]), int(match[3] or 0)
    if second > 59 or third > 59:
        return None
    if match[5]:
        first = first % 12 + (12 if match[5].lower() == "p" else 0)
    if minutes_first is None:
        minutes_first = match[3] is None and not match[5]
    whole = first * 60 + second if minutes_first else first * 3600 + second * 60 + third
    return round(whole + float(f"0.{match[4] or 0}"), 3)


def read_times(cells: Sequence[str], rows: Sequence[int], options: Options, reading: Reading) -> Times:
    """Parse a column, rejecting the rows that are not in its form. Blank cells become None."""
    cells = [cell if cell.isascii() and " " not in cell else _respelt(cell) for cell in cells]
    top = [cell for cell in cells if cell][:200]
    form = max((_NUMBER, _CLOCK, _DATE), key=lambda pattern: sum(bool(pattern.fullmatch(cell)) for cell in top))
    if form is _NUMBER:
        times = _numbers(cells)
    else:
        times = _clocks(cells, options) if form is _CLOCK else _dates(cells, options)
    _check_lost_hours(cells, times, reading)
    for cell, value, row in zip(cells, times.values, rows, strict=True):
        if cell and value is None:
            message = gettext_noop(
                "“%(value)s” is not a time, or not written like the others in its column. "
                "Use seconds (75.5), a clock (0:01:15.5) or a date and time (2024-03-14 10:00:20)."
            )
            reading.reject(row, message, value=excerpt(cell))
    return times


def unit_in_header(header: str) -> str:
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()))
    return next((unit for unit, names in _UNIT_NAMES.items() if words & names), "")


def epoch_unit(values: Sequence[float]) -> str:
    """The unit in which these numbers are plausible dates since 1970, if there is one."""
    low, high = min(values), max(values)
    return next((u for u in _UNIT_NAMES if low * UNITS[u] > EARLIEST_DATE and high * UNITS[u] < LATEST_DATE), "")


def speech_unit(starts: Sequence[float | None], ends: Sequence[float | None], texts: Sequence[str]) -> str:
    """The unit in which the words are spoken at a human pace, or "" if that leaves doubt."""
    spans = _spans(starts, ends, texts)
    measured = bool(spans)
    spans = spans or _spans(starts, [*starts[1:], None], texts)
    numbers = [value for value in (*starts, *ends) if value is not None]
    if not spans:
        return "seconds" if max(numbers) < 1000 else ""
    length, pace = median(span for span, _ in spans), median(span / words for span, words in spans)
    if pace < 0.008:
        return ""
    if length <= 120 or pace < 10:
        return "seconds"
    return "milliseconds" if measured and pace >= 50 and all(value.is_integer() for value in numbers) else ""


def log_unit(values: Sequence[float]) -> str:
    """Seconds, where the log's length and pace are plausible in no other unit."""
    gaps = [later - earlier for earlier, later in pairwise(values) if later > earlier]
    longest = 20_000 if all(value.is_integer() for value in values) else 86_400
    if min(values) > EXCEL_DAYS_TO_1970 and max(values) - min(values) < 366:  # a spreadsheet's dates within a year
        return ""
    return "seconds" if max(values) <= longest and 0.01 < median(gaps or [1]) < 300 else ""


def apply_unit(times: Times, unit: str, header: str) -> None:
    numbers = [value for value in times.values if value is not None]
    if not unit:
        message = gettext_noop(
            "The numbers in “%(column)s”, such as %(value)s, could be seconds, milliseconds or a spreadsheet's days. "
            "Say which."
        )
        raise FormatError(message, asks="time_unit", column=header, value=f"{max(numbers):.12g}")
    origin = EXCEL_DAYS_TO_1970 if unit == "days" and min(numbers) > EXCEL_DAYS_TO_1970 else 0
    times.values = [None if value is None else round((value - origin) * UNITS[unit], 3) for value in times.values]
    times.dated = (min(numbers) - origin) * UNITS[unit] > EARLIEST_DATE
    if (max(map(abs, numbers)) - origin) * UNITS[unit] > LATEST_DATE:
        message = gettext_noop("The numbers in “%(column)s” are too large to be times in this unit.")
        raise FormatError(message, asks="time_unit", column=header)
    # A spreadsheet rounds long numbers to the likes of 1.70001E+12, which leaves them all multiples of a large step.
    step = gcd(*(round(value) for value in times.values if value is not None))
    times.lacks_seconds = times.dated and len(numbers) >= 4 and step >= 60


def _spans(
    starts: Sequence[float | None], ends: Sequence[float | None], texts: Sequence[str]
) -> list[tuple[float, float]]:
    """Lengths in time and in words; counting characters also serves scripts without spaces."""
    return [
        (end - start, max(len(text) / 5, 1))
        for start, end, text in zip(starts, ends, texts, strict=True)
        if start is not None and end is not None and end > start
    ]


def _respelt(cell: str) -> str:
    """Full-width digits, digits grouped by spaces and names of months, in the forms that the patterns expect."""
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"\d{1,3}( \d{3})+([.,]\d+)?", cell):
        return cell.replace(" ", "")
    named = _NAMED_MONTH.fullmatch(cell)
    if named and (month := _MONTHS.get(named["month"][:3].lower())) and (day := named["day"] or named["later"]):
        return f"{named['year']}-{month}-{day} {named['time']}"
    return cell


def _check_lost_hours(cells: Sequence[str], times: Times, reading: Reading) -> None:
    """Excel saves any time with a fraction as mm:ss.0, without its date and hour."""
    if any(cells) and all(re.fullmatch(r"[0-5]\d:\d\d[.,]\d|", cell) for cell in cells):
        message = gettext_noop(
            "Times such as %(value)s are read as minutes and seconds. A spreadsheet writes them so when it drops the "
            "date and hour; if that happened, use the original file."
        )
        example = next(filter(None, cells))
        values = [value for value in times.values if value is not None]
        if values and values[0] > 600 and any(earlier > 3000 and later < 600 for earlier, later in pairwise(values)):
            raise FormatError(message, value=example)
        reading.note(message, value=example)


def _numbers(cells: Sequence[str]) -> Times:
    values = [float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None for cell in cells]
    parted = [cell for cell in cells if "," in cell or "." in cell]
    if parted and all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell) for cell in parted):
        whole = max((int(cell) for cell in cells if cell.isdecimal() and len(cell) < 4), default=0)
        if whole >= 100 and all(float(cell.replace(",", ".")) < whole for cell in parted):
            message = gettext_noop(
                "In times such as %(value)s the sign may group thousands. Save the file without thousands separators."
            )
            raise FormatError(message, value=parted[0])
    return Times(values, bare=any(value is not None for value in values))


def _clocks(cells: Sequence[str], options: Options) -> Times:
    matches = [match for cell in cells if (match := _CLOCK.fullmatch(cell))]
    long = [match for match in matches if match[3]]
    # Excel reads a typed 1:30 as an hour and a half, and saves it as 1:30:00.
    no_seconds = all(int(match[3] or 0) == 0 and not int(match[4] or 0) for match in long)
    suspect = [match for match in long if int(match[1]) or int(match[2])] if no_seconds else []
    time_of_day = not long and all(7 <= int(match[1]) < 24 and not match[4] for match in matches)
    if not options.clock and (suspect or time_of_day):
        message = gettext_noop(
            "Times such as %(value)s could be hours and minutes, or minutes and seconds, which a spreadsheet "
            "turns into hours. Say what the first number counts."
        )
        raise FormatError(message, asks="clock", value=(suspect or matches)[0][0])
    minutes_first = options.clock == "minutes" if options.clock and no_seconds else None
    return Times([clock_seconds(cell, minutes_first) for cell in cells], lacks_seconds=minutes_first is False)


def _dates(cells: Sequence[str], options: Options) -> Times:
    matches = [_DATE.fullmatch(cell) for cell in cells]
    found = [match for match in matches if match]
    day_first = _day_first([match for match in found if len(match[1]) < 4], options)
    values = [_moment(match, day_first) if match else None for match in matches]
    whole_minutes = len(found) >= 4 and all(value % 60 == 0 for value in values if value is not None)
    return Times(values, dated=True, lacks_seconds=whole_minutes or any(m[5].count(":") < 2 for m in found))


def _day_first(dates: list[re.Match[str]], options: Options) -> bool:
    if options.date_order:
        return options.date_order == "day-first"
    if any(int(date[3]) > 12 for date in dates):
        return False
    doubtful = [date for date in dates if date[2] != "." and int(date[1]) != int(date[3])]
    if doubtful and all(int(date[1]) <= 12 for date in dates):
        message = gettext_noop("In dates such as %(value)s either the day or the month could come first. Say which.")
        raise FormatError(message, asks="date_order", value=doubtful[0][0])
    return True


def _moment(match: re.Match[str], day_first: bool) -> float | None:
    """Seconds since 1970. A time without a zone counts as UTC, which keeps the log's own clock."""
    first, second, third = int(match[1]), int(match[3]), int(match[4])
    if len(match[1]) == 4:
        year, month, day = first, second, third
    else:
        year = third if third > 99 else third + (1900 if third > 68 else 2000)
        day, month = (first, second) if day_first else (second, first)
    seconds = clock_seconds(match[5], minutes_first=False)
    try:
        midnight = dt.datetime(year, month, day, tzinfo=dt.UTC).timestamp()
    except ValueError:
        return None
    return None if seconds is None or seconds > 86_400 else round(midnight + seconds - _offset(match[6] or "Z"), 3)


def _offset(zone: str) -> int:
    if zone[0] not in "+-":
        return 0
    digits = zone[1:].replace(":", "").ljust(4, "0")
    return (int(digits[:2]) * 3600 + int(digits[2:]) * 60) * (1 if zone[0] == "+" else -1)
