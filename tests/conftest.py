import os
import shutil
from pathlib import Path

import pytest
from django.test import Client

from annotator.jobs import queueing
from annotator.studies import team
from annotator.studies.models import Role
from tests import cast
from tests.installation import Installation

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def _test_settings(settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr(queueing, "send", lambda job: None)  # `cast.run_jobs` stands in for the worker


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the outside sample data is not here")
    return SHARED


@pytest.fixture
def study(db):
    return team.create_study("Stoichiometry", cast.user("lead"))


@pytest.fixture
def lead(study):
    return study.members.get(role=Role.LEAD)


@pytest.fixture
def ann(study):
    return cast.member(study, "ann", languages=["en", "de"])


@pytest.fixture
def bob(study):
    return cast.member(study, "bob", languages=["en", "de"])


@pytest.fixture
def client_of():
    def signed_in(member):
        client = Client()
        client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def installation(tmp_path):
    """An empty installation, driven through the real command in other processes."""
    made = Installation(tmp_path / "home")
    yield made
    made.close()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("browser tests need Chromium on PATH or in CHROMIUM")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*quiet, "--no-proxy-server"])


@pytest.fixture
def new_page(browser):
    """Opens a page with its own cookies: signed in as `member` at `server`, if given. A script error fails the test."""
    contexts, errors = [], []

    def open_page(member=None, server=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        if member:
            contexts[-1].add_cookies([{"name": "sessionid", "value": cast.session_key(member), "url": str(server)}])
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
