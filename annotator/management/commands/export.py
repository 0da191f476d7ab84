"""`codealoud export`: a study's data as a file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.errors import Refusal
from annotator.management import base
from annotator.studies.team import study_named
from annotator.workflows.exporting import files
from annotator.workflows.exporting.table import Form, Scope


class Command(base.Command):
    help = "Write a study's segments with their labels and scores. The file's extension decides the format."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file", type=Path, help=f"ending in {', '.join(files.FORMATS)}")
        parser.add_argument("--table", choices=list(files.TABLES), default="segments")
        parser.add_argument("--form", choices=Form.values, default="full", help="shareable forms have pseudonyms")

    def handle(self, *, study: str, file: Path, table: str, form: str, **options: Any) -> None:
        if (format := file.suffix.lower().lstrip(".")) not in files.FORMATS:
            raise Refusal(f"The file's name must end in one of: {', '.join(files.FORMATS)}.")
        scope = Scope(study_named(study), form=form)
        with self.progress() as progress, base.replacing(file) as target:
            files.write(target, scope, table, format, progress)
        self.stdout.write(f"Wrote {file}.")
