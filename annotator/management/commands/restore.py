"""`codealoud restore`: an installation from its backup."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser, call_command
from django.utils import timezone

from annotator.errors import Refusal
from annotator.management import base
from annotator.workflows import backup


class Command(base.Command):
    help = "Fill an empty installation from a backup. Stop CodeAloud first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="replace what is here, after backing that up")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        file.stat()
        if backup.has_data():
            if not replace:
                raise Refusal("This installation holds data. Add --replace to replace it, or set CODEALOUD_HOME.")
            call_command("backup", settings.HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip")
        with self.progress() as progress:
            backup.restore(file, progress)
        self.stdout.write(f"Restored {file}.")
