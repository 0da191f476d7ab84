"""`codealoud backup`: the whole installation as one file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.management import base
from annotator.workflows.backup import backup_chunks


class Command(base.Command):
    help = "Write every study, account and recording to a zip file. People can go on coding meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        with self.progress() as progress, base.replacing(file) as target:
            target.writelines(backup_chunks(str(file.resolve()), progress))
        self.stdout.write(f"The backup is in {file}.")
