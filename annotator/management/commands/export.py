"""`codealoud export`: the labelled segments as a file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.errors import Refusal
from annotator.formats import spreadsheet
from annotator.management import base
from annotator.studies.team import study_named
from annotator.workflows.exporting.segments import SegmentTable

WRITERS = {".csv": spreadsheet.write_csv, ".xlsx": spreadsheet.write_xlsx}


class Command(base.Command):
    help = "Write a study's segments with their labels and scores. The file's extension decides the format."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file", type=Path)

    def handle(self, *, study: str, file: Path, **options: Any) -> None:
        if (write := WRITERS.get(file.suffix.lower())) is None:
            raise Refusal(f"The file's name must end in {' or '.join(WRITERS)}.")
        table = SegmentTable(study_named(study))
        with self.progress() as progress, file.open("wb") as target:
            write(target, table.header, table.rows(progress))
        self.stdout.write(f"Wrote {len(table.ids)} segments to {file}.")
