import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.codebooks import editing, exchange, qdc
from annotator.codebooks.book import Book, book_in_use, current_book
from annotator.codebooks.comparing import changes
from annotator.codebooks.models import Kind
from annotator.errors import Refusal
from annotator.formats import spreadsheet
from annotator.studies import team
from tests import cast


def rows(study):
    return list(exchange.table_rows(current_book(study)))


@pytest.mark.parametrize(
    ("name", "count", "kind"), [("self-regulated-learning", 4, "any"), ("shared-regulation", 7, "one")]
)
def test_the_starters_are_whole_in_both_languages(study, name, count, kind):
    exchange.use_starter(study, name)
    [dimension] = current_book(study).dimensions
    assert (len(dimension.codes), dimension.kind, study.versions.count()) == (count, kind, 1)
    assert all(
        code.wording[lang][part]
        for code in dimension.codes
        for lang in ("en", "de")
        for part in ("label", "definition")
    )


def test_edits_amend_a_version_until_it_is_used_and_then_make_a_comparable_one(study):
    plan, act, check = cast.codes(study, "plan", "act", "check")
    old = book_in_use(study)
    editing.change_code(plan)
    assert study.versions.count() == 1
    editing.change_code(plan, name="planning", new_meaning=True)
    editing.merge_code(check, act)
    editing.add_code(plan.dimension, "reflect")
    assert [code.name for code in Book(study.versions.get(number=1)).codes] == ["plan", "act", "check"]
    assert [change[:2] for change in changes(old, current_book(study))] == [
        ("planning", "New meaning: earlier labels are withdrawn"),
        ("planning", "Name"),
        ("reflect", "Added"),
        ("check", "Merged into act"),
    ]
    assert study.versions.count() == 2


@pytest.mark.parametrize(
    "change",
    [
        {"key": "n"},
        {"key": "0"},
        {"key": "2"},
        {"name": "Text"},
        {"name": "act_score"},
        {"name": "ACT"},
        {"colour": "red;x"},
    ],
)
def test_a_key_or_name_cannot_clash(study, change):
    with pytest.raises(Refusal):
        editing.change_code(cast.codes(study, "plan", "act")[0], **change)
    assert current_book(study).codes[0].key == "1"


def test_a_used_dimension_cannot_become_exclusive(study):
    dimension = cast.codes(study, "plan", "act")[0].dimension
    book_in_use(study)
    with pytest.raises(Refusal, match="several"):
        editing.save_dimension(dimension, dimension.titles, Kind.ONE)


@pytest.mark.parametrize("write", [spreadsheet.write_csv, spreadsheet.write_xlsx])
def test_a_table_comes_back_unchanged(study, write):
    exchange.use_starter(study, "shared-regulation")
    [odd] = cast.codes(study, "=odd", roles=["teacher"])
    editing.add_example(odd, "-1 is wrong", "de", counter=True)
    write(file := io.BytesIO(), exchange.COLUMNS, rows(study))
    for target in (team.create_study("Other", None), study):
        exchange.load(target, file.getvalue())
        assert rows(target) == rows(study)
        assert len(rows(target)) == 8


def test_a_table_as_german_excel_saves_it(study):
    text = "Unser Kodierleitfaden;;\r\n;;\r\nKategorie;Beschreibung;Ankerbeispiel\r\n"
    text += "Prüfen;Schaut zurück, ob es stimmt;passt das?\r\n"
    exchange.load(study, text.encode("cp1252"), "de")
    [code] = current_book(study).codes
    assert (code.name, code.wording) == ("Prüfen", {"de": {"definition": "Schaut zurück, ob es stimmt"}})
    assert code.examples[0]["text"] == "passt das?"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"code,key\nplan,1\nact,n\n", "key N is not free"),
        (b"code\nplan\nPlan\n", "twice"),
        (b"what,why\na,b\n", "needs a column"),
        (b'<CodeBook xmlns="urn:QDA-XML:codebook:1.0"><Codes>', "damaged"),
    ],
)
def test_a_bad_file_names_the_cause_and_adds_nothing(lead, client_of, content, cause):
    upload = {"file": SimpleUploadedFile("codes", content), "language": "en"}
    assert cause in client_of(lead).post(reverse("codebook-import", args=[lead.study_id]), upload).text
    assert not lead.study.codes.exists()


def test_a_qdc_file_comes_back_with_names_colours_and_definitions(study):
    exchange.use_starter(study, "self-regulated-learning")
    exchange.load(other := team.create_study("Other", None), qdc.write(current_book(study)))
    for code, copy in zip(current_book(study).codes, current_book(other).codes, strict=True):
        assert (copy.name, copy.colour, copy.definition) == (code.name, code.colour, f"{code.definition}\n{code.rules}")
    assert current_book(other).dimensions[0].title == "Self-regulated learning"


def test_a_qdc_file_is_valid_against_the_standards_schema(study, shared):
    from lxml import etree

    exchange.use_starter(study, "shared-regulation")
    schema = etree.XMLSchema(file=shared / "formats/refi-qda-xsd/Codebook.xsd")
    assert schema.validate(etree.fromstring(qdc.write(current_book(study))))


def test_nvivos_nested_codes_are_read(study, shared):
    assert exchange.load(study, (shared / "formats/refi-qda/nvivo12_coded_project.qde").read_bytes()) == 151
    assert len(current_book(study).codes) == 151  # of its 152, one is a heading that cannot be coded
