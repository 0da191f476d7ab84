"""Reading an import's files, with the choices remembered from earlier files of the same layout."""

import hashlib
from dataclasses import replace
from functools import partial

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.corpus import recordings
from annotator.errors import Refusal
from annotator.formats import columns
from annotator.formats.reading import read
from annotator.formats.records import Options, Reading
from annotator.formats.source import MAX_FILE_BYTES
from annotator.jobs.progress import Progress
from annotator.studies.models import Study
from annotator.workflows.importing import names
from annotator.workflows.importing.plan import Plan, Source
from annotator.workflows.importing.wording import remark
from annotator.workflows.models import Import, Upload

REMEMBERED = ("kind", "columns", "codes", "values")


def stored_source(upload: Upload) -> Source:
    return Source(upload, partial(default_storage.open, str(upload.file.name)), Options(**upload.options))


def read_all(plan: Plan, progress: Progress) -> None:
    pattern = names.compile_pattern(plan.choices.pattern) if plan.choices.pattern else None
    earlier = list(Upload.objects.filter(owner__study=plan.study, owner__state=Import.State.DONE))
    by_digest, by_layout = {up.digest: up for up in earlier}, {up.layout: up for up in earlier if up.layout}
    firsts: dict[tuple[str, str], Source] = {}
    for number, source in enumerate(plan.sources):
        progress(number / len(plan.sources), _("Reading %(file)s") % {"file": source.name})
        match = pattern and pattern.fullmatch(source.stem)
        source.parts = match.groupdict() if match else {}
        source.session = source.upload.session or source.parts.get("session") or source.stem
        source.coder = source.upload.coder or source.parts.get("coder") or source.stem[:150]
        if recordings.is_recording(source.name):
            _inspect(source, plan)
            continue
        _read(source, by_layout)
        first = firsts.setdefault((source.upload.digest, source.options.sheet), source)
        if first is not source:
            source.skipped = True
            plan.note(_("This is the same file as %(file)s, and is left out.") % {"file": first.name}, source)
            continue
        if twin := by_digest.get(source.upload.digest):  # under whatever name it comes now
            source.seen = twin.options.get("sheet", "") == source.options.sheet
            if source.seen:
                source.session, source.coder = source.upload.session or twin.session, source.upload.coder or twin.coder
        _report(source, plan)
    if pattern and not any(source.parts for source in plan.sources):
        plan.reject(_("No file name fits the pattern “%(pattern)s”.") % {"pattern": plan.choices.pattern})


def kept_uploads(study: Study) -> QuerySet[Upload]:
    return Upload.objects.filter(owner__study=study, owner__state=Import.State.DONE).exclude(file="")


def kept_earlier(study: Study, but: set[str]) -> list[Source]:
    """The logs and session sheets of earlier imports, except those with these digests."""
    sources = [stored_source(upload) for upload in kept_uploads(study) if upload.digest not in but]
    for source in sources:
        source.is_earlier, source.session = True, source.upload.session
        _read(source, {})
    return sources


def layout(reading: Reading) -> str:
    header = sorted(map(columns.key, reading.header))
    return hashlib.sha256("\n".join(header).encode()).hexdigest() if header else ""


def _read(source: Source, by_layout: dict[str, Upload]) -> None:
    with source.open() as file:
        data = file.read(MAX_FILE_BYTES + 1)
    source.reading = read(source.name, data, source.options)
    source.upload.digest, source.upload.layout = hashlib.sha256(data).hexdigest(), layout(source.reading)
    if (alike := by_layout.get(source.upload.layout)) and not source.options.columns:
        open_choices = [name for name in REMEMBERED if alike.options.get(name) and not getattr(source.options, name)]
        if open_choices:
            source.options = replace(source.options, **{name: alike.options[name] for name in open_choices})
            source.reading = read(source.name, data, source.options)


def _inspect(source: Source, plan: Plan) -> None:
    source.is_recording = True
    try:
        with source.open() as file:
            source.duration = recordings.inspect(file, source.name)
    except Refusal as refusal:
        source.skipped = True
        plan.reject(str(refusal), source)


def _report(source: Source, plan: Plan) -> None:
    reading = source.reading
    # Tiers that repeat one another can be read, but storing them all would double the speech.
    reading.problems += [note for note in reading.notes if note.asks == "tiers"]
    plan.problems += [remark(problem, source.name) for problem in reading.problems]
    plan.notes += [remark(note, source.name) for note in reading.notes if note.asks != "tiers"]
