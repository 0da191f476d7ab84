"""Setting, proposing and comparing a session's anchors."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.corpus.clock import Clock
from annotator.corpus.models import Anchor, Event, Session, Utterance
from annotator.errors import Refusal
from modeling import anchoring

SHOWN_MATCHES = 5
MOST_LINES = 20_000


@dataclass(frozen=True)
class Suggestion:
    proposal: anchoring.Proposal
    matches: list[tuple[Event, Utterance]]

    @property
    def event(self) -> Event:
        return self.matches[0][0]

    @property
    def moment(self) -> float:
        return round(self.event.time + self.proposal.offset, 1)


def log_of(session: Session) -> QuerySet[Event]:
    return session.events.filter(batch__published=True).order_by("time", "position")


def pairs_with(session: Session, event: Event, moment: float, alone: bool) -> list[tuple[float, float]]:
    """The session's anchors as they would be with this one. It takes the place of one at the same time in the log."""
    others = session.anchors.exclude(event__time=event.time).values_list("event__time", "moment")
    pairs = [(event.time, moment), *([] if alone else others)]
    if not Clock(pairs).in_order:
        raise Refusal(_("This anchor contradicts another: a later event must come later in the recording."))
    return pairs


def set_anchor(session: Session, event: Event, moment: float, alone: bool = False) -> None:
    pairs_with(session, event, moment, alone)
    (session.anchors.all() if alone else session.anchors.filter(event__time=event.time)).delete()
    Anchor.objects.create(session=session, event=event, moment=moment)


def with_drift(session: Session) -> list[tuple[Anchor, float | None]]:
    """Each anchor, and the seconds that the log has gained on the recording since the one before."""
    anchors = list(session.anchors.select_related("event").order_by("moment"))
    behind = [anchor.event.time - anchor.moment for anchor in anchors]
    return [(anchor, behind[n] - behind[n - 1] if n else None) for n, anchor in enumerate(anchors)]


def suggest(session: Session) -> Suggestion | None:
    """None unless the shared words clearly favour one offset."""
    if session.utterances.count() + log_of(session).count() > MOST_LINES:
        message = _("Anchors are proposed for sessions of up to %(limit)s utterances and events.")
        raise Refusal(message % {"limit": MOST_LINES})
    speech = list(session.utterances.exclude(start=None).order_by("position").values_list("id", "start", "end", "text"))
    log = list(log_of(session).values_list("id", "time", "problem", "input", "feedback"))
    logged, on_screen = [], ""
    for _pk, time, problem, typed, feedback in log:
        # A problem is read when it appears, and not again at each of its events.
        texts = [typed, feedback, problem if problem != on_screen else ""]
        logged.append(anchoring.Logged(time, " ".join(filter(None, texts))))
        on_screen = problem or on_screen
    proposal = anchoring.propose([anchoring.Spoken._make(row[1:]) for row in speech], logged)
    if proposal is None or not proposal.sure:
        return None
    matches = [
        (Event.objects.get(pk=log[event][0]), Utterance.objects.get(pk=speech[said][0]))
        for event, said in proposal.matches[:SHOWN_MATCHES]
    ]
    return Suggestion(proposal, matches)
