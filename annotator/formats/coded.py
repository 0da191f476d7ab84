"""The code columns of a sheet: one yes/no column per code, or columns that hold code names."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from annotator.formats import columns
from annotator.formats.problems import FormatError, excerpt, gettext_noop
from annotator.formats.records import CodeColumn, Options, Reading
from annotator.formats.table import Table

MAX_CODES = 200
YES = frozenset({"yes", "y", "ja", "j", "x", "true", "wahr", "✓", "✔"})
NO = frozenset({"no", "n", "nein", "false", "falsch"})

_NEITHER = gettext_noop("“%(value)s” in the code column “%(column)s” is neither yes nor no. Such cells: %(count)s.")
_UNLISTED = gettext_noop("“%(value)s” in the column “%(column)s” is none of the named codes. Such cells: %(count)s.")

Values = dict[str, bool]


@lru_cache(maxsize=1024)
def yes_or_no(cell: str) -> bool | None:
    word = unicodedata.normalize("NFKC", cell).casefold().rstrip(".")
    try:
        return {0.0: False, 1.0: True}.get(float(word.replace(",", ".")))
    except ValueError:
        return True if word in YES else False if word in NO else None


def exported_codes(header: list[str]) -> list[str]:
    """The codes of a segment export, each of which has a status column beside it."""
    return [name for name in header if f"{name}_status" in header and f"{name}_score" in header]


def code_positions(table: Table, roles: dict[str, int], options: Options) -> list[int]:
    named = [columns.find(table.header, name) for name in options.codes or exported_codes(table.header)]
    return list(dict.fromkeys(position for position in [*named, roles.get("code")] if position is not None))


def likely_codes(table: Table, positions: list[int]) -> list[str]:
    """The columns among `positions` that hold nothing but yes and no, or are called "label" or the like."""
    distinct = {position: set(table.column(position)) - {""} for position in positions}
    return [
        table.header[position]
        for position, values in distinct.items()
        if values and (all(yes_or_no(value) is not None for value in values) or _sounds_like_codes(table, position))
    ]


def read_codes(table: Table, roles: dict[str, int], options: Options, reading: Reading) -> list[Values]:
    """What each row says of each code; nothing at all if the table has no code column."""
    positions = code_positions(table, roles, options)
    rows: list[Values] = [{} for _ in table.rows] if positions else []
    exported, blank_is_open = exported_codes(table.header), list[str]()
    for position in positions:
        cells = table.column(position)
        header, counts = table.header[position], Counter(cells)
        if position == roles.get("code") or not _is_yes_or_no(counts, options):
            column, meanings = _interpret_names(header, counts, columns.listed_names(table, options), options)
        else:
            column, meanings = _interpret_yes_or_no(header, counts, options)
        reading.code_columns.append(column)
        says_no = not column.holds_names and {column.header: False} in meanings.values()
        column.blank = "uncoded" if says_no or column.header in exported else options.blank
        for cell in [cell for cell, values in meanings.items() if not values]:
            if column.blank == "absent":
                meanings[cell] = dict.fromkeys(column.codes, False)
            elif not column.blank and column.header not in blank_is_open:
                blank_is_open.append(column.header)
        message = _UNLISTED if column.holds_names else _NEITHER
        for cell in [cell for cell in counts if cell not in meanings]:
            row = table.numbers[cells.index(cell)]
            reading.reject(row, message, asks="values", value=excerpt(cell), column=header, count=counts[cell])
        for values, cell in zip(rows, cells, strict=True):
            values.update(meanings.get(cell, ()))
    _reject_shared_names(reading)
    if blank_is_open:
        message = gettext_noop(
            "Say whether a blank cell in %(columns)s means that the code is absent or not yet coded."
        )
        reading.reject(None, message, asks="blank", columns=", ".join(blank_is_open))
    return rows


def _sounds_like_codes(table: Table, position: int) -> bool:
    return columns.key(table.header[position]) in columns.PERHAPS_CODES


def _is_yes_or_no(counts: Counter[str], options: Options) -> bool:
    """Whether most of the filled cells say one of the two, so that the others are slips."""
    filled = [(value, count) for cell, count in counts.items() if (value := options.values.get(cell, cell))]
    return sum(count if yes_or_no(value) is not None else -count for value, count in filled) >= 0


def _interpret_yes_or_no(header: str, counts: Counter[str], options: Options) -> tuple[CodeColumn, dict[str, Values]]:
    """The column, and what each of its readable cells means."""
    mapped = {cell: options.values.get(cell, cell) for cell in counts}
    meanings: dict[str, Values] = {cell: {} for cell, value in mapped.items() if not value}
    meanings |= {cell: {header: said} for cell, value in mapped.items() if (said := yes_or_no(value)) is not None}
    return CodeColumn(header, False, counts, [header]), meanings


def _interpret_names(
    header: str, counts: Counter[str], listed: list[str], options: Options
) -> tuple[CodeColumn, dict[str, Values]]:
    parts = {cell: _split(cell, counts) for cell in counts}
    spelt: Counter[str] = Counter()
    for cell, names in parts.items():
        spelt.update(dict.fromkeys(names or [""], counts[cell]))
    # Spellings that differ only in case are one code, under the commonest of them.
    usual = {name.casefold(): name for name in listed}
    for name, _ in spelt.most_common():
        name = options.values.get(name, name)
        usual.setdefault(name.casefold(), name)
    codes = listed or sorted(filter(None, usual.values()))
    if len(codes) > MAX_CODES:
        message = gettext_noop("“%(column)s” has more than %(limit)s different values, so it cannot hold code names.")
        raise FormatError(message, asks="columns", column=header, limit=MAX_CODES)
    meanings = {}
    for cell, names in parts.items():
        chosen = {usual[options.values.get(name, name).casefold()] for name in names} - {""}
        if chosen.issubset(codes):
            meanings[cell] = {code: code in chosen for code in codes} if chosen else {}
    return CodeColumn(header, True, spelt, codes), meanings


def _split(cell: str, others: Counter[str]) -> list[str]:
    """A comma separates names only where one of them also occurs alone, since names can hold commas."""
    names = [name.strip() for name in re.split(r"[;|\n]", cell)]
    by_comma = [name.strip() for name in re.split(r"[;|\n,]", cell)]
    return [name for name in (by_comma if any(name and name in others for name in by_comma) else names) if name]


def _reject_shared_names(reading: Reading) -> None:
    seen = Counter(code for column in reading.code_columns for code in column.codes)
    for code in [code for code, count in seen.items() if count > 1]:
        message = gettext_noop("The code “%(code)s” occurs in several columns. Give it a different name in each.")
        reading.reject(None, message, code=code)
