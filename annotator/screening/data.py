"""A study's responses and outcomes as they stand, and which outcome is to be detected."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from django.db.models import Count, Max, Sum
from django.utils.translation import gettext as _

from annotator.corpus.models import Segment, Utterance
from annotator.detectors.vectors import encoder_name
from annotator.errors import Refusal
from annotator.formats.responses import Responses
from annotator.screening import placeholders
from annotator.screening.models import Draft, Item, Participant, Placeholder, Result, Target
from annotator.studies import audit
from annotator.studies.models import Act, Study

ITEM = "item"  # the extra column by which an utterance is a response


def load(study: Study, only: Participant | None = None) -> Responses:
    """With the lead's corrections. A response that was split is joined again."""
    people = Participant.objects.live(study).filter(**{"pk": only.pk} if only else {})
    found, names = Responses(), {}
    for pk, name, outcome in people.order_by("pk").values_list("pk", "session__name", "outcome"):
        names[pk], found.said[name] = name, {}
        if outcome:
            found.outcomes[name] = outcome
    stimuli = dict(Item.objects.filter(study=study).values_list("name", "stimulus"))
    utterances = Utterance.objects.filter(session__in=names).order_by("session_id", "position")
    for session, extra, text in utterances.values_list("session_id", "extra", "text"):
        if (item := extra.get(ITEM)) in stimuli:
            said = found.said[names[session]]
            said[item] = f"{said[item]} {text}" if item in said else text
    answered = {item for said in found.said.values() for item in said}
    found.stimuli = {item: text for item, text in stimuli.items() if item in answered}
    return found


def outcome_counts(study: Study) -> Counter[str]:
    return Counter(Participant.objects.live(study).exclude(outcome="").values_list("outcome", flat=True))


def spelled(outcome: str, known: Iterable[str]) -> str:
    """An outcome as the study spells it already."""
    return next((name for name in known if name.casefold() == outcome.casefold()), outcome)


def default_target(counts: Counter[str]) -> str:
    """The rarer of two outcomes. The rarest of more may be a slip of the pen, so then there is no default."""
    return min(counts, key=lambda name: (counts[name], name)) if len(counts) == 2 else ""


def target_of(study: Study, counts: Counter[str] | None = None) -> str:
    counts = outcome_counts(study) if counts is None else counts
    chosen = Target.objects.filter(study=study, outcome__in=counts).values_list("outcome", flat=True).first()
    return chosen or default_target(counts)


def checked_target(outcome: str, counts: Counter[str]) -> str:
    if (outcome := spelled(outcome, counts)) not in counts:
        message = _("No participant has the outcome “%(name)s”. The outcomes are: %(outcomes)s.")
        raise Refusal(message % {"name": outcome, "outcomes": ", ".join(sorted(counts))})
    return outcome


def choose_target(study: Study, outcome: str) -> None:
    Target.objects.update_or_create(study=study, defaults={"outcome": checked_target(outcome, outcome_counts(study))})
    audit.record(study, Act.SETTINGS, "outcome to detect")


def set_outcome(participant: Participant, outcome: str) -> None:
    """A blank takes it away."""
    study = participant.session.study
    participant.outcome = spelled(outcome.strip(), outcome_counts(study))
    participant.save(update_fields=["outcome"])
    audit.record(study, Act.OUTCOME)


def basis(study: Study) -> str:
    """Changes with whatever would change the analysis, without reading the texts."""
    outcomes = list(Participant.objects.live(study).order_by("pk").values_list("pk", "outcome"))
    segments = Segment.objects.live(study).filter(session__participant__isnull=False)
    texts = segments.aggregate(Count("id"), Max("id"), Sum("text_revision"))
    missing = [key for key, value in placeholders.decided(study).items() if value]
    return hashlib.sha256(repr((outcomes, texts, missing, target_of(study), encoder_name(study))).encode()).hexdigest()


def drop_unused_items(study: Study) -> None:
    Item.objects.filter(study=study).exclude(name__in=load(study).stimuli).delete()


def forget(study: Study) -> None:
    """After a redaction or an erasure: remove the waiting table and what was computed."""
    for draft in Draft.objects.filter(study=study):
        draft.discard()
    Result.objects.filter(study=study).delete()
    gone = placeholders.decided(study).keys() - placeholders.keys_in(load(study))
    Placeholder.objects.filter(study=study, key__in=gone).delete()
    drop_unused_items(study)
