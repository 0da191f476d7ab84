"""What every command shares: a ready installation, one-line errors and a progress bar."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock
from tqdm import tqdm

from annotator.errors import Refusal, refusing_bad_files
from annotator.jobs.progress import Progress


class Command(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        migrate_if_needed()
        try:
            with refusing_bad_files():
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(" ".join(str(refusal).splitlines())) from refusal
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on stderr, drawn where that is a terminal."""
        with tqdm(total=1.0, disable=None, leave=False, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

            def report(share: float, step: str = "") -> None:
                bar.n = min(share, 1.0)
                bar.set_description_str(step or bar.desc)

            yield report


def migrate_if_needed() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            copy = settings.HOME / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            with closing(sqlite3.connect(copy)) as target:
                connection.connection.backup(target)
        call_command("migrate", verbosity=0, skip_checks=True)
