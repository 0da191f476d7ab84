import pytest

from annotator.analyses import errors, reviewing
from annotator.analyses.models import Analysis, Case, Review, Tagging, Task, Theme
from annotator.corpus.models import Session
from annotator.workflows.backup import stored_files
from annotator.workflows.privacy import requests
from tests import cast


@pytest.fixture
def review(lead, two_languages, analyse):
    Session.objects.filter(language="de").update(attributes={"teacher": "Zoltan"})
    Session.objects.filter(language="en").update(attributes={"teacher": "Mia"})
    analysis = analyse("transfer", by=["teacher"], only={"teacher": ["Zoltan", "Mia"]}, model="bag-of-words")
    review = reviewing.open_review(analysis, errors.misclassified(analysis, False, [1, 2]), False, [lead], 20, "Zoltan")
    for case in review.cases.all():
        reviewing.tag(case, lead, [], "Asks Zoltan", "as Zoltan said")
    return review


def test_a_redaction_reaches_analyses_and_keeps_the_tags(lead, review, fetch):
    requests.start(lead, "name", name="Zoltan", replacement="T1")
    cast.run_jobs()
    assert "Zoltan" not in str([list(model.objects.values()) for model in (Analysis, Review, Task, Theme, Tagging)])
    assert not list(stored_files("analyses/")) and "were removed" in fetch("analysis", Analysis.objects.get().pk)
    assert [row["themes"] for row in fetch("review-download", review.pk, format="csv")] == ["Asks T1"] * 20


def test_an_erased_session_takes_its_own_tags_and_no_others(lead, review):
    session = review.cases.first().segment.session
    others = list(review.cases.exclude(segment__session=session))
    requests.start(lead, "sessions", sessions=[session.pk])
    cast.run_jobs()
    assert list(Case.objects.all()) == others and Tagging.objects.count() == len(others) > 0
    assert not list(stored_files("analyses/"))
