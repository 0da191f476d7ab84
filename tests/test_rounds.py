from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.codebooks import editing
from annotator.codebooks.book import book_in_use
from annotator.coding import planning, resolving, rounds, sampling
from annotator.coding.answers import Draft, save_answer
from annotator.coding.labels import Labels
from annotator.coding.models import Answer, Assignment, Purpose
from annotator.errors import Refusal
from tests import cast


@pytest.fixture
def plan(study):
    return cast.codes(study, "plan")[0]


def given_to(round, coder):
    return list(round.assignments.wanted().filter(member=coder).order_by("position").values_list("segment", flat=True))


def code_all(round, coder):
    for segment in given_to(round, coder):
        cast.answer(round, coder, segment)
    rounds.finish(round, coder)
    round.refresh_from_db()


def test_assignments_respect_languages(study, plan, ann, bob):
    english, german = cast.segments(study, 10), cast.segments(study, 10, "S2", "de")
    cy = cast.member(study, "cy", languages=["en"])
    round = planning.open_reliability(study, [ann, bob, cy], 20)
    assert set(given_to(round, cy)) == {segment.pk for segment in english}
    assert set(given_to(round, ann)) == {segment.pk for segment in english + german}


def test_a_language_with_one_reader_is_in_no_reliability_sample(study, plan, ann):
    cast.segments(study, 10, language="de")
    with pytest.raises(Refusal, match="at least two"):
        planning.open_reliability(study, [ann, cast.member(study, "cy", languages=["en"])], 5)


def test_no_coders_means_no_round(study, plan):
    cast.segments(study, 5)
    with pytest.raises(Refusal):
        planning.open_coding(study, [], None)


def test_a_coding_round_splits_evenly_in_session_order_with_a_doubled_share(study, plan, ann, bob):
    cast.segments(study, 60), cast.segments(study, 40, "S2", "de")
    cy = cast.member(study, "cy", languages=["en"])
    round = planning.open_coding(study, [ann, bob, cy], None, double_share=0.2, seed=1)
    queues = [given_to(round, coder) for coder in (ann, bob, cy)]
    assert Counter(Counter(segment for queue in queues for segment in queue).values()) == {1: 80, 2: 20}
    assert all(queue == sorted(queue) and 33 <= len(queue) <= 46 for queue in queues)


def test_reliability_samples_are_fresh_and_leave_out_examples_and_practice(study, plan, ann, bob):
    segments = cast.segments(study, 31)
    resolving.use_as_example(segments[0], plan, counter=False)
    editing.remove_example(plan.examples.get())
    rounds.close(cast.open_round([ann], segments[1:11], Purpose.PRACTICE))
    first, second = (set(given_to(planning.open_reliability(study, [ann, bob], 15), ann)) for _ in range(2))
    assert (len(first), len(second)) == (15, 5)
    assert first | second == {segment.pk for segment in segments[11:]}


def test_what_an_active_round_coded_counts_as_drawn_and_is_not_assigned_again(study, plan, ann):
    hard = cast.segments(study, 40)[:20]
    code_all(cast.open_round([ann], hard, Purpose.ACTIVE), ann)
    round = planning.open_coding(study, [ann], 10, seed=3)
    assigned, hard = set(given_to(round, ann)), {segment.pk for segment in hard}
    assert (len(assigned), len(round.draw.frame), assigned & hard) == (10, 40, set())
    assert set(round.draw.members) - assigned <= hard
    assert len(round.draw.members) > 10


def test_sessions_added_later_have_their_own_inclusion_probability(study, plan, ann):
    early = {segment.pk for segment in cast.segments(study, 100)}
    code_all(planning.open_coding(study, [ann], 20, seed=1), ann)
    cast.segments(study, 20, "S2")
    code_all(planning.open_coding(study, [ann], 50, seed=2), ann)
    found = {(segment in early, round(p, 9)) for segment, p in sampling.random_sample(study).items()}
    assert found == {(True, 0.6), (False, 0.5)}  # 1 - 0.8 × 0.5, and 50 of the 80 + 20 that were left


def test_what_a_round_never_reached_can_be_drawn_again(study, plan, ann):
    cast.segments(study, 10)
    first = planning.open_coding(study, [ann], None)
    cast.answer(first, ann, given_to(first, ann)[0])
    rounds.close(first)
    assert given_to(planning.open_coding(study, [ann], None), ann) == given_to(first, ann)[1:]


def test_one_coder_finishing_leaves_the_other_every_segment_and_the_last_closes_the_round(study, plan, ann, bob):
    round = cast.open_round([ann, bob], cast.segments(study, 4))
    with pytest.raises(Refusal, match="no answer yet"):
        rounds.finish(round, ann)
    code_all(round, ann)
    assert round.is_open
    assert round.assignments.filter(member=bob, locked=False, answer=None).count() == 4
    code_all(round, bob)
    assert not round.is_open


def test_reassigning_moves_the_rest_and_keeps_an_answer_that_was_on_its_way(study, plan, ann, bob):
    segments = cast.segments(study, 4)
    round = cast.open_round([ann], segments, Purpose.CODING)
    cast.answer(round, ann, segments[0])
    assert rounds.reassign(round, ann, bob) == 3
    assert given_to(round, bob) == [segment.pk for segment in segments[1:]]
    assert cast.answer(round, ann, segments[1], plan).conflict == "late"
    assert Labels(study)[segments[1].pk][0].status == "not_coded"


def test_work_never_moves_to_who_has_it_already_or_may_have_seen_answers(study, plan, lead, ann, bob):
    round = cast.open_round([ann, bob], cast.segments(study, 4))
    with pytest.raises(Refusal, match="None of the remaining"):
        rounds.reassign(round, ann, bob)
    with pytest.raises(Refusal, match="blind"):
        rounds.reassign(round, ann, lead)


def test_recoding_takes_just_the_segments_whose_labels_were_withdrawn(study, plan, ann):
    segments = cast.segments(study, 6)
    code_all(cast.open_round([ann], segments[:2], Purpose.CODING), ann)
    editing.change_code(plan, new_meaning=True)
    code_all(cast.open_round([ann], segments[2:4], Purpose.CODING), ann)
    assert given_to(planning.open_recoding(study, [ann]), ann) == [segment.pk for segment in segments[:2]]


@pytest.mark.django_db(transaction=True)
def test_twenty_coders_at_once_give_each_segment_the_planned_two_answers(study, plan):
    cast.segments(study, 60)
    coders = [cast.member(study, f"coder{n}") for n in range(20)]
    round, book = planning.open_coding(study, coders, None, double_share=1), book_in_use(study)

    def work(coder):
        try:
            for assignment in Assignment.objects.filter(round=round, member=coder):
                save_answer(assignment, book, Draft())
            rounds.finish(round, coder)
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(work, coders))
    answered = set(Answer.objects.values_list("assignment__segment", "assignment__member"))
    assert Answer.objects.count() == 120
    assert set(Counter(segment for segment, _ in answered).values()) == {2}
    round.refresh_from_db()
    assert not round.is_open
