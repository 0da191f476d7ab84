import io
import json
import zipfile

import pandas as pd
import pytest
from django.urls import reverse
from lxml import etree
from sklearn.metrics import cohen_kappa_score

from annotator.codebooks import editing
from annotator.coding import resolving, rounds
from annotator.coding.browsing import Search
from annotator.corpus.models import Segment
from annotator.formats.records import Options
from annotator.jobs.models import Job
from annotator.reliability.figures import figures_of
from annotator.studies import team
from annotator.web import export
from annotator.workflows.demo import FILES
from annotator.workflows.exporting import files
from annotator.workflows.exporting.table import Scope
from annotator.workflows.importing.paths import import_paths
from tests import cast

TEXTS = ["NA", "None", "null", "007", "1/2", "=2*x", "-1", "@a", "'=b", "😀 ok", "two\nlines", "bell\x07", "ماء H2O"]


def exported(study, table="segments", format="csv", **scope):
    files.write(file := io.BytesIO(), Scope(study, **scope), table, format)
    return file.getvalue()


def frame(study, table="segments", **scope):
    return pd.read_csv(io.BytesIO(exported(study, table, **scope)), dtype=str, keep_default_na=False)


@pytest.fixture
def codes(study):
    return cast.codes(study, "plan", "act")


@pytest.fixture
def coded(study, codes, ann, bob):
    """Ann marks every second segment as plan and Bob every third. Bob skips the last one."""
    segments = cast.segments(study, TEXTS, "Maria", diagnosis="none")
    round = cast.open_round([ann, bob], segments)
    for segment in segments:
        cast.answer(round, ann, segment, *codes[: segment.position % 2 == 0], note="Maria laughs")
        cast.answer(round, bob, segment, *codes[: segment.position % 3 == 0])
    cast.answer(round, bob, segments[-1], state="skipped", skip_reason="Arabic")
    rounds.close(round)
    return round


def test_labels_keep_their_origin_and_two_exports_are_the_same(study, coded, lead, codes):
    disputed = Segment.objects.get(position=2)
    resolving.resolve(lead, disputed, [], "", [answer.pk for answer in resolving.ruling_basis(disputed)])
    table = frame(study)
    assert exported(study) == exported(study)
    assert table[["id", "plan", "plan_status", "round", "purpose"]].iloc[[0, 1, 2, 3, 12]].values.tolist() == [
        ["Maria-1", "1", "agreed", "1", "reliability"],
        ["Maria-2", "0", "agreed", "1", "reliability"],
        ["Maria-3", "0", "resolved", "1", "reliability"],
        ["Maria-4", "", "disputed", "1", "reliability"],
        ["Maria-13", "1", "one_coder", "1", "reliability"],
    ]
    assert frame(study, search=Search(code=codes[0], state="disputed"))["id"].tolist() == [
        f"Maria-{n}" for n in (4, 5, 9, 10, 11)
    ]


def test_kappa_is_recomputed_from_the_answers_even_after_a_merge_and_a_new_cut(study, coded, codes):
    editing.merge_code(codes[0], codes[1])
    Segment.objects.filter(position=0).update(retired=True)
    wide = (
        pd.read_csv(io.BytesIO(exported(study, "answers"))).pivot(index="id", columns="coder", values="plan").dropna()
    )
    [pair] = figures_of([coded])["codes"][0]["pairs"]
    assert (len(wide), cohen_kappa_score(wide["ann"], wide["bob"])) == (pair["n"], pytest.approx(pair["kappa"]))
    assert (len(frame(study, "answers")), len(frame(study, "history"))) == (26, 27)


def test_text_stays_text_in_every_format(study, coded):
    assert not frame(study)["text"].str.match("[=+@-]").any()
    assert [json.loads(line)["text"] for line in exported(study, format="jsonl").splitlines()] == TEXTS
    workbook = exported(study, format="xlsx")
    assert pd.read_excel(io.BytesIO(workbook), engine="calamine", keep_default_na=False)["text"].tolist() == TEXTS
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("table", ["segments", "answers"])
def test_an_export_comes_back_through_import(study, coded, tmp_path, table, format):
    (path := tmp_path / f"export.{format}").write_bytes(exported(study, table, format))
    import_paths(copy := team.create_study("Copy", None), [path], Options(codes=["plan", "act"]))
    same = [
        "id",
        "session",
        "group",
        "language",
        "speaker",
        "start",
        "end",
        "text",
        "plan",
        "act",
        "attribute_diagnosis",
    ]
    assert frame(copy)[same].equals(frame(study)[same])


