"""Any table (delimited text, a workbook, JSON or JSON Lines) as a header and rows of text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from annotator.formats import source, workbook
from annotator.formats.problems import FormatError, Problem, gettext_noop
from annotator.formats.spreadsheet import unguard

Known = Callable[[str], bool]
DELIMITERS = "\t;,|"
HEADER_SEARCH_ROWS = 20

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_CODE_FENCE = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

csv.field_size_limit(source.MAX_FILE_BYTES)


@dataclass
class Table:
    header: list[str]  # names may repeat
    rows: list[list[str]]  # each as wide as the header
    numbers: list[int]  # each row's number in the file
    format: str
    sheets: list[str] = field(default_factory=list)  # the one that was read comes first
    broken: list[Problem] = field(default_factory=list)  # rows that were left out of `rows`

    def column(self, position: int | None) -> list[str]:
        return [""] * len(self.rows) if position is None else [row[position] for row in self.rows]


def read_table(data: bytes, known: Known = lambda name: False) -> Table:
    """Read a table, or raise `FormatError`. `known` recognises column names, to find the header below a title."""
    source.check_size(len(data))
    if workbook.is_workbook(data):
        table = from_workbook(data, known)
    else:
        text = unfenced(source.decode(data))
        table = from_json(parse_json(text)) if looks_like_json(text) else from_delimited(text, known)
    for problem in table.broken:
        raise FormatError(problem.template, row=problem.row, asks="", **problem.params)
    return table


def unfenced(text: str) -> str:
    """Text without the code fence that comes along when it is copied from a chat."""
    match = _CODE_FENCE.fullmatch(text)
    return match[1] if match else text


def from_workbook(data: bytes, known: Known, sheet: str = "") -> Table:
    rows, sheets = workbook.read_sheet(data, sheet, lambda top: _known_names(top, known))
    table = from_rows(rows, known, "Excel")
    table.sheets = sheets
    return table


def from_delimited(text: str, known: Known) -> Table:
    if declared := _SEPARATOR_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(text, candidate, known))
    rows = _tab_rows(text) if delimiter == "\t" else _csv_rows(text, delimiter)
    cells = ([unguard(cell) if cell[:1] == "'" else cell for cell in map(str.strip, row)] for row in rows)
    return from_rows(cells, known, "TSV" if delimiter == "\t" else "CSV")


def looks_like_table(text: str, known: Known) -> bool:
    """Whether a .txt has a header: of known names, or of other words above rows with as many tabs."""
    if max(_fit(text, delimiter, known)[0] for delimiter in DELIMITERS) > 1:
        return True
    top = [line for line in text[:100_000].splitlines()[:HEADER_SEARCH_ROWS] if line.strip()]
    return len(top) > 1 and len({line.count("\t") for line in top}) == 1 and "\t" in top[0] and ":" not in top[0]


def from_rows(rows: Iterable[list[str]], known: Known, format: str) -> Table:
    filled = []
    for number, row in enumerate(rows, 1):
        if any(row):
            filled.append((number, row))
            source.check_shape(len(filled) - 1, len(row))
    if not filled:
        raise FormatError(gettext_noop("The file is empty."))
    position = _header_position([row for _, row in filled[:HEADER_SEARCH_ROWS]], known)
    table = Table(filled[position][1], [], [], format)
    width = len(table.header)
    named = max(index for index, name in enumerate(table.header, 1) if name)
    for number, row in islice(filled, position + 1, None):
        if len(row) < named or any(row[width:]):
            message = gettext_noop(
                "This row has %(found)s cells and the header has %(expected)s. Look for a missing or extra "
                "separator, text that needs quotation marks, or a file that was cut off."
            )
            table.broken.append(Problem(message, {"found": len(row), "expected": named}, number))
        elif row != table.header:  # files pasted below one another repeat it
            table.rows.append(row if len(row) == width else (row + [""] * width)[:width])
            table.numbers.append(number)
    _settle_unnamed_columns(table)
    return table


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]"])', text) is not None


def parse_json(text: str) -> Any:
    """One JSON value, or the list of them in JSON Lines. Numbers stay as they are written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    gap, values, position = re.compile(r"\S"), [], 0
    try:
        while found := gap.search(text, position):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
            source.check_shape(len(values))
    except (json.JSONDecodeError, RecursionError) as error:
        raise FormatError(gettext_noop("The JSON is damaged or cut off."), row=getattr(error, "lineno", 1)) from error
    return values[0] if len(values) == 1 else values


