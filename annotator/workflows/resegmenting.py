"""Cutting live sessions again, after showing how much coded work that affects."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator import bulk
from annotator.coding.models import Assignment, Round
from annotator.corpus import segments, speakers
from annotator.corpus.cutting import JOINER, cut
from annotator.corpus.material import Voice, chunks, load
from annotator.corpus.models import Rule, Segmenting, Session
from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part, silent
from annotator.jobs.queueing import enqueue, request_retraining
from annotator.jobs.running import Cancelled
from annotator.studies.models import Member, Study

BREATHER = 0.1  # seconds; a save that waits for SQLite's lock tries again this often


@dataclass
class Plan:
    """What is to change, as values that a job can store."""

    settings: dict[str, Any] = field(default_factory=dict)  # fields of Segmenting
    voices: list[tuple[int, Sequence[Any]]] = field(default_factory=list)  # speakers' ids and their new Voice
    cut_coded_sheets: bool = False

    def segmenting(self, study: Study) -> Segmenting:
        segmenting = Segmenting.of(study)
        for name, value in self.settings.items():
            setattr(segmenting, name, value)
        return segmenting

    def sessions(self, study: Study) -> list[Session]:
        sessions = Session.objects.live(study).order_by("id")
        if self.voices and not self.settings:
            named = {pk for pk, _voice in self.voices}
            touched = {pk for pk, speaker in sessions.values_list("id", "speakers") if speaker in named}
            return [session for session in sessions if session.pk in touched]
        return list(sessions)

    def new_voices(self) -> dict[int, Voice]:
        return {pk: Voice._make(voice) for pk, voice in self.voices}


@dataclass
class Impact:
    kept: int = 0
    new: int = 0  # with retired ones that come back
    retired: int = 0
    coded: int = 0  # retired segments that have answers
    answers: int = 0
    waiting: int = 0  # unanswered assignments of open rounds that lapse
    rules: Counter[str] = field(default_factory=Counter)  # sessions by the rule that could be applied
    words: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.kept + self.new

    @property
    def work(self) -> int:
        """What a lead accepts when they confirm. A later, larger figure needs a new confirmation."""
        return self.answers + self.waiting

    def add(self, changes: Sequence[segments.Change]) -> "Impact":
        for change in changes:
            pieces = change.cut.pieces
            kept = sum(not row.retired for row, _position, _piece in change.kept)
            self.kept, self.new = self.kept + kept, self.new + len(pieces) - kept
            self.retired += len(change.retired)
            self.rules[change.cut.rule] += bool(pieces)
            self.words += [len(piece.text.replace(JOINER, " ").split()) for piece in pieces]
            self.seconds += [p.end - p.start for p in pieces if p.start is not None and p.end is not None]
        for ids in bulk.batches(pk for change in changes for pk in change.retired):
            answered = Q(answer__isnull=False)
            found = Assignment.objects.filter(segment_id__in=ids).aggregate(
                coded=Count("segment", distinct=True, filter=answered),
                answers=Count("id", filter=answered),
                waiting=Count("id", filter=~answered & Q(moved=False, locked=False, round__state=Round.State.OPEN)),
            )
            self.coded += found["coded"]
            self.answers += found["answers"]
            self.waiting += found["waiting"]
        return self

    def summary(self) -> str:
        message = _("Segments: %(total)s. Unchanged: %(kept)s, new: %(new)s, retired: %(retired)s.")
        return message % {"total": self.total, "kept": self.kept, "new": self.new, "retired": self.retired}


class NeedsConfirmation(Refusal):
    def __init__(self, impact: Impact) -> None:
        message = _(
            "This retires segments that coders have worked on or are waiting to code. "
            "Coded segments: %(coded)s, answers: %(answers)s, waiting assignments: %(waiting)s."
        )
        super().__init__(message % {"coded": impact.coded, "answers": impact.answers, "waiting": impact.waiting})
        self.impact = impact


def preview(study: Study, plan: Plan, progress: Progress = silent) -> Impact:
    segmenting, sessions, voices = plan.segmenting(study), plan.sessions(study), plan.new_voices()
    impact = Impact()
    for chunk in _with_progress(sessions, progress, _("Checking what changes")):
        materials = load(chunk, segmenting)
        for material in materials:
            material.session.by_row &= not plan.cut_coded_sheets
            material.voices |= {pk: voices[pk] for pk in material.voices if pk in voices}
        impact.add(segments.compare([cut(material, segmenting) for material in materials]))
    return impact


def check(study: Study, plan: Plan, accepted: int | None, progress: Progress = silent) -> None:
    """Refuse a plan that affects more work than `accepted`, unless that is None, or whose rule fits no session."""
    by_context = plan.settings.get("rule") == Rule.TASK_CONTEXT
    if by_context or (accepted is not None and Round.objects.live(study).exists()):
        impact = preview(study, plan, progress)
        if by_context and not impact.rules[Rule.TASK_CONTEXT]:
            raise Refusal(_("No aligned log has a task context. Choose the column that holds it."))
        if accepted is not None and impact.work > accepted:
            raise NeedsConfirmation(impact)


def resegment(study: Study, plan: Plan, accepted: int | None = 0, progress: Progress = silent) -> Impact:
    """A few sessions change per transaction, so coders' saves never wait long. Running it again finishes it."""
    check(study, plan, accepted, part(progress, 0, 0.3))
    if plan.settings:
        plan.segmenting(study).save()
    impact, voices = Impact(), plan.new_voices()

    def regardless(share: float, step: str = "", /) -> None:
        with suppress(Cancelled):  # stopping now would leave the study cut by two rules
            progress(share, step)

    try:
        for chunk in _with_progress(plan.sessions(study), part(regardless, 0.3, 1), _("Cutting")):
            with transaction.atomic():
                if plan.cut_coded_sheets:
                    Session.objects.filter(pk__in=[session.pk for session in chunk]).update(by_row=False)
                if voices:
                    speakers.store(chunk, voices)
                changes = segments.recut(chunk)
            impact.add(changes)
            time.sleep(BREATHER)
    finally:
        request_retraining(study.pk)
    return impact


def request_resegmenting(member: Member, plan: Plan, accepted: int, url: str) -> Job:
    return enqueue(member, resegment_job, _("Updating the segments"), plan=asdict(plan), accepted=accepted, url=url)


def resegment_job(job: Job, progress: Progress) -> dict[str, Any]:
    impact = resegment(job.study, Plan(**job.params["plan"]), job.params["accepted"], progress)
    return {"url": job.params["url"], "message": impact.summary()}


@contextmanager
def changing(session: Session, accepted: int = 0) -> Iterator[None]:
    """Change one session inside this block. Its segments follow, or nothing is stored."""
    with transaction.atomic():
        Session.objects.select_for_update().get(pk=session.pk)
        yield
        impact = Impact().add(segments.recut([session]))
        if impact.work > accepted:
            raise NeedsConfirmation(impact)
    request_retraining(session.study_id)


def fallback_note(rule: str, impact: Impact) -> str:
    count = 0 if rule == Rule.UTTERANCE else impact.rules[Rule.UTTERANCE]
    message = ngettext(
        "%(count)s session has one segment per utterance: it is a coded sheet or has no usable log.",
        "%(count)s sessions have one segment per utterance: they are coded sheets or have no usable log.",
        count,
    )
    return message % {"count": count} if count else ""


def _with_progress(sessions: list[Session], progress: Progress, step: str) -> Iterator[list[Session]]:
    done = 0
    for chunk in chunks(sessions):
        progress(done / len(sessions), step)
        yield chunk
        done += len(chunk)
