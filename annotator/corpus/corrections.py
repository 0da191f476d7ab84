"""Correcting and splitting utterances. The caller cuts the session again in the same transaction."""

import re
from typing import NamedTuple

from django.db.models import F, Max
from django.utils.translation import gettext as _

from annotator.corpus.models import Correction, Speaker, Utterance
from annotator.errors import Refusal
from annotator.studies.models import Member


class Wording(NamedTuple):
    text: str
    speaker: str
    start: float | None
    end: float | None


def wording(said: Utterance) -> Wording:
    return Wording(said.text, said.speaker.name if said.speaker else "", said.start, said.end)


def correct(member: Member, said: Utterance, new: Wording) -> None:
    old = wording(said)
    if new != old:
        _write(said, new, moved=new.start != old.start)
        Correction.objects.create(utterance=said, member=member, before=[old._asdict()], after=[new._asdict()])


def split_points(text: str) -> list[int]:
    """Before each word but the first; in a script without spaces, before each character."""
    return [word.start() for word in re.finditer(r"\S+", text)][1:] or list(range(1, len(text.strip())))


def split(member: Member, said: Utterance, at: int, moment: float | None, speaker: str) -> Utterance:
    """Both parts are new utterances, so that no segment silently becomes half of what was coded. Returns the first."""
    old = wording(said)
    if at not in split_points(old.text):
        raise Refusal(_("Choose the word at which the second part begins."))
    if moment is None and old.start is not None:
        moment = round(old.start + ((old.end or old.start) - old.start) * at / len(old.text), 3)
    halves = (
        old._replace(text=old.text[:at].rstrip(), end=moment),
        old._replace(text=old.text[at:], speaker=speaker, start=moment),
    )
    said.session.utterances.filter(position__gt=said.position).update(position=F("position") + 1)
    parts = [
        Utterance(
            session=said.session,
            position=said.position + n,
            source_id=said.source_id and f"{said.source_id[:198]}.{n + 1}",
            extra=said.extra,
        )
        for n in range(2)
    ]
    _write(parts[0], halves[0], moved=False)
    said.corrections.update(utterance=parts[0])
    said.delete()
    _write(parts[1], halves[1], moved=True)
    for part in parts:
        after = [half._asdict() for half in halves]
        Correction.objects.create(utterance=part, member=member, before=[old._asdict()], after=after)
    return parts[0]


def _write(said: Utterance, new: Wording, moved: bool) -> None:
    if not new.text.strip():
        raise Refusal(_("An utterance needs words."))
    if new.start is not None and new.end is not None and new.end < new.start:
        raise Refusal(_("An utterance cannot end before it starts."))
    said.text, said.start, said.end = new.text, new.start, new.end
    said.speaker = _speaker(said, new.speaker) if new.speaker else None
    if moved and new.start is not None:
        _move(said, new.start)
    said.save()


def _speaker(said: Utterance, name: str) -> Speaker:
    return said.session.speakers.filter(name=name).first() or said.session.speakers.create(name=name)


def _move(said: Utterance, start: float) -> None:
    """Keep positions in the order of time, and disturb that order as little as possible."""
    others = said.session.utterances.exclude(pk=said.pk)
    passed = others.filter(position__gt=said.position, start__lt=start).aggregate(last=Max("position"))["last"]
    overtaken = others.filter(position__lt=said.position, start__gt=start).order_by("position").first()
    if passed is not None:
        others.filter(position__range=(said.position, passed)).update(position=F("position") - 1)
        said.position = passed
    elif overtaken:
        others.filter(position__range=(overtaken.position, said.position)).update(position=F("position") + 1)
        said.position = overtaken.position
