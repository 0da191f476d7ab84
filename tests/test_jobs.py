from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotator.errors import Refusal
from annotator.jobs import queueing, running
from annotator.jobs.models import Job, Queue

calls = []


@pytest.fixture(autouse=True)
def _no_calls_yet():
    calls.clear()


def counting(job, progress):
    calls.append(job.params)
    return {"url": "/"}


def refusing(job, progress):
    raise Refusal("No way.")


def crashing(job, progress):
    raise ValueError(job.params["text"])


def cancelled_midway(job, progress):
    queueing.cancel(job)
    progress(0.5)
    calls.append("went on")


def ran(lead, task, **params):
    job = queueing.enqueue(lead, task, "Test", **params)
    running.run(job.pk)
    job.refresh_from_db()
    return job


def test_a_job_delivered_twice_runs_once(lead):
    job = ran(lead, counting, n=1)
    running.run(job.pk)
    assert (job.state, calls) == ("done", [{"n": 1}])


def test_a_refusal_is_the_jobs_error(lead):
    assert ran(lead, refusing).error == "No way."


def test_a_crash_logs_no_transcript(lead, caplog):
    job = ran(lead, crashing, text="private words")
    assert job.state == "failed"
    assert "ValueError" in caplog.text
    assert "private words" not in caplog.text + job.error


def test_cancelling_stops_at_the_next_report(lead):
    assert (ran(lead, cancelled_midway).state, calls) == ("cancelled", [])


def test_a_burst_of_answers_asks_for_one_retraining_and_another_once_it_runs(study):
    for _ in range(3):
        queueing.request_retraining(study.pk)
    assert Job.objects.count() == 1
    Job.objects.update(task=f"{__name__}.counting")
    running.run(Job.objects.get().pk)
    queueing.request_retraining(study.pk)
    assert sorted(Job.objects.values_list("state", flat=True)) == ["done", "queued"]


@pytest.mark.parametrize(("attempts", "state"), [(1, "queued"), (3, "failed")])
def test_an_abandoned_job_is_tried_again_but_not_for_ever(lead, monkeypatch, attempts, state):
    monkeypatch.setattr(running, "send", calls.append)
    job = queueing.enqueue(lead, counting, "Test")
    Job.objects.update(state="running", attempts=attempts, heartbeat=timezone.now() - timedelta(minutes=1))
    running.recover([Queue.WORK])
    job.refresh_from_db()
    assert job.state == state
    assert calls == ([job] if state == "queued" else [])


def test_the_page_says_when_no_worker_is_there(lead, client_of):
    address = reverse("job", args=[lead.study_id, queueing.enqueue(lead, counting, "Test").pk])
    assert "No worker is running" in client_of(lead).get(address).text
    running.beat([Queue.WORK])
    assert "No worker is running" not in client_of(lead).get(address).text
