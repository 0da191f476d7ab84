import datetime as dt
import io
import json
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.formats import source, spreadsheet
from annotator.formats.problems import FormatError
from annotator.formats.reading import read
from annotator.formats.records import Kind, Options
from annotator.formats.table import read_table

pytestmark = pytest.mark.any_database

CLEAN = 'session,speaker,start,end,text\nS1,Jürgen,1.5,4.25,"Größe, nicht Höhe"\nS1,Änne,5,7.5,Zähler für später\n'
SAID = [("S1", "Jürgen", 1.5, 4.25, "Größe, nicht Höhe"), ("S1", "Änne", 5.0, 7.5, "Zähler für später")]
AWKWARD = ["NA", "None", "null", "007", "1/2", "=2*x", "'=x", "-1", "@a", "😀", "a\nb", "a\x01b", '"q', "<r>&</r>"]


def table(text, name="t.csv", **options):
    return read(name, text.encode() if isinstance(text, str) else text, Options(**options))


def said(reading):
    assert not reading.problems
    return [(u.session, u.speaker, u.start, u.end, u.text) for u in reading.utterances]


def asks(reading):
    return [problem.asks for problem in reading.problems]


def workbook(**sheets):
    target = io.BytesIO()
    with xlsxwriter.Workbook(target, {"default_date_format": "h:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return target.getvalue()


GERMAN = "Sitzung;Sprecher;Anfang;Ende;Äußerung\r\n"
GERMAN += "S1;Jürgen;1,5;4,25;Größe, nicht Höhe\r\nS1;Änne;5;7,5;Zähler für später\r\n"
KEYS = ["session", "speaker", "start", "end", "text"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("t.csv", GERMAN.encode("cp1252")),
        ("t.csv", ("sep=;\n" + GERMAN).encode("utf-8-sig")),
        ("t.txt", GERMAN.replace(";", "\t").encode("utf-16")),
        ("t.csv", f"Study 2\n\n{CLEAN},,,,\n\n".encode()),
        ("t.csv", CLEAN.replace("\n", "\r").encode()),
        ("t.json", json.dumps([dict(zip(KEYS, row, strict=True)) for row in SAID]).encode()),
        ("t.jsonl", "\n".join(json.dumps(dict(zip(KEYS, row, strict=True))) for row in SAID).encode()),
        ("t.xlsx", workbook(Notes=[["Read me"]], Data=[["Title"], [], KEYS, *SAID])),
    ],
    ids=range(8),
)
def test_a_table_reads_the_same_however_it_was_saved(name, data):
    assert said(read(name, data)) == SAID


@pytest.mark.parametrize("write", [spreadsheet.write_csv, spreadsheet.write_xlsx])
def test_awkward_text_stays_text_through_a_spreadsheet(write):
    target = io.BytesIO()
    write(target, ["id", "text"], list(enumerate(AWKWARD)))
    assert [u.text for u in read("t", target.getvalue()).utterances] == AWKWARD


def test_no_csv_cell_starts_a_formula_and_numbers_are_left_alone():
    written = b"".join(spreadsheet.csv_chunks(["=h"], [["=1"], ["+1"], [" @a"], [-1.5], [float("nan"), None]]))
    assert written.decode("utf-8-sig").splitlines() == ["'=h", "'=1", "'+1", "' @a", "-1.5", ","]


@settings(derandomize=True, deadline=None)
@given(st.text("'=+-@ \t\ra", max_size=5))
def test_the_guard_reverses_exactly(text):
    assert spreadsheet.unguard(spreadsheet.guard(text)) == text


def test_a_text_too_long_for_excel_is_refused_and_not_cut():
    with pytest.raises(FormatError, match="longer than an Excel cell"):
        spreadsheet.write_xlsx(io.BytesIO(), ["text"], [["x" * 40_000]])


@pytest.mark.parametrize(
    "row", ["S1,A,8,9,one, two", "S1,A,8", 'S1,A,8,9,"cut', "S1,A,soon,9,x", "S1,A,9,8,x", ",A,8,9,x"]
)
def test_a_broken_row_is_named(row):
    assert [problem.row for problem in table(CLEAN + row).problems] == [4]


def test_the_plain_table_reader_raises_for_a_broken_row():
    with pytest.raises(FormatError, match="3 cells and the header has 2"):
        read_table(b"name,definition\na,b\nc,d,e\n")


def test_milliseconds_are_recognised_by_pace_and_said_so():
    reading = table("start,end,text\n0,2400,so what do I do now\n3000,5100,maybe divide by two\n")
    assert [u.end for u in reading.utterances] == [2.4, 5.1]
    assert "milliseconds" in str(reading.notes[0])


@pytest.mark.parametrize(
    ("text", "question", "answer", "second"),
    [
        ("start,text\n1000,so what now\n4000,divide\n", "time_unit", "milliseconds", 4),
        ("start,end,text\n0.0001,0.00012,so what\n0.0005,0.00052,divide\n", "time_unit", "days", 43.2),
        ("start,text\n0:38:00,so what now\n1:10:00,divide\n", "clock", "minutes", 70),
        ("start,text\n0:38,so what now\n25:04:00,divide\n", "clock", "minutes", 1504),
        (workbook(A=[["start", "text"], [dt.time(0, 38), "a"], [dt.time(1, 10), "b"]]), "clock", "minutes", 70),
        ("time,action\n1/2/2024 00:00:01,a\n1/2/2024 00:00:05,b\n", "date_order", "day-first", 1706745605),
        ("time,action\n1/2/2024 00:00:01,a\n1/2/2024 00:00:05,b\n", "date_order", "month-first", 1704153605),
        ("time,action\n45323.0001,a\n45323.0005,b\n", "time_unit", "days", 1706745643.2),
        ("time,action\n45323.41,a\n45323.42,b\n45324.5,c\n", "time_unit", "days", 1706781888),
        ("time,action\n1200,a\n9000,b\n", "time_unit", "milliseconds", 9),
    ],
    ids=range(10),
)
def test_ambiguous_times_are_asked_about(text, question, answer, second):
    assert asks(table(text)) == [question]
    reading = table(text, **{question: answer})
    assert (reading.events[1].time if reading.events else reading.utterances[1].start) == second


@pytest.mark.parametrize(
    "written",
    [
        "2024-02-13T10:00:05Z",
        "13.02.2024 10:00:05",
        '"Feb 13, 2024 10:00:05"',
        "2/13/24 10:00:05 AM",
        "2024-02-13 11:00:05+01:00",
    ],
)
def test_dates_that_leave_no_doubt(written):
    assert table(f"time,action\n{written},a\n").events[0].time == 1707818405


def test_times_whose_hours_a_spreadsheet_dropped_are_refused():
    assert "drops the date and hour" in str(table("time,action\n59:20.3,a\n00:31.1,b\n").problems[0])


def test_a_txt_table_with_unknown_names_asks_for_its_columns():
    assert asks(table("wat\twie\none\tA\n", name="t.txt")) == ["columns"]


@pytest.mark.parametrize("times", [("5/22/2007 21:10", "5/22/2007 21:11"), ("1.70001E+12", "1.70002E+12")])
def test_a_log_without_seconds_says_so(times):
    reading = table("time,action\n" + "".join(f"{time},a\n" for time in times * 2))
    assert reading.lacks_seconds and "no seconds" in str(reading.notes[0])


def test_a_blank_is_not_yet_coded_beside_explicit_negatives():
    reading = table("text,plan,act\na,Ja,0\nb,nein,\nc,,1.0\nd,,\n", codes=["plan", "act"])
    assert [a.values for a in reading.answers] == [{"plan": True, "act": False}, {"plan": False}, {"act": True}]


def test_a_blank_beside_crosses_is_asked_about():
    sheet = "text,plan\na,x\nb,\n"
    assert asks(table(sheet, codes=["plan"])) == ["blank"]
    assert [a.values["plan"] for a in table(sheet, codes=["plan"], blank="absent").answers] == [True, False]
    assert [a.values["plan"] for a in table(sheet, codes=["plan"], blank="uncoded").answers] == [True]


def test_a_misspelt_yes_is_named_and_can_be_mapped():
    sheet = "text,plan\na,yes\nb,no\nc,yse\n"
    assert [(p.row, p.asks) for p in table(sheet, codes=["plan"]).problems] == [(4, "values")]
    assert table(sheet, codes=["plan"], values={"yse": "yes"}).answers[2].values == {"plan": True}


def test_a_column_of_names_counts_its_spellings_and_adds_up_a_coders_rows():
    sheet = "id,coder,text,code\n1,A,a,Plan\n1,A,a,Act\n1,B,a,Plan; Act\n2,A,b,plan\n2,B,b,Pln\n"
    reading = table(sheet, values={"Pln": "Plan"})
    assert reading.code_columns[0].counts == {"Plan": 2, "Act": 2, "plan": 1, "Pln": 1}
    assert [(a.id, a.coder, a.values["Plan"], a.values["Act"]) for a in reading.answers] == [
        ("1", "A", True, True),
        ("1", "B", True, True),
        ("2", "A", True, False),
        ("2", "B", True, False),
    ]
    assert len(reading.utterances) == 2


def test_listed_names_are_the_only_codes_of_a_column():
    sheet = "text,label\na,Plan\nb,pln\n"
    assert not table(sheet).answers
    assert [(p.row, p.asks) for p in table(sheet, codes=["plan", "act"]).problems] == [(3, "values")]
    reading = table(sheet, codes=["plan", "act"], values={"pln": "plan"})
    assert [answer.values for answer in reading.answers] == [{"act": False, "plan": True}] * 2


def test_a_chats_sender_and_recipient_are_no_times():
    assert said(table("from,to,message\nAnn,Bob,hi\n")) == [("", "Ann", None, None, "hi")]


def test_rows_of_one_id_must_have_one_text():
    (problem,) = table("id,coder,text,plan\n1,A,a,1\n1,B,b,0\n", codes=["plan"]).problems
    assert problem.row == 3 and "row 2" in str(problem)


def test_coders_rows_without_ids_are_matched_by_their_words():
    reading = table("coder,text,plan\nA,ok,1\nA,ok,0\nB,ok,1\nB,ok,1\n", codes=["plan"])
    assert [answer.utterance.row for answer in reading.answers] == [2, 3, 2, 3]


def test_codes_without_text_are_their_own_kind():
    reading = table("id,plan\n007,1\n8,0\n", codes=["plan"])
    assert reading.kind is Kind.CODES and [answer.id for answer in reading.answers] == ["007", "8"]


def test_participants_are_sessions_unless_they_take_turns():
    assert said(table("participant,text\nP1,a\nP1,b\nP2,c\n"))[2][:2] == ("P2", "")
    assert said(table("participant,text\nP1,a\nP2,b\nP1,c\n"))[2][:2] == ("", "P1")


def test_a_totals_row_and_pandas_ids_change_nothing():
    reading = table("team,id,time,action\n7.0,1.0,1.5,adds\n7.0,2.0,2.5,adds\nTotal,3,4,\n")
    assert [(event.session, event.id) for event in reading.events] == [("7", "1"), ("7", "2")]


def test_grouped_thousands_are_never_taken_for_a_fraction():
    assert "thousands" in str(table('start,text\n950,a\n"1,020",b\n').problems[0])
    assert said(table("start (s),text\n950,a\n1 020,b\n"))[1][2] == 1020


def test_names_that_differ_only_in_case_are_pointed_out():
    assert "“P1” and “p1”" in str(table("session,text\nP1,a\np1,b\n").notes[0])


def test_the_limits_refuse(monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    for name, value in {"MAX_ROWS": 1, "MAX_EXPANDED_BYTES": 10_000, "MAX_FILE_BYTES": 1000}.items():
        monkeypatch.setattr(source, name, value)
    assert "rows" in str(table(CLEAN).problems[0])
    assert "unpacks" in str(table(packed.getvalue()).problems[0])
    assert "larger" in str(table("x" * 1001).problems[0])
