from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.corpus import rules
from annotator.corpus.clock import Clock, align

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
times = st.lists(st.integers(0, 60), max_size=25).map(sorted)
distinct = st.lists(st.integers(0, 500), min_size=4, max_size=4, unique=True).map(sorted)


def flat(ranges):
    return [index for group in ranges for index in group]


@seeded
@given(times, times)
def test_utterances_share_a_segment_unless_an_event_lies_between_their_starts(starts, cuts):
    groups = rules.between_events(starts, cuts)
    assert flat(groups) == list(range(len(starts)))
    openers = {group.start for group in groups}
    for index, (earlier, later) in enumerate(pairwise(starts), 1):
        assert (index in openers) == any(earlier < cut <= later for cut in cuts)


@seeded
@given(st.lists(st.sampled_from(["A", "B", ""]), max_size=20))
def test_a_turn_ends_where_the_speaker_changes_or_is_unknown(speakers):
    groups = rules.turn(speakers)
    assert flat(groups) == list(range(len(speakers)))
    for index, (earlier, later) in enumerate(pairwise(speakers), 1):
        assert (index in {group.start for group in groups}) == (earlier != later or not later)


@seeded
@given(times, st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["x", "y", ""])), min_size=1, max_size=20))
def test_task_contexts_divide_all_events_and_all_speech(starts, events):
    moments, contexts = zip(*sorted(events, key=lambda event: event[0]), strict=True)
    runs = rules.task_context(starts, moments, contexts)
    assert flat(said for said, _, _ in runs) == list(range(len(starts)))
    assert flat(run for _, run, _ in runs) == list(range(len(events)))
    assert all({contexts[index] for index in run} <= {context, ""} for _, run, context in runs)
    for (said, _, context), (said_next, run, context_next) in pairwise(runs):
        assert context != context_next == contexts[run.start]
        assert all(starts[i] < moments[run.start] for i in said)
        assert all(starts[i] >= moments[run.start] for i in said_next)


@seeded
@given(distinct, distinct, st.lists(st.integers(-50, 600)).map(sorted))
def test_a_clock_meets_its_anchors_and_keeps_the_order(log, recording, others):
    clock = Clock(zip(log, recording, strict=True))
    assert [clock.moment(time) for time in log] == recording
    moments = [clock.moment(time) for time in others]
    assert moments == sorted(moments)
    for limit in range(-60, 700, 37):
        assert [moment <= limit for moment in moments] == [time < clock.time(limit + 0.0005) for time in others]


@seeded
@given(st.integers(0, 2 * 10**12), st.integers(0, 10**7), st.integers(0, 10**7))
def test_the_logs_origin_does_not_move_an_event(origin, anchor, later):
    clock = Clock([(origin / 1000, anchor / 1000)])
    assert clock.moment((origin + later) / 1000) == (anchor + later) / 1000


@pytest.mark.parametrize(
    ("speech", "log", "kind", "anchors", "expected"),
    [
        ((0, 60), (5, 50), "relative", [], "aligned"),
        ((0, 60), None, "relative", [], "no-log"),
        (None, (5, 50), "relative", [], "untimed"),
        ((0, 60), (5, 50), "calendar", [], "unanchored"),
        ((0, 60), (900, 950), "relative", [], "no-overlap"),
        ((0, 60), (900, 950), "calendar", [(900, 5)], "aligned"),
        ((0, 60), (900, 950), "calendar", [(900, 500)], "no-overlap"),
        ((0, 60), (900, 960), "minutes", [(900, 5)], "no-seconds"),
    ],
)
def test_a_doubtful_log_is_reported_and_gets_no_clock(speech, log, kind, anchors, expected):
    alignment, clock = align(speech, log, kind, anchors)
    assert (alignment, bool(clock)) == (expected, expected == "aligned")
