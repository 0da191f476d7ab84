"""Finding segments by their words and their coding. The browser and the exports share this."""

import re
from dataclasses import dataclass

from django.db.models import Q, TextChoices
from django.utils.translation import gettext_lazy as _

from annotator.codebooks.models import Code
from annotator.coding.labels import Labels, Status, counted_answers
from annotator.corpus.models import Segment, SegmentQuerySet
from annotator.studies.models import Member, Study


class State(TextChoices):
    CODED = "coded", _("Coded")
    UNCODED = "uncoded", _("Not yet coded")
    DISPUTED = "disputed", _("Coders disagree")
    RESOLVED = "resolved", _("Resolved")
    SKIPPED = "skipped", _("Skipped")
    OUTDATED = "outdated", _("To be coded again")
    FLAGGED = "flagged", _("Flagged")
    RETIRED = "retired", _("Retired by a new cut")


STATUSES = {
    State.CODED: (Status.ONE_CODER, Status.AGREED, Status.RESOLVED, Status.DISPUTED),
    State.DISPUTED: (Status.DISPUTED,),
    State.RESOLVED: (Status.RESOLVED,),
    State.SKIPPED: (Status.SKIPPED,),
    State.OUTDATED: (Status.WITHDRAWN, Status.ADDED_LATER),
}


@dataclass(frozen=True)
class Search:
    words: str = ""
    code: Code | None = None
    coder: Member | None = None
    language: str = ""
    session: str = ""
    state: str = ""

    def by_content(self, study: Study) -> SegmentQuerySet:
        segments = Segment.objects.live(study)
        if self.state == State.RETIRED:
            segments = Segment.objects.filter(study=study, retired=True)
        for word in self.words.split():  # SQLite's LIKE ignores the case of ASCII letters only
            segments = segments.filter(Q(text__icontains=word) if word.isascii() else Q(text__iregex=re.escape(word)))
        if self.language:
            segments = segments.filter(session__language=self.language)
        if self.session:
            segments = segments.filter(session__name=self.session)
        return segments.in_order()

    def ids(self, study: Study, hidden: set[int]) -> list[int]:
        """In session order. A segment whose answers are `hidden` matches no question about them."""
        found = list(self.by_content(study).values_list("id", flat=True))
        if not (self.code or self.coder or self.state):
            return found
        kept = set(found) - hidden
        answers = counted_answers(study)
        if self.coder:
            answers = answers.filter(member=self.coder)
        if self.state == State.FLAGGED:
            answers = answers.filter(answer__flagged=True)
        if self.coder or self.state == State.FLAGGED:
            kept &= set(answers.values_list("segment_id", flat=True))
        if self.code or self.state in (*STATUSES, State.UNCODED):
            kept = self._by_labels(Labels(study), kept)
        return [segment for segment in found if segment in kept]

    def _by_labels(self, labels: Labels, segments: set[int]) -> set[int]:
        """With a state, a code asks for that state of the code; without one, for where the code was chosen."""
        places = [i for i, code in enumerate(labels.book.codes) if self.code is None or code.id == self.code.pk]
        if self.state == State.UNCODED:
            return labels.where(lambda row: any(row[i].status == Status.NOT_CODED for i in places), segments)
        segments = segments.intersection(labels.answered)
        if self.code and self.state not in (State.DISPUTED, State.SKIPPED, State.OUTDATED):
            segments = labels.where(lambda row: any(row[i].value for i in places), segments)
        if self.state in STATUSES:
            wanted = STATUSES[State(self.state)]
            segments = labels.where(lambda row: any(row[i].status in wanted for i in places), segments)
        return segments
