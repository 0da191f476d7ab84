"""Giving a transcript to a session that has only a recording."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator import bulk
from annotator.corpus.models import Recording, Session, Utterance
from annotator.corpus.segments import recut
from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, silent
from annotator.jobs.queueing import enqueue, request_retraining
from annotator.studies.languages import language_name
from annotator.studies.models import Member
from modeling import speech

MODELS = {
    "openai/whisper-tiny": gettext_lazy("Whisper tiny: fastest, many errors"),
    "openai/whisper-base": gettext_lazy("Whisper base"),
    "openai/whisper-small": gettext_lazy("Whisper small: suits a laptop"),
    "openai/whisper-large-v3-turbo": gettext_lazy("Whisper large turbo: fewest errors, needs a strong machine"),
}
DEFAULT_MODEL = "openai/whisper-small"
MAX_HOURS = 6


def latest_jobs(member: Member) -> dict[int, Job]:
    """The last transcription asked for, by session."""
    jobs = member.study.jobs.filter(task=f"{__name__}.{transcribe_job.__name__}").order_by("id")
    return {job.params["session"]: job for job in jobs}


def request_transcript(member: Member, session: Session, language: str, model: str) -> Job:
    _recording_to_transcribe(session)
    if (earlier := latest_jobs(member).get(session.pk)) and earlier.pending:
        return earlier
    title = _("Transcribing %(session)s") % {"session": session.name}
    return enqueue(member, transcribe_job, title, session=session.pk, language=language, model=model)


def transcribe_job(job: Job, progress: Progress) -> dict[str, Any]:
    session = Session.objects.live(job.study).filter(pk=job.params["session"]).first()
    if session and not session.utterances.exists():
        transcribe(session, job.params["language"], job.params["model"], progress)
    return {}


def transcribe(session: Session, language: str, model: str, progress: Progress = silent) -> None:
    heard = _listen(_recording_to_transcribe(session), language, model, progress)
    if not heard:
        raise Refusal(_("No speech was found in this recording."))
    with transaction.atomic():
        session = Session.objects.select_for_update().get(pk=session.pk)
        recording = _recording_to_transcribe(session)  # an import may have brought a transcript meanwhile
        rows = [(position, *one) for position, one in enumerate(sorted(heard, key=lambda one: one.start))]
        bulk.insert(Utterance, ("position", *speech.Heard._fields), rows, session_id=session.pk)
        Recording.objects.filter(pk=recording.pk).update(transcribed_by=model)
        Session.objects.filter(pk=session.pk, language="").update(language=language)
        recut([session])
    request_retraining(session.study_id)


def _recording_to_transcribe(session: Session) -> Recording:
    recording = Recording.objects.filter(session=session).first()
    if recording is None:
        raise Refusal(_("%(session)s has no recording.") % {"session": session.name})
    if session.utterances.exists():
        raise Refusal(_("%(session)s already has a transcript.") % {"session": session.name})
    if (recording.duration or 0) > MAX_HOURS * 3600:
        raise Refusal(_("Recordings of up to %(limit)s hours can be transcribed.") % {"limit": MAX_HOURS})
    return recording


def _listen(recording: Recording, language: str, model: str, progress: Progress) -> list[speech.Heard]:
    progress(0, _("Loading the model. The first time, it is downloaded."))
    try:
        whisper = speech.Whisper(model)
    except OSError:
        message = _("%(model)s could not be loaded. Its first use needs a connection to the internet.")
        raise Refusal(message % {"model": model}) from None
    try:
        with recording.file.open("rb") as file:
            sound = speech.samples(file)
        return list(whisper.transcribe(sound, language, lambda share: progress(share, _("Transcribing"))))
    except speech.Unreadable:
        raise Refusal(_("%(name)s is damaged or has no sound.") % {"name": recording.name}) from None
    except speech.UnknownLanguage:
        raise Refusal(_("Whisper does not know %(language)s.") % {"language": language_name(language)}) from None
