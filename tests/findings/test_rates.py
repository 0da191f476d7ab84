import csv
import io

import pytest
from django.urls import reverse

from annotator.codebooks import editing
from annotator.codebooks.book import current_book
from annotator.coding import imported, planning, rounds
from annotator.coding.models import Purpose
from annotator.detectors import training
from annotator.findings import tally, transitions
from annotator.findings.slices import Slices
from tests import cast
from tests.detectors import talk
from tests.findings.coding import coded_sample, overall, work_through


def true_rate(segments, code):
    return sum(code in talk.true_codes(segment, [code]) for segment in segments) / len(segments)


def downloaded(client, name, study, **query):
    response = client.get(reverse(name, args=[study.pk]), query | {"format": "csv"})
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_dispute_counts_with_its_mean_and_the_unknown_not_at_all(study, lead, ann, bob, codes):
    both, disputed, neither, skipped, _uncoded = segments = cast.segments(study, 5)
    round = cast.open_round([ann, bob], segments)
    for coder in (ann, bob):
        cast.answer(round, coder, both, codes[0])
        cast.answer(round, coder, disputed, *codes[: coder == ann])
        cast.answer(round, coder, neither)
        cast.answer(round, coder, skipped, state="skipped", skip_reason="inaudible")
    plan = overall(lead)[0]
    assert (plan.coded.value, plan.coded.n, plan.disputed, plan.segments) == (0.5, 3, 1, 5)


def test_a_code_is_rated_on_the_speakers_that_it_applies_to(study, lead, ann):
    (asks,) = cast.codes(study, "asks", roles=["teacher"])
    segments = [*cast.segments(study, 2, "A", roles=["teacher"]), *cast.segments(study, 6, "B", roles=["student"])]
    round = cast.open_round([ann], segments[:2], Purpose.CODING)
    cast.answer(round, ann, segments[0], asks)
    cast.answer(round, ann, segments[1])
    assert overall(lead)[0].sample == (0.5, None, None, 2, 2, "exact")


def test_only_the_random_sample_speaks_for_the_corpus_and_scores_narrow_it(study, lead, ann, codes):
    segments = talk.sessions(study, 8, 60)
    talk.import_labels(study, [each for each in segments if talk.true_codes(each, codes[:1])][::2], codes)
    assert overall(lead)[0].coded.value == 1 and overall(lead)[0].sample.reason == "no_sample"

    drawn = set(coded_sample(ann, codes, 80).draw.members)
    assert overall(lead)[0].corrected.reason == "no_detector"
    training.train(study)
    plan, truth = overall(lead)[0], true_rate(segments, codes[0])
    assert plan.sample.value == pytest.approx(true_rate([each for each in segments if each.pk in drawn], codes[0]))
    assert plan.corrected.low <= truth <= plan.corrected.high < plan.coded.value
    assert plan.corrected.high - plan.corrected.low < 0.8 * (plan.sample.high - plan.sample.low)


def test_sessions_added_later_are_unreached_and_then_a_stratum(study, lead, ann, codes, client_of):
    cast.segments(study, ["next will"] * 20, "early")
    coded_sample(ann, codes, 10)
    cast.segments(study, ["nothing"] * 80, "late")
    assert overall(lead)[0].sample[::4] == (1, 20)
    assert b"for 20 of 100 segments" in client_of(lead).get(reverse("findings", args=[study.pk])).content
    coded_sample(ann, codes, 10)
    assert overall(lead)[0].sample[::4] == (pytest.approx(0.2), 100)


def test_half_a_draw_in_session_order_is_no_sample_and_later_counts_for_itself(study, lead, ann, codes):
    cast.segments(study, ["next will"] * 20, "first")
    cast.segments(study, ["nothing"] * 60, "second")
    coded_sample(ann, codes, None, share=0.25)
    assert overall(lead)[0].sample.reason == "no_sample" and tally.count(lead).unfinished.tolist() == [1]
    coded_sample(ann, codes, 6)
    assert overall(lead)[0].sample[::4] == (pytest.approx(0.25), 80)


