import re
from xml.etree import ElementTree

import pytest
from django.urls import reverse

from annotator.coding import planning, rounds
from annotator.coding.models import Purpose
from annotator.corpus.models import Segment
from annotator.detectors import scores, training
from annotator.findings import background
from annotator.findings.models import StoredTally
from annotator.screening import results
from annotator.workflows.privacy import requests
from tests import cast
from tests.accessibility import assert_accessible
from tests.detectors import talk
from tests.findings.coding import coded_sample, work_through
from tests.screening import readers

PAGES = ("findings", "findings-transitions", "findings-sessions", "findings-report")


@pytest.fixture
def segments(study, lead, ann, bob, codes):
    """Half are coded at random, some of them twice, and the first code's detector is accepted."""
    made = talk.sessions(study, 4, 30)
    round = planning.open_reliability(study, [ann, bob], 30, seed=0)
    work_through(round, codes)
    for segment in Segment.objects.filter(pk__in=round.draw.members[:2]):
        cast.answer(round, bob, segment, *set(codes) - set(talk.true_codes(segment, codes)))
    rounds.close(round)
    coded_sample(ann, codes, 30)
    scores.accept(lead, codes[0].pk, training.train(study).number)
    return made


def get(client, name, study, *keys, **query):
    return client.get(reverse(name, args=[study.pk, *keys]), query, follow=True)


def states(response):
    return set(re.findall(r'data-state="(\w+)"', response.text))


def test_every_page_opens_while_the_study_is_still_empty(study, lead, client_of):
    client = client_of(lead)
    for grow in (lambda: None, lambda: cast.segments(study, 3), lambda: cast.codes(study, "plan")):
        grow()
        assert [get(client, name, study).status_code for name in PAGES] == [200] * 4
    assert "Nothing has been coded yet" in get(client, "findings", study).text
    assert get(client, "findings", study, format="svg", whole=1).status_code == 200


def test_figures_are_whole_files_and_tables_download(study, viewer, segments, client_of):
    client, session = client_of(viewer), segments[0].session_id
    for name, keys, query in [
        ("findings", [], {"whole": 1}),
        ("findings", [], {"by": "group"}),
        ("findings-transitions", [], {}),
        ("findings-timeline", [session], {}),
    ]:
        svg = ElementTree.fromstring(get(client, name, study, *keys, format="svg", **query).content)
        assert "plan" in svg.itertext()
        assert get(client, name, study, *keys, format="xlsx", **query).getvalue().startswith(b"PK")


def test_predictions_have_their_own_look_and_a_coding_lead_sees_none(study, lead, viewer, segments, client_of):
    session = segments[0].session_id
    assert {"present", "absent", "unknown", "predicted"} < states(
        get(client_of(viewer), "findings-timeline", study, session)
    )
    cast.open_round([lead], segments[:30], Purpose.CODING)
    assert states(get(client_of(lead), "findings-timeline", study, session)) == {"present", "unknown"}  # speech
    assert "present" not in get(client_of(lead), "findings-timeline", study, session, format="csv").getvalue().decode()


@pytest.mark.parametrize("missing", [{}, {"end": None}, {"start": None, "end": None}])
def test_a_long_session_is_shown_in_stretches_with_or_without_times(study, lead, codes, client_of, missing):
    made = cast.segments(study, 160)
    for rows in (made[0].session.segments, made[0].session.utterances):
        rows.update(**missing)
    page = get(client_of(lead), "findings-timeline", study, made[0].session_id, segment=made[155].pk).text
    assert re.findall(r'data-segment="(\d+)"', page) == [str(segment.pk) for segment in made[150:]]
    assert "Segments 151 to 160 of 160" in page and ("have no times" in page) == ("start" in missing)


def test_the_report_stands_alone_and_prints_the_pages_numbers(study, lead, segments, client_of):
    client = client_of(lead)
    report = get(client, "findings-report", study, download=1).text.replace("\xa0", " ")
    assert not re.search(r'<script|<button|(src|href)="(?!data:)', report)
    printed = []
    for row in get(client, "agreement", study).context["rows"]:
        printed.append("{kappa:.2f} [{low:.2f}, {high:.2f}]".format(**row["pair"]))
    for standing in get(client, "detectors", study).context["standings"]:
        printed.append("{value:.2f} [{low:.2f}, {high:.2f}]".format(**standing.figures["kappa"]))
    for row in get(client, "findings", study).context["rows"]:
        printed += ["{value:.1%} [{span}]".format(**row[name]) for name in ("sample", "corrected")]
    assert len(printed) == 8 and [text for text in printed if text not in report] == []
    assert "4 sessions from 4 groups" in report and "60 were coded by 2 coders" in report
    assert "measured on 30 randomly drawn segments" in report and "each row of the transcript" in report


