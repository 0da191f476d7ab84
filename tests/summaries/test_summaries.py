"""A model writes, a lead checks, and only then does a coder see it."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from annotator.coding.models import Answer
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.jobs import running
from annotator.outside import client, consent, endpoint
from annotator.summaries import checking, prompts, writing
from annotator.summaries.models import Summary
from annotator.workflows.privacy import erasing
from annotator.workflows.privacy.redacting import Redaction
from tests import cast
from tests.accessibility import assert_accessible
from tests.desk import driving
from tests.installation import free_port

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def segments(study):
    prompts.save_prompt(study, "tiny-chat", "Summarise.", {"loops": "Mind the loop."})
    return driving.think_aloud(study, attributes={"condition": "secret-arm"})


def written(lead, most=None):
    job = writing.start(lead, most)
    running.run(job.pk)
    job.refresh_from_db()
    return job


def confirm(lead, segment, text="They cancel units."):
    segment.refresh_from_db()
    return checking.check(lead, segment.summaries.get(current=True), text, segment.text_revision)


def told(mock, role):
    return [m["content"] for body in mock.paid for m in body["messages"] if m["role"] == role]


def test_the_model_gets_speech_and_actions_under_the_prompt_of_the_task_context(study, lead, segments, outside):
    Segment.objects.filter(pk=segments[2].pk).update(context="loops")
    written(lead)
    assert sorted(told(outside, "system")) == ["Summarise."] * (len(segments) - 1) + ["Summarise.\n\nMind the loop."]
    material = next(text for text in told(outside, "user") if "Task context: loops" in text)
    assert "P07: nee das stimmt nicht" in material
    assert "[Log] numerator | 1000 | incorrect | Verkehrt herum." in material
    assert "secret-arm" not in str(outside.paid)


def test_what_the_study_hides_is_not_sent(study, lead, segments, outside):
    study.hide_outcomes = True
    study.save()
    written(lead)
    assert "numerator | 1000" in str(outside.paid)
    assert "correct" not in str(outside.paid)
    assert "Verkehrt" not in str(outside.paid)


def test_a_failed_job_resumes_without_paying_twice(lead, segments, outside):
    outside.status = lambda body: 429 if "P07: nee" in str(body) else 200
    assert "rate limit" in written(lead).error
    assert Summary.objects.count() == len(outside.paid) == 3
    outside.status = lambda body: 200
    written(lead), written(lead)
    assert Summary.objects.count() == len(outside.paid) == len(segments)


def test_one_declined_segment_does_not_hold_up_the_rest(lead, segments, outside):
    outside.status = lambda body: 400 if "P07: nee" in str(body) else 200
    assert written(lead).result["declined"] == 1
    assert Summary.objects.count() == len(segments) - 1
    assert "turned the request down" in written(lead).error


def test_a_new_prompt_rewrites_only_what_is_unchecked(study, lead, segments, outside):
    written(lead, most=2)
    confirm(lead, segments[0])
    prompts.save_prompt(study, "tiny-chat", "Be brief.", {})
    written(lead)
    assert told(outside, "system").count("Be brief.") == len(segments) - 1
    assert segments[0].summaries.get().text == "They cancel units."


def test_switching_off_stops_a_job_that_waits(study, lead, segments, outside):
    job = writing.start(lead)
    consent.withdraw(study)
    running.run(job.pk)
    assert not outside.keys


def test_coders_see_a_summary_only_while_its_check_holds(study, lead, ann, segments, outside, client_of):
    cast.codes(study, "plan")
    round = cast.open_round([ann], segments)

    def on_desk():
        item = client_of(ann).get(driving.address(round, "desk-items")).json()["items"][0]
        return item["summary"] and item["summary"]["text"]

    written(lead)
    assert on_desk() is None
    confirm(lead, segments[0], "They got it right.")
    assert on_desk() == "They got it right."
    study.hide_outcomes = True
    study.save()
    assert on_desk() is None
    confirm(lead, segments[0], "They name the value.")
    assert on_desk() == "They name the value."
    Segment.objects.update(text_revision=2)
    assert on_desk() is None
    with pytest.raises(Refusal, match="words have changed"):
        checking.check(lead, Summary.objects.get(segment=segments[0], current=True), "Stale", 1)
    assert checking.counts(study)["waiting"] == len(segments)


def test_redaction_and_erasure_reach_summaries_and_spare_the_answers(study, lead, ann, segments, outside):
    plan, round = *cast.codes(study, "plan"), cast.open_round([ann], segments)
    written(lead)
    summary = confirm(lead, segments[2], "Anna is asked to go on.")
    assert cast.answer(round, ann, segments[2], plan, summary=summary.pk).summary == summary
    assert cast.answer(round, ann, segments[0], plan, summary=summary.pk).summary is None  # another segment's
    Redaction(study, "Anna", "[name]").apply()
    assert segments[2].summaries.get().text == "[name] is asked to go on."
    erasing.erase_speaker(segments[2].session, "Experimenter")
    assert (Summary.objects.count(), Answer.objects.count()) == (0, 2)


def test_from_the_prompt_to_the_desk(study, lead, ann, segments, outside, new_page, live_server):
    cast.codes(study, "plan")
    page = new_page(lead, live_server)
    page.goto(f"{live_server}/studies/{study.pk}/data/summaries/")
    page.get_by_role("button", name="Try on five").click()
    page.wait_for_selector(".job")
    cast.run_jobs()
    page.get_by_role("link", name="Check summaries").click()
    page.get_by_label("Summary").fill("They read <b>the value</b>.")
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("Waiting: 4").wait_for()
    page.wait_for_load_state()
    page.keyboard.press("Enter")
    page.get_by_text("Waiting: 3").wait_for()
    assert [checking.counts(study)[name] for name in ("ready", "corrected")] == [2, 1]

    desk = new_page(ann, live_server)
    desk.goto(f"{live_server}{driving.address(cast.open_round([ann], segments))}")
    driving.at(desk, "milligramm")
    marking, words = driving.current(desk).inner_text().split("They read <b>the value</b>.")
    assert "Machine-written" in marking
    assert "wir haben zehn" in words
    assert_accessible(desk)
    driving.press(desk, "1", "Enter")
    driving.saved(desk)
    confirm(lead, segments[0], "Corrected afterwards.")
    assert Answer.objects.get().summary.text == "They read <b>the value</b>."


@pytest.mark.any_database
def test_a_real_local_server_with_a_small_model(study, lead, segments, monkeypatch):
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL, "--host", "127.0.0.1"]
    with subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None
                time.sleep(0.5)
            monkeypatch.setattr(client, "LONGEST_REPLY", 30)
            endpoint.configure(f"http://127.0.0.1:{port}/v1", "")
            consent.give(study, endpoint.configured().url)
            prompts.save_prompt(study, SMALL_MODEL, "Summarise what is said.", {})
            assert written(lead, most=2).error == ""
        finally:
            server.kill()
    assert [len(summary.written.split()) > 3 for summary in Summary.objects.all()] == [True, True]


def _answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.ConnectionError:
        return False
