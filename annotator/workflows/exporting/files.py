"""An export as a file: the one function behind the page, the API and the command."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.coding.browsing import Search
from annotator.errors import refusing_bad_files
from annotator.formats import spreadsheet
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, silent
from annotator.studies import audit
from annotator.studies.models import Act, Member, Study
from annotator.workflows.exporting import refi
from annotator.workflows.exporting.answers import AnswerTable, HistoryTable
from annotator.workflows.exporting.columns import Column
from annotator.workflows.exporting.events import EventTable
from annotator.workflows.exporting.segments import SegmentTable
from annotator.workflows.exporting.table import Form, Scope, Table

DATA: dict[str, type[Table]] = {
    "segments": SegmentTable,
    "answers": AnswerTable,
    "history": HistoryTable,
    "log": EventTable,
}
STREAMED = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}
FORMATS = [*STREAMED, "xlsx", "qdpx"]
KEPT_FOR = timedelta(days=1)


class Dictionary(Table):
    def all_columns(self) -> list[Column]:
        return [Column(name, "") for name in ("table", "column", "meaning")]

    def all_cells(self, progress: Progress) -> Iterator[list[spreadsheet.Cell]]:
        for name, table in DATA.items():
            for column in table(self.scope).columns:
                yield [name, column.name, column.meaning]


TABLES = DATA | {"dictionary": Dictionary}


def chunks(scope: Scope, table: str, format: str, progress: Progress = silent) -> Iterator[bytes]:
    """CSV or JSON Lines, piece by piece."""
    _record(scope, table, format)
    made = TABLES[table](scope)
    return (spreadsheet.csv_chunks if format == "csv" else _json_lines)(made.header, made.rows(progress))


@refusing_bad_files()
def write(target: IO[bytes], scope: Scope, table: str, format: str, progress: Progress = silent) -> None:
    if format in STREAMED:
        target.writelines(chunks(scope, table, format, progress))
        return
    if format == "qdpx":
        refi.write(target, scope, progress)
    else:
        made = TABLES[table](scope)
        spreadsheet.write_xlsx(target, made.header, made.rows(progress), table)
    _record(scope, table, format)


def file_name(scope: Scope, table: str, format: str) -> str:
    """It names the form, so that the full file is not passed on for the shareable one."""
    parts = [scope.study.name, "" if format == "qdpx" else table, "" if scope.form == Form.FULL else scope.form]
    return f"{' '.join(filter(None, parts))}.{format}"


def _record(scope: Scope, table: str, format: str) -> None:
    audit.record(scope.study, Act.EXPORT, f"{table}.{format} ({scope.form})")


def _json_lines(header: Sequence[str], rows: Iterable[Sequence[spreadsheet.Cell]]) -> Iterator[bytes]:
    for some in bulk.batches(rows, 1000):
        records = (dict(zip(header, (int(c) if isinstance(c, bool) else c for c in row), strict=True)) for row in some)
        yield "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def start_job(member: Member, scope: Scope, table: str, format: str) -> Job:
    """For a large export in a format that cannot be sent before it is whole."""
    search = {name: getattr(value, "pk", value) for name, value in vars(scope.search).items()}
    title = file_name(scope, table, format)
    return queueing.enqueue(member, export_job, title, table=table, format=format, form=scope.form, search=search)


def export_job(job: Job, progress: Progress) -> dict[str, Any]:
    study, asked = job.study, job.params["search"]
    discard_stored(study, older_than=KEPT_FOR)
    objects = {
        "code": study.codes.filter(pk=asked["code"]).first(),
        "coder": study.members.filter(pk=asked["coder"]).first(),
    }
    scope = Scope(study, job.member, Search(**asked | objects), job.params["form"])
    with tempfile.TemporaryFile() as file:
        write(file, scope, job.params["table"], job.params["format"], progress)
        stored = default_storage.save(f"exports/{uuid4().hex}", File(file))
    return {"file": stored, "url": reverse("export", args=[study.pk]), "message": _("Your file is ready.")}


def stored_exports(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(task=f"{__name__}.{export_job.__name__}", result__has_key="file").order_by("-id")


def discard_stored(study: Study, older_than: timedelta = timedelta()) -> None:
    for job in stored_exports(study).filter(created__lte=timezone.now() - older_than):
        default_storage.delete(job.result["file"])
        job.delete()