def test_the_log_has_the_codes_of_the_speech_before_each_event(study, codes, ann):
    import_paths(study, [FILES / "P01.vtt", FILES / "tutor-log.txt", FILES / "sessions.csv"])
    first, second = Segment.objects.in_order()[:2]
    round = cast.open_round([ann], [first, second])
    cast.answer(round, ann, first), cast.answer(round, ann, second, codes[0])
    log = frame(study, "log")
    assert log[["event_id", "event_input", "plan", "plan_status"]].head(3).values.tolist() == [
        ["t001", "36", "0", "one_coder"],
        ["t002", "18", "1", "one_coder"],
        ["t003", "2", "", "not_coded"],
    ]
    assert log["text"][1].startswith("I'm going to need the molar mass")
    assert float(second.end) < float(log["start"][1])
    assert frame(study, "log", search=Search(code=codes[0]))["event_id"].tolist() == ["t002"]


@pytest.mark.parametrize("table", files.DATA)
def test_the_shareable_form_names_nobody(study, coded, table):
    import_paths(study, [FILES / "P01.vtt", FILES / "tutor-log.txt", FILES / "sessions.csv"])
    shared, full = frame(study, table, form="shareable"), frame(study, table)
    assert [
        word for word in ("Maria", "P01", ",ann,", "diagnosis", "moles", "2026-03") if word in shared.to_csv()
    ] == []
    assert shared["plan"].equals(full["plan"])
    assert shared["session"].factorize()[0].tolist() == full["session"].factorize()[0].tolist()
    assert frame(study, table, form="shareable-text")["text"].equals(full["text"])


def test_the_dictionary_explains_every_column_and_no_code_can_take_a_columns_name(study, coded):
    dictionary = frame(study, "dictionary")
    assert (dictionary["meaning"] != "").all()
    for table in files.DATA:
        columns = frame(study, table).columns.tolist()
        assert dictionary[dictionary["table"] == table]["column"].tolist() == columns
        assert [name for name in columns if editing.column_name(name) == name] == ["plan", "act"]


def test_a_refi_projects_codings_point_at_their_segments_text(study, coded, codes):
    archive = zipfile.ZipFile(io.BytesIO(exported(study, format="qdpx")))
    project = etree.fromstring(archive.read("project.qde"))
    [source], [plan] = project.findall(".//{*}TextSource"), project.findall(".//{*}Code[@name='plan']")
    text = archive.read(source.get("plainTextPath").replace("internal://", "sources/")).decode()
    assert [text[int(each.get("startPosition")) : int(each.get("endPosition"))] for each in source] == [
        "NA",
        "-1",
        "ماء H2O",
    ]
    assert {each.get("targetGUID") for each in source.iterfind(".//{*}CodeRef")} == {plan.get("guid")}
    assert len(text.encode("utf-16-le")) == 2 * len(text)


def test_a_refi_project_is_valid_against_the_standards_schema(study, coded, shared):
    project = zipfile.ZipFile(io.BytesIO(exported(study, format="qdpx"))).read("project.qde")
    etree.XMLSchema(file=shared / "formats/refi-qda-xsd/Project.xsd").assertValid(etree.fromstring(project))


def test_a_large_workbook_is_made_by_a_job_and_every_export_is_in_the_audit_trail(
    study, coded, lead, client_of, monkeypatch
):
    monkeypatch.setattr(export, "AT_ONCE", 5)
    Job.objects.all().delete()
    client = client_of(lead)
    job_page = client.get(reverse("export-file", args=[study.pk]), {"format": "xlsx", "words": "null"}).url
    cast.run_jobs()
    [job] = client.get(job_page, follow=True).context["stored"]
    workbook = client.get(reverse("export-stored", args=[study.pk, job.pk])).getvalue()
    assert len(pd.read_excel(io.BytesIO(workbook), engine="calamine")) == 1
    assert study.audit_trail.values_list("member", "detail").get(act="export") == (lead.pk, "segments.xlsx (full)")
