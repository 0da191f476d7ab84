import pytest
from django.urls import reverse

from annotator.analyses import errors, reviewing, saved
from annotator.analyses.models import Review, Tagging
from annotator.codebooks import editing
from annotator.coding import rounds
from annotator.corpus.models import Event, Session
from annotator.errors import Refusal
from annotator.studies.models import Role
from annotator.workflows.backup import stored_files
from tests import cast


@pytest.fixture
def analysis(two_languages, analyse):
    return analyse("transfer", by=["platform"])


@pytest.fixture
def review(analysis, lead, ann, client_of):
    form = {"title": "Across", "taggers": [lead.pk, ann.pk], "size": 6}
    client_of(lead).post(reverse("analysis-errors", args=[lead.study_id, analysis.pk]), form)
    return Review.objects.get()


@pytest.fixture
def post(review, client_of):
    def send(member, route, *keys, **form):
        return client_of(member).post(reverse(route, args=[review.study_id, review.pk, *keys]), form, follow=True)

    return send


@pytest.mark.parametrize("threshold", ["", "own"])
def test_the_errors_are_the_predictions_that_differ_from_their_label(analysis, fetch, threshold):
    def key(row):
        return row["train"], row["id"], row["code"], row["label"], row["score"]

    wrong = [
        row
        for row in fetch("analysis-segments", analysis.pk)
        if int(row["label"]) != (int(row["predicted"]) if threshold else float(row["score"]) >= 0.5)
    ]
    listed = fetch("analysis-errors", analysis.pk, threshold=threshold, format="csv")
    assert listed and sorted(map(key, listed)) == sorted(key(row) for row in wrong if row["train"] != row["test"])
    assert len(fetch("analysis-errors", analysis.pk, threshold=threshold, trial="", format="csv")) == len(wrong)
    assert {row["code"] for row in fetch("analysis-errors", analysis.pk, code="plan", format="csv")} == {"plan"}


def test_an_error_shows_what_came_before_it_on_the_same_problem(study):
    segments = cast.segments(study, 4)  # starting at 0, 5, 10 and 15
    log = [
        (1, {"problem": "moles", "outcome": "hint", "feedback": "Divide."}),
        (2, {"action": "enter", "input": "7", "outcome": "incorrect", "feedback": "Too high."}),
        (6, {"action": "enter", "input": "3", "outcome": "correct"}),
        (11, {"problem": "grams", "by_tutor": True}),
    ]
    for time, fields in log:
        Event.objects.create(session=segments[0].session, batch=segments[0].batch, position=time, time=time, **fields)
    Session.objects.update(clock=[[0, 0]])
    shown = errors.with_screens(study, [segment.pk for segment in segments])
    assert [shown[segment.pk][1] for segment in segments] == [
        ("moles", "", "", "", ""),
        ("moles", "Divide.", "enter 7", "incorrect", "Too high."),
        ("moles", "Divide.", "enter 3", "correct", ""),
        ("grams", "", "", "", ""),
    ]


def test_taggers_work_alone_and_then_together(review, lead, ann, post, fetch):
    for case, theme in ((1, "Reads the hint"), (2, "zebra"), (3, "zebra")):
        post(ann, "review-case", case, new_theme=theme, note="zebra note")
    seen = [fetch("review", review.pk), fetch("review-case", review.pk, 2)]
    seen += [fetch("review-download", review.pk, table=name, format="csv") for name in ("errors", "themes", "history")]
    assert "zebra" not in str(seen)
    for case, theme in ((1, "reads the  hint"), (2, "Jargon"), (3, "reads the hint")):
        post(lead, "review-case", case, new_theme=theme)
    post(ann, "review-finish")
    assert "zebra" not in post(lead, "review-case", 4, themes=review.themes.get(name="zebra").pk).text
    assert "zebra" in post(lead, "review-finish").text

    def states():
        return [(row["state"], row["themes"]) for row in fetch("review-download", review.pk, format="csv")][:5]

    assert states() == [("agreed", "Reads the hint"), *[("different", "")] * 2, ("one_tagger", ""), ("untagged", "")]
    zebra, jargon = (review.themes.get(name=name) for name in ("zebra", "Jargon"))
    post(ann, "review-theme", zebra.pk, name="zebra", into=jargon.pk)
    post(ann, "review-case", 3, themes=jargon.pk, joint=True, example=True)
    assert states()[1:3] == [("agreed", "Jargon"), ("settled", "Jargon")]
    first, second = fetch("review-download", review.pk, table="themes", format="csv")
    assert (first["theme"], first["count"], first["out_of"], second["count"]) == ("Jargon", "2", "4", "1")
    assert first["example_1"] == review.cases.get(number=3).segment.text
    assert fetch("review-download", review.pk, format="csv")[1]["themes (ann)"] == "zebra"
    post(ann, "review-theme", zebra.pk, name="zebra")
    assert states()[1] == ("different", "")


