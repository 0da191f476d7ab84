import random
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.coding.models import Answer, Assignment
from annotator.corpus import timeline
from annotator.corpus.models import Segment, Segmenting, Session
from annotator.errors import Refusal
from annotator.workflows import resegmenting
from annotator.workflows.resegmenting import NeedsConfirmation, Plan
from tests import cast
from tests.corpus import building

SAID = [(1, "A", "one"), (4, "A", "two"), (11, "B", "three"), (14, "E", "go on"), (17, "B", "four"), (31, "A", "five")]
DONE = [
    (0.5, "e0", {"action": "open"}),
    (10, "e1", {"action": "add", "context": "init", "extra": {"block": "green flag"}}),
    (12, "e2", {"action": "fill", "by_tutor": True}),
    (16, "e3", {"action": "run", "actor": "R"}),
    (22, "e4", {"action": "add", "context": "if", "extra": {"block": "if"}}),
    (25, "e5", {"action": "add", "context": "step", "extra": {"block": "step"}}),
]


@pytest.fixture
def session(study):
    return building.session(study, SAID, DONE, context_only=["E"])


def recut(study, accepted=0, **settings):
    return resegmenting.resegment(study, Plan(settings), accepted)


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, ["one / two", "three", "four", "five"]),
        ({"passive_actions": ["run"]}, ["one / two", "three / four", "five"]),
        ({"passive_actors": ["R"]}, ["one / two", "three / four", "five"]),
        ({"passive_actors": ["R"], "tutor_cuts": True}, ["one / two", "three", "four", "five"]),
        ({"rule": "turn"}, ["one / two", "three", "four", "five"]),
        ({"rule": "utterance"}, ["one", "two", "three", "four", "five"]),
        ({"rule": "task-context"}, ["one / two / three / four", "", "five"]),
        ({"rule": "task-context", "contexts": {"if": "step"}}, ["one / two / three / four", "five"]),
        ({"rule": "task-context", "contexts": {"if": ""}}, ["one / two / three / four", "five"]),
        ({"rule": "task-context", "context_column": "block"}, ["one / two / three / four", "", "five"]),
    ],
)
def test_the_rules_give_what_the_preview_promised(study, session, choices, expected):
    promised = resegmenting.preview(study, Plan(choices))
    assert building.texts(session) == ["one / two", "three", "four", "five"]
    assert recut(study, **choices) == promised
    assert building.texts(session) == expected


def test_a_silent_segment_shows_its_events(study, session):
    recut(study, rule="task-context")
    silent = building.live(session)[1]
    assert (silent.context, silent.start, silent.end) == ("if", 22, 22)
    assert (silent.event_before.source_id, silent.event_after.source_id) == ("e3", "e5")
    around = timeline.around(study, silent, 1, 2)
    assert [line.start for line in around.before + around.lines + around.after] == [17, 22, 25, 31]
    assert [line.current for line in around.lines] == [True]


def test_a_rule_that_fits_no_session_is_refused(study, session):
    with pytest.raises(Refusal, match="task context"):
        recut(study, rule="task-context", context_column="problem")
    assert Segmenting.of(study).rule == "between-events"


def test_later_imports_follow_the_rule_and_coded_sheets_keep_their_rows(study, session):
    recut(study, rule="turn")
    said = [(None, "A", "a"), (None, "A", "b")]
    assert building.texts(building.session(study, said, name="new")) == ["a / b"]
    sheet = building.session(study, said, name="sheet", by_row=True)
    assert building.texts(sheet) == ["a", "b"]
    resegmenting.resegment(study, Plan(cut_coded_sheets=True))
    assert building.texts(sheet) == ["a / b"]


def test_only_altered_segments_are_retired_and_their_answers_can_come_back(study, session, ann):
    [plan] = cast.codes(study, "plan")
    before = building.live(session)
    round = cast.open_round([ann], before)
    for segment in before[:2]:
        cast.answer(round, ann, segment, plan)
    with pytest.raises(NeedsConfirmation) as asked:
        recut(study, passive_actions=["run"])
    impact = asked.value.impact
    assert (impact.kept, impact.new, impact.retired, impact.coded, impact.waiting) == (2, 1, 2, 1, 1)
    assert building.live(session) == before

    recut(study, accepted=impact.work, passive_actions=["run"])
    after = building.live(session)
    assert (after[0], after[2]) == (before[0], before[3]) and after[1] not in before
    assert Answer.objects.count() == 2 and Assignment.objects.wanted().count() == 2
    assert recut(study, passive_actions=["run"]).retired == 0

    recut(study, passive_actions=[])
    assert building.live(session) == before and Assignment.objects.wanted().count() == 4


def test_no_sequence_of_cuts_changes_a_segment_or_repeats_an_id(study):
    chance, seen = random.Random(1), {}
    said = [(n * 3, chance.choice("AB"), f"u{n}") for n in range(40)]
    done = [(n * 7 + 1, f"e{n}", {"action": chance.choice("abc"), "context": chance.choice("xy")}) for n in range(17)]
    session = building.session(study, said, done)
    for rule in chance.choices(["between-events", "task-context", "turn", "utterance"], k=15):
        recut(study, rule=rule, passive_actions=chance.sample("abc", 1))
        assert " / ".join(filter(None, building.texts(session))) == " / ".join(text for _, _, text in said)
        for segment in Segment.objects.all():
            held = (segment.pk, segment.utterance_ids, segment.text)
            assert seen.setdefault(segment.source_id, held) == held


def test_the_command_asks_before_it_retires_coded_work(study, session, ann):
    [plan] = cast.codes(study, "plan")
    first = building.live(session)[0]
    cast.answer(cast.open_round([ann], [first]), ann, first, plan)
    with pytest.raises(CommandError, match=r"Coded segments: 1.*--yes"):
        call_command("segment", study.name, rule="utterance")
    with pytest.raises(CommandError, match="must be one of"):
        call_command("segment", study.name, rule="sentence")
    call_command("segment", study.name, rule="utterance", yes=True, stdout=(printed := StringIO()))
    assert printed.getvalue() == "Segments: 5. Unchanged: 3, new: 2, retired: 1.\n"


def test_each_justhink_utterance_is_in_one_segment_between_the_right_events(study, shared):
    checked = 0
    for team, transcript, log in building.justhink(shared):
        rows = sorted(transcript, key=lambda row: float(row["start"]))
        events = sorted(((float(row["time"]), row["event_no"]) for row in log), key=lambda event: event[0])
        session = building.session(
            study, [(float(r["start"]), r["interlocutor"], r["utterance"]) for r in rows], events, team
        )
        segments = Segment.objects.filter(session=session).select_related("event_before", "event_after")
        starts = dict(session.utterances.values_list("id", "start"))
        assert sorted(pk for segment in segments for pk in segment.utterance_ids) == sorted(starts)
        assert len({segment.event_before_id for segment in segments}) == len(segments)
        for segment in segments:
            found = [event and event.source_id for event in (segment.event_before, segment.event_after)]
            for pk in segment.utterance_ids:
                earlier = [None] + [name for time, name in events if time <= starts[pk]]
                later = [name for time, name in events if time > starts[pk]] + [None]
                assert found == [earlier[-1], later[0]]
                checked += 1
    assert checked == 5089
    assert set(Session.objects.values_list("alignment", flat=True)) == {"aligned"}
