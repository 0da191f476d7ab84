"""Sessions built the way an import builds them."""

import csv

from annotator import bulk
from annotator.corpus.models import Anchor, Batch, Event, Segment, Session, Speaker, Utterance
from annotator.corpus.segments import cut_staged


def session(study, said, done=(), name="P01", anchors=(), context_only=(), **fields):
    """`said` holds (start, speaker, text), each lasting two seconds. `done` holds (time, id) or (time, id, fields)."""
    batch = Batch.objects.create(study=study)
    made = Session.objects.create(study=study, batch=batch, name=name, group=name, **fields)
    speakers = {
        who: Speaker.objects.create(session=made, name=who, context_only=who in context_only).pk
        for who in dict.fromkeys(who for _, who, _ in said if who)
    }
    rows = [
        (n, start, None if start is None else start + 2, speakers.get(who), text)
        for n, (start, who, text) in enumerate(said)
    ]
    bulk.insert(Utterance, ["position", "start", "end", "speaker_id", "text"], rows, session_id=made.pk)
    Event.objects.bulk_create(
        Event(session=made, batch=batch, position=n, time=time, source_id=source_id, **dict(*more))
        for n, (time, source_id, *more) in enumerate(done)
    )
    for source_id, moment in anchors:
        Anchor.objects.create(session=made, event=made.events.get(source_id=source_id), moment=moment)
    cut_staged(batch)
    Batch.objects.filter(pk=batch.pk).update(published=True)
    return Session.objects.get(pk=made.pk)


def live(session):
    return list(Segment.objects.live(session.study).filter(session=session).in_order())


def texts(session):
    return [segment.text for segment in live(session)]


def justhink(shared):
    """Each team's number, transcript rows and log rows."""
    for log in sorted((shared / "data/justhink/logs").iterdir()):
        transcript = log.parent.parent / "transcripts" / log.name.replace("log", "transcript")
        tables = [list(csv.DictReader(path.read_text().splitlines(), delimiter="\t")) for path in (transcript, log)]
        yield log.stem[-2:], *tables