def test_the_report_has_a_screenings_figures_but_no_participant(study, lead, viewer, client_of, monkeypatch):
    readers.stand_in(monkeypatch)
    rows = readers.rows(poor=5, good=5, items=2)
    readers.add(lead, rows)
    results.update(study)
    figures = get(client_of(lead), "screening", study).context["figures"]
    for member in (lead, viewer):
        report = get(client_of(member), "findings-report", study).text
        assert f"was {figures['headline']['f1']['mean']:.2f}" in report and "not a diagnosis" in report
        assert "one clock" not in report
        assert f"{figures['groups']['tfidf']['overall']['difference']:.3f}".replace("-", "−") in report
        assert rows[0][0] not in report and (f">{rows[0][4]}<" in report) == member.is_lead


def test_a_large_study_is_counted_by_a_job_and_says_when_that_is_out_of_date(
    study, lead, ann, codes, segments, client_of, monkeypatch
):
    client = client_of(lead)
    at_once = get(client, "findings", study, format="csv").getvalue(), get(client, "findings-report", study, download=1)
    monkeypatch.setattr(background, "AT_ONCE", 50)
    assert "in the background" in get(client, "findings", study).text
    waiting = get(client, "findings-report", study).redirect_chain[0][0]
    cast.run_jobs()
    assert get(client, "findings", study, format="csv").getvalue() == at_once[0]
    assert client.get(f"{waiting}&download=1").content == at_once[1].content
    assert "Nothing has changed since" in get(client, "findings", study).text

    coded_sample(ann, codes, 5)
    assert "have changed since" in get(client, "findings", study).text
    client.post(reverse("findings-count", args=[study.pk]))
    cast.run_jobs()
    assert "65 randomly drawn" in get(client, "findings", study).text and StoredTally.objects.count() == 1

    cast.open_round([lead], segments[:5], Purpose.CODING)  # what was counted before now tells too much
    assert "in the background" in get(client, "findings", study).text
    assert "in the background" in client.get(waiting, follow=True).text
    cast.run_jobs()
    requests.start(lead, "sessions", sessions=[segments[0].session_id])
    cast.run_jobs()
    assert not StoredTally.objects.exists() and not study.jobs.filter(result__has_key="document").exists()


@pytest.mark.any_database
def test_a_click_opens_the_moment_and_the_report_copies_as_a_table(study, viewer, segments, new_page, live_server):
    page = new_page(viewer, live_server, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"{live_server}{reverse('findings-timeline', args=[study.pk, segments[0].session_id])}")
    page.locator(f'[data-segment="{segments[7].pk}"]').click()
    page.locator("#moment [aria-current]", has_text=segments[7].text).wait_for()
    page.keyboard.press("ArrowRight")
    page.locator("#moment [aria-current]", has_text=segments[8].text).wait_for()
    assert_accessible(page)
    page.get_by_role("link", name="Rates").click()
    assert_accessible(page)
    page.get_by_role("link", name="Transitions").click()
    assert_accessible(page)
    page.get_by_role("link", name="Open the report").click()
    assert_accessible(page)
    page.get_by_role("button", name="Copy").nth(1).click()
    copied = page.evaluate("async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()")
    assert "<table" in copied and "border-top" in copied and "<button" not in copied


def test_the_report_says_which_codes_met_the_target_and_has_no_table_on_a_handful(
    study, lead, ann, bob, codes, client_of
):
    made = cast.segments(study, 63)
    for some, purpose in ((made[:60], Purpose.RELIABILITY), (made[60:], Purpose.CODING)):
        round = cast.open_round([ann, bob], some, purpose)
        for place, segment in enumerate(some):
            for coder in (ann, bob):
                cast.answer(round, coder, segment, *codes[: place % 2])
        rounds.close(round)
    report = get(client_of(lead), "findings-report", study).text
    assert f"The target was met for {codes[0].name}." in report and f"For {codes[1].name}, there were too few" in report
    assert "for a table (n = 3)" in report and report.count("Both · A · B") == 1
    assert re.search(r">\d{4}-\d\d-\d\d<", report)


def test_a_round_that_closed_early_is_not_called_random_or_awaited(study, lead, ann, codes, client_of):
    talk.sessions(study, 4, 30)
    coded_sample(ann, codes, None, share=0.2)
    coded_sample(ann, codes, 10)
    page = get(client_of(lead), "findings", study).text
    assert "Round 1 is closed" in page and "counts once" not in page and "10 randomly drawn" in page
    assert "a random sample of 10 segments" in get(client_of(lead), "findings-report", study).text


def test_timelines_are_listed_as_imported_with_what_is_coded(study, lead, ann, codes, client_of):
    first, _second = cast.segments(study, 3, "9"), cast.segments(study, 2, "10")
    cast.answer(cast.open_round([ann, lead], first, Purpose.CODING), ann, first[0])
    assert "Nothing has been coded" not in get(client_of(lead), "findings", study).text
    for member, coded in ((lead, 0), (cast.member(study, "vera", "viewer"), 1)):
        rows = get(client_of(member), "findings-sessions", study).context["rows"]
        assert [(session.name, *counts) for session, *counts in rows] == [("9", 3, coded), ("10", 2, 0)]
