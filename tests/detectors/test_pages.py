import csv
import io

import pytest
from django.urls import reverse

from annotator.coding import rounds
from annotator.coding.models import Purpose, Round
from annotator.detectors import active, advice, runs, scores, vectors
from annotator.detectors.doubts import doubts
from annotator.detectors.models import Loan
from annotator.detectors.training import train
from annotator.jobs import queueing, running
from annotator.jobs.models import Job
from annotator.studies import team
from annotator.studies.models import Role
from modeling import encoder
from tests import cast
from tests.detectors import talk


@pytest.fixture
def page(client_of, lead):
    def get(name, *arguments, member=lead, **query):
        return client_of(member).get(reverse(name, args=[member.study_id, *arguments]), query)

    return get


@pytest.fixture
def post(client_of, lead):
    return lambda name, *arguments, **data: client_of(lead).post(reverse(name, args=[lead.study_id, *arguments]), data)


def test_without_a_worker_the_page_says_so_and_the_job_runs_when_one_appears(study, half_coded, page):
    queueing.request_retraining(study.pk)
    assert "No worker is running" in page("detectors").text
    cast.run_jobs()
    assert "learnt from 90 of 180 segments" in page("detectors").text


def test_a_code_without_a_case_is_named_and_the_others_train(study, codes, segments, page):
    codes += cast.codes(study, "never")
    talk.import_labels(study, segments, codes)
    train(study)
    cast.run_jobs()
    assert [score is None for score in scores.Scores(study)[segments[0].pk]] == [False, False, True]
    assert "Needs a first case" in page("detectors").text
    assert "No segment has been given this code yet" in page("detector", codes[2].pk).text
    assert page("detector", codes[0].pk).text.count("<polyline") == 3


def test_a_language_without_labels_is_scored_and_named_as_untested(study, codes, segments, page):
    talk.import_labels(study, segments, codes)
    train(study)
    assert page("detector", codes[0].pk).context["standing"].advice.key == "ready"
    german = talk.sessions(study, 1, language="de", prefix="D")
    train(study)
    assert None not in scores.Scores(study)[german[0].pk]
    assert "hardly been tested in: German" in page("detector", codes[0].pk).text


def test_one_click_opens_one_round_with_a_random_share(study, ann, bob, half_coded, post):
    train(study)
    planned = {choice.segment.id for choice in active.plan_round(study, [ann, bob], 50).choices}
    assert post("active-round", after=1).status_code == 302
    assert "Another round has been opened" in post("active-round", after=1).text
    round = Round.objects.get(purpose=Purpose.ACTIVE)
    reasons = dict(round.assignments.values_list("segment", "reason"))
    assert set(reasons) == planned <= {segment.pk for segment in half_coded[1::2]}
    at_random = {segment for segment, reason in reasons.items() if reason == "random"}
    assert (len(reasons), len(at_random), len(round.draw.frame)) == (50, 10, 180)
    assert at_random < set(round.draw.members)
    queue = list(round.assignments.filter(member=ann).order_by("position").values_list("reason", flat=True))
    assert queue != sorted(queue, key=lambda reason: reason == "random")


def test_no_coders_never_means_all_and_languages_are_respected(study, codes, segments, post):
    german = talk.sessions(study, 1, language="de", prefix="D")
    dora = cast.member(study, "dora", languages=["de"])
    train(study)
    assert "Choose at least one coder" in post("active-round", chosen=1, size=50).text
    post("active-round", chosen=1, size=50, coders=[dora.pk])
    assert set(Round.objects.get().assignments.values_list("segment", flat=True)) == {s.pk for s in german}


def test_likely_cases_are_cases(study, ann, codes, half_coded, page):
    train(study)
    rows = page("active-round", code=codes[1].pk, size=8).context["rows"]
    assert [("oops wrong" in segment.text) for choice, segment in rows if choice.reason == "likely"] == [True] * 6


