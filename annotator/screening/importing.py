"""Adding a table to a study: all of it or nothing, and never over a stored response.

A participant is a session and a response is an utterance, which becomes a segment of its own. Two events enclose it
and carry the stimulus as their problem, which is where the desk and the detectors look. The table has no times, so an
item's place in the order stands in for its second.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.corpus import segments
from annotator.corpus.models import Batch, Event, Session, Utterance
from annotator.errors import Refusal, refusing_bad_files
from annotator.formats import responses, source
from annotator.formats.responses import Responses, Understood
from annotator.formats.table import Table, read_table
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part, silent
from annotator.screening import data, placeholders, results
from annotator.screening.models import Draft, Item, Participant, Target
from annotator.studies import audit
from annotator.studies.models import Act, Member, Study

MAX_BYTES = 20 * source.MEGABYTE


@dataclass
class Plan:
    """What a table would do to the study."""

    understood: Understood
    basis: str
    stimuli: dict[str, str]  # the study's items, and after them the new ones
    counts: Counter[str] = field(default_factory=Counter)  # of the outcomes afterwards
    new: list[str] = field(default_factory=list)  # participants
    said: dict[str, dict[str, str]] = field(default_factory=dict)  # responses to add
    outcomes: dict[str, str] = field(default_factory=dict)  # to set
    replaced: list[str] = field(default_factory=list)  # participants who had another outcome
    differing: list[str] = field(default_factory=list)  # participants whose stored response stays
    left_out: list[str] = field(default_factory=list)  # unknown participants without a response

    @property
    def response_count(self) -> int:
        return sum(map(len, self.said.values()))

    @property
    def changes_something(self) -> bool:
        return bool(self.said or self.outcomes)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        limit = MAX_BYTES // source.MEGABYTE
        raise Refusal(_("A table of responses may have at most %(limit)s MB.") % {"limit": limit})


@refusing_bad_files()
def begin(study: Study, name: str, content: bytes) -> Draft:
    """The table takes the place of one that is waiting."""
    table = read_table(content, responses.is_known)
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=study.pk)
        discard(study)
        return Draft.objects.create(study=study, name=name[:255], table=asdict(table))


def discard(study: Study) -> None:
    for draft in Draft.objects.filter(study=study):
        if draft.job:
            queueing.cancel(draft.job)
        draft.discard()


@refusing_bad_files()
def plan(draft: Draft) -> Plan:
    study, choices = draft.study, draft.choices
    basis, stored = data.basis(study), data.load(study)
    missing = choices.get("missing", responses.MISSING)
    understood = responses.read(Table(**draft.table), choices.get("columns"), missing, stored.stimuli)
    given, made = understood.responses, Plan(understood, basis, stored.stimuli | understood.responses.stimuli)
    spellings = set(stored.outcomes.values())
    for name, said in given.said.items():
        if name not in stored.said:
            (made.new if said else made.left_out).append(name)
        before = stored.said.get(name, {})
        if added := {item: text for item, text in said.items() if item not in before}:
            made.said[name] = added
        if any(before.get(item, text).split() != text.split() for item, text in said.items()):
            made.differing.append(name)
        outcome = data.spelled(given.outcomes.get(name, ""), spellings)
        if outcome and outcome != stored.outcomes.get(name) and (said or name in stored.said):
            made.outcomes[name] = outcome
            made.replaced += [name] * (name in stored.outcomes)
    everyone = {name: stored.said.get(name, {}) | made.said.get(name, {}) for name in {*stored.said, *made.said}}
    responses.check_limits(Responses(made.stimuli, everyone))
    if taken := Session.objects.live(study).filter(name__in=made.new).first():
        message = _("The study has a session “%(name)s” that is no participant. Rename one of them.")
        raise Refusal(message % {"name": taken.name})
    made.counts.update((stored.outcomes | made.outcomes).values())
    return made


def confirm(member: Member, draft: Draft) -> Job:
    with transaction.atomic():
        locked = Draft.objects.select_for_update().filter(pk=draft.pk).first()
        if locked and locked.job and locked.job.pending:
            return locked.job
        job = queueing.enqueue(member, import_table, _("Importing responses"), draft=draft.pk)
        Draft.objects.filter(pk=draft.pk).update(job=job)
    return job


def import_table(job: Job, progress: Progress) -> dict[str, Any]:
    if draft := Draft.objects.filter(study=job.study, pk=job.params["draft"]).first():  # else it was stored already
        store(draft, job.member, progress)
    if job.member:
        results.start(job.member)
    return {"url": reverse("screening", args=[job.study_id])}


def store(draft: Draft, member: Member | None, progress: Progress = silent) -> None:
    """New participants are staged unseen, and one transaction publishes them with the changes to the others."""
    draft.unstage()
    made, study = plan(draft), draft.study
    if not made.changes_something:
        raise Refusal(_("The study has everything in this table already."))
    target = draft.choices.get("target") and data.checked_target(draft.choices["target"], made.counts)
    kept = dict(Item.objects.filter(study=study, name__in=made.stimuli).values_list("name", "position"))
    added = [item for item in made.stimuli if item not in kept]
    places = kept | {item: place for place, item in enumerate(added, max(kept.values(), default=0) + 1)}
    draft.batch = batch = Batch.objects.create(study=study, member=member)
    Draft.objects.filter(pk=draft.pk).update(batch=batch)
    try:
        progress(0, _("Storing responses"))
        language = draft.choices.get("language", "")
        new = Session.objects.bulk_create(
            Session(study=study, batch=batch, name=name, group=name, language=language, by_row=True)
            for name in sorted(made.new)  # the table's own order may follow the outcome
        )
        Participant.objects.bulk_create(Participant(session=s, outcome=made.outcomes.get(s.name, "")) for s in new)
        _add_responses(batch, new, made, places)
        segments.cut_staged(batch, part(progress, 0.4, 0.95))
        _publish(draft, batch, made, places, target or data.target_of(study, made.counts))
    except BaseException:  # also a cancelled job
        draft.unstage()
        raise
    queueing.request_retraining(study.pk)


@transaction.atomic
def _publish(draft: Draft, batch: Batch, made: Plan, places: dict[str, int], target: str) -> None:
    study = Study.objects.select_for_update().get(pk=draft.study_id)
    if data.basis(study) != made.basis or not Draft.objects.filter(pk=draft.pk, batch=batch).delete()[0]:
        raise Refusal(_("Another import changed the study in the meantime. Nothing was added. Try again."))
    earlier = list(Session.objects.live(study).filter(participant__isnull=False))
    extended = [session for session in earlier if session.name in made.said]
    _add_responses(batch, extended, made, places)
    segments.recut(extended, staged=batch)
    for outcome in set(made.outcomes.values()):
        theirs = [session.pk for session in earlier if made.outcomes.get(session.name) == outcome]
        Participant.objects.filter(pk__in=theirs).update(outcome=outcome)
    Item.objects.filter(study=study).delete()
    Item.objects.bulk_create(Item(study=study, name=n, position=places[n], stimulus=s) for n, s in made.stimuli.items())
    if target:
        Target.objects.update_or_create(study=study, defaults={"outcome": target})
    placeholders.decide(study, draft.choices.get("placeholders", {}))
    Batch.objects.filter(pk=batch.pk).update(published=True)
    audit.record(study, Act.IMPORT, draft.name)


def _add_responses(batch: Batch, sessions: list[Session], made: Plan, places: dict[str, int]) -> None:
    said, done, shown, answered = [], [], "stimulus", "end of response"
    for session in sessions:
        for item, text in made.said[session.name].items():
            place, name, stimulus = places[item], f"{session.name}-{item}", made.stimuli[item]
            said.append((session.pk, place, name, place, text, {data.ITEM: item}))
            done.append((session.pk, 2 * place, f"{name}-start", float(place), shown, stimulus, item, stimulus))
            done.append((session.pk, 2 * place + 1, f"{name}-end", place + 0.5, answered, "", item, stimulus))
    bulk.insert(Utterance, ("session_id", "position", "source_id", "start", "text", "extra"), said)
    names = ("session_id", "position", "source_id", "time", "action", "input", "context", "problem")
    bulk.insert(Event, names, done, batch_id=batch.pk)
