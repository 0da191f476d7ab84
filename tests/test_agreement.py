import csv
import io
import json
from xml.etree import ElementTree

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.codebooks import editing
from annotator.codebooks.models import Kind
from annotator.coding import resolving, rounds
from annotator.coding.models import Purpose
from annotator.reliability.figures import figures_of
from annotator.studies import team
from tests import cast


@pytest.fixture
def codes(study):
    return cast.codes(study, "plan", "unused")


@pytest.fixture
def double_coded(study, codes, ann, bob):
    def make(both, only_a, only_b, neither, purpose=Purpose.RELIABILITY, session="S1", **about):
        marks = [(1, 1)] * both + [(1, 0)] * only_a + [(0, 1)] * only_b + [(0, 0)] * neither
        segments = cast.segments(study, len(marks), session, **about)
        round = cast.open_round([ann, bob], segments, purpose)
        for segment, pair in zip(segments, marks, strict=True):
            for coder, mark in zip((ann, bob), pair, strict=True):
                cast.answer(round, coder, segment, *codes[:mark])
        rounds.close(round)
        return round

    return make


@pytest.fixture
def get(lead, client_of):
    return lambda name, *ids, **query: client_of(lead).get(reverse(name, args=[lead.study_id, *ids]), query)


def command_lines(study):
    out = io.StringIO()
    call_command("agreement", study.name, "--json", stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def downloaded(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_rare_code_shows_low_kappa_beside_high_agreement_and_says_why(double_coded, get):
    double_coded(1, 4, 4, 91)
    page = get("agreement").text
    for expected in ("<b>0.16</b>", "92%", "positive 0.20", "1 · 4 · 4 · 91", "When a code is rare", "plan misses"):
        assert expected in page


def test_a_code_that_nobody_used_is_undefined_everywhere_and_meets_nothing(study, double_coded, get):
    double_coded(30, 0, 0, 30)
    page = get("agreement").text
    assert "undefined: neither coder used it" in page
    assert "unused needs more cases" in page
    assert [(line["kappa"], line["verdict"]) for line in command_lines(study)] == [(1, "met"), (None, "too_few")]
    assert [row["kappa"] for row in downloaded(get("agreement-download", format="csv"))] == ["1.0", ""]


def test_each_pair_uses_its_shared_segments_and_a_skip_is_no_category(study, codes, ann, bob):
    cy, segments = cast.member(study, "cy"), cast.segments(study, 6)
    round = cast.open_round([ann, bob, cy], segments)
    for coder, answered in ((ann, segments), (bob, segments[1:]), (cy, segments[:3])):
        for segment in answered:
            cast.answer(round, coder, segment, *codes[: segment.position % 2])
    cast.answer(round, bob, segments[5], state="skipped")
    rounds.close(round)
    lines = [line for line in command_lines(study) if line["code"] == "plan"]
    assert [(line["coder_a"], line["coder_b"], line["n"], line["left_out"], line["kappa"]) for line in lines] == [
        ("ann", "bob", 4, 2, 1),
        ("ann", "cy", 3, 3, 1),
        ("bob", "cy", 2, 4, 1),
    ]


def test_codes_ticked_in_another_order_are_the_same_answer(study, codes, ann, bob):
    [segment] = cast.segments(study, 1)
    round = cast.open_round([ann, bob], [segment])
    cast.answer(round, ann, segment, *codes), cast.answer(round, bob, segment, *reversed(codes))
    assert [code["disputed"] for code in figures_of([round])["codes"]] == [[], []]


def test_nothing_that_happens_after_the_close_moves_a_figure(study, codes, double_coded, lead, ann, bob):
    round = double_coded(6, 2, 1, 11)
    before = command_lines(study)
    for assignment in round.assignments.filter(member=ann):
        seen = [answer.pk for answer in resolving.ruling_basis(assignment.segment)]
        resolving.resolve(lead, assignment.segment, [], "", seen)
        cast.answer(round, ann, assignment.segment, codes[1])
    editing.change_code(codes[0], name="planning", new_meaning=True)
    editing.merge_code(codes[1], codes[0])
    team.change_member(bob, "bob", bob.role, [], active=False)
    assert command_lines(study) == before
    assert before[0]["kappa"] == pytest.approx((17 / 20 - 0.53) / (1 - 0.53))
    assert figures_of([round], attribute=("none", "None"))["codes"][0]["weakest"]["kappa"] == before[0]["kappa"]


def test_a_language_that_nobody_coded_twice_is_named(study, double_coded, get):
    double_coded(5, 0, 0, 5)
    cast.segments(study, 3, "S2", "de")
    assert "Nobody has coded German twice" in get("agreement").text
    assert "Nothing to compare here" in get("agreement", language="de").text


def test_only_reliability_rounds_pool_and_active_rounds_stand_apart(double_coded, get):
    double_coded(5, 1, 0, 4, platform="A")
    double_coded(1, 5, 5, 1, Purpose.ACTIVE, "S2")
    double_coded(3, 0, 1, 6, session="S3", platform="B")
    assert get("agreement").context["round"].number == 3
    assert get("agreement", pooled="on").context["rows"][0]["pair"]["table"] == [[10, 1], [1, 8]]
    assert get("agreement", pooled="on", attribute="platform=A").context["figures"]["n"] == 10
    active = get("agreement", round=2, pooled="on")
    assert active.context["figures"]["n"] == 12
    assert "Do not report it" in active.text
    assert "Not met" not in active.text
    assert [row["round"].number for row in active.context["attempts"]["rows"]] == [1, 3]


def test_an_ordered_scale_has_overall_and_weighted_kappa_and_a_matrix(study, ann, bob, get):
    from sklearn.metrics import cohen_kappa_score

    scale, first, second = cast.codes(study, "low", "mid", "high", kind=Kind.ORDERED), "0001112222", "0110122220"
    segments = cast.segments(study, 10)
    round = cast.open_round([ann, bob], segments)
    for coder, steps in ((ann, first), (bob, second)):
        for segment, step in zip(segments, steps, strict=True):
            cast.answer(round, coder, segment, scale[int(step)])
    [pair] = figures_of([round])["dimensions"][0]["pairs"]
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(list(first), list(second)))
    for weights, found in pair["weighted"].items():
        assert found["kappa"] == pytest.approx(cohen_kappa_score(list(first), list(second), weights=weights))
    assert "In 3 of the 4 disagreements on low, another coder chose mid instead." in get("agreement").text
    assert [cells for _, cells in get("agreement-confusion", scale[0].dimension_id).context["rows"]] == [
        [1, 2, 0],
        [1, 1, 1],
        [1, 0, 3],
    ]


def test_drift_follows_the_order_of_answering_and_saves_as_svg(codes, double_coded, get):
    editing.change_code(codes[0], wording={"en": {"label": "<plan> & co"}})
    round = double_coded(20, 15, 15, 0, Purpose.CODING)
    first, second = (stretch["alphas"][0] for stretch in figures_of([round])["drift"])
    assert first == pytest.approx(1 - 49 * 10 / (2 * 45 * 5))
    assert second == pytest.approx(1 - 49 * 50 / (2 * 25 * 25))
    for chart in ("drift", "kappa"):
        svg = ElementTree.fromstring(get("agreement-download", format="svg", chart=chart).content)
        assert "<plan> & co" in svg.itertext()


def test_the_discussion_goes_through_disagreements_and_flags(study, codes, lead, ann, bob, client_of, get):
    segments = cast.segments(study, 4)
    round = cast.open_round([ann, bob], segments)
    for segment in segments:
        cast.answer(round, ann, segment, *codes[: segment == segments[1]], note=f"note {segment.position}")
        cast.answer(round, bob, segment, flagged=segment == segments[3])
    address = reverse("discussion", args=[study.pk, 1])
    assert client_of(bob).get(address).status_code == 409
    rounds.close(round)
    assert "note 1" in client_of(bob).get(address).text
    assert "Your ruling" not in client_of(bob).get(address).text
    for segment in (segments[1], segments[3]):
        page = get("discussion", 1).context
        assert page["segment"] == segment
        ruling = {f"codes-{codes[0].dimension_id}": codes[0].pk, "version": page["book"].number, "example": codes[0].pk}
        ruling |= {"seen": [answer.pk for answer in page["basis"]], "reason": "It looks ahead."}
        client_of(lead).post(reverse("resolve", args=[study.pk, segment.pk]), ruling)
    assert "Everything is resolved" in get("discussion", 1).text
    assert [example.segment for example in codes[0].examples.all()] == [segments[1], segments[3]]


def test_the_public_ratings_give_scikit_learns_kappas(shared, installation):
    codes = "abusive,explicit,implicit,at_system,ableist"
    installation.run("import", "c", shared / "data/convabuse-ratings.csv", "--codes", codes)
    lines = [json.loads(line) for line in installation.run("agreement", "c", "--json").stdout.splitlines()]
    pair = [line for line in lines if {line["coder_a"], line["coder_b"]} == {"rater1", "rater2"}]
    assert len(lines) == 5 * 28
    assert {line["n"] for line in pair} == {278}
    assert [line["kappa"] and round(line["kappa"], 4) for line in pair] == [0.8464, 0.7994, -0.0060, 0.8248, None]