def test_a_code_added_later_has_no_sample_until_it_is_coded_again(study, lead, ann, codes):
    talk.sessions(study, 2, 20)
    coded_sample(ann, codes, 12)
    editing.add_code(codes[0].dimension, "new")
    again = planning.open_recoding(study, [ann], double_share=0)
    work_through(again, codes, 0.5)
    assert [each.sample.n for each in overall(lead)] == [12, 12, 0]


def test_without_a_sample_the_page_says_so_and_offers_the_lead_a_draw(study, lead, viewer, codes, client_of):
    sheet, address = (
        talk.import_labels(study, talk.sessions(study, 2, 20)[::2], codes),
        reverse("findings", args=[study.pk]),
    )
    for member in (lead, viewer):
        page = client_of(member).get(address).text
        assert "no coded random sample" in page and ("Draw a random sample" in page) == member.is_lead
    imported.declare_random(sheet)
    assert "20 randomly drawn segments stand for all 40" in client_of(lead).get(address).text


def test_rates_split_by_language_and_by_the_attributes_that_a_member_may_see(study, lead, viewer, codes, client_of):
    segments = cast.segments(study, ["next will", "no"], "A", "en", diagnosis="=yes")
    segments += cast.segments(study, ["next will"] * 3 + ["no"], "B", "de")
    talk.import_labels(study, segments, codes)
    for way, wanted in [("language", {"en": 0.5, "de": 0.75}), ("attribute:diagnosis", {"'=yes": 0.5, "": 0.75})]:
        rows = downloaded(client_of(lead), "findings", study, by=way)
        assert {row["value"]: float(row["coded_rate"]) for row in rows if row["code"] == "plan"} == wanted
    client = client_of(viewer)
    assert client.get(reverse("findings", args=[study.pk]), {"by": "attribute:diagnosis"}).status_code == 404
    for name in ("findings", "findings-transitions", "findings-report"):
        assert "diagnosis" not in client.get(reverse(name, args=[study.pk])).text


def test_a_coding_lead_learns_nothing_of_their_round(study, lead, ann, codes):
    talk.sessions(study, 4, 30)
    coded_sample(ann, codes, 50)
    training.train(study)
    before = [each.cells() for each in overall(lead)]
    round = planning.open_coding(study, [lead, ann], 40, double_share=0)
    work_through(round, codes)
    training.train(study)
    assert [each.cells() for each in overall(lead)] == before
    rounds.finish(round, lead)
    assert overall(lead)[0].sample.n == 90


def test_transitions_bridge_neither_a_gap_nor_a_sessions_edge(study, lead, ann, bob, codes, client_of):
    plan, error = "next will", "oops wrong"
    first, second = cast.segments(study, [plan, error, plan, "gap", error, plan], "A"), cast.segments(study, 2, "B")
    talk.import_labels(study, first[:3] + first[4:], codes)
    round = cast.open_round([ann, bob], second)
    for coder in (ann, bob):
        cast.answer(round, coder, second[0], *codes[: coder == ann])
        cast.answer(round, coder, second[1])
    counted = tally.count(lead)
    found = transitions.transitions(counted, current_book(study), Slices(lead, counted).groups)
    assert (found.used, found.left_out) == (4, 2)
    assert [[step[1:3] for step in steps] for _code, steps in found.steps] == [[(0, 1.5), (1, 1.5)], [(2, 2), (0, 2)]]
    assert found.steps[0][1][1].rate.value == pytest.approx(2 / 3)
    page = client_of(lead).get(reverse("findings-transitions", args=[study.pk])).text
    assert "2 of 6 pairs of neighbouring segments are left out" in page
    only = downloaded(client_of(lead), "findings-transitions", study, only="group=A")
    assert [row["share"] for row in only] == ["0.0", "1.0", "1.0", "0.0"]