def from_json(document: Any) -> Table:
    records = _json_records(document)
    if not records:
        raise FormatError(gettext_noop("The file is empty."))
    if not all(isinstance(record, dict) for record in records):
        raise FormatError(gettext_noop("The JSON is not a list of objects, so it cannot be read as a table."))
    keys = list(dict.fromkeys(key for record in records for key in record))
    source.check_shape(len(records), len(keys))
    rows = [[json_text(record.get(key)) for key in keys] for record in records]
    return Table([json_text(key) for key in keys], rows, list(range(1, len(rows) + 1)), "JSON")


def json_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return source.tidy(text.encode(errors="replace").decode()).strip()  # JSON can spell half of a surrogate pair


def _json_records(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise FormatError(gettext_noop("The JSON holds several lists of objects. Save the one to import by itself."))
    if lists:
        return lists[0]
    if document and all(isinstance(value, dict) for value in document.values()):  # column by column, as pandas writes
        index = dict.fromkeys(key for column in document.values() for key in column)
        source.check_shape(len(index), len(document))
        return [{name: column.get(key) for name, column in document.items()} for key in index]
    return [document] if document else []


def _known_names(rows: list[list[str]], known: Known) -> int:
    return max((len({cell for cell in row if known(cell)}) for row in rows), default=0)


def _fit(text: str, delimiter: str, known: Known) -> tuple[int, int]:
    """How well a delimiter splits the top of the text: known column names first, then rows of equal width."""
    reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice((row for row in reader if any(row)), HEADER_SEARCH_ROWS))
    widths = [len(row) for row in rows if len(row) > 1]
    if len(widths) < len(rows) and known(rows[0][0]) and _known_names(rows, known) == 1:
        return 1, 0  # a single column, whose commas are punctuation
    return _known_names(rows, known), max(map(widths.count, widths), default=0)


def _header_position(top: list[list[str]], known: Known) -> int:
    """The first row that is about as full as the data, unless one below it has more known names."""
    sizes = [sum(map(bool, row)) for row in top]
    first_full = next(position for position, size in enumerate(sizes) if size > max(sizes) / 2)
    names = [_known_names([row], known) for row in top]
    best = names.index(max(names))
    return best if names[best] > 1 or (names[best] and best <= first_full) else first_full


def _csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    count = 0
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True):
            count += 1
            yield row
    except csv.Error as error:
        message = gettext_noop(
            "A quotation mark in this row is not closed where its cell ends, or the file is cut off."
        )
        raise FormatError(message, row=count + 1) from error


def _tab_rows(text: str) -> Iterable[list[str]]:
    """Logs write quotation marks as ordinary characters, while spreadsheets wrap cells in them."""
    lines = re.split(r"[\r\n]", text)
    if len({line.count("\t") for line in lines if line.strip()}) > 1 or "\t" not in text:
        try:
            return list(_csv_rows(text, "\t"))
        except FormatError:
            pass  # then the quotation marks are not wrappers, and the uneven rows are named later
    return ([_unwrapped(cell) if cell[:1] == '"' else cell for cell in line.split("\t")] for line in lines)


def _unwrapped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _settle_unnamed_columns(table: Table) -> None:
    """Drop them where empty, and otherwise call them by their number."""
    keep = [index for index, name in enumerate(table.header) if name or any(row[index] for row in table.rows)]
    if len(keep) < len(table.header):
        table.rows = [[row[index] for index in keep] for row in table.rows]
    table.header = [table.header[index] or f"#{index + 1}" for index in keep]
