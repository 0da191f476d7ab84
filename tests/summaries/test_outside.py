"""Text leaves only with the owner's endpoint and the lead's switch, and the key never shows."""

import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.detectors import training, vectors
from annotator.errors import Refusal
from annotator.outside import client, consent, endpoint
from annotator.studies.models import User
from annotator.workflows.backup import backup_chunks
from tests import cast
from tests.detectors import talk
from tests.summaries.conftest import KEY, vector

MODEL = "outside:text-embedding-3-small"


def test_text_goes_nowhere_until_a_lead_switches_on_that_very_address(study, mock):
    for attempt in (lambda: vectors.choose_encoder(study, MODEL), lambda: vectors.Embedder.of(study, name=MODEL)):
        with pytest.raises(Refusal, match="switched off"):
            attempt()
    with pytest.raises(Refusal, match="has changed"):
        consent.give(study, f"{mock.url}/other")
    consent.give(study, mock.url)
    embedder = vectors.Embedder.of(study, name=MODEL)
    endpoint.configure(f"{mock.url}/other", "")
    with pytest.raises(Refusal, match="switched off"):
        embedder.sentences(["private"])
    assert not mock.keys


def test_the_key_stays_with_its_address_and_is_not_taken_from_the_environment(mock, monkeypatch):
    endpoint.configure(f"{mock.url}/", "")
    assert endpoint.configured().key == KEY
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-another-project")
    endpoint.configure(f"{mock.url}/other", "")
    client.chat(endpoint.configured(), "model", "Summarise", "words")
    assert mock.keys == {"Bearer none"}
    for url, cause in [("http://lab.invalid/v1", "unencrypted"), (f"https://me:{KEY}@lab.invalid", "password")]:
        with pytest.raises(Refusal, match=cause):
            endpoint.configure(url, KEY)


def test_only_the_owner_sets_it_up_and_no_page_or_backup_holds_the_key(
    transactional_db, mock, lead, client_of, settings
):
    browser = client_of(lead)
    User.objects.update(is_owner=False)
    assert browser.get("/account/outside/").status_code == 403
    User.objects.filter(pk=lead.user_id).update(is_owner=True)
    saved = browser.post("/account/outside/", {"url": mock.url, "key": KEY}).text
    assert "tiny-chat" in saved
    switch = f"/studies/{lead.study_id}/privacy/outside/"
    switched = browser.post(switch, {"on": mock.url}, follow=True).text
    assert "Switched on" in switched
    assert KEY not in saved + switched + browser.get("/account/outside/").text + repr(endpoint.configured())
    assert settings.OUTSIDE_FILE.stat().st_mode & 0o077 == 0
    archive = zipfile.ZipFile(io.BytesIO(b"".join(backup_chunks("a test"))))
    assert not any(KEY.encode() in archive.read(name) for name in archive.namelist())
    assert "Switched off" in browser.post(switch, follow=True).text


@pytest.mark.parametrize(
    ("status", "cause"),
    [(401, "key"), (404, "model or address"), (429, "rate limit"), (400, "turned"), (500, "500"), (307, "307")],
)
def test_a_failure_names_its_cause_and_never_the_key(mock, status, cause, caplog):
    mock.status = lambda body: status
    with pytest.raises(Refusal, match=cause) as caught:
        client.chat(endpoint.configured(), "model", "Summarise", "words")
    assert KEY not in f"{caught.value}{caught.value.__cause__}{caplog.text}"


def test_a_rate_limit_is_waited_out(mock):
    statuses = iter([429, 503, 429, 200])
    mock.status = lambda body: next(statuses)
    assert client.chat(endpoint.configured(), "model", "Summarise", "words") == "Summary 1"


def test_embedding_keeps_the_limits_and_resumes_without_paying_twice(study, outside):
    texts = [f"{number} " + "größer " * 200 for number in range(400)] + ["", "語" * 9000]
    embedder = vectors.Embedder.of(study, name=MODEL)
    outside.status = lambda body: 500 if len(outside.paid) == 2 else 200
    with pytest.raises(Refusal):
        embedder.sentences(texts)
    outside.status = lambda body: 200
    found = embedder.sentences(texts)
    assert embedder.layers(texts).shape == (402, 2, 64)
    sent = [text for body in outside.paid for text in body["input"]]
    assert len(sent) == len(set(sent))
    assert {body["model"] for body in outside.paid} == {"text-embedding-3-small"}
    expected = vector(texts[7].strip())
    assert found[7] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-3)


def test_detectors_train_on_an_outside_encoder(study, outside):
    codes = cast.codes(study, "plan", "error")
    talk.import_labels(study, talk.sessions(study)[::2], codes)
    vectors.choose_encoder(study, MODEL)
    run = training.train(study)
    assert run.encoder == MODEL
    assert run.figures[0]["auc"]["value"] > 0.8


@settings(max_examples=100, derandomize=True, database=None)
@given(st.text("aä語😀 \n", min_size=1).filter(str.strip), st.integers(4, 30))
def test_windows_fit_and_lose_nothing(text, size):
    pieces = client.windows(text, size)
    assert all(0 < len(piece.encode()) <= size for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
