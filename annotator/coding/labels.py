"""Labels: what the answers and resolutions amount to, code by code. They are derived, and never stored."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple

from django.db.models import Q, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from annotator.bulk import among, as_set, as_text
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
Heard = tuple[int, ...]  # a segment's voices, by their places among the study's distinct ones
Case = tuple[Heard, str] | None  # all that decides a row: the voices and the speakers' roles. None: it is hidden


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
        self._voices, self._heard = _voices(study, segments, {version.pk: version.number for version in versions})
        self._roles: dict[int, str] = {}
        if any(dimension.roles for dimension in self.book.dimensions):
            scope = Segment.objects.filter(Q(study=study) if segments is None else Q(pk__in=among(segments)))
            self._roles = dict(scope.values_list("id", as_text("roles")))
        self._rows: dict[Case, Row] = {}

    @property
    def answered(self) -> Collection[int]:
        """The segments that have an answer or a resolution, retired ones among them."""
        return self._heard.keys()

    def __getitem__(self, segment: int) -> Row:
        return self._row(self._case(segment))

    def where(self, test: Callable[[Row], bool], segments: Iterable[int]) -> set[int]:
        passes = cache(lambda case: test(self._row(case)))
        return {segment for segment in segments if passes(self._case(segment))}

    def having(self, *statuses: Status) -> set[int]:
        return self.where(lambda row: any(label.status in statuses for label in row), self._heard)

    def _case(self, segment: int) -> Case:
        return None if segment in self._hidden else (self._heard.get(segment, ()), self._roles.get(segment, "[]"))

    def _row(self, case: Case) -> Row:
        if case is None:
            return (Label(None, Status.WITHHELD),) * len(self.book.codes)
        if case not in self._rows:
            voices, asked = [self._voices[place] for place in case[0]], self.book.covered(as_set(case[1]))
            self._rows[case] = tuple(
                self._label(code, voices) if code.id in asked else Label(None, Status.NOT_APPLICABLE)
                for code in self.book.codes
            )
        return self._rows[case]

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


def answered(study: Study) -> set[int]:
    """As `Labels.answered`, without working out any label."""
    ruled = Resolution.objects.filter(segment__study=study).values_list("segment_id", flat=True)
    return {*counted_answers(study).values_list("segment_id", flat=True), *ruled}


def _voices(
    study: Study, segments: Collection[int] | None, numbers: dict[int, int]
) -> tuple[list[Voice], dict[int, Heard]]:
    answers, resolutions = counted_answers(study), Resolution.objects.filter(segment__study=study)
    if segments is not None:
        chosen = among(segments)
        answers, resolutions = answers.filter(segment__in=chosen), resolutions.filter(segment__in=chosen)
    voices: list[Voice] = []
    heard: dict[int, Heard] = {}

    @cache
    def place(member: int | None, codes: str, covers: str, version: int, state: str, ruled: frozenset[int]) -> Heard:
        skipped = state == Answer.State.SKIPPED
        voices.append(Voice(member, as_set(codes), as_set(covers), numbers[version], skipped, ruled))
        return (len(voices) - 1,)

    ruled_on: dict[int, frozenset[int]] = {}
    nothing = frozenset[int]()
    rulings = resolutions.order_by("id").values_list(
        "segment", as_text("codes"), as_text("covers"), "version", "answer_ids"
    )
    for segment, codes, covers, version, seen in rulings:
        heard[segment] = heard.get(segment, ()) + place(None, codes, covers, version, Answer.State.CODED, nothing)
        for answer in seen:
            ruled_on[answer] = ruled_on.get(answer, nothing) | as_set(covers)
    if heard:
        _extend_to_repeats(ruled_on, answers.filter(segment__in=among(heard), round__purpose=Purpose.IMPORTED))
    parts = ("member_id", as_text("answer__codes"), as_text("answer__covers"), "answer__version_id", "answer__state")
    for row in answers.order_by("answer_id").values_list("segment_id", "answer_id", *parts).iterator(5000):
        heard[row[0]] = heard.get(row[0], ()) + place(*row[2:], ruled_on.get(row[1], nothing))
    return voices, heard


def _extend_to_repeats(ruled_on: dict[int, frozenset[int]], imported: QuerySet[Assignment]) -> None:
    """A sheet that is imported again brings its unchanged rows as new answers. The lead has ruled on those."""
    ruled: dict[tuple[object, ...], frozenset[int]] = {}
    said = ("segment_id", "member_id", as_text("answer__codes"), as_text("answer__covers"))
    for row in imported.order_by("answer_id").values_list("answer_id", *said):
        codes = ruled.get(row[1:], frozenset()) | ruled_on.get(row[0], frozenset())
        ruled_on[row[0]] = ruled[row[1:]] = codes
