import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from annotator.corpus.models import Segment, Session, Speaker
from annotator.errors import Refusal
from annotator.jobs.models import Job
from annotator.workflows.importing import drafts, storing
from tests import cast
from tests.accessibility import assert_accessible

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(autouse=True)
def _no_training(monkeypatch):
    for module in (storing, drafts.undoing):
        monkeypatch.setattr(module, "request_retraining", lambda study: None)


@pytest.fixture
def post(study, lead, client_of):
    client = client_of(lead)

    def send(route, **data):
        return client.post(
            reverse(route, args=[study.pk]), data, follow=True, HTTP_REFERER=reverse("import", args=[study.pk])
        )

    return send


def upload(name, text):
    return SimpleUploadedFile(name, text.encode())


@pytest.mark.any_database
def test_drop_check_import_and_undo(live_server, study, lead, new_page, case):
    page = new_page(lead, live_server)
    page.goto(f"{live_server}{reverse('import', args=[study.pk])}")
    assert_accessible(page)
    files = [[case[key].name, case[key].read_text("utf-8")] for key in ("sheet", "P01", "P02", "log")]
    sheet = "Wer,Worte,Phase\nKim,<b>eins</b>,Plan\nKim,zwei,Pln\nKmi,drei,\n"
    page.evaluate(DROP, [*files, ["kim.csv", sheet]])
    expect(page.get_by_role("heading", name="1 thing to settle first")).to_be_visible()
    expect(page.get_by_role("row", name="P01 01:18 P01.vtt")).to_contain_text("7 events of Stu_a")

    page.get_by_role("link", name="Check kim.csv").click()
    for column, role in {"Wer": "speaker", "Worte": "text", "Phase": "code"}.items():
        page.get_by_label(column, exact=True).select_option(role)
    page.get_by_role("button", name="Apply").click()
    page.get_by_label("A blank code cell means").select_option("uncoded")
    page.get_by_label("Pln", exact=True).fill("Plan")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("cell", name="<b>eins</b>").last).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Back to the import").click()
    page.get_by_role("checkbox", name="kim", exact=True).check()
    page.get_by_label("Language").fill("Deutsch")
    page.get_by_role("button", name="Set for the ticked").click()
    page.get_by_label("Kmi: Merge into").fill("Kim")
    page.get_by_role("button", name="Import", exact=True).click()  # it asks about what was typed, and is told no
    page.get_by_role("button", name="Apply to the speakers").click()
    expect(page.get_by_role("heading", name="Ready to import")).to_be_visible()
    assert_accessible(page)
    assert not Session.objects.exists()

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    cast.run_jobs()
    expect(page.get_by_text("Imported: 3 sessions, 19 utterances, 10 events, 13 segments, 2 answers.")).to_be_visible()
    assert Session.objects.get(name="kim").language == "de"
    assert [speaker.name for speaker in Speaker.objects.filter(session__name="kim")] == ["Kim"]
    assert [code.name for code in study.codes.all()] == ["Plan"]

    page.goto(f"{live_server}{reverse('import', args=[study.pk])}")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    cast.run_jobs()
    expect(page.get_by_text("The import was undone.")).to_be_visible()
    assert not Segment.objects.exists()


def test_a_corrected_file_replaces_the_broken_one(post):
    assert "Problem in row 3" in post("import-add", files=[upload("a.csv", "start,text\n1.5,a\nx,b\n")]).text
    assert "Ready to import" in post("import-add", files=[upload("a.csv", "start,text\n1.5,a\n3,b\n")]).text


def test_no_ticked_session_never_means_all(post, lead):
    post("import-add", files=[upload("a.txt", "A: hi\n")])
    assert "Tick the sessions" in post("import-change", section="sessions", language="de").text
    assert drafts.current(lead).choices == {}


def test_large_files_are_read_by_the_worker(post, lead, monkeypatch):
    monkeypatch.setattr(drafts, "READ_AT_ONCE", 1)
    assert "Reading the files" in post("import-add", files=[upload("a.txt", "A: hi\n")]).text
    cast.run_jobs()
    assert drafts.current(lead).preview["adds"] == "1 session, 1 utterance"


def test_a_job_that_is_killed_or_delivered_twice_imports_once(post, study, monkeypatch, settings):
    post("import-add", files=[upload("a.csv", "text,code\na,plan\nb,act\n")])
    post("import-store")
    job = Job.objects.get()
    with monkeypatch.context() as killed:
        killed.setattr(storing, "_publish", lambda *arguments: None)
        killed.setattr(storing, "_drop_spent_files", lambda plan: None)
        drafts.store_job(job, lambda *report: None)
    for _ in range(2):
        drafts.store_job(job, lambda *report: None)
    assert (Segment.objects.count(), Segment.objects.live(study).count(), study.codes.count()) == (2, 2, 2)
    assert not list((settings.MEDIA_ROOT / "imports").iterdir())


def test_a_failed_import_that_has_no_page_leaves_no_files(study, lead, settings):
    draft = study.imports.create(member=lead, on_page=False)
    drafts.add_files(draft, [upload("a.csv", "start,text\nx,b\n")])
    drafts.start_storing(draft, lead)
    with pytest.raises(Refusal, match="row 2"):
        drafts.store_job(draft.job, lambda *report: None)
    assert not study.imports.exists() and not list((settings.MEDIA_ROOT / "imports").iterdir())


def test_starting_over_removes_the_uploads(post, settings):
    post("import-add", files=[upload("a.txt", "A: hi\n")])
    assert "Drop files or folders here" in post("import-discard").text
    assert not list((settings.MEDIA_ROOT / "imports").iterdir())
