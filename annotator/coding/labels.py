"""Labels: what the answers and resolutions amount to, code by code. They are derived, and never stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from annotator.bulk import as_set, as_text
from annotator.codebooks.book import Book, BookCode, current_book
from annotator.coding.models import Answer, Assignment, Purpose, Resolution, Round
from annotator.corpus.models import Segment
from annotator.studies.models import Study


class Status(TextChoices):
    ONE_CODER = "one_coder", _("One coder")
    AGREED = "agreed", _("Coders agree")
    RESOLVED = "resolved", _("Resolved")
    DISPUTED = "disputed", _("Coders disagree")
    NOT_CODED = "not_coded", _("Not yet coded")
    SKIPPED = "skipped", _("Skipped")
    NOT_APPLICABLE = "not_applicable", _("Not applicable")
    ADDED_LATER = "code_added_later", _("The code did not exist yet")
    WITHDRAWN = "meaning_changed", _("The code's meaning has changed")
    WITHHELD = "withheld", _("Hidden until you finish coding")


class Label(NamedTuple):
    value: int | None  # 1, 0, or None where `status` says why there is none
    status: Status
    share: float | None = None  # the value; for a disputed label, the mean of its answers


Row = tuple[Label, ...]  # a segment's labels, in the order of `Book.codes`


class Voice(NamedTuple):
    """An answer or a resolution, reduced to what decides labels."""

    member: int | None  # None: a resolution
    codes: frozenset[int]
    covers: frozenset[int]
    version: int
    skipped: bool = False
    ruled_on: frozenset[int] = frozenset()  # the codes for which a resolution has replaced this answer


def counted_answers(study: Study) -> QuerySet[Assignment]:
    """Assignments whose answer can become a label."""
    rounds = Round.objects.live(study).exclude(purpose=Purpose.PRACTICE)
    answered = Assignment.objects.filter(round__in=list(rounds.values_list("id", flat=True)), answer__isnull=False)
    return answered.exclude(answer__state=Answer.State.WITHDRAWN)


class Labels:
    """The labels of a study, or of some of its segments. Equal sets of answers are worked out once."""

    def __init__(
        self,
        study: Study,
        segments: Collection[int] | None = None,
        hidden: Collection[int] = (),
        book: Book | None = None,
    ) -> None:
        self.book = book or current_book(study)
        self._hidden = frozenset(hidden)
        versions = list(study.versions.all())
        self._known = {version.number: {code.id for code in Book(version).codes} for version in versions}
        self._voices = _voices(study, segments, {version.pk: version.number for version in versions})
        self._roles: dict[int, str] = {}
        if any(dimension.roles for dimension in self.book.dimensions):
            scope = Segment.objects.filter(study=study) if segments is None else Segment.objects.filter(pk__in=segments)
            self._roles = dict(scope.values_list("id", as_text("roles")))
        self._rows: dict[tuple[tuple[Voice, ...], str], Row] = {}

    @property
    def answered(self) -> Collection[int]:
        """The segments that have an answer or a resolution, retired ones among them."""
        return self._voices.keys()

    def __getitem__(self, segment: int) -> Row:
        if segment in self._hidden:
            return (Label(None, Status.WITHHELD),) * len(self.book.codes)
        key = (tuple(self._voices.get(segment, ())), self._roles.get(segment, "[]"))
        if key not in self._rows:
            asked = self.book.covered(as_set(key[1]))
            self._rows[key] = tuple(
                self._label(code, key[0]) if code.id in asked else Label(None, Status.NOT_APPLICABLE)
                for code in self.book.codes
            )
        return self._rows[key]

    def having(self, *statuses: Status) -> set[int]:
        return {segment for segment in self._voices if any(label.status in statuses for label in self[segment])}

    def _label(self, code: BookCode, voices: Iterable[Voice]) -> Label:
        values: dict[int | None, int] = {}  # a coder who answered twice counts once, with the later answer
        for voice in voices:
            value = code.value_in(voice.codes, voice.covers, voice.version)
            if value is not None and code.id not in voice.ruled_on:
                values[voice.member] = value
        if not values:
            return Label(None, self._why_blank(code, voices))
        share = sum(values.values()) / len(values)
        if 0 < share < 1:
            return Label(None, Status.DISPUTED, share)
        status = Status.RESOLVED if None in values else Status.AGREED if len(values) > 1 else Status.ONE_CODER
        return Label(int(share), status, share)

    def _why_blank(self, code: BookCode, voices: Iterable[Voice]) -> Status:
        coded = [voice for voice in voices if not voice.skipped]
        if any(code.id in voice.covers for voice in coded):
            return Status.WITHDRAWN
        if any(voice.skipped for voice in voices):
            return Status.SKIPPED
        if coded and not any(code.id in self._known[voice.version] for voice in coded):
            return Status.ADDED_LATER
        return Status.NOT_CODED


def _voices(study: Study, segments: Collection[int] | None, numbers: dict[int, int]) -> dict[int, list[Voice]]:
    answers, resolutions = counted_answers(study), Resolution.objects.filter(segment__study=study)
    if segments is not None:
        answers, resolutions = answers.filter(segment__in=segments), resolutions.filter(segment__in=segments)
    voices: dict[int, list[Voice]] = defaultdict(list)
    ruled_on: dict[int, frozenset[int]] = {}
    for ruling in resolutions.order_by("id"):
        covers = frozenset(ruling.covers)
        voices[ruling.segment_id].append(Voice(None, frozenset(ruling.codes), covers, numbers[ruling.version_id]))
        for answer in ruling.answer_ids:
            ruled_on[answer] = ruled_on.get(answer, covers) | covers
    distinct: dict[tuple[object, ...], Voice] = {}
    parts = ("member_id", as_text("answer__codes"), as_text("answer__covers"), "answer__version_id", "answer__state")
    for row in answers.order_by("answer_id").values_list("segment_id", "answer_id", *parts).iterator(5000):
        key = (*row[2:], ruled_on.get(row[1], frozenset()))
        if key not in distinct:
            member, codes, covered, version, state, ruled = key
            skipped = state == Answer.State.SKIPPED
            distinct[key] = Voice(member, as_set(codes), as_set(covered), numbers[version], skipped, ruled)
        voices[row[0]].append(distinct[key])
    return dict(voices)
