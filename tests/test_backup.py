import sqlite3
import zipfile

import pytest
import requests
from django.urls import reverse

from tests.installation import Installation
from tests.test_whole_loop import make_account

TABLES = ["segments", "answers", "log"]
FILL = """
import io, wave
from annotator.corpus import recordings
from annotator.corpus.models import Session
from annotator.studies.models import Study
from annotator.workflows import demo
demo._coded_study()
with wave.open(sound := io.BytesIO(), "wb") as writer:
    writer.setparams((1, 2, 8000, 0, "NONE", "")), writer.writeframes(bytes(range(200)) * 8)
recordings.attach(Session.objects.first(), sound, "P01.wav")
"""
EXPORT = f"""
import sys
from annotator.corpus.models import Recording
from annotator.studies.models import Study
from annotator.workflows.exporting import files, table
for name in {TABLES}:
    for form in ("full", "shareable"):
        files.write(sys.stdout.buffer, table.Scope(Study.objects.get(is_demo=True), form=form), name, "csv")
print(Recording.objects.get().file.read().hex())
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """An installation on SQLite, with its exports and its backup."""
    folder = tmp_path_factory.mktemp("original")
    made = Installation(folder / "home", team=False)
    made.run("migrate")
    made.python(FILL)
    made.run("backup", folder / "backup.zip")
    return made.python(EXPORT), folder / "backup.zip"


def test_a_restored_backup_gives_the_same_exports_and_so_does_its_own_backup(original, installation, tmp_path):
    exports, backup = original
    installation.run("restore", backup)
    assert len(exports.splitlines()) > 1200
    assert installation.python(EXPORT) == exports
    (tmp_path / "new.csv").write_text("text\nnew rows get new ids\n")
    installation.run("import", "Another", tmp_path / "new.csv")
    installation.run("backup", tmp_path / "again.zip")
    laptop = Installation(tmp_path / "laptop", team=False)
    laptop.run("restore", tmp_path / "again.zip")
    assert laptop.python(EXPORT) == exports


def test_restore_overwrites_nothing_unasked_and_nothing_with_a_bad_file(original, installation, tmp_path):
    (tmp_path / "mine.csv").write_text("text\nmine\n")
    (tmp_path / "cut.zip").write_bytes(original[1].read_bytes()[:-500])
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr("codealoud-backup.json", '{"format": 2}')
    installation.run("import", "Mine", tmp_path / "mine.csv")
    assert "--replace" in installation.run("restore", original[1], check=False).stderr
    assert "cut off" in installation.run("restore", tmp_path / "cut.zip", "--replace", check=False).stderr
    assert "newer CodeAloud" in installation.run("restore", tmp_path / "newer.zip", "--replace", check=False).stderr
    installation.run("export", "Mine", tmp_path / "out.csv")
    installation.run("restore", original[1], "--replace")
    assert installation.python(EXPORT) == original[0]
    assert list(installation.home.glob("before-restore-*.zip"))


def test_the_embedded_database_is_copied_before_a_migration(tmp_path):
    old = Installation(tmp_path, team=False)
    old.run("migrate", "studies")
    old.python("from annotator.studies.models import Study; Study.objects.create(name='Old')")
    old.run("agreement", "Old")
    [copy] = tmp_path.glob("before-upgrade-*.sqlite3")
    assert sqlite3.connect(copy).execute("SELECT name FROM studies_study").fetchall() == [("Old",)]


def test_only_the_owner_gets_the_backup_button(lead, client_of):
    assert client_of(lead).post(reverse("backup")).status_code == 403


@pytest.mark.any_database
def test_the_owner_downloads_a_backup_over_https_with_a_certificate_made_on_first_use(installation, new_page):
    link = installation.start("--host", "127.0.0.2")  # loopback, but not what counts as private
    assert link.startswith(f"https://127.0.0.2:{installation.port}/link/")
    reply = requests.get(link, verify=installation.home / "certificate.pem")
    assert [cookie.secure for cookie in reply.cookies] == [True]
    page = new_page(ignore_https_errors=True)
    make_account(page, link, "owner")
    page.goto(link.split("link/")[0] + "account/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a backup").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["codealoud-backup.json", "database.sqlite3"]
