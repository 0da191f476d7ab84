"""Starting, publishing, finding and removing analyses."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.analyses.models import Analysis, Kind
from annotator.analyses.options import LANGUAGE, Options, check, selected
from annotator.analyses.wording import usual_title
from annotator.coding.blindness import blind_since
from annotator.coding.labels import counted_answers
from annotator.detectors import runs
from annotator.errors import Refusal
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress
from annotator.studies.models import Member, Study


def options_of(analysis: Analysis) -> Options:
    return Options(**analysis.options, only=analysis.only)


@transaction.atomic
def start(member: Member, kind: str, options: Options, title: str = "") -> Analysis:
    if blind_since(member):
        raise Refusal(_("You can start an analysis once you have finished coding your round."))
    check(kind, options, selected(member.study, options))
    if kind != Kind.FREQUENCIES and not counted_answers(member.study).exists():
        raise Refusal(_("This study has no labels yet."))
    chosen, title = asdict(options), title.strip() or usual_title(kind, options)
    only, job = chosen.pop("only"), queueing.enqueue(member, run, title)
    return member.study.analyses.create(member=member, kind=kind, title=title, options=chosen, only=only, job=job)


def run(job: Job, progress: Progress) -> dict[str, Any] | None:
    from annotator.analyses import frequencies, trials  # slow to load, and of no use to the web process
    from annotator.analyses.scope import Scope

    analysis = Analysis.objects.filter(job=job).first()
    if analysis is None:
        return None
    if analysis.result is None:
        progress(0, _("Reading the labels"))
        scope, as_of = Scope(analysis), timezone.now()
        result, arrays = (frequencies if analysis.kind == Kind.FREQUENCIES else trials).compute(scope, progress)
        _publish(analysis, arrays, result=result, as_of=as_of)
    return {"url": reverse("analysis", args=[analysis.study_id, analysis.pk])}


def _publish(analysis: Analysis, arrays: Mapping[str, np.ndarray], **fields: Any) -> None:
    """Not if it was cancelled meanwhile: that may have been for a redaction."""
    name = runs.write(_folder(analysis.study_id), analysis.pk, arrays)
    waiting = Analysis.objects.filter(pk=analysis.pk, as_of=None, job__state=Job.State.RUNNING)
    if not waiting.update(file=name, **fields):
        default_storage.delete(name)


def _folder(study: int) -> str:
    return f"analyses/{study}"


def read(analysis: Analysis, without: str = "") -> dict[str, np.ndarray]:
    if analysis.result is None:
        raise Refusal(_("This analysis has no results."))
    with default_storage.open(analysis.file.name) as file, np.load(file, allow_pickle=False) as arrays:
        return {name: arrays[name] for name in arrays if name != without}


def visible(member: Member) -> QuerySet[Analysis]:
    """While a member codes, only what was worked out before their round. Hidden attributes are for leads."""
    analyses, since = member.study.analyses.select_related("job", "member"), blind_since(member)
    if not member.is_lead:
        shown = {"", LANGUAGE, *member.study.shown_attributes}
        chosen = {each.pk: options_of(each) for each in member.study.analyses.only("study", "options", "only")}
        analyses = analyses.filter(pk__in=[pk for pk, of in chosen.items() if shown >= {*of.by, of.split, *of.only}])
    return analyses.filter(Q(as_of__lt=since) | Q(as_of=None)) if since else analyses


def delete(analysis: Analysis) -> None:
    """Reviews of its errors stay."""
    if analysis.job:
        queueing.cancel(analysis.job)
    name = Analysis.objects.filter(pk=analysis.pk).values_list("file", flat=True).first()
    analysis.delete()
    if name:
        default_storage.delete(name)


def discard_results(study: Study) -> None:
    """For a redaction or an erasure: results name sessions and groups. Choices, themes and tags stay."""
    study.analyses.update(as_of=None, result=None, file="")
    if default_storage.exists(folder := _folder(study.pk)):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
