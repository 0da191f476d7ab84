"""Finding runs, and reading and writing their arrays."""

import io
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator.codebooks.book import Book, BookCode
from annotator.coding.blindness import blind_since
from annotator.coding.models import Round
from annotator.detectors.models import Run, Scoring
from annotator.studies.models import Member, Study

DRAW_CURVE = "annotator.detectors.curves.draw_curve"
KEPT = 3  # of the newest runs, so that a page that was opened a moment ago still finds its own


def newest_run(study: Study) -> Run | None:
    return Run.objects.filter(study=study).last()


def latest_run(member: Member) -> Run | None:
    """The newest run that this member may see: while they code, one from before their round."""
    runs, since = Run.objects.filter(study_id=member.study_id), blind_since(member)
    return (runs.filter(created__lt=since) if since else runs).last()


def identity(code: BookCode) -> dict[str, Any]:
    return {"id": code.id, "name": code.name, "meaning": [code.meaning_since, code.absorbed]}


def columns_of(book: Book, codes: list[dict[str, Any]]) -> list[int | None]:
    """For each of the book's codes, its column in a run. None if it came later or has changed its meaning since."""
    stored = {code["id"]: (column, code["meaning"]) for column, code in enumerate(codes)}
    found = [stored.get(code.id, (None, None)) for code in book.codes]
    return [
        column if was == identity(now)["meaning"] else None
        for now, (column, was) in zip(book.codes, found, strict=True)
    ]


def aligned(values: np.ndarray, columns: list[int | None], missing: float) -> np.ndarray:
    """A run's (segments, codes) array in the order of the book."""
    padded = np.column_stack([values, np.full(len(values), missing, values.dtype)])
    return padded[:, [-1 if column is None else column for column in columns]]


def read(scoring: Scoring, *names: str) -> list[np.ndarray]:
    with default_storage.open(scoring.file.name) as file, np.load(file, allow_pickle=False) as arrays:
        return [arrays[name] for name in names]


def read_part(scoring: Scoring, prefix: str) -> dict[str, np.ndarray]:
    with default_storage.open(scoring.file.name) as file, np.load(file, allow_pickle=False) as arrays:
        return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def write(folder: str, stem: object, arrays: Mapping[str, Any]) -> str:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return default_storage.save(f"{folder}/{stem}-{uuid.uuid4().hex}.npz", ContentFile(content.getvalue()))


def folder_of(study: Study) -> str:
    return f"detectors/{study.pk}/runs"


def prune(study: Study, newest: int) -> None:
    """Keep the newest runs, the accepted ones, and the one that stood when each round opened."""
    runs = Run.objects.filter(study=study, number__lte=newest)
    history = list(runs.values_list("number", "created"))
    kept = {number for number, _ in history[-KEPT:]}
    for opened in Round.objects.live(study).values_list("opened", flat=True):
        kept.update([number for number, created in history if created < opened][-1:])
    runs.filter(acceptances=None).exclude(number__in=kept).delete()
    wanted = set(runs.values_list("file", flat=True))
    for name in default_storage.listdir(folder_of(study))[1]:  # a killed job's file goes too
        if int(name.partition("-")[0]) <= newest and (path := f"{folder_of(study)}/{name}") not in wanted:
            default_storage.delete(path)
