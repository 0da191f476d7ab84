import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotator.codebooks.book import current_book
from annotator.codebooks.models import Kind
from annotator.coding.labels import Labels
from annotator.coding.models import Answer, Round
from annotator.coding.sampling import random_sample
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.studies.models import Study
from annotator.workflows.importing import undoing
from tests import cast

SHEET = "session,id,text,plan,act\nS,1,one,1,0\nS,2,two,0,\nS,3,three,,\n"


def labels(study):
    found = Labels(study)
    return {s.source_id: [label.value for label in found[s.pk]] for s in Segment.objects.live(study).in_order()}


def command(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=io.StringIO())
    return printed.getvalue()


def test_a_blank_stays_apart_from_a_no(study, bring, write):
    bring(write("kim.csv", SHEET), codes=["plan", "act"])
    assert labels(study) == {"1": [1, 0], "2": [0, None], "3": [None, None]}
    assert study.members.get(imported=True).name == "kim"
    assert bring(write("kim.csv", SHEET + "\n"), codes=["plan", "act"]) == {}


def test_each_coders_own_file_answers_the_same_segments(study, bring, write):
    counts = bring(write("kim.csv", "text,plan\na,1\nb,0\n"), write("lee.csv", "text,plan\na,1\nb,1\n"), codes=["plan"])
    assert (counts["segments"], counts["answers"]) == (2, 4)
    assert list(labels(study).values()) == [[1], [None]]


def test_codes_without_text_attach_by_id(study, bring, write):
    cast.codes(study, "Plan")
    cast.segments(study, 2)
    with pytest.raises(Refusal, match="row 3: No segment of the study has the id “S1-9”"):
        bring(write("kim.csv", "id,plan\nS1-2,ja\nS1-9,nein\n"), codes=["plan"])
    bring(write("kim.csv", "id,plan\nS1-2,ja\nS1-1,nein\n"), codes=["plan"])
    assert labels(study) == {"S1-1": [0], "S1-2": [1]} and study.codes.count() == 1


def test_a_column_of_single_names_becomes_an_exclusive_dimension(study, bring, write):
    bring(write("a.csv", "id,text,Phase\n1,a,start\n2,b,work\n"), codes=["Phase"])
    (dimension,) = current_book(study).dimensions
    assert (dimension.title, dimension.kind) == ("Phase", Kind.ONE)
    assert labels(study) == {"1": [1, 0], "2": [0, 1]}


def test_an_exclusive_dimension_takes_one_code_and_denies_the_others(study, bring, write):
    cast.codes(study, "a", "b", "c", kind=Kind.ONE)
    with pytest.raises(Refusal, match=r"row 2: .* exactly one code"):
        bring(write("s.csv", "id,text,code\n1,x,a; b\n"))
    bring(write("s.csv", "id,text,code\n1,x,b\n"))
    assert labels(study) == {"1": [0, 1, 0]}


def test_undoing_takes_the_codes_coders_and_round_along(study, bring, write):
    cast.codes(study, "act")
    bring(write("kim.csv", SHEET), codes=["plan", "act"])
    undoing.undo(study.imports.get())
    assert [code.name for code in current_book(study).codes] == ["act"]
    assert not Answer.objects.exists() and not Round.objects.exists() and study.members.count() == 1
    assert bring(write("kim.csv", SHEET), codes=["plan", "act"])["answers"] == 2


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_the_export_comes_back_with_its_texts_ids_and_labels(db, tmp_path, extension):
    texts = ["NA", "None", "null", "007", "1/2", "=2*x", "'=y", "-", "😀", "a\nb", "a\x01b", 'so "x', "H2O ماء"]
    cells = ["1", "0", ""]
    rows = [
        {"session": "=S", "id": f"0{n}", "start": n * 300, "text": text, "action": cells[n % 3], "time": cells[n % 2]}
        for n, text in enumerate(texts)
    ]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    command("import", "one", tmp_path / "in.json", "--codes", "action,time", "--time-unit", "seconds")
    command("export", "one", tmp_path / f"out.{extension}")
    command("import", "two", tmp_path / f"out.{extension}")
    one, two = (Study.objects.get(name=name) for name in ("one", "two"))
    back = Segment.objects.live(two).in_order().values_list("session__name", "source_id", "start", "text")
    assert list(back) == [("=S", row["id"], row["start"], row["text"]) for row in rows]
    assert labels(two) == labels(one) and labels(one)["02"] == [None, 1]


def test_the_cut_case_comes_back_through_its_export(db, case, tmp_path):
    command("import", "case", *(case[name] for name in ("sheet", "P01", "P02", "log")))
    command("export", "case", tmp_path / "one.csv")
    command("import", "again", tmp_path / "one.csv")
    command("export", "again", tmp_path / "two.csv")
    kept = ("id", "session", "group", "language", "speaker", "start", "end", "text")
    one, two = (
        [[row[name] for name in kept] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]
        for path in (tmp_path / "one.csv", tmp_path / "two.csv")
    )
    assert one == two and len(one) == 10
    assert command("import", "case", tmp_path / "one.csv") == "Nothing new to import.\n"


@pytest.mark.parametrize(
    ("name", "first_code", "segments", "answers"),
    [("delidata", 4, 4069, 4069), ("multicat", 7, 4278, 4278), ("brighter", 4, 3000, 3000)],
)
def test_real_sheets_keep_every_label(study, bring, shared, name, first_code, segments, answers):
    path = shared / "data" / f"{name}.csv"
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    counts = bring(path, codes=header[first_code:])
    assert (counts["segments"], counts["answers"]) == (segments, answers)
    assert labels(study) == {row[0]: list(map(int, row[first_code:])) for row in rows}


def test_eight_raters_answer_shared_items(study, bring, shared):
    counts = bring(shared / "data" / "convabuse-ratings.csv", codes=["abusive", "ableist"])
    assert (counts["segments"], counts["answers"], study.members.filter(imported=True).count()) == (4185, 12411, 8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--codes", "plan"], r"blank cell in plan .* \(--blank absent\|uncoded\)"),
        (["--codes", "paln"], "No table has a column “paln”"),
        (["--column", "words=text"], "“words” is no role"),
        (["--language", "Elvish"], "no known language"),
    ],
)
def test_a_refused_command_says_what_to_add_and_leaves_no_study(db, write, options, message):
    with pytest.raises(CommandError, match=message):
        command("import", "new", write("a.csv", "text,plan\na,x\nb,\n"), *options)
    assert not Study.objects.exists()


def test_read_prints_a_line_per_utterance(db, case):
    lines = [json.loads(line) for line in command("read", case["P01"]).splitlines()]
    assert len(lines) == 10
    assert lines[4] == {"start": 33.3, "end": 35.0, "speaker": "P01", "text": "Here goes."}


def test_fully_coded_sheets_that_arrive_one_by_one_weigh_alike(study, bring, write):
    for language in ("en", "de"):
        rows = "".join(f"{language}{n},{language},{language},words {n},{n % 2}\n" for n in range(4))
        bring(write(f"{language}.csv", f"id,session,language,text,plan\n{rows}"), codes=("plan",))
    assert list(random_sample(study).values()) == [1] * 8
