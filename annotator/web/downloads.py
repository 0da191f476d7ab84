"""Replies that the browser saves as files."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import IO

from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.errors import refusing_bad_files
from annotator.formats import spreadsheet


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, " ".join(name.split())) or ""}


def file(name: str, content: bytes | str, content_type: str) -> HttpResponse:
    return HttpResponse(content, content_type=content_type, headers=_saved_as(name))


def streamed(name: str, chunks: Iterable[bytes], content_type: str) -> HttpResponseBase:
    return StreamingHttpResponse(chunks, content_type, headers=_saved_as(name))


@refusing_bad_files()
def written(name: str, write: Callable[[IO[bytes]], None]) -> HttpResponseBase:
    target = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(target)
    target.seek(0)
    return FileResponse(target, content_type="application/octet-stream", headers=_saved_as(name))


def table(
    stem: str, extension: str, header: Sequence[str], rows: Iterable[Sequence[spreadsheet.Cell]]
) -> HttpResponseBase:
    """As XLSX if `extension` says so, else as CSV."""
    if extension == "xlsx":
        return written(f"{stem}.xlsx", lambda target: spreadsheet.write_xlsx(target, header, rows))
    return streamed(f"{stem}.csv", spreadsheet.csv_chunks(header, rows), "text/csv; charset=utf-8")
