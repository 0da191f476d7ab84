"""Scoring a study with the detectors of another."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.corpus.models import Segment
from annotator.detectors import runs
from annotator.detectors.models import Loan, Run
from annotator.detectors.scores import rounded
from annotator.detectors.vectors import Embedder
from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part
from annotator.studies.models import Member, Role, Study


def lenders(member: Member) -> QuerySet[Study]:
    """The other studies that this person leads and that have trained detectors."""
    trained = Run.objects.exclude(weights={}).values("study")
    led = Study.objects.filter(members__user=member.user_id, members__role=Role.LEAD, members__active=True)
    return led.filter(pk__in=trained).exclude(pk=member.study_id).order_by("name")


def borrow_job(job: Job, progress: Progress) -> dict[str, str]:
    loan = borrow(job.study, Study.objects.get(pk=job.params["lender"]), progress)
    return {"url": reverse("detector-loans", args=[loan.study_id])}


def borrow(study: Study, lender: Study, progress: Progress) -> Loan:
    """Nothing is fitted. Where the study has labels for a code of the same name, they test the borrowed detector."""
    from annotator.detectors.evaluation import Sample  # these load scikit-learn, and the pages import this module
    from annotator.detectors.material import Material
    from modeling.detector import Detector
    from modeling.training import Outcome

    run, material = runs.newest_run(lender), Material(study)
    created = timezone.now()
    if run is None or not run.trained or not len(material.ids):
        raise Refusal(_("This needs segments here, and trained detectors in “%(study)s”.") % {"study": lender})
    detector, space = Detector.from_arrays(runs.read_part(run, "detector/")), runs.read_part(run, "space/")
    embedder = Embedder.of(study, progress, run.encoder)
    if embedder.revision != run.revision:
        raise Refusal(_("The encoder has changed since “%(study)s” was trained. Retrain it first.") % {"study": lender})
    scores, predicted = detector.predict(material.features_in(space, embedder, part(progress, 0, 0.9))[0])
    kept = [column for column, found in enumerate(run.figures) if found["present"] and found["absent"]]
    codes, scores, predicted = [run.codes[column] for column in kept], scores[:, kept], predicted[:, kept]

    names = {code["name"].casefold(): column for column, code in enumerate(codes)}
    columns = [names.get(code.name.casefold()) for code in material.book.codes]
    one_fold = np.zeros(len(scores), int)
    outcome = Outcome(runs.aligned(scores, columns, np.nan), runs.aligned(predicted, columns, False), one_fold)
    tested = dict(zip(columns, Sample(material).figures(outcome), strict=True))

    file = runs.write(f"detectors/{study.pk}/loans", lender.pk, {"ids": material.ids, "scores": scores})
    earlier = list(Loan.objects.filter(study=study, lender=lender).values_list("file", flat=True))
    values = {"run_number": run.number, "created": created, "codes": codes, "segments": len(scores), "file": file}
    values["figures"] = [tested.get(column) for column in range(len(codes))]
    loan = Loan.objects.update_or_create(study=study, lender=lender, defaults=values)[0]
    for name in earlier:
        default_storage.delete(name)
    return loan


def score_table(loan: Loan) -> tuple[list[str], Iterator[list[Any]]]:
    """A header and a row per live segment that the loan scored."""
    ids, scores = runs.read(loan, "ids", "scores")
    rows, scores = {id: row for row, id in enumerate(ids.tolist())}, rounded(scores)
    segments = Segment.objects.live(loan.study).in_order().values_list("id", "source_id", "session__name", "text")
    header = ["id", "session", "text", *(f"{code['name']}_score" for code in loan.codes)]
    return header, ([*about, *scores[rows[id]].tolist()] for id, *about in segments if id in rows)
