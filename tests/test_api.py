import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse
from rest_framework.throttling import UserRateThrottle

from annotator.studies import tokens
from annotator.studies.models import Token
from tests import cast
from tests.installation import ROOT

TOKEN = """
from annotator.studies import models, tokens
print(tokens.issue(models.User.objects.create_user("script"), "test"))
"""


@pytest.fixture
def api():
    cache.clear()

    def call(member, name, *ids, **body):
        client = Client(
            headers={"authorization": f"Bearer {tokens.issue(member.user, 'test')}"}, enforce_csrf_checks=True
        )
        address = reverse(f"api-{name}", args=[member.study_id, *ids])
        return client.post(address, body, "application/json") if body else client.get(address)

    return call


def test_a_token_is_shown_once_stored_hashed_and_revocable(lead, client_of):
    secret = client_of(lead).post(reverse("token-add"), {"name": "R"}).context["secret"]
    script = Client(headers={"authorization": f"Bearer {secret}"})
    assert secret not in str(Token.objects.values().get()) + client_of(lead).get(reverse("account")).text
    assert [study["name"] for study in script.get(reverse("api-studies")).json()["results"]] == ["Stoichiometry"]
    client_of(lead).post(reverse("token-revoke", args=[Token.objects.get().pk]))
    assert script.get(reverse("api-studies")).status_code == 401


def test_a_stale_answer_is_kept_and_does_not_count(study, lead, ann, api):
    cast.codes(study, "plan")
    cast.open_round([ann], segments := cast.segments(study, 1))
    first = api(ann, "answers", 1, segment=segments[0].pk, codes=["plan"]).json()
    assert api(ann, "answers", 1, segment=segments[0].pk, codes=[]).json()["conflict"] == "stale"
    assert api(ann, "answers", 1, segment=segments[0].pk, codes=["plna"]).status_code == 400
    assert api(lead, "answers", 1, segment=segments[0].pk, codes=[]).status_code == 404
    assert api(ann, "answers", 1).json()["results"][0]["answer"] == first["client_id"]
    assert api(lead, "segments").json()["results"][0]["codes"] == {
        "plan": {"value": 1, "status": "one_coder", "score": None}
    }


def test_a_round_takes_only_this_studys_coders_and_its_own_options(study, lead, ann, bob, api):
    cast.codes(study, "plan"), cast.segments(study, 250)
    assert "no active coder" in api(lead, "rounds", purpose="coding", coders=[ann.pk, 999]).json()["detail"]
    assert "double_share" in api(lead, "rounds", purpose="reliability", coders=[ann.pk], size=5, double_share=1).json()
    assert api(lead, "rounds", purpose="reliability", coders=[ann.pk, bob.pk], size=150).status_code == 201
    page = api(ann, "answers", 1).json()
    assert (page["count"], len(page["results"])) == (150, 100)
    assert study.audit_trail.get(act="open").member == lead


def test_too_many_requests_are_refused(lead, api, monkeypatch):
    monkeypatch.setattr(UserRateThrottle, "THROTTLE_RATES", {"user": "2/minute"})
    assert [api(lead, "members").status_code for _ in range(3)] == [200, 200, 429]


def test_the_docs_example_runs_and_schemathesis_finds_no_server_error(installation, tmp_path):
    installation.start()
    token = installation.python(TOKEN).strip()
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/exports.md").read_text(), re.DOTALL)
    env = installation.env | {"CODEALOUD_TOKEN": token, "CODEALOUD_URL": installation.url}
    printed = subprocess.check_output([sys.executable, "-c", example], env=env, text=True, timeout=400)
    assert "[1, 0, 1]" in printed
    assert re.search(r"next I will divide,.*,script,2,coding,", printed)

    (tmp_path / "schemathesis.toml").write_text("[parameters]\nstudy = 1\nround = 2\njob = 1\n")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{installation.url}/api/schema/"]
    command += ["--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error", "--seed", "1"]
    command += ["--phases", "coverage,fuzzing", "--max-examples", "15"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert re.search(r"Selected: (\d\d)/\1\s+Tested: \1", done.stdout)


def test_the_deployment_check_is_clean_behind_a_proxy(installation):
    installation.env |= {"CODEALOUD_URL": "https://coding.example.org", "CODEALOUD_BEHIND_PROXY": "1"}
    assert "no issues (0 silenced)" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
