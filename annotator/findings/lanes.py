"""A stretch of a session for the timeline: who spoke, what was done, and each segment's labels and predictions."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from math import inf

from annotator.codebooks.book import Book
from annotator.coding.blindness import blind_since, hidden_segments
from annotator.coding.labels import Labels, Row, Status
from annotator.corpus.clock import Span
from annotator.corpus.models import Segment, Session, Utterance
from annotator.corpus.timeline import Action, actions_by_session
from annotator.detectors.models import Acceptance
from annotator.detectors.scores import Scores
from annotator.studies.models import Member


@dataclass
class Moment:
    segment: Segment
    span: Span  # in seconds, or in an untimed session its place
    labels: Row
    predictions: list[int | None]

    def states(self) -> list[str]:
        """Per code: present, disputed, absent, predicted, predicted_absent, unknown or not_applicable."""
        found = []
        for label, predicted in zip(self.labels, self.predictions, strict=True):
            if label.share is not None:
                found.append({1: "present", 0: "absent", None: "disputed"}[label.value])
            elif predicted is not None:
                found.append("predicted" if predicted else "predicted_absent")
            else:
                found.append("not_applicable" if label.status == Status.NOT_APPLICABLE else "unknown")
        return found


@dataclass
class Lanes:
    book: Book
    timed: bool
    span: Span
    moments: list[Moment]
    speech: dict[str, list[Span]]  # by speaker
    actions: list[Action]


def segment_ids(member: Member, session: Session) -> list[int]:
    return list(Segment.objects.live(member.study).filter(session=session).in_order().values_list("id", flat=True))


def lanes(member: Member, session: Session, ids: list[int], start: int, stop: int) -> Lanes:
    """Of the session's segments `ids`, those from `start` to before `stop`, and all that happened until the next."""
    study, shown = member.study, ids[start:stop]
    found = Segment.objects.in_bulk(ids[start : stop + 1])
    segments, following = [found[id] for id in shown], found[ids[stop]] if stop < len(ids) else None
    timed = any(segment.start is not None for segment in segments)
    spans = _spans(segments) if timed else [(place, place + 0.85) for place in range(start + 1, start + len(shown) + 1)]
    labels = Labels(study, shown, hidden_segments(member))
    scores = _accepted_scores(member)
    moments = []
    for segment, span in zip(segments, spans, strict=True):
        row = labels[segment.pk]
        moments.append(Moment(segment, span, row, scores.predictions(segment.pk, row) if scores else [None] * len(row)))

    speech: dict[str, list[Span]] = defaultdict(list)
    actions: list[Action] = []
    if timed:
        first = spans[0][0] if start else -inf
        last = following.start if following and following.start is not None else inf
        speech = _speech(session, first, last)
        actions = [each for each in actions_by_session(study, [session])[session.pk] if first <= each.start < last]
    else:
        for moment in moments:
            speech[moment.segment.speaker].append(moment.span)
    times = [time for span in (*spans, *(span for own in speech.values() for span in own)) for time in span]
    times += [action.start for action in actions]
    return Lanes(labels.book, timed, (min(times), max(*times, min(times) + 1)), moments, dict(speech), actions)


def _accepted_scores(member: Member) -> Scores | None:
    """Viewers see the predictions that a lead has accepted, though no score. Whoever is coding sees neither."""
    wanted = not blind_since(member) and Acceptance.objects.filter(run__study=member.study).exists()
    return Scores(member.study) if wanted else None


def _spans(segments: list[Segment]) -> list[Span]:
    """A segment without a start stands where the last one did, and one without an end lasts until the next."""
    earliest = next(segment.start for segment in segments if segment.start is not None)
    starts = list(accumulate((s.start for s in segments), lambda a, b: a if b is None else b, initial=earliest))[1:]
    return _closed([(start or 0.0, segment.end) for start, segment in zip(starts, segments, strict=True)])


def _closed(spans: list[tuple[float, float | None]]) -> list[Span]:
    nexts = [start for start, _end in spans[1:] + spans[-1:]]
    return [(start, max(start, then if end is None else end)) for (start, end), then in zip(spans, nexts, strict=True)]


def _speech(session: Session, first: float, last: float) -> dict[str, list[Span]]:
    said = Utterance.objects.filter(session=session, start__gte=max(first, -1e15), start__lt=min(last, 1e15))
    rows = list(said.order_by("position").values_list("speaker__name", "start", "end"))
    speech: dict[str, list[Span]] = defaultdict(list)
    for row, span in zip(rows, _closed([(row[1] or 0.0, row[2]) for row in rows]), strict=True):
        speech[row[0] or ""].append(span)
    return speech
