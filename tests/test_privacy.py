"""After a redaction or erasure, the words are in no table and no file."""

import io
import wave
from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse

from annotator.coding import resolving, rounds
from annotator.coding.browsing import Search
from annotator.coding.labels import Labels
from annotator.coding.models import Answer
from annotator.corpus import recordings
from annotator.corpus.models import Correction, Recording, Segment, Session, Utterance
from annotator.detectors import training
from annotator.detectors.models import Run, Vector
from annotator.jobs import running
from annotator.jobs.models import Job
from annotator.reliability.figures import figures_of
from annotator.studies.models import Backup
from annotator.workflows.exporting import files
from annotator.workflows.exporting.table import Scope
from annotator.workflows.importing.paths import import_paths
from annotator.workflows.privacy.redacting import Redaction
from tests import cast
from tests.detectors.conftest import words  # noqa: F401

SPEECH = """session,speaker,start,end,text,remark
Zoltan_1,Zoltan,1,2,my tortoise is called Rex,
Zoltan_1,Mia,3,4,Zoltan's turn now,about ZOLTAN
Zoltan_1,Zoltan,11,12,tortoise again,
Zoltan_1,Mia,21,22,that is all,
other,Ben,1,2,this is Zoltans idea,
"""
LOG = """session,time,actor,action,input
Zoltan_1,10,Zoltan,types,tortoise
Zoltan_1,20,Mia,types,hello Zoltan
other,1.5,Ben,types,4
"""


@pytest.fixture
def coded(study, lead, ann, bob, tmp_path, words):  # noqa: F811
    (tmp_path / "Zoltan.csv").write_text(SPEECH), (tmp_path / "log.csv").write_text(LOG)
    [plan] = cast.codes(study, "plan")
    import_paths(study, [tmp_path / "Zoltan.csv", tmp_path / "log.csv"])
    segments = list(Segment.objects.in_order())
    round = cast.open_round([ann, bob], segments)
    for segment in segments:
        cast.answer(round, ann, segment, plan, note="Zoltan mumbles" * (segment == segments[1]))
        cast.answer(round, bob, segment)
    rounds.close(round)
    resolving.resolve(lead, segments[1], [], "Zoltan only says it", [a.pk for a in resolving.ruling_basis(segments[1])])
    resolving.comment(ann, segments[1], "ask Zoltan")
    resolving.use_as_example(segments[0], plan, counter=False)
    said = Utterance.objects.get(start=1, speaker__name="Zoltan")
    Correction.objects.create(
        utterance=said, member=lead, before=[{"text": "Zoltan tortoise", "speaker": "Zoltan"}], after=[]
    )
    with wave.open(sound := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", "")), writer.writeframes(bytes(1600))
    recordings.attach(said.session, sound, "Zoltan.wav")
    training.train(study)
    running.run(files.start_job(lead, Scope(study, search=Search(words="Zoltan")), "segments", "csv").pk)
    return round


@pytest.fixture
def erase(lead, client_of, django_capture_on_commit_callbacks):
    def confirmed(confirmation=lead.study.name, **asked):
        response = client_of(lead).post(reverse("erase", args=[lead.study_id]), asked | {"confirmation": confirmation})
        if job := Job.objects.filter(task__endswith="carry_out", state="queued").first():
            with django_capture_on_commit_callbacks(execute=True):
                running.run(job.pk)
            job.refresh_from_db()
            assert job.state == "done", job.error
        return response

    return confirmed


def traces(word, settings):
    """The tables and files that hold the word, found without the product's own list of places."""
    found = [
        path.parent.name
        for path in Path(settings.MEDIA_ROOT).rglob("*")
        if path.is_file() and word.encode() in path.read_bytes().lower()
    ]
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found += [table] * (word in str(cursor.fetchall()).lower())
    return found


def test_a_redacted_name_is_nowhere_and_all_coding_stays(study, coded, erase, settings):
    assert len(traces("zoltan", settings)) > 15
    labels, figures = [Labels(study)[segment.pk] for segment in Segment.objects.in_order()], figures_of([coded])
    erase(what="name", name="zoltan", replacement="[boy]")
    assert traces("zoltan", settings) == []
    assert Segment.objects.in_order()[0].text == "my tortoise is called Rex / [boy]'s turn now"
    assert [Labels(study)[segment.pk] for segment in Segment.objects.in_order()] == labels
    assert figures_of([coded]) == figures
    assert not Vector.objects.exists()
    assert not Run.objects.exists()


def test_a_name_inside_another_word_is_left_alone(study):
    assert Redaction(study, "Jörg", "X").scrub("JÖRG, Jörgs, Jörg_2, Jörgensen") == "X, Xs, X_2, Jörgensen"
    assert Redaction(study, "P1", "X").scrub("P1 P10 P1_a") == "X P10 X_a"


def test_a_replacement_may_not_merge_two_people(coded, erase):
    erase(what="name", name="Zoltan", replacement="Mia")
    assert Session.objects.filter(name="Zoltan_1").exists()


def test_an_erased_session_is_gone_and_the_pages_still_open(study, coded, lead, client_of, erase, settings):
    Backup.objects.create(place="/media/stick/march.zip")
    response = erase(what="sessions", session="Zoltan_1")
    assert traces("tortoise", settings) == traces("zoltan_1", settings) == []
    assert (Session.objects.get().name, Answer.objects.count()) == ("other", 2)
    assert "/media/stick/march.zip" in client_of(lead).get(response.url, follow=True).text
    for name, *ids in (("overview",), ("agreement",), ("discussion", 1), ("data",), ("detectors",), ("export-file",)):
        assert client_of(lead).get(reverse(name, args=[study.pk, *ids])).status_code == 200
    assert not list(Path(settings.MEDIA_ROOT).glob("recordings/*"))


def test_an_erased_speaker_leaves_the_others_words_and_answers(coded, erase, settings):
    erase(what="speaker", name="Zoltan", every="on")
    assert traces("tortoise", settings) == []
    assert [segment.text for segment in Segment.objects.in_order()] == [
        "Zoltan's turn now",
        "that is all",
        "this is Zoltans idea",
    ]
    assert (Answer.objects.count(), Recording.objects.count()) == (6, 0)


def test_erasing_recordings_leaves_everything_else(coded, erase, settings):
    erase(what="recordings", every="on")
    assert (Recording.objects.count(), Answer.objects.count(), Run.objects.count()) == (0, 8, 1)
    assert not list(Path(settings.MEDIA_ROOT).glob("recordings/*"))


def test_nothing_is_erased_unconfirmed_and_a_blank_never_means_all(coded, erase):
    assert "Nothing was changed" in erase("yes", what="sessions", session="other").text
    erase(what="sessions", every="on"), erase(what="recordings"), erase(what="speaker", name="Mia")
    assert (Session.objects.count(), Recording.objects.count(), Utterance.objects.count()) == (2, 1, 5)


def test_the_audit_trail_says_who_did_what(study, coded, lead, client_of):
    client_of(lead).post(reverse("team", args=[study.pk]), {"name": "New", "role": "viewer"})
    assert set(study.audit_trail.values_list("act", flat=True)) == {
        "codebook",
        "import",
        "open",
        "close",
        "ruling",
        "export",
        "member",
    }
    assert study.audit_trail.values_list("member", "detail").get(act="member") == (lead.pk, "New: viewer")
    assert "Ruled on a segment" in client_of(lead).get(reverse("audit", args=[study.pk])).text
