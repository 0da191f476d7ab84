"""Having the outside model write the summaries that are missing. Each is stored as it arrives, and paid for once."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress
from annotator.outside import client, consent
from annotator.studies.models import Member, Study
from annotator.summaries import prompts
from annotator.summaries.models import FITS, Prompt, Summary

AT_ONCE = 4
PART_BYTES = 6000  # a longer segment is summarised in parts, since some servers cut a long input in silence
GIVE_UP_AFTER = 8  # declined requests in a row


def start(member: Member, most: int | None = None) -> Job:
    consent.required(member.study)
    if not prompts.prompt_of(member.study).model:
        raise Refusal(_("Name a model first."))
    job = latest_job(member.study)
    return job if job and job.pending else queueing.enqueue(member, write, _("Writing summaries"), most=most)


def latest_job(study: Study) -> Job | None:
    return study.jobs.filter(task=f"{__name__}.{write.__name__}").order_by("id").last()


def wanted(study: Study, prompt: Prompt) -> list[int]:
    """Segments with no summary, or with an unchecked one from another model, prompt or text."""
    current = Summary.objects.live(study)
    settled = set(current.filter(checked__isnull=False).values_list("segment_id", flat=True))
    drafts = current.filter(FITS, checked=None, model=prompt.model)
    for segment, context, instruction in drafts.values_list("segment_id", "segment__context", "instruction"):
        if instruction == prompts.instruction(prompt, context):
            settled.add(segment)
    return [pk for pk in Segment.objects.live(study).in_order().values_list("pk", flat=True) if pk not in settled]


def write(job: Job, progress: Progress) -> dict[str, Any]:
    prompt, declined, in_a_row = prompts.prompt_of(job.study), 0, 0
    ids = wanted(job.study, prompt)[: job.params["most"]]
    for number, some in enumerate(bulk.batches(ids, AT_ONCE)):
        progress(number * AT_ONCE / len(ids), _("Writing summaries"))
        for error in _write_some(job, prompt, some):
            declined, in_a_row = (declined + 1, in_a_row + 1) if error else (declined, 0)
            if error and (not isinstance(error, client.Declined) or in_a_row == min(GIVE_UP_AFTER, len(ids))):
                raise error
    return {"url": reverse("summaries", args=[job.study_id]), "declined": declined}


def _write_some(job: Job, prompt: Prompt, ids: list[int]) -> list[BaseException | None]:
    """Every reply is stored before any failure is reported."""
    study = Study.objects.get(pk=job.study_id)
    endpoint, segments = consent.required(study), Segment.objects.filter(pk__in=ids).select_related("session")

    def ask(instruction: str, material: str) -> str:
        with translation.override(job.language):
            parts = client.windows(material, PART_BYTES)
            return "\n".join(client.chat(endpoint, prompt.model, instruction, part) for part in parts)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        told = {segment: prompts.instruction(prompt, segment.context) for segment in segments}
        replies = {segment: pool.submit(ask, told[segment], prompts.material(study, segment)) for segment in told}
        for segment, reply in replies.items():
            if not reply.exception():
                _store(study, segment, reply.result(), prompt.model, told[segment])
    return [reply.exception() for reply in replies.values()]


@transaction.atomic
def _store(study: Study, segment: Segment, text: str, model: str, instruction: str) -> None:
    """It replaces an unchecked summary only: one that was checked meanwhile stays."""
    if not Segment.objects.filter(pk=segment.pk, text_revision=segment.text_revision).exists():
        return  # redacted or erased while the model wrote
    segment.summaries.filter(checked=None).delete()
    summary = Summary(segment=segment, text=text, written=text, model=model, instruction=instruction)
    summary.rest_on(segment, study)
    Summary.objects.bulk_create([summary], ignore_conflicts=True)
