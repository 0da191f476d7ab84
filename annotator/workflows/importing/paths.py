"""Importing files that lie on this machine, as the command and the demo do."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO

from django.utils import timezone

from annotator.errors import Refusal
from annotator.formats.records import Options
from annotator.jobs.progress import Progress, part, silent
from annotator.studies.models import Member, Study
from annotator.workflows.importing import drafts, planning, storing
from annotator.workflows.importing.plan import Choices, Plan, Source
from annotator.workflows.importing.wording import Remark
from annotator.workflows.models import Import, Upload

ABANDONED = timedelta(hours=1)  # a command that staged rows this long ago is no longer running


class Rejected(Refusal):
    """The files have problems. The message is the first of them."""

    def __init__(self, problems: list[Remark]) -> None:
        super().__init__(str(problems[0]))
        self.problems = problems


def import_paths(
    study: Study,
    paths: Iterable[Path | str],
    options: Options | None = None,
    choices: Choices | None = None,
    member: Member | None = None,
    coder: str = "",
    progress: Progress = silent,
) -> tuple[dict[str, int], Plan]:
    """Returns what was added, by kind, and the plan with its notes. `options` hold for every file that they fit."""
    options = options or Options()
    by_command = study.imports.filter(state=Import.State.DRAFT, on_page=False, job=None)
    for killed in by_command.filter(changed__lt=timezone.now() - ABANDONED):
        drafts.discard(killed)
    sources = [
        Source(Upload(name=path.name, size=path.stat().st_size, coder=coder), partial(_open, path), options)
        for path in _files(paths)
    ]
    plan = planning.make_plan(study, sources, choices or Choices(), part(progress, 0, 0.3))
    planning.check_named_columns(plan, [*options.codes, *options.columns])
    if plan.problems:
        raise Rejected(plan.problems)
    if not any(plan.counts.values()):
        return {}, plan
    record = Import.objects.create(study=study, member=member, on_page=False)
    try:
        storing.store(record, plan, part(progress, 0.3, 1))
    finally:
        if record.state == Import.State.DRAFT:
            drafts.discard(record)
    return record.counts, plan


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _files(paths: Iterable[Path | str]) -> list[Path]:
    """A folder stands for the visible files in it and below it."""
    found = []
    for path in map(Path, paths):
        inside = (
            p for p in path.rglob("*") if p.is_file() and not any(s[0] in ".~" for s in p.relative_to(path).parts)
        )
        found += sorted(inside) if path.is_dir() else [path]
    return found
