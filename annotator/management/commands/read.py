"""`codealoud read`: show how a file is understood."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.formats import columns
from annotator.formats.reading import read
from annotator.formats.records import Reading
from annotator.formats.source import MAX_FILE_BYTES
from annotator.management import base
from annotator.management.file_options import add_file_options, file_options, first_problem, with_option
from annotator.workflows.importing.wording import Remark, remark

_ALWAYS = ("start", "end", "speaker", "text", "time")


class Command(base.Command):
    help = "Show how a file is understood, as a JSON line per utterance or event. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        add_file_options(parser)

    def handle(self, file: Path, **given: Any) -> None:
        options = file_options(given)
        with file.open("rb") as opened:
            reading = read(file.name, opened.read(MAX_FILE_BYTES + 1), options)
        problems = [remark(problem, file.name) for problem in reading.problems]
        known = [*reading.header, *(code for column in reading.code_columns for code in column.codes)]
        for name in (*options.codes, *options.columns) if reading.header else ():
            if columns.find(known, name) is None:
                problems.insert(0, Remark(f"There is no column “{name}”.", file.name))
        if problems:
            for problem in problems if given["verbosity"] > 1 else ():
                self.stderr.write(with_option(problem))
            raise first_problem(problems)
        for note in reading.notes:
            self.stderr.write(with_option(remark(note, file.name)), style_func=str)
        for line in _lines(reading):
            self.stdout.write(json.dumps({k: v for k, v in line.items() if k in _ALWAYS or v}, ensure_ascii=False))


def _lines(reading: Reading) -> Iterator[dict[str, Any]]:
    answers = defaultdict(list)
    for answer in reading.answers:
        said = {"coder": answer.coder, "codes": {code: int(value) for code, value in sorted(answer.values.items())}}
        answers[id(answer.utterance)].append(said)
        if answer.utterance is None:
            yield {"session": answer.session, "id": answer.id} | said
    for record in (*reading.utterances, *reading.events, *reading.sessions):
        fields = asdict(record)  # type: ignore[call-overload]
        yield (
            dict.fromkeys(name for name in _ALWAYS if name in fields)
            | fields
            | {"row": None, "answers": answers[id(record)]}
        )
