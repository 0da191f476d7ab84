"""The whole installation as one zip file: a manifest, its rows as a SQLite database, and its stored files.

The database in it carries its own migration history. So any later release can bring it up to date before reading it,
and it restores into SQLite and PostgreSQL alike.
"""

import io
import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import load_backend
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.detectors.models import Run, Vector
from annotator.errors import Refusal
from annotator.jobs.models import Job, Worker
from annotator.jobs.progress import Progress, part, silent
from annotator.studies.models import Backup, Link, Study, User

FORMAT = 1
MANIFEST, DATABASE, FILES = "codealoud-backup.json", "database.sqlite3", "files/"
LEFT_OUT = (Vector, Worker, Link)  # made again when they are needed
CHUNK = 1 << 20


def _models() -> list[type[models.Model]]:
    return [model for model in apps.get_models() if model.__module__.startswith("annotator.")]


def stored_files(folder: str = "") -> Iterator[str]:
    if default_storage.exists(folder):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}{name}" for name in sorted(files))
        for name in sorted(folders):
            yield from stored_files(f"{folder}{name}/")


@contextmanager
def _scratch_database() -> Iterator[Path]:
    """A file that Django can reach as the database "scratch"."""
    with tempfile.TemporaryDirectory(dir=settings.HOME, prefix="scratch-") as folder:
        path = Path(folder) / DATABASE
        options = {"init_command": "PRAGMA synchronous=OFF"}
        own: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
        connections["scratch"] = load_backend(own["ENGINE"]).DatabaseWrapper(connection.settings_dict | own, "scratch")
        try:
            yield path
        finally:
            connections["scratch"].close()
            del connections["scratch"]


def _migrate_scratch() -> None:
    executor = MigrationExecutor(connections["scratch"])
    if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations or ()):
        raise Refusal(_("This backup was made by a newer CodeAloud. Update this one first."))
    executor.migrate(executor.loader.graph.leaf_nodes())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read inside sees one moment, and no writer waits. Django's own transactions would take SQLite's lock."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _copy_rows(source: str, target: str, progress: Progress) -> None:
    copied = [model for model in _models() if model not in LEFT_OUT]
    with transaction.atomic(target):  # references are checked at its end, so the order does not matter
        for number, model in enumerate(copied):
            progress(number / len(copied), _("Copying the database"))
            names = [field.attname for field in model._meta.concrete_fields]
            rows = model._base_manager.using(source).order_by("pk").values_list(*names).iterator(bulk.BATCH)
            bulk.insert(model, names, rows, using=target)


class _Pipe(io.RawIOBase):
    """Collects what the zip writer has produced since it was last asked."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self.parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self.parts = self.parts, []
        return b"".join(parts)


def backup_chunks(place: str, progress: Progress = silent) -> Iterator[bytes]:
    """The backup, piece by piece, while people go on coding. `place` is where an erasure will say that it lies."""
    Backup.objects.create(place=place)
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, source: IO[bytes]) -> Iterator[bytes]:
            with source, archive.open(name, "w", force_zip64=True) as target:
                while chunk := source.read(CHUNK):
                    target.write(chunk)
                    yield pipe.drain()

        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made": timezone.now().isoformat()}))
        yield pipe.drain()
        with _scratch_database() as path:
            _migrate_scratch()
            with _snapshot():
                # Old runs are deleted as new ones are made, so these are opened before the long copy.
                runs = {name: default_storage.open(name) for name in Run.objects.values_list("file", flat=True)}
                _copy_rows("default", "scratch", part(progress, 0, 0.6))
            yield from add(DATABASE, path.open("rb"))
        names = [*runs, *(name for name in stored_files() if name not in runs and not name.startswith("exports/"))]
        for number, name in enumerate(names):
            progress(0.6 + 0.4 * number / len(names), _("Copying the files"))
            with suppress(FileNotFoundError):  # deleted since it was listed
                yield from add(FILES + name, runs.get(name) or default_storage.open(name))
    yield pipe.drain()


def has_data() -> bool:
    return Study.objects.exists() or User.objects.exists()


def restore(path: Path, progress: Progress = silent) -> None:
    """Replace everything with the backup's content. Until all of it has been read, nothing is changed."""
    try:
        with zipfile.ZipFile(path) as archive, _scratch_database() as database:
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT:
                raise Refusal(_("This backup was made by a newer CodeAloud. Update this one first."))
            if archive.testzip():
                raise zipfile.BadZipFile
            with archive.open(DATABASE) as source, database.open("wb") as target:
                shutil.copyfileobj(source, target)
            _migrate_scratch()
            names = {name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)}
            for name in names - set(stored_files()):  # names are random, so the same name is the same file
                with archive.open(FILES + name) as source:
                    default_storage.save(name, File(source))
            _replace_rows(progress)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, DatabaseError) as error:
        message = _("%(file)s is not a CodeAloud backup, or it is damaged or cut off (%(kind)s).")
        raise Refusal(message % {"file": path.name, "kind": type(error).__name__}) from error
    for name in set(stored_files()) - names:
        default_storage.delete(name)


@transaction.atomic
def _replace_rows(progress: Progress) -> None:
    backups = set(Backup.objects.values_list("place", "created"))
    tables = [Session._meta.db_table, *(model._meta.db_table for model in _models())]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))
    _copy_rows("scratch", "default", progress)
    connection.ops.execute_sql_flush(connection.ops.sequence_reset_sql(no_style(), _models()))
    for place, created in backups:  # they still lie where they lay
        Backup.objects.get_or_create(place=place, created=created)
    Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).update(
        state=Job.State.CANCELLED, collapses=False
    )
