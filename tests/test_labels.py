"""Absent is not unknown: each reason for a missing label keeps its own name."""

import pytest

from annotator.codebooks import editing
from annotator.codebooks.models import Kind
from annotator.coding import resolving, rounds
from annotator.coding.labels import Labels
from annotator.coding.models import Purpose
from annotator.errors import Refusal
from tests import cast


@pytest.fixture
def codes(study):
    return cast.codes(study, "plan", "act")


@pytest.fixture
def segment(study):
    return cast.segments(study, 1, roles=["student"])[0]


def labels(segment):
    return [(label.value, label.status) for label in Labels(segment.study)[segment.pk]]


def coded(segment, answers, purpose=Purpose.CODING):
    round = cast.open_round(list(answers), [segment], purpose)
    saved = [cast.answer(round, coder, segment, *codes) for coder, codes in answers.items()]
    rounds.close(round)
    return [answer.pk for answer in saved]


def test_no_answer_a_skip_and_no_code_stay_apart(codes, segment, ann):
    round = cast.open_round([ann], [segment])
    assert labels(segment) == [(None, "not_coded")] * 2
    cast.answer(round, ann, segment, state="skipped")
    assert labels(segment) == [(None, "skipped")] * 2
    cast.answer(round, ann, segment)
    assert labels(segment) == [(0, "one_coder")] * 2
    cast.answer(round, ann, segment, state="withdrawn")
    assert labels(segment) == [(None, "not_coded")] * 2


def test_a_dispute_touches_only_its_code_and_keeps_the_mean(codes, segment, ann, bob):
    coded(segment, {ann: codes, bob: codes[:1]})
    assert labels(segment) == [(1, "agreed"), (None, "disputed")]
    assert Labels(segment.study)[segment.pk][1].share == 0.5


def test_a_ruling_settles_the_answers_it_saw_and_no_later_one(codes, segment, lead, ann, bob):
    seen = coded(segment, {ann: codes, bob: []})
    resolving.resolve(lead, segment, [codes[0].pk], "", seen)
    assert labels(segment) == [(1, "resolved"), (0, "resolved")]
    coded(segment, {ann: codes})
    assert labels(segment) == [(1, "resolved"), (None, "disputed")]
    with pytest.raises(Refusal, match="have changed"):
        resolving.resolve(lead, segment, [], "", seen)


def test_a_later_ruling_replaces_an_earlier_one(codes, segment, lead, ann, bob):
    seen = coded(segment, {ann: codes, bob: []})
    for code in codes:
        resolving.resolve(lead, segment, [code.pk], "", seen)
    assert labels(segment) == [(0, "resolved"), (1, "resolved")]


def test_a_ruling_says_nothing_of_a_code_that_nobody_was_asked_about(codes, segment, lead, ann, bob):
    seen = coded(segment, {ann: codes, bob: []})
    editing.add_code(codes[0].dimension, "check")
    resolving.resolve(lead, segment, [], "", seen)
    assert labels(segment)[2][0] is None


def test_practice_answers_never_become_labels(codes, segment, ann):
    coded(segment, {ann: codes}, Purpose.PRACTICE)
    assert labels(segment) == [(None, "not_coded")] * 2


def test_a_dimension_for_other_speakers_does_not_apply(study, codes, segment, ann):
    cast.codes(study, "praise", "prompt", kind=Kind.ONE, roles=["Teacher"])
    coded(segment, {ann: []})
    assert labels(segment)[1:] == [(0, "one_coder"), (None, "not_applicable"), (None, "not_applicable")]


def test_a_new_code_and_a_new_meaning_are_unknown_until_coded_again(codes, segment, ann):
    coded(segment, {ann: codes})
    editing.change_code(codes[0], name="planning")
    editing.change_code(codes[1], new_meaning=True)
    editing.add_code(codes[0].dimension, "check")
    assert labels(segment) == [(1, "one_coder"), (None, "meaning_changed"), (None, "code_added_later")]
    coded(segment, {ann: []})
    assert labels(segment) == [(0, "one_coder")] * 3


def test_a_merge_maps_earlier_answers_through_any_chain(study, segment, ann, bob):
    first, second, third = cast.codes(study, "a", "b", "c")
    coded(segment, {ann: [first], bob: [second]})
    editing.merge_code(first, second)
    assert labels(segment) == [(1, "agreed"), (0, "agreed")]
    editing.merge_code(second, third)
    assert labels(segment) == [(1, "agreed")]


def test_a_retired_code_comes_back_with_its_labels(codes, segment, ann):
    coded(segment, {ann: codes[:1]})
    editing.set_retired(codes[0], True)
    assert labels(segment) == [(0, "one_coder")]
    editing.set_retired(codes[0], False)
    assert labels(segment) == [(1, "one_coder"), (0, "one_coder")]


def test_the_browsers_code_filter_names_the_codes(study, lead, client_of):
    [code] = cast.codes(study, "plan")
    assert f'<option value="{code.pk}">plan</option>' in client_of(lead).get(f"/studies/{study.pk}/segments/").text
