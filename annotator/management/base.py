"""What every command shares: a ready installation, one-line errors and a progress bar."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock
from tqdm import tqdm

from annotator.errors import Refusal, refusing_bad_files
from annotator.jobs.progress import Progress
from annotator.studies.models import Backup


class Command(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate_if_needed()
            with refusing_bad_files():
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(" ".join(str(refusal).splitlines())) from refusal
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {' '.join(str(error).split())}") from error
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on stderr, drawn where that is a terminal."""
        with tqdm(total=1.0, disable=None, leave=False, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

            def report(share: float, step: str = "") -> None:
                bar.n = min(share, 1.0)
                bar.set_description_str(step) if step else bar.refresh()

            yield report


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that takes the place of any earlier one only once it is whole."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def migrate_if_needed() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        copy = None
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            copy = settings.HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            with closing(sqlite3.connect(copy)) as target:
                connection.connection.backup(target)
        call_command("migrate", verbosity=0, skip_checks=True)
        if copy:
            Backup.objects.create(place=str(copy))
