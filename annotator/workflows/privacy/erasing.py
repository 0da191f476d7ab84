"""Erasing a session, a speaker or recordings: the only thing that ever removes an answer."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F

from annotator import bulk
from annotator.analyses.models import Case
from annotator.codebooks.models import Example
from annotator.coding.models import Answer, Assignment, Comment, Resolution
from annotator.corpus.cutting import JOINER
from annotator.corpus.models import Correction, Event, Recording, Segment, Segmenting, Session, Utterance
from annotator.studies.models import Act, Study
from annotator.summaries.models import Summary

ERASED = "[erased]"


@transaction.atomic
def erase_session(session: Session) -> None:
    _erase_segments(session.study, list(session.segments.values_list("id", flat=True)))
    _erase_mentions(session.study, session.name)
    session.utterances.all().delete()
    session.delete()


@transaction.atomic
def erase_speaker(session: Session, name: str) -> None:
    """Segments in which only they speak go with their answers. The others lose their words and keep their answers.

    Their events stay as bare moments, since the segments were cut at them. The recording holds their voice and goes.
    """
    theirs = set(session.utterances.filter(speaker__name=name).values_list("id", flat=True))
    touched = [  # a segment that was retired by a split holds the words of an utterance that is gone
        segment
        for segment in session.segments.all()
        if theirs.intersection(segment.utterance_ids)
        or f"{JOINER}{name}{JOINER}" in f"{JOINER}{segment.speaker}{JOINER}"
    ]
    others = session.utterances.exclude(speaker__name=name).select_related("speaker").in_bulk()
    alone = [s.pk for s in touched if theirs.issuperset(s.utterance_ids) or (s.retired and s.speaker == name)]
    _erase_segments(session.study, alone)
    _erase_examples(session.study, {segment.pk for segment in touched})
    for correction in Correction.objects.filter(utterance__session=session):
        if any(wording["speaker"] == name for wording in (*correction.before, *correction.after)):
            correction.delete()
    for segment in touched:
        left = [others[id] for id in segment.utterance_ids if id in others]
        Segment.objects.filter(pk=segment.pk).update(
            utterance_ids=[said.pk for said in left],
            text=JOINER.join(said.text for said in left),
            speaker=JOINER.join(dict.fromkeys(said.speaker.name for said in left if said.speaker)),
            text_revision=F("text_revision") + 1,
        )
    Summary.objects.filter(segment__session=session).delete()  # they retell the speaker's words and actions
    for some in bulk.batches(theirs):
        Utterance.objects.filter(pk__in=some).delete()
    session.speakers.filter(name=name).delete()
    _erase_mentions(session.study, name)
    _erase_events(session, name)
    Recording.objects.filter(session=session).delete()


def _erase_events(session: Session, name: str) -> None:
    """An event that cut nothing for being theirs must not begin to cut, and the study's settings lose the name."""
    segmenting, theirs = Segmenting.of(session.study), session.events.filter(actor=name)
    passive = name in segmenting.passive_actors
    theirs.update(actor=ERASED if passive else "", action="", input="", outcome="", feedback="", extra={})
    if passive:
        remains = Event.objects.filter(session__study=session.study, actor=name).exists()
        segmenting.passive_actors = sorted({*segmenting.passive_actors, ERASED} - (set() if remains else {name}))
        segmenting.save()


def _erase_mentions(study: Study, name: str) -> None:
    """The audit trail names files and segments."""
    study.audit_trail.filter(act__in=[Act.IMPORT, Act.UNDO, Act.RULING], detail__icontains=name).update(detail="")


def _erase_segments(study: Study, ids: list[int]) -> None:
    _erase_examples(study, set(ids))
    for some in bulk.batches(ids, 500):
        Assignment.objects.filter(segment__in=some).update(answer=None)
        Answer.objects.filter(assignment__segment__in=some).delete()
        for model in (Assignment, Resolution, Comment, Case):
            model._base_manager.filter(segment__in=some).delete()
        Segment.objects.filter(pk__in=some).delete()


def _erase_examples(study: Study, segments: Collection[int]) -> None:
    """From every version of the codebook, sealed or not."""
    for example in Example.objects.filter(code__study=study):
        if example.segment_id in segments:
            example.delete()
    for version in study.versions.all():
        for dimension in version.content.get("dimensions", []):
            for code in dimension["codes"]:
                code["examples"] = [example for example in code["examples"] if example["segment"] not in segments]
        version.save(update_fields=["content"])