def test_a_stale_or_late_save_is_kept_and_moves_nothing(review, lead, ann, post, fetch):
    for _twice in range(2):
        post(ann, "review-case", 1, new_theme="first")
    assert "do not count" in post(ann, "review-case", 1, new_theme="other tab").text
    post(ann, "review-case", 1, new_theme="revised", seen=Tagging.objects.first().pk)
    post(lead, "review-together")
    assert "do not count" in post(ann, "review-case", 2, new_theme="too late").text
    history = fetch("review-download", review.pk, table="history", format="csv")
    assert [(row["themes"], row["late"]) for row in history] == [
        ("first", "0"),
        ("other tab", "1"),
        ("revised", "0"),
        ("too late", "1"),
    ]
    assert [row["themes"] for row in fetch("review-download", review.pk, format="csv")][:2] == ["revised", ""]


def test_nobody_sees_a_score_or_label_that_an_open_round_hides(review, lead, ann, bob, client_of, post, fetch):
    def status(member, name, *keys):
        return client_of(member).get(reverse(name, args=[review.study_id, review.pk, *keys])).status_code

    assert status(bob, "review") == status(bob, "review-case", 1) == 404
    assert "orcca" in fetch("review-case", review.pk, 1) and "orcca" not in fetch(
        "review-case", review.pk, 1, member=ann
    )
    segment = review.cases.get(number=1).segment
    others = cast.open_round([bob], [segment])
    assert status(ann, "review-case", 1) == 404 and segment.text not in fetch("review", review.pk, member=ann)
    rounds.close(others)
    own = cast.open_round([lead, ann, bob], [segment])
    assert {status(member, *page) for member in (lead, ann) for page in [("review",), ("review-case", 2)]} == {409}
    post(ann, "review-case", 2, new_theme="typed before the round opened")
    assert Tagging.objects.filter(late=False).count() == 1
    for member in (lead, ann):
        cast.answer(own, member, segment)
        rounds.finish(own, member)
    assert (status(lead, "review"), status(ann, "review")) == (200, 409)


def test_a_viewer_sees_counts_but_no_segment(study, review, lead, post, fetch):
    post(lead, "review-case", 1, new_theme="Jargon")
    reviewing.come_together(review)
    page = fetch("review", review.pk, member=cast.member(study, "vera", Role.VIEWER))
    assert "Jargon" in page and "machine" not in page
    assert not any(case.segment.text in page for case in review.cases.all())


@pytest.mark.parametrize("loss", ["analysis", "results", "segments"])
def test_tags_outlive_what_they_were_made_from(study, analysis, review, lead, post, fetch, loss):
    post(lead, "review-case", 1, new_theme="Jargon", note="kept")
    if loss == "segments":
        review.cases.update(segment=None)
    else:
        saved.delete(analysis) if loss == "analysis" else saved.discard_results(study)
        assert not list(stored_files("analyses/"))
    with pytest.raises(Refusal):
        reviewing.delete_review(review)
    row = fetch("review-download", review.pk, format="csv")[0]
    assert (row["themes"], row["note (lead)"], bool(row["score"])) == ("Jargon", "kept", True)
    assert "Jargon" in fetch("review", review.pk) and "Jargon" in fetch("review-case", review.pk, 1)


def test_a_coder_finds_their_errors_on_the_overview(review, ann, bob, fetch):
    address = reverse("review", args=[review.study_id, review.pk])
    assert address in fetch("overview", member=ann) and address not in fetch("overview", member=bob)


def test_errors_name_their_code_by_its_label_and_say_what_went_wrong(review, codes, fetch):
    for code in codes:
        editing.change_code(code, wording={"en": {"label": "As coders read it"}})
    review.cases.update(label=True)
    assert "As coders read it" in fetch("review-case", review.pk, 1)
    assert all(words in fetch("review", review.pk) for words in ("As coders read it", "Missed"))


def test_the_report_has_the_analyses_and_joint_themes_that_its_reader_may_see(
    analysis, review, ann, post, fetch, analyse
):
    others = [analyse("frequencies"), analyse("validation")]
    post(ann, "review-case", 1, new_theme="zebra")
    assert "zebra" not in fetch("findings-report")
    reviewing.come_together(review)
    report = fetch("findings-report")
    assert "zebra" in report and "Tested on orcca" in report and all(each.title in report for each in others)
    for cell in analysis.result["cells"]:
        assert f"{cell['codes'][0]['auc']['value']:.3f}" in report
    viewer = cast.member(ann.study, "vera", Role.VIEWER)
    assert "orcca" not in fetch("findings-report", member=viewer)
