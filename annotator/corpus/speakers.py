"""Speakers across sessions: merging spellings, roles, and who is context only."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet

from annotator.corpus.material import Voice
from annotator.corpus.models import Session, Speaker, Utterance


@dataclass
class Name:
    """All speakers of one name. Where they differ between sessions, `voice` shows no role, or not context only."""

    name: str
    speakers: list[Speaker] = field(default_factory=list)
    utterances: int = 0

    @property
    def mixed(self) -> bool:
        return len({(speaker.role, speaker.context_only) for speaker in self.speakers}) > 1

    @property
    def voice(self) -> Voice:
        roles = {speaker.role for speaker in self.speakers}
        return Voice(self.name, roles.pop() if len(roles) == 1 else "", all(s.context_only for s in self.speakers))


def names(sessions: QuerySet[Session]) -> dict[str, Name]:
    said = dict(Utterance.objects.filter(session__in=sessions).values_list("speaker_id").annotate(Count("id")))
    found: dict[str, Name] = {}
    for speaker in sorted(Speaker.objects.filter(session__in=sessions), key=lambda one: (one.name.casefold(), one.pk)):
        name = found.setdefault(speaker.name, Name(speaker.name))
        name.speakers.append(speaker)
        name.utterances += said.get(speaker.pk, 0)
    return found


def revoiced(known: Mapping[str, Name], wanted: Mapping[str, Voice]) -> dict[int, Voice]:
    """The speakers that change. One who takes a name that stays in use also takes its role and standing."""
    edited = {name: _edit(known[name], voice) for name, voice in wanted.items() if name in known}
    changes = {}
    for name, edit in edited.items():
        target = known.get(edit.get("name", name))
        merges = target is not None and target.name != name and "name" not in edited.get(target.name, {})
        for speaker in known[name].speakers:
            voice = _voice(speaker)._replace(**edit)
            if target and merges:
                same_session = (other for other in target.speakers if other.session_id == speaker.session_id)
                voice = next(map(_voice, same_session), target.voice)._replace(**edited.get(target.name, {}))
            if voice != _voice(speaker):
                changes[speaker.pk] = voice
    return changes


def store(sessions: Sequence[Session], voices: Mapping[int, Voice]) -> None:
    """Speakers of a session that end up with the same name become one."""
    alike = defaultdict(list)
    for speaker in Speaker.objects.filter(session__in=sessions).order_by("id"):
        if speaker.pk in voices:
            Speaker.objects.filter(pk=speaker.pk).update(**voices[speaker.pk]._asdict())
        alike[speaker.session_id, voices.get(speaker.pk, _voice(speaker))].append(speaker.pk)
    for (session_id, _), (first, *rest) in alike.items():
        if rest:
            _merge(session_id, first, rest)


def _merge(session_id: int, into: int, others: Iterable[int]) -> None:
    Utterance.objects.filter(session_id=session_id, speaker_id__in=others).update(speaker_id=into)
    Speaker.objects.filter(pk__in=others).delete()


def _voice(speaker: Speaker) -> Voice:
    return Voice(speaker.name, speaker.role, speaker.context_only)


def _edit(name: Name, wanted: Voice) -> dict[str, Any]:
    """Only what was changed, so that values which differ between sessions survive."""
    return {key: new for key, old, new in zip(Voice._fields, name.voice, wanted, strict=True) if old != new}
