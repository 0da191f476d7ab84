"""The way in: find out what a file is from its content, and hand it to that format's reader."""

import re
import unicodedata
from operator import attrgetter
from pathlib import PurePath

from annotator.formats import (
    captions,
    columns,
    datashop,
    elan,
    exmaralda,
    folker,
    log_table,
    noscribe,
    session_sheet,
    source,
    table,
    textgrid,
    timed_text,
    transcript_table,
    whisper,
    word,
    workbook,
)
from annotator.formats.problems import FormatError, gettext_noop
from annotator.formats.records import MAX_PROBLEMS, Kind, Options, Reading

LONGEST_TIME = 1e10
_LINES_PER_ROW = 5  # a generous caption, for refusing an overlong file before it is parsed
_XML_READERS = {module.ROOT: module.read for module in (folker, exmaralda, elan)}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_TEXT_SUFFIXES = {"", ".txt", ".text", ".md", ".docx"}
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtergebnis"}
_NAMING_ROLES = ("id", "session", "group", "speaker", "coder", "student", "anchor_event")
_XML_SUFFIXES = {".xml", ".flk", ".exb", ".eaf"}


def read(name: str, data: bytes, options: Options | None = None) -> Reading:
    """Never raises on bad input: what is wrong is in the reading's `problems`."""
    reading = Reading()
    try:
        source.check_size(len(data))
        _read_bytes(PurePath(name).suffix.lower(), data, options or Options(), reading)
        _check(reading)
    except FormatError as error:
        reading.problems.append(error.problem)
    reading.problems.sort(key=lambda problem: problem.row or float("inf"))
    return reading


def _read_bytes(suffix: str, data: bytes, options: Options, reading: Reading) -> None:
    named = {columns.key(name) for name in (*options.columns, *options.codes)}

    def known(name: str) -> bool:
        return columns.is_known(name) or columns.key(name[:100]) in named

    if data.startswith((b"%PDF", b"{\\rtf")) or suffix == ".doc":
        raise FormatError(gettext_noop("PDF, RTF and .doc files cannot be read. Save the text as .docx or .txt."))
    if data.startswith(workbook.ZIP) and word.DOCUMENT in source.archive_names(data):
        _read_text(".docx", word.text_of(data), known, options, reading)
    elif workbook.is_workbook(data):
        _read_table(table.from_workbook(data, known, options.sheet), options, reading)
    else:
        _read_text(suffix, table.unfenced(source.decode(data)), known, options, reading)


def _read_text(suffix: str, text: str, known: table.Known, options: Options, reading: Reading) -> None:
    if not text.strip():
        raise FormatError(gettext_noop("The file is empty."))
    reading.kind = Kind.TRANSCRIPT
    if table.looks_like_json(text) or suffix in (".json", ".jsonl", ".ndjson"):
        document = table.parse_json(text)
        if whisper.matches(document):
            whisper.read(document, reading)
        else:
            _read_table(table.from_json(document), options, reading)
    elif text.lstrip()[:20].lower().startswith(("<?xml", "<!doctype", "<html")) or suffix in _XML_SUFFIXES:
        _read_markup(text, options, reading)
    else:
        _read_lines(suffix, text, known, options, reading)


