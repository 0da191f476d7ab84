"""Replies that the browser saves as files."""

import tempfile
from collections.abc import Iterable, Sequence

from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.errors import refusing_bad_files
from annotator.formats import spreadsheet

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, " ".join(name.split())) or ""}


def file(name: str, content: bytes | str, content_type: str) -> HttpResponse:
    return HttpResponse(content, content_type=content_type, headers=_saved_as(name))


@refusing_bad_files()
def table(
    stem: str, extension: str, header: Sequence[str], rows: Iterable[Sequence[spreadsheet.Cell]]
) -> HttpResponseBase:
    """As XLSX if `extension` says so, else as CSV."""
    if extension != "xlsx":
        chunks = spreadsheet.csv_chunks(header, rows)
        return StreamingHttpResponse(chunks, "text/csv; charset=utf-8", headers=_saved_as(f"{stem}.csv"))
    target = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    spreadsheet.write_xlsx(target, header, rows)
    target.seek(0)
    return FileResponse(target, content_type=XLSX, headers=_saved_as(f"{stem}.xlsx"))
