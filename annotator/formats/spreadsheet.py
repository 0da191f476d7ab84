"""Writing CSV and XLSX in which text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from annotator.formats.problems import FormatError, gettext_noop

Cell = str | int | float | None
XLSX_MAX_ROWS = 1_048_576
XLSX_MAX_CHARACTERS = 32_767

# Text that already starts with apostrophes gets one more, which is what makes the guard reversible.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """A CSV file piece by piece. The byte-order mark makes Excel read it as UTF-8."""
    yield "\ufeff".encode()
    lines = chain([header], rows)
    while batch := list(islice(lines, 1000)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(map(_csv_row, batch))
        yield buffer.getvalue().encode()


def write_csv(target: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    target.writelines(csv_chunks(header, rows))


def write_xlsx(target: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]], sheet: str = "Data") -> None:
    """Text is stored as text cells, so it needs no guard."""
    import xlsxwriter

    with xlsxwriter.Workbook(target, {"constant_memory": True}) as workbook:
        worksheet = workbook.add_worksheet(sheet)
        worksheet.freeze_panes(1, 0)
        worksheet.set_row(0, None, workbook.add_format({"bold": True}))
        for number, row in enumerate(chain([header], rows)):
            if number == XLSX_MAX_ROWS:
                raise FormatError(gettext_noop("There are more rows than an Excel sheet holds. Export as CSV."))
            for column, cell in enumerate(row):
                _write_cell(worksheet, number, column, cell)


def _csv_row(row: Sequence[Cell]) -> list[Cell]:
    """Most cells need nothing, and are spared the call."""
    return [
        cell if cell is None or type(cell) is int or (type(cell) is str and cell[:1].isalnum()) else _csv_cell(cell)
        for cell in row
    ]


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return guard(cell)
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    return None if cell is None else int(cell)


def _write_cell(worksheet: Any, row: int, column: int, cell: Cell) -> None:
    if not isinstance(cell, str):
        if cell is not None and math.isfinite(cell):
            worksheet.write_number(row, column, float(cell))
    elif len(cell) > XLSX_MAX_CHARACTERS:
        raise FormatError(gettext_noop("A text is longer than an Excel cell holds. Export as CSV."), row=row + 1)
    elif cell.startswith("<r>") and cell.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would write it unescaped.
        worksheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    elif cell:
        worksheet.write_string(row, column, cell)
