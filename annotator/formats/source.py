"""The limits on input, and the step from bytes to text, XML or a checked archive."""

import io
import unicodedata
import zipfile
from xml.etree.ElementTree import Element, ParseError

import chardet
from defusedxml import DefusedXmlException, ElementTree

from annotator.formats.problems import FormatError, gettext_noop

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_EXPANDED_BYTES = 300 * MEGABYTE
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FormatError(
            gettext_noop("The file is larger than the limit of %(limit)s MB. Split it into several files."),
            limit=MAX_FILE_BYTES // MEGABYTE,
        )


def check_shape(rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS:
        raise FormatError(
            gettext_noop("The file has more than the limit of %(limit)s rows. Split it into several files."),
            limit=MAX_ROWS,
        )
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise FormatError(
            gettext_noop("The table has more than the limit of %(columns)s columns or %(cells)s cells."),
            columns=MAX_COLUMNS,
            cells=MAX_CELLS,
        )


def tidy(text: str) -> str:
    """One spelling for accents, spaces and line ends, and no NUL, which PostgreSQL cannot store."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\xa0", " ").replace("\0", ""))


def decode(data: bytes) -> str:
    # chardet names no encoding for text with many control characters, nor for binary files, which then fail to decode.
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"] or "utf-8"
    try:
        return tidy(data.decode(encoding))
    except UnicodeError as error:
        message = gettext_noop("This is no transcript, log or table, or its text is damaged or cut off.")
        raise FormatError(message) from error


def parse_xml(text: str) -> Element:
    try:
        root: Element = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise FormatError(gettext_noop("The file declares XML entities, which are not accepted.")) from error
    except ParseError as error:
        raise FormatError(gettext_noop("The XML is damaged or cut off."), row=error.position[0]) from error
    return root


def archive_names(data: bytes) -> list[str]:
    """The members of a zip archive, once it is known not to unpack past the limit."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise FormatError(gettext_noop("The file is damaged or cut off. Save or copy it again.")) from error
    if sum(member.file_size for member in members) > MAX_EXPANDED_BYTES:
        raise FormatError(
            gettext_noop("The file unpacks to more than the limit of %(limit)s MB."),
            limit=MAX_EXPANDED_BYTES // MEGABYTE,
        )
    return [member.filename for member in members]
