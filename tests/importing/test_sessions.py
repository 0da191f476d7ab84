import csv
import wave
from itertools import permutations

import pytest

from annotator.corpus.models import Alignment, Batch, Event, Segment, Session, Speaker, Utterance
from annotator.errors import Refusal
from annotator.workflows.importing import storing, undoing
from annotator.workflows.models import Import
from tests import cast

TALK = "start,end,speaker,text\n1,2.5,A,one\n3,4,A,two\n6,7,B,three\n"
LOG = "time,action\n0.5,opens\n5.0,saves\n"


def segments(study):
    fields = ("session__name", "start", "end", "event_before__source_id", "event_after__source_id", "text")
    rows = Segment.objects.live(study).order_by("session__name", "position").values_list(*fields)
    return [["" if value is None else str(value) for value in row] for row in rows]


def texts(study):
    return [row[-1] for row in segments(study)]


def expected(case):
    with case["expected"].open(encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def sessions(study, *fields):
    return list(Session.objects.live(study).order_by("name").values_list("name", *fields))


def test_the_worked_case_gives_its_expected_segments(study, bring, case):
    bring(case["sheet"], case["P01"], case["P02"], case["log"])
    assert segments(study) == expected(case)
    platform = {"platform": "StoichTutor"}
    assert sessions(study, "group", "language", "attributes") == [
        ("P01", "Stu_a", "en", platform),
        ("P02", "Stu_b", "de", platform),
    ]
    hints = Event.objects.filter(outcome="hint").order_by("source_id")
    assert list(hints.values_list("source_id", "hint_level")) == [("a4", 1), ("a5", 2), ("b2", 1)]


@pytest.mark.parametrize("order", list(permutations(["sheet", "P01", "P02", "log"])), ids="-".join)
def test_the_files_may_arrive_one_by_one_in_any_order(study, bring, case, order):
    for name in order:
        bring(case[name])
    assert segments(study) == expected(case)
    assert sessions(study, "group", "language") == [("P01", "Stu_a", "en"), ("P02", "Stu_b", "de")]


def test_the_same_files_add_nothing_even_renamed_or_resaved(study, bring, case, write):
    bring(case["sheet"], case["P01"], case["log"])
    assert bring(case["sheet"], case["P01"], case["log"]) == {}
    assert bring(write("copy.vtt", case["P01"].read_text() + "\n")) == {}
    assert bring(write("again.txt", case["log"].read_text(encoding="utf-8") + "\n\n")).keys() <= {"waiting"}
    bring(case["sheet"], case["P01"], case["P02"], case["log"])
    assert segments(study) == expected(case) and Event.objects.count() == 10


def test_every_justhink_utterance_lands_once_between_the_right_events(study, bring, shared):
    folder = shared / "data" / "justhink"
    assert bring(folder)["utterances"] == 5089
    times = {}
    for path in (folder / "logs").iterdir():
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
            times.setdefault(row["team_no"], []).append(float(row["time"]))
    starts, placed = dict(Utterance.objects.values_list("id", "start")), []
    for team, ids, before, after in Segment.objects.live(study).values_list(
        "session__name", "utterance_ids", "event_before__time", "event_after__time"
    ):
        placed += ids
        for start in map(starts.get, ids):
            assert before == max((time for time in times[team] if time <= start), default=None)
            assert after == min((time for time in times[team] if time > start), default=None)
    assert sorted(placed) == sorted(starts)


def test_one_broken_file_stops_them_all(study, bring, write):
    with pytest.raises(Refusal, match=r"b\.csv, row 5"):
        bring(write("a.csv", TALK), write("b.csv", TALK + "8,9,B,one, two\n"))
    assert not Session.objects.exists() and not Import.objects.exists()


def test_a_failure_while_storing_leaves_nothing(study, bring, write, monkeypatch):
    def fail(*arguments):
        assert not Segment.objects.live(study).exists() and Segment.objects.exists()
        raise KeyboardInterrupt

    monkeypatch.setattr(storing, "_publish", fail)
    with pytest.raises(KeyboardInterrupt):
        bring(write("a.csv", "text,coder,plan\nx,kim,1\n"), write("a_log.csv", LOG), codes=["plan"])
    assert not any(model.objects.exists() for model in (Batch, Session, Utterance, Event, Import))
    assert not study.codes.exists() and study.members.count() == 1


def test_of_two_imports_at_once_the_later_adds_nothing(study, bring, write, monkeypatch):
    talk, stage = write("a.csv", TALK), storing._stage

    def overtaken(*arguments):
        monkeypatch.setattr(storing, "_stage", stage)
        bring(talk)
        stage(*arguments)

    monkeypatch.setattr(storing, "_stage", overtaken)
    with pytest.raises(Refusal, match="Another import"):
        bring(talk)
    assert Session.objects.count() == 1


def test_a_different_transcript_never_replaces_a_session(study, bring, write):
    bring(write("a.csv", TALK))
    with pytest.raises(Refusal, match="has a session “a” already"):
        bring(write("a.csv", TALK.replace("two", "2")))


def test_logs_and_recordings_pair_by_name(study, bring, write, tmp_path):
    with wave.open(str(tmp_path / "p7_audio.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    files = write("P07_transcript.csv", TALK), write("P08.txt", "A: hi\nB: ho\n"), write("log-p7.csv", LOG)
    bring(*files, tmp_path / "p7_audio.wav")
    assert sessions(study, "alignment", "recording__duration") == [
        ("P07_transcript", Alignment.ALIGNED, 1.0),
        ("P08", Alignment.NO_LOG, None),
    ]
    assert texts(study) == ["one / two", "three", "hi", "ho"]


def test_another_participants_log_is_not_taken(study, bring, write):
    assert "events" not in bring(write("P01.csv", TALK), write("P02_log.csv", LOG))


@pytest.mark.parametrize(
    ("log", "alignment"),
    [
        ("time,action\n5/22/2007 21:10,a\n5/22/2007 21:11,b\n", Alignment.NO_SECONDS),
        ("time,action\n2024-03-01 10:00:01,a\n", Alignment.UNANCHORED),
        ("time,action\n900.5,a\n", Alignment.NO_OVERLAP),
    ],
)
def test_a_log_that_does_not_fit_is_never_aligned(study, bring, write, log, alignment):
    bring(write("a.csv", TALK), write("a_log.csv", log))
    assert sessions(study, "alignment") == [("a", alignment)] and len(texts(study)) == 3


def test_a_chat_and_a_log_with_dates_share_their_clock(study, bring, write):
    chat = "time,speaker,text\n" + "".join(f"2024-03-01 10:00:{s},A,at {s}\n" for s in (10, 12, 30))
    bring(write("chat.csv", chat), write("events.csv", "time,action\n2024-03-01 10:00:20,saves\n"))
    assert [(row[1], row[-1]) for row in segments(study)] == [("0.0", "at 10 / at 12"), ("20.0", "at 30")]


def test_an_anchor_must_name_one_of_the_students_events(bring, case, write):
    sheet = write("s.csv", "session,student,anchor_event,anchor_time\nP01,Stu_a,b1,0:12\n")
    with pytest.raises(Refusal, match="“b1”, which is not in that session's log"):
        bring(sheet, case["P01"], case["log"])


def test_file_names_and_speakers(study, bring, write):
    speakers = {"Alx": {"name": "Alex"}, "Alex": {"role": "student"}, "Exp": {"context_only": True}}
    talk = write("t3_P07_German_chem.txt", "Alex: one\nExp: go on\nAlx: two\n")
    bring(talk, choices={"pattern": "{group}_{session}_{language}_{domain}", "speakers": speakers})
    assert sessions(study, "group", "language", "attributes") == [("P07", "t3", "de", {"domain": "chem"})]
    assert sorted(Speaker.objects.values_list("name", "role")) == [("Alex", "student"), ("Exp", "")]
    assert texts(study) == ["one", "two"]


def test_other_columns_are_kept_with_the_session_or_the_row(study, bring, write):
    bring(write("a.csv", "session,text,platform,mood\nS,one,web,up\nS,two,web,down\n"), choices={"language": "en"})
    assert sessions(study, "attributes", "language") == [("S", {"platform": "web"}, "en")]
    assert [said.extra for said in Utterance.objects.order_by("position")] == [{"mood": "up"}, {"mood": "down"}]


def test_columns_are_remembered(study, bring, write):
    bring(write("a.csv", "wat,wie\none,A\n"), columns={"wat": "text", "wie": "speaker"})
    bring(write("b.csv", "wie,wat\nB,two\n"))
    assert texts(study) == ["one", "two"]


def test_a_late_log_needs_consent_where_it_cuts_coded_segments(study, bring, write, ann):
    bring(write("a.csv", TALK))
    cast.codes(study, "plan")
    first = Segment.objects.in_order().first()
    cast.answer(cast.open_round([ann], [first]), ann, first)
    with pytest.raises(Refusal, match="coded or assigned: 1"):
        bring(write("a_log.csv", LOG))
    bring(write("a_log.csv", LOG), choices={"recut": True})
    assert texts(study) == ["one / two", "three"]
    undoing.undo(study.imports.last())
    assert texts(study) == ["one", "two", "three"] and first in Segment.objects.live(study)


def test_undoing_goes_back_step_by_step(study, bring, case):
    states = []
    for name in ("P01", "sheet", "log", "P02"):
        states.append((segments(study), sessions(study, "group", "language", "attributes", "alignment")))
        bring(case[name])
    with pytest.raises(Refusal, match="later import"):
        undoing.undo(study.imports.first())
    for record in study.imports.order_by("-id"):
        undoing.undo(record)
        assert (segments(study), sessions(study, "group", "language", "attributes", "alignment")) == states.pop()
    assert not Utterance.objects.exists() and not Event.objects.exists()


def test_an_assigned_import_can_be_undone_but_a_coded_one_cannot(study, bring, write, ann):
    cast.codes(study, "plan")
    bring(write("a.csv", TALK))
    bring(write("b.csv", TALK.replace("one", "1")))
    every = list(Segment.objects.in_order())
    round = cast.open_round([ann], every)
    cast.answer(round, ann, every[0])
    with pytest.raises(Refusal, match="coded since"):
        undoing.undo(study.imports.first())
    undoing.undo(study.imports.last())
    assert sessions(study) == [("a",)] and round.assignments.wanted().count() == 3
