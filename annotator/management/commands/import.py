"""`codealoud import`: add files to a study."""

from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from annotator.errors import Refusal
from annotator.management import base
from annotator.management.file_options import add_file_options, file_options, first_problem, with_option
from annotator.studies.languages import language_code
from annotator.studies.models import Study
from annotator.studies.team import study_named
from annotator.workflows.importing.paths import Rejected, import_paths
from annotator.workflows.importing.plan import Choices
from annotator.workflows.importing.wording import in_words


class Command(base.Command):
    help = "Import transcripts, logs, coded sheets, a session sheet and recordings: all of them, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="its name; it is created if needed")
        parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders")
        add_file_options(parser)
        parser.add_argument("--language", default="", help="of the sessions whose files name none")
        parser.add_argument("--coder", default="", help="of sheets without a coder column (default: the file's name)")
        parser.add_argument("--names", default="", metavar="PATTERN", help="parts of file names: {group}_{session}_*")
        parser.add_argument("--recut", action="store_true", help="let a new log or anchor retire coded segments")

    def handle(self, study: str, files: list[str], **given: Any) -> None:
        options = file_options(given)
        if language_code(given["language"]) is None:
            raise Refusal(f"“{given['language']}” is no known language. Write en, de or a language's name.")
        choices = Choices(language=given["language"], pattern=given["names"], recut=given["recut"])
        existed = Study.objects.filter(name=study.strip()).exists()
        target = study_named(study, create=True)
        try:
            with self.progress() as progress:
                counts, plan = import_paths(target, files, options, choices, coder=given["coder"], progress=progress)
        except BaseException as error:
            if not existed:
                _remove_empty(target)
            if not isinstance(error, Rejected):
                raise
            for problem in error.problems if given["verbosity"] > 1 else ():
                self.stderr.write(with_option(problem))
            raise first_problem(error.problems) from error
        for note in plan.notes:
            self.stderr.write(with_option(note), style_func=str)
        self.stdout.write(f"Imported into “{target}”: {in_words(counts)}." if counts else "Nothing new to import.")


def _remove_empty(study: Study) -> None:
    with suppress(ProtectedError), transaction.atomic():
        study.versions.all().delete()
        study.members.all().delete()
        study.delete()
