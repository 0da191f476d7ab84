"""Attaching audio or video to a session."""

from pathlib import PurePath
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from annotator.corpus.models import Recording, Session
from annotator.errors import Refusal
from modeling import speech

MAX_GIGABYTES = 8
CONTENT_TYPES = {
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".flac": "audio/flac",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/mp4",
    ".webm": "video/webm",
    ".mkv": "video/webm",
}


def is_recording(name: str) -> bool:
    return PurePath(name).suffix.lower() in CONTENT_TYPES


def inspect(file: IO[bytes], name: str) -> float | None:
    """The length in seconds, where the file states it. Refuses what is no playable recording, and stores nothing."""
    if not is_recording(name):
        message = _("%(name)s is not a recording that browsers play. Save it as one of: %(kinds)s.")
        raise Refusal(message % {"name": name, "kinds": ", ".join(CONTENT_TYPES)})
    if file.seek(0, 2) > MAX_GIGABYTES * 1024**3:
        raise Refusal(_("%(name)s is larger than %(limit)s GB.") % {"name": name, "limit": MAX_GIGABYTES})
    file.seek(0)
    try:
        return speech.duration(file)
    except speech.Unreadable:
        raise Refusal(_("%(name)s is damaged or has no sound.") % {"name": name}) from None
    finally:
        file.seek(0)


def attach(session: Session, file: IO[bytes], name: str) -> Recording:
    """Store a copy of `file`, in place of the session's earlier recording. Call it outside any transaction."""
    duration, suffix = inspect(file, name), PurePath(name).suffix.lower()
    content = file if isinstance(file, File) else File(file)
    stored = default_storage.save(f"recordings/{uuid4().hex}{suffix}", content)
    with transaction.atomic():
        earlier = Recording.objects.filter(session=session)
        model = earlier.values_list("transcribed_by", flat=True).first()
        earlier.delete()
        return Recording.objects.create(
            session=session,
            file=stored,
            name=name[-255:],
            content_type=CONTENT_TYPES[suffix],
            duration=duration,
            transcribed_by=model or "",
        )


@receiver(post_delete, sender=Recording)
def _remove_file(instance: Recording, **signal: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False), robust=True)
