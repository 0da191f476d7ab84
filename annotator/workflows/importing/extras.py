"""A transcript's other columns: which describe the session, and which stay with their rows."""

from collections.abc import Collection

from annotator.formats.records import Reading, Utterance

ATTRIBUTE, EXTRA = "attribute_", "extra_"  # how the exports mark the two


def session_columns(reading: Reading, sessions: Collection[list[Utterance]]) -> set[str]:
    """The extra columns that never change within a session."""
    names = set(reading.header) - set(reading.roles) - set(reading.likely_codes)
    return {
        name
        for name in names
        if (name.startswith(ATTRIBUTE) or not reading.is_export)
        and all(row.extra.get(name) == rows[0].extra.get(name) for rows in sessions for row in rows)
    }


def take_attributes(rows: list[Utterance], names: set[str], is_export: bool) -> dict[str, str]:
    """Move these columns out of one session's rows."""
    attribute, extra = (ATTRIBUTE, EXTRA) if is_export else ("", "")
    attributes = {name.removeprefix(attribute): value for name, value in rows[0].extra.items() if name in names}
    for row in rows if attributes or is_export else ():
        row.extra = {name.removeprefix(extra): value for name, value in row.extra.items() if name not in names}
    return attributes
