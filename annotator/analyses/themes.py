"""What a review's tags amount to for one reader: each case's themes, each theme's count, and the spreadsheets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.analyses import errors, sheets, wording
from annotator.analyses.models import Case, Review, Tagging, Task, Theme
from annotator.analyses.options import LANGUAGE
from annotator.codebooks.book import current_book
from annotator.formats.spreadsheet import Cell
from annotator.studies.models import Member

EXAMPLES = 3
JOIN = "; "


class State(TextChoices):
    UNTAGGED = "untagged", gettext_lazy("Not tagged")
    DIFFERENT = "different", gettext_lazy("Taggers differ")
    ONE = "one_tagger", gettext_lazy("One tagger")
    AGREED = "agreed", gettext_lazy("Taggers agree")
    SETTLED = "settled", gettext_lazy("Settled together")


class Verdict(NamedTuple):
    state: State
    themes: list[Theme]  # none while taggers differ
    example: bool = False


class Count(NamedTuple):
    theme: Theme
    cases: list[Case]  # those marked as examples first, then the most confident errors
    by_code: list[tuple[str, int]]
    by_task: list[tuple[str, int]]


class Tally:
    """Until the taggers come together, it holds only the reader's own themes and tags, even for a lead."""

    def __init__(self, review: Review, reader: Member, cases: Iterable[Case]) -> None:
        self.review, self.reader, self.cases = review, reader, list(cases)
        own = {} if review.together else {"member": reader}
        self.themes = review.themes.filter(**own).select_related("member").in_bulk()
        self.history = list(Tagging.objects.filter(case__review=review, **own).select_related("member"))
        self.alone: dict[int, dict[int, Tagging]] = defaultdict(dict)  # by case, then by member
        self.joint: dict[int, Tagging] = {}
        for tagging in self.history:
            if tagging.joint and not tagging.late:
                self.joint[tagging.case_id] = tagging
            elif not tagging.late:
                self.alone[tagging.case_id][tagging.member_id] = tagging
        self.tasks = {task.pk: task for task in review.tasks.all()}
        self.labels = {code.name: code.label for code in current_book(review.study).codes}
        self.verdicts = {case.pk: self._verdict(case) for case in self.cases}

    def merged(self, tagging: Tagging) -> list[Theme]:
        return [self.themes[id] for id in sorted({self.themes[id].merged_into_id or id for id in tagging.themes})]

    def given(self, tagging: Tagging) -> str:
        return JOIN.join(self.themes[id].name for id in tagging.themes)

    def _verdict(self, case: Case) -> Verdict:
        if joint := self.joint.get(case.pk):
            return Verdict(State.SETTLED, self.merged(joint), joint.example)
        voices = list(self.alone[case.pk].values())
        if len({tuple(self.merged(tagging)) for tagging in voices}) != 1:
            return Verdict(State.DIFFERENT if voices else State.UNTAGGED, [])
        example = any(tagging.example for tagging in voices)
        return Verdict(State.AGREED if len(voices) > 1 else State.ONE, self.merged(voices[0]), example)

    def code_label(self, case: Case) -> str:
        """The name that the code had, if it has been renamed or retired since."""
        return self.labels.get(case.code, case.code)

    def task_name(self, task: Task) -> str:
        """A slice's name would tell others the value of an attribute that the study hides."""
        hidden = set(task.train) - {LANGUAGE, *self.review.study.shown_attributes}
        if hidden and not self.reader.is_lead:
            return _("Task %(number)s") % {"number": task.number}
        return wording.trial_name(task.trial)

    @property
    def decided(self) -> int:
        """How many cases the counts are out of."""
        return sum(verdict.state not in (State.UNTAGGED, State.DIFFERENT) for verdict in self.verdicts.values())

    def counts(self) -> list[Count]:
        cases: dict[Theme, list[Case]] = {theme: [] for theme in self.themes.values() if not theme.merged_into_id}
        for case in sorted(self.cases, key=lambda c: (not self.verdicts[c.pk].example, -abs(c.label - c.score))):
            for theme in self.verdicts[case.pk].themes:
                cases[theme].append(case)
        names = {id: self.task_name(task) for id, task in self.tasks.items()}
        counts = [
            Count(theme, own, _commonest(map(self.code_label, own)), _commonest(names[c.task_id] for c in own))
            for theme, own in cases.items()
        ]
        return sorted(counts, key=lambda count: (-len(count.cases), count.theme.pk))


def _commonest(names: Iterable[str]) -> list[tuple[str, int]]:
    return Counter(names).most_common()


def theme_sheet(tally: Tally) -> sheets.Sheet:
    counts, decided = tally.counts(), tally.decided
    shown = errors.with_screens(tally.review.study, [c.segment_id for count in counts for c in count.cases[:EXAMPLES]])
    rows: Iterator[list[Cell]] = (
        [
            *(count.theme.name, count.theme.description, len(count.cases), decided),
            *(JOIN.join(f"{name}: {n}" for name, n in pairs) for pairs in (count.by_code, count.by_task)),
            *(shown[case.segment_id][0].text for case in count.cases[:EXAMPLES] if case.segment_id in shown),
        ]
        for count in counts
    )
    examples = [f"example_{number + 1}" for number in range(EXAMPLES)]
    return ["theme", "description", "count", "out_of", "by_code", "by_task", *examples], rows


def case_sheet(tally: Tally) -> sheets.Sheet:
    """Each error with its final themes, and beside them what each tagger said alone."""
    shown = errors.with_screens(tally.review.study, [case.segment_id for case in tally.cases])
    members = list(dict.fromkeys(tagging.member for tagging in tally.history if not tagging.joint))

    def row(case: Case) -> list[Cell]:
        verdict, joint = tally.verdicts[case.pk], tally.joint.get(case.pk)
        final: list[Cell] = [
            JOIN.join(theme.name for theme in verdict.themes),
            verdict.state.value,
            int(verdict.example),
        ]
        said = (tally.alone[case.pk].get(member.pk) for member in members)
        return [
            case.number,
            *sheets.trial_cells(tally.tasks[case.task_id].trial),
            *errors.cells(shown.get(case.segment_id), case.code, case.label, case.score),
            *final,
            joint.note if joint else "",
            *(cell for each in said for cell in ((tally.given(each), each.note) if each else ("", ""))),
        ]

    own = [f"{part} ({member.name})" for member in members for part in ("themes", "note")]
    header = ["error", *sheets.TRIAL, *errors.COLUMNS, "themes", "state", "example", "note", *own]
    return header, map(row, tally.cases)


def history_sheet(tally: Tally) -> sheets.Sheet:
    """Every save, the replaced and the late ones too."""
    numbers = {case.pk: case.number for case in tally.cases}

    def row(each: Tagging) -> list[Cell]:
        said: Sequence[Cell] = (tally.given(each), each.note, int(each.example), int(each.late))
        return [numbers[each.case_id], each.member.name, int(each.joint), *said, each.created.isoformat()]

    return ["error", "member", "together", "themes", "note", "example", "late", "time"], map(row, tally.history)
