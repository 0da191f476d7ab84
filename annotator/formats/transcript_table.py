"""Tables of speech, coded or not, and tables of codes without text."""

from collections import Counter
from collections.abc import Hashable

from annotator.formats import coded, times
from annotator.formats.problems import gettext_noop
from annotator.formats.records import Answer, Kind, Options, Reading, Utterance
from annotator.formats.table import Table


def read(table: Table, roles: dict[str, int], options: Options, reading: Reading) -> None:
    used = {*roles.values(), *coded.code_positions(table, roles, options)}
    machine_made = {
        f"{code}_{part}" for code in coded.exported_codes(table.header) for part in ("status", "score", "predicted")
    }
    kept = [at for at, name in enumerate(table.header) if at not in used and name not in machine_made]
    reading.likely_codes = [] if reading.is_export else coded.likely_codes(table, kept)
    values = coded.read_codes(table, roles, options, reading)
    rows = _utterances(table, roles, kept, options, reading)
    if values and "id" in roles and not any(row.text for row in rows):
        reading.kind = Kind.CODES
    _collect(rows, table.column(roles.get("coder")), values, reading)
    for column in reading.code_columns:
        column.exclusive = column.holds_names and all(
            sum(answer.values[code] for code in column.codes) == 1
            for answer in reading.answers
            if column.codes and column.codes[0] in answer.values
        )
    if reading.likely_codes:
        message = gettext_noop("These columns look like codes, but are kept as extra columns: %(columns)s.")
        reading.note(message, asks="codes", columns=", ".join(reading.likely_codes))


def _utterances(
    table: Table, roles: dict[str, int], kept: list[int], options: Options, reading: Reading
) -> list[Utterance]:
    texts = table.column(roles.get("text"))
    starts, ends = _times(table, roles, texts, options, reading)
    labels = [table.column(roles.get(role)) for role in ("speaker", "session", "id", "group", "language")]
    extras = ({table.header[at]: row[at] for at in kept if row[at]} for row in table.rows)
    rows = list(map(Utterance, texts, starts, ends, *labels, table.numbers, extras))
    if any(row.session for row in rows):
        for row in rows:
            if not row.session and (row.text or row.id):
                reading.reject(row.row, gettext_noop("This row names no session, although others do."))
    return rows


def _times(
    table: Table, roles: dict[str, int], texts: list[str], options: Options, reading: Reading
) -> tuple[list[float | None], list[float | None]]:
    cells = table.column(roles.get("start")) + table.column(roles.get("end"))
    both, count = times.read_times(cells, table.numbers * 2, options, reading), len(texts)
    if both.bare:
        header = table.header[roles["start"] if "start" in roles else roles["end"]]
        numbers = [value for value in both.values if value is not None]
        stated = "seconds" if coded.exported_codes(table.header) or reading.is_export else ""
        unit = options.time_unit or times.unit_in_header(header) or stated or times.epoch_unit(numbers)
        if not unit:
            unit = times.speech_unit(both.values[:count], both.values[count:], texts)
            if unit == "milliseconds":
                message = gettext_noop("Times are read as milliseconds, the only unit that fits the pace of speech.")
                reading.note(message, asks="time_unit")
            elif unit and all(value.is_integer() for value in numbers):
                message = gettext_noop("Times are read as seconds, the only unit that fits the pace of speech.")
                reading.note(message, asks="time_unit")
        times.apply_unit(both, unit, header)
    reading.dated = both.dated
    return both.values[:count], both.values[count:]


def _collect(rows: list[Utterance], coders: list[str], values: list[coded.Values], reading: Reading) -> None:
    """Make one utterance of the rows that share an id, and one answer of each coder's rows for it."""
    first_rows: dict[Hashable, Utterance] = {}
    answers: dict[Hashable, Answer] = {}
    repeats: Counter[Hashable] = Counter()
    has_coders, silent = any(coders), 0
    for index, (row, coder) in enumerate(zip(rows, coders, strict=True)):
        said = values[index] if values else {}
        if not row.text and not (values and row.id):
            silent += 1
            if any(said.values()):
                reading.reject(row.row, gettext_noop("This row has codes, but neither a text nor an id."))
            continue
        identity: Hashable = (row.session, row.id) if row.id else index
        if has_coders and not row.id:  # then a coder's second "okay" is the same as another coder's second
            words = (row.session, row.start, row.speaker, row.text)
            repeats[words, coder] += 1
            identity = (words, repeats[words, coder])
        first = first_rows.setdefault(identity, row)
        if row.text and first.text and first.text != row.text:
            message = gettext_noop("The id “%(id)s” is also in row %(other)s, with a different text.")
            reading.reject(row.row, message, id=row.id, other=first.row)
        first.text = first.text or row.text
        if said and has_coders and not coder:
            reading.reject(row.row, gettext_noop("This row has codes but names no coder, although others do."))
        elif said:
            spoken = first if reading.kind is Kind.TRANSCRIPT else None
            answer = Answer(row.session, row.id, coder, said, row.row or 0, spoken)
            if (earlier := answers.setdefault((identity, coder), answer)) is not answer:
                _merge(earlier, answer, reading)
    reading.answers = list(answers.values())
    if reading.kind is Kind.TRANSCRIPT:
        reading.utterances = list(first_rows.values())
    if silent:
        reading.note(gettext_noop("Rows without text are left out: %(count)s."), count=silent)


def _merge(earlier: Answer, later: Answer, reading: Reading) -> None:
    """Sheets with a row per coding add names up; yes/no columns must not contradict each other."""
    names = {code for column in reading.code_columns if column.holds_names for code in column.codes}
    for code, value in later.values.items():
        if code not in names and earlier.values.get(code, value) != value:
            message = gettext_noop("This row and row %(other)s give one coder different answers for “%(code)s”.")
            reading.reject(later.row, message, other=earlier.row, code=code)
        earlier.values[code] = value or earlier.values.get(code, False)