def test_a_slip_is_doubted(study, codes, segments, page):
    slip = next(segment for segment in segments if "next will" in segment.text)
    talk.import_labels(study, segments, codes, choose=lambda s, c: [] if s == slip else talk.true_codes(s, c))
    train(study)
    assert [(doubt.segment, doubt.label.value) for doubt in doubts(study, codes[0].pk)] == [(slip.pk, 0)]
    assert slip.text in page("detector-doubts").text


def test_a_lead_who_codes_sees_no_score_reason_or_later_figure(study, lead, ann, half_coded, page):
    before = train(study)
    assert "rows" not in page("active-round", chosen=1, size=9, coders=[lead.pk]).context
    round = cast.open_round([lead, ann], half_coded[1:2])
    cast.answer(round, ann, half_coded[1])
    after = train(study)
    assert page("detectors").context["run"] == before != after
    assert scores.Scores(study, lead)[half_coded[3].pk] == [None, None]
    assert "rows" not in page("active-round").context
    assert page("detector-doubts").status_code == page("detector-loans").status_code == 409
    cast.answer(round, lead, half_coded[1])
    rounds.finish(round, lead)
    assert runs.latest_run(lead) == after


def test_viewers_see_figures_only_and_coders_nothing(study, ann, half_coded, page):
    train(study)
    viewer = cast.member(study, "vera", Role.VIEWER)
    assert [page(name, member=viewer).status_code for name in ("detectors", "detector-doubts")] == [200, 403]
    assert page("detectors", member=ann).status_code == 403


def test_an_encoder_that_cannot_be_loaded_is_explained_and_the_scores_stay(study, half_coded, page, post, monkeypatch):
    run = train(study)
    assert "neither a model" in post("detectors-encoder", encoder="/no/such folder").text
    assert vectors.encoder_name(study) == encoder.DEFAULT_ENCODER
    post("detectors-encoder", encoder="lab/missing")
    monkeypatch.setattr(encoder, "load_encoder", lambda *_: open("/no/such/model"))  # noqa: PTH123, SIM115
    running.run(Job.objects.filter(task=queueing.RETRAIN).last().pk)
    response = page("detectors")
    assert "“lab/missing” could not be loaded" in response.text
    assert response.context["run"] == run


def test_a_trained_detector_scores_another_study(study, lead, codes, half_coded, page, post):
    lender, foreign = team.create_study("Earlier", lead.user), team.create_study("Foreign", cast.user("other"))
    for each in (lender, foreign):
        talk.import_labels(each, talk.sessions(each, prefix=each.name), cast.codes(each, "error", "plan"))
        train(each)
    assert post("detector-loans", lender=foreign.pk).context["form"].errors
    post("detector-loans", lender=lender.pk)
    cast.run_jobs()
    loan = Loan.objects.get()
    assert [(figures["n"], figures["auc"]["value"] > 0.97) for figures in loan.figures] == [(90, True)] * 2
    assert "Earlier" in page("detector-loans").text
    rows = list(csv.DictReader(io.StringIO(page("detector-loan-scores", loan.pk).getvalue().decode("utf-8-sig"))))
    assert sum((float(row["plan_score"]) > 0.5) == ("next will" in row["text"]) for row in rows) > 170


@pytest.mark.parametrize(
    ("kappa", "cases", "gain", "coders", "key"),
    [
        ((0.8, 0.72), 40, 0, None, "ready"),
        ((0.8, 0.72), 9, 0, None, "few"),
        ((0.75, 0.6), 40, 0, None, "close"),
        ((0.5, 0.4), 40, 0.1, 0.55, "codebook"),
        ((0.5, 0.4), 40, 0.1, 0.8, "rising"),
        ((0.5, 0.4), 40, 0.01, 0.8, "plateau"),
    ],
)
def test_advice(kappa, cases, gain, coders, key):
    figures = {"present": 50, "absent": 450, "reason": None, "n": 400, "cases": cases, "untested_languages": []}
    figures["kappa"] = {"value": kappa[0], "low": kappa[1]}
    curve = [{"size": 200 * (1 + n), "cases": cases, "precision": {"value": 0.5 + n * gain}} for n in (0, 1)]
    assert advice.advise(figures, curve, coders, 0.7).key == key
