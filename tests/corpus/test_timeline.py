import pytest

from annotator.corpus import timeline
from annotator.corpus.models import Event, Segment
from tests.corpus import building

SAID = [(1, "A", "one"), (5, "A", "two"), (6, "E", "go on"), (8, "A", "three"), (12, "A", "four"), (21, "A", "five")]
DONE = [
    (1005, "a", {"action": "type", "outcome": "incorrect", "feedback": "SECRET", "problem": "p1"}),
    (1007, "b", {"action": "fill", "by_tutor": True, "problem": "p1", "extra": {"grade": "SECRET", "step": "s"}}),
    (1010, "c", {"action": "ask", "outcome": "hint", "feedback": "Cancel the units", "problem": "p1"}),
    (1020, "d", {"action": "next", "outcome": "correct", "problem": "p2"}),
]


@pytest.fixture
def session(study):
    fields = {"log_clock": "calendar", "attributes": {"diagnosis": "SECRET", "platform": "x"}}
    return building.session(study, SAID, DONE, anchors=[("a", 5)], context_only=["E"], **fields)


def names(lines):
    return [line.text if line.kind == "speech" else line.action for line in lines]


def test_a_segment_stands_between_its_neighbours(study, session):
    around = timeline.around(study, building.live(session)[1], before=2, after=2)
    assert names(around.before) == ["one", "type"]
    assert names(around.lines) == ["two", "go on", "fill", "three"]
    assert [line.current for line in around.lines] == [True, False, False, True]
    assert names(around.after) == ["ask", "four"]
    assert (around.more_before, around.more_after) == (False, True)


def test_every_window_is_a_slice_of_the_whole(study, session):
    whole = names(timeline.whole(study, session))
    for segment in building.live(session):
        for size in (0, 1, 3, 20):
            around = timeline.around(study, segment, size, size)
            first = whole.index(names(around.lines)[0])
            expected = whole[max(first - size, 0) : first + len(around.lines) + size]
            assert names(around.before + around.lines + around.after) == expected


def test_hints_belong_to_the_current_problem(study, session):
    found = [timeline.around(study, segment) for segment in building.live(session)]
    assert [(one.problem, one.hints) for one in found] == [
        ("p1", []),
        ("p1", []),
        ("p1", ["Cancel the units"]),
        ("p2", []),
    ]


def test_what_the_study_hides_is_in_no_value(study, session):
    study.hide_outcomes, study.shown_attributes = True, ["platform", "step"]
    around = timeline.around(study, building.live(session)[1])
    for value in (around, timeline.whole(study, session)):
        assert "SECRET" not in repr(value) and "correct" not in repr(value)
        assert "Cancel the units" in repr(value) and "'step': 's'" in repr(value)
    assert around.attributes == {"platform": "x"}


def test_an_unaligned_log_is_not_shown(study):
    session = building.session(study, SAID, DONE, log_clock="calendar")
    assert Event.objects.count() == 4
    assert names(timeline.whole(study, session)) == [text for _, _, text in SAID]


def test_queries_do_not_grow_with_the_session(study, django_assert_max_num_queries):
    building.session(study, [(n, "A", "x") for n in range(500)], [(n + 0.5, str(n)) for n in range(0, 500, 3)])
    segment = Segment.objects.select_related("session").in_order()[80]
    with django_assert_max_num_queries(9):
        timeline.around(study, segment, 50, 50)