def _read_lines(suffix: str, text: str, known: table.Known, options: Options, reading: Reading) -> None:
    source.check_shape((text.count("\n") + text.count("\r")) // _LINES_PER_ROW)
    if textgrid.matches(text):
        textgrid.read(text, options, reading)
    elif suffix in _TABLE_SUFFIXES or (not captions.matches(text) and table.looks_like_table(text, known)):
        _read_table(table.from_delimited(text, known), options, reading)
    elif captions.matches(text):
        captions.read(text, options, reading)
    elif suffix in _TEXT_SUFFIXES:
        timed_text.read(text, reading)
    else:
        message = gettext_noop("The content is not that of a %(suffix)s transcript, nor of another known format.")
        raise FormatError(message, suffix=suffix)


def _read_markup(text: str, options: Options, reading: Reading) -> None:
    if noscribe.matches(text):
        noscribe.read(text, reading)
        return
    is_page = "<html" in text[:2000].lower()
    root = None if is_page else source.parse_xml(text)
    if root is None or root.tag not in _XML_READERS:
        raise FormatError(gettext_noop("This web page or XML file is not from FOLKER, EXMARaLDA, ELAN or noScribe."))
    try:
        _XML_READERS[root.tag](root, options, reading)
    except RecursionError as error:
        raise FormatError(gettext_noop("The XML is damaged or cut off.")) from error


def _read_table(found: table.Table, options: Options, reading: Reading) -> None:
    reading.format, reading.sheets = found.format, found.sheets
    reading.problems += found.broken[: MAX_PROBLEMS - 1]
    if len(found.sheets) > 1 and not options.sheet:
        message = gettext_noop("Only the sheet “%(name)s” is read, and not: %(others)s.")
        reading.note(message, asks="sheet", name=found.sheets[0], others=", ".join(found.sheets[1:]))
    if datashop.matches(found.header) and options.kind in ("", Kind.LOG):
        reading.format, reading.kind = "DataShop", Kind.LOG
        datashop.read(found, options, reading)
        return
    reading.header = found.header = columns.unique_names(found.header)
    reading.sample = found.rows[:3]
    reading.kind = columns.guess_kind(found, options)
    roles = columns.assign_roles(found, reading.kind, options)
    reading.roles = {found.header[position]: role for role, position in roles.items()}
    columns.check_roles(found, reading.kind, roles)
    _undo_spreadsheet_habits(found, roles, reading)
    readers = {Kind.LOG: log_table.read, Kind.SESSIONS: session_sheet.read}
    readers.get(reading.kind, transcript_table.read)(found, roles, options, reading)


def _undo_spreadsheet_habits(found: table.Table, roles: dict[str, int], reading: Reading) -> None:
    """A row of totals is no data, and ids that are all written like 7.0 are whole numbers."""
    last = found.rows[-1] if found.rows else []
    words = [(at, cell) for at, cell in enumerate(last) if any(map(str.isalpha, cell))]
    if len(words) == 1 and words[0][0] != roles.get("text") and columns.key(words[0][1]) in _TOTALS:
        reading.note(gettext_noop("The totals in row %(number)s are left out."), number=found.numbers.pop())
        found.rows.pop()
    for position in (roles[role] for role in _NAMING_ROLES if role in roles):
        if all(re.fullmatch(r"\d+\.0|", row[position]) for row in found.rows):
            for row in found.rows:
                row[position] = row[position][:-2]


def _note_near_twins(reading: Reading) -> None:
    for field in ("session", "speaker", "group"):
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(map(attrgetter(field), reading.utterances)):
            if (
                other := spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
            ) != name:
                reading.note(
                    gettext_noop("“%(one)s” and “%(other)s” are taken as different names."), one=other, other=name
                )
                break


def _check(reading: Reading) -> None:
    if not reading.code_columns:
        reading.utterances = [utterance for utterance in reading.utterances if utterance.text]
    source.check_shape(len(reading.utterances))
    _note_near_twins(reading)
    for utterance in reading.utterances:
        start, end = utterance.start, utterance.end
        if start is not None and end is not None and end < start:
            reading.reject(utterance.row, gettext_noop("This utterance ends before it starts."))
        elif not all(0 <= (moment or 0) < LONGEST_TIME for moment in (start, end)):
            reading.reject(utterance.row, gettext_noop("This utterance has a negative or impossibly large time."))
    if reading.kind is Kind.CODES and not reading.code_columns:
        raise FormatError(gettext_noop("The table has no text. Say which columns hold codes or text."), asks="codes")
    if not (reading.problems or reading.utterances or reading.events or reading.sessions or reading.answers):
        raise FormatError(gettext_noop("The file holds no speech, events or codes."))
