"""Twenty coders work while the server, its workers and Redis are killed, and a backup is made."""

import json
import signal
import sqlite3
import threading
import time
import uuid
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import requests

from tests.installation import ROOT

SEGMENTS, CODERS = 200, 20
SET_UP = f"""
import json
from annotator.coding import planning
from annotator.studies import team, tokens
from tests import cast
study = team.create_study("Faults", None)
people = [cast.member(study, f"coder{{n}}") for n in range({CODERS})]
cast.codes(study, "plan")
for n in range(5):
    texts = [f"{{n}} {{'next I will' if k % 2 else 'so'}} {{k}}" for k in range({SEGMENTS} // 5)]
    cast.segments(study, texts, f"S{{n}}")
planning.open_coding(study, people, None, double_share=1)
print(json.dumps([tokens.issue(person.user, "test") for person in (cast.member(study, "lead", "lead"), *people)]))
"""
JOBS = "from annotator.jobs.models import Job; print(*Job.objects.values_list('state', flat=True).distinct())"


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def test_every_acknowledged_answer_is_there_once_and_every_job_finishes(installation, tmp_path):
    installation.run("migrate")
    installation.env["PYTHONPATH"] = str(ROOT)
    lead, *coders = json.loads(installation.python(SET_UP))
    flags = ["--processes", 2]
    installation.start(*flags)
    acknowledged, allowed = [], threading.Semaphore(0)

    def call(token, method, path, **body):
        def attempt():
            try:
                address = f"{installation.url}/api/v1/studies/1/{path}"
                return [
                    requests.request(method, address, headers={"Authorization": f"Bearer {token}"}, timeout=60, **body)
                ]
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                return None

        [reply] = until(attempt)
        assert reply.ok, reply.text
        return reply.content and reply.json()

    def work(token):
        for item in call(token, "GET", "rounds/1/answers/")["results"]:
            assert allowed.acquire(timeout=240)
            segment, client_id = item["segment"], str(uuid.uuid4())
            answer = {
                "segment": segment["key"],
                "codes": ["plan"] * ("will" in segment["text"]),
                "client_id": client_id,
            }
            assert call(token, "POST", "rounds/1/answers/", json=answer | {"note": client_id})["conflict"] == ""
            acknowledged.append(client_id)
        call(token, "POST", "rounds/1/finish/")

    with ThreadPoolExecutor(CODERS) as pool:
        working = [pool.submit(work, token) for token in coders]
        for turn in range(3):  # each kill comes in the middle of a hundred saves
            allowed.release(100)
            until(lambda turn=turn: len(acknowledged) >= 100 * turn + 30)
            if installation.team:
                installation.kill_redis()
            job = call(lead, "POST", "imports/", files={"files": (f"new{turn}.csv", f"text\nwords {turn}\n")})["id"]
            installation.stop(signal.SIGKILL)
            installation.start(*flags)
            if installation.team:
                installation.start_redis()
        until(lambda: call(lead, "GET", f"jobs/{job}/")["state"] != "queued")
        before = set(acknowledged)
        allowed.release(100)
        installation.run("backup", tmp_path / "backup.zip")
        for each in working:
            each.result()

    until(lambda: installation.python(JOBS).split() == ["done"])
    installation.run("export", "Faults", tmp_path / "saves.csv", "--table", "history")
    installation.run("export", "Faults", tmp_path / "segments.csv")
    saves, segments = pd.read_csv(tmp_path / "saves.csv"), pd.read_csv(tmp_path / "segments.csv")
    assert Counter(saves["answer_note"]) == Counter(set(acknowledged))
    assert saves.groupby("id")["coder"].nunique().tolist() == [2] * SEGMENTS
    assert len(saves) == 2 * SEGMENTS
    assert segments["plan_score"].notna().tolist() == [True] * (SEGMENTS + 3)
    copy = sqlite3.connect(zipfile.ZipFile(tmp_path / "backup.zip").extract("database.sqlite3", tmp_path))
    assert copy.execute("PRAGMA foreign_key_check").fetchall() == []
    assert before <= {
        note
        for (note,) in copy.execute(
            "SELECT note FROM coding_answer JOIN coding_assignment a ON a.answer_id = coding_answer.id"
        )
    }
