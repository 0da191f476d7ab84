"""What the report says of a study's data and coding, as far as one member may know it."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q, QuerySet

from annotator.codebooks.book import current_book
from annotator.coding.blindness import blinding_rounds, may_see_answers
from annotator.coding.models import Answer, Assignment, Draw, Resolution, Round
from annotator.corpus.describing import study_log
from annotator.corpus.models import Recording, Segment, Segmenting, Session, Utterance
from annotator.detectors import advice, runs
from annotator.findings import rates, tally
from annotator.findings.slices import Slices
from annotator.reliability.figures import ALL, by_language, headlines
from annotator.screening.models import Participant
from annotator.studies.models import Member


class Size(NamedTuple):
    sessions: int
    groups: int
    utterances: int
    events: int
    segments: int
    seconds: float  # of the sessions that have times


class Share(NamedTuple):
    """One coder's part in one round."""

    coder: str
    imported: bool
    assigned: int
    coded: int
    skipped: int


class Facts:
    def __init__(self, member: Member) -> None:
        self.member, self.study = member, member.study
        self.book, self.segmenting = current_book(self.study), Segmenting.of(self.study)
        self.sessions = list(Session.objects.live(self.study).defer("clock"))
        # A screening's sessions have made-up times and events, which only put each stimulus above its response.
        self._screened = set(Participant.objects.live(self.study).values_list("pk", flat=True))
        self.recorded = [session for session in self.sessions if session.pk not in self._screened]
        self.rounds = list(Round.objects.live(self.study).select_related("version", "study"))
        self.visible_rounds = [round for round in self.rounds if may_see_answers(member, round)]
        self.headlines = headlines(self.study)
        self.run = runs.latest_run(member)
        self.standings = advice.standings(member, self.run) if self.run and self.run.trained else []
        self.tally = tally.count(member)
        self.slices = Slices(member, self.tally)
        self.rates = rates.rates(self.tally, self.book, self.slices.groups)

    @cached_property
    def sizes(self) -> dict[str, Size]:
        """By language, and for all under `ALL`."""
        live = Session.objects.live(self.study)
        tables = (Utterance.objects.filter(session__in=live), study_log(self.study), Segment.objects.live(self.study))
        utterances, events, segments = map(_per_session, tables)

        def size(own: list[Session]) -> Size:
            recorded = [session for session in own if session.pk not in self._screened]
            return Size(
                sessions=len(own),
                groups=len({session.group for session in own}),
                utterances=sum(utterances[session.pk] for session in own),
                events=sum(events[session.pk] for session in recorded),
                segments=sum(segments[session.pk] for session in own),
                seconds=sum(session.length or 0 for session in recorded),
            )

        languages = sorted({session.language for session in self.sessions})
        found = {code: size([each for each in self.sessions if each.language == code]) for code in languages}
        return found | {ALL: size(self.sessions)}

    @cached_property
    def coded(self) -> int:
        return int((~np.isnan(self.tally.shares)).any(1).sum())

    @cached_property
    def alignments(self) -> Counter[str]:
        return Counter(session.alignment for session in self.recorded)

    @cached_property
    def transcribers(self) -> Counter[str]:
        made = Recording.objects.filter(session__in=Session.objects.live(self.study)).exclude(transcribed_by="")
        return Counter(made.values_list("transcribed_by", flat=True))

    @cached_property
    def shares(self) -> dict[int, list[Share]]:
        """By the id of each visible round."""
        coded, skipped = (Count("id", Q(answer__state=state)) for state in (Answer.State.CODED, Answer.State.SKIPPED))
        rows = Assignment.objects.wanted().filter(round__in=self.visible_rounds).values_list("round_id", "member_id")
        members, found = self.study.members.in_bulk(), {round.pk: list[Share]() for round in self.visible_rounds}
        for round, member, *counts in rows.annotate(a=Count("id"), b=coded, c=skipped).order_by("member_id"):
            found[round].append(Share(members[member].name, members[member].imported, *counts))
        return found

    @cached_property
    def attempts(self) -> list[Round]:
        """Every closed round in which two coders shared a segment."""
        return [round for round in self.rounds if not round.is_open and by_language(round)[ALL]["n"]]

    @cached_property
    def draws(self) -> list[tuple[int | None, int | None, float]]:
        """Round number, seed and probability. A seed would tell a blind member which of their segments were drawn."""
        draws = Draw.objects.filter(round__in=self.visible_rounds).order_by("round__number")
        return list(draws.values_list("round__number", "seed", "probability"))

    @cached_property
    def resolved(self) -> int:
        rulings = Resolution.objects.filter(segment__study=self.study, segment__retired=False)
        rulings = rulings.exclude(segment__assignments__round__in=blinding_rounds(self.member))
        return rulings.values("segment").distinct().count()


def _per_session(rows: QuerySet) -> Counter[int]:
    return Counter(dict(rows.values_list("session_id").annotate(Count("id"))))
