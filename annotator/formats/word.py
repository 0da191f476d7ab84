"""The words of a .docx file as lines of text. A table's cells are separated by tabs."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from annotator.formats import source
from annotator.formats.problems import FormatError, gettext_noop

DOCUMENT = "word/document.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}tab": "  ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}


def text_of(data: bytes) -> str:
    """python-docx is not used, as it leaves out words that were inserted with tracked changes."""
    try:
        markup = zipfile.ZipFile(io.BytesIO(data)).read(DOCUMENT).decode()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise FormatError(gettext_noop("The file is damaged or cut off. Save or copy it again.")) from error
    return source.tidy("\n".join(_lines(source.parse_xml(markup))))


def _lines(parent: Element) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield _words(element)
        elif element.tag == f"{_W}tr":
            cells = (" ".join(map(_words, cell.iter(f"{_W}p"))) for cell in element.findall(f"{_W}tc"))
            yield "\t".join(" ".join(cell.split()) for cell in cells)
        elif element.tag in (f"{_W}body", f"{_W}tbl", f"{_W}sdt", f"{_W}sdtContent"):
            yield from _lines(element)


def _words(paragraph: Element) -> str:
    moved_away = {run for moved in paragraph.iter(f"{_W}moveFrom") for run in moved}
    parts = (part for run in paragraph.iter(f"{_W}r") if run not in moved_away for part in run)
    return "".join(part.text or "" if part.tag == f"{_W}t" else _SIGNS.get(part.tag, "") for part in parts)
