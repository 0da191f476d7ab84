"""One sheet of an Excel or OpenDocument workbook as rows of text."""

import datetime as dt
import io
from collections.abc import Callable, Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from annotator.formats import source
from annotator.formats.problems import FormatError, gettext_noop

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def read_sheet(data: bytes, name: str, fit: Callable[[list[list[str]]], int]) -> tuple[Iterator[list[str]], list[str]]:
    """The rows of the named sheet, or else of the one whose top rows fit best; and the filled sheets, it first."""
    if data.startswith(ZIP):
        source.archive_names(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        merges = b"opendocument" not in data[:200]  # calamine cannot list them there
        loaded = (book.get_sheet_by_name(title, load_merged_cells=merges) for title in visible)
        sheets = {sheet.name: sheet for sheet in loaded if sheet.height}
    except CalamineError as error:
        if "limit" in str(error):
            source.check_shape(1, source.MAX_CELLS)
        message = gettext_noop("The file is damaged, protected by a password, or neither a workbook nor a .docx file.")
        raise FormatError(message) from error
    if not sheets:
        raise FormatError(gettext_noop("The file is empty."))
    if name and name not in sheets:
        message = gettext_noop("There is no sheet “%(name)s”. The sheets are: %(sheets)s.")
        raise FormatError(message, asks="sheet", name=name, sheets=", ".join(sheets))
    for sheet in sheets.values():
        source.check_shape(sheet.total_height, sheet.total_width + 1)
    name = name or max(sheets, key=lambda title: fit(list(_rows(sheets[title], 20))))
    return _rows(sheets[name]), [name, *(title for title in sheets if title != name)]


def _rows(sheet: CalamineSheet, limit: int | None = None) -> Iterator[list[str]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=limit, preserve_errors=True)
    for (top, left), (bottom, _) in _merges(sheet):
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for each of its rows
            if left < len(row):
                row[left] = rows[top][left]
    return ([_text(cell) for cell in row] for row in rows)


def _merges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except CalamineError:
        return []


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return source.tidy(cell).strip()
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e15 else f"{cell:.0f}"
    if isinstance(cell, dt.timedelta):
        minutes, milliseconds = divmod(round(cell.total_seconds() * 1000), 60_000)
        return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")
    return str(cell)
