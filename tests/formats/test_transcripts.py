import io
import json
import random
import zipfile
from collections import Counter

import pytest

from annotator.formats.reading import read
from annotator.formats.records import Options

pytestmark = pytest.mark.any_database


def said(name, text, **options):
    reading = read(name, text.encode() if isinstance(text, str) else text, Options(**options))
    assert not reading.problems
    return [(u.speaker, u.start, u.end, u.text) for u in reading.utterances]


def docx(body):
    target = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return target.getvalue()


def folker(content):
    return (
        '<?xml version="1.0"?><folker-transcription><timeline><timepoint timepoint-id="a" absolute-time="1"/>'
        '<timepoint timepoint-id="b" absolute-time="2"/></timeline><contribution speaker-reference="P" '
        f'start-reference="a" end-reference="b">{content}</contribution></folker-transcription>'
    )


ZOOM = {"Andrew Knight": 37, "Paul McCartney": 10, "John Lennon": 7, "George Harrison": 3, "Ringo Starr": 1, "": 2}
SAMPLES = [
    *((f"{path}", {"": 1}, 0, 11) for path in ("whisper/jfk.json", "whisper/jfk.tsv", "webvtt/jfk.vtt", "srt/jfk.srt")),
    ("webvtt/zoom_meeting001_transcript.vtt", ZOOM, 4.859, 835.74),
    ("webvtt/teams_webvtt_example_03.vtt", {"Speaker A": 7, "Speaker B": 5, "": 1}, 4.963, 115.283),
    ("exmaralda/HardTalk.exb", {"StS": 72, "DD": 100}, 1.375, 330.033),
    ("exmaralda/sparse_timevalues_test_doc.exb", {"dipl": 4, "norm": 4}, 0, 5.556),
    ("elan/file02.eaf", {"A": 4, "B": 4}, 0, 9.66),
    ("textgrid/mary.TextGrid", {"phone": 14, "word": 4}, 0.315, 1.518),
    ("textgrid/utf16_mary_longfile.TextGrid", {"phone": 14, "word": 4}, 0.315, 1.518),
    ("textgrid/utf16_doc1.textGrid", {"tok": 11, "lemma": 11, "pos": 11, "Inf-Struct": 2}, 0, 11),
]


@pytest.mark.parametrize(("path", "speakers", "start", "end"), SAMPLES)
def test_real_files_read_as_other_libraries_read_them(shared, path, speakers, start, end):
    rows = said(path, (shared / "formats" / path).read_bytes(), pieces="keep")
    assert Counter(row[0] for row in rows) == speakers
    assert (min(row[1] for row in rows), max(row[2] for row in rows)) == (start, end)


def test_pieces_are_joined(shared):
    talk = said("a.exb", (shared / "formats/exmaralda/HardTalk.exb").read_bytes())
    assert any("would be a much better place if we were all atheists?" in row[3] for row in talk)
    teams = said("a.vtt", (shared / "formats/webvtt/teams_webvtt_example_03.vtt").read_bytes(), pieces="join")
    assert teams[0] == ("Speaker A", 4.963, 9.403, "OK, I think now we should be recording properly.")


def test_chosen_tiers_and_borrowed_times(shared):
    rows = said("a.eaf", (shared / "formats/elan/file02.eaf").read_bytes(), tiers=["A_Words"])
    assert len(rows) == 4 and rows[0] == ("A", 1.42, 3.86, "Duis aute")


@pytest.mark.parametrize(
    "path", ["elan/file02.eaf", "whisper/jfk.json", "textgrid/mary.TextGrid", "textgrid/utf16_doc1.textGrid"]
)
def test_a_truncated_file_is_refused(shared, path):
    data = (shared / "formats" / path).read_bytes()
    for share in (0.3, 0.5, 0.7, 0.97):
        assert "cut off" in str(read(path, data[: int(len(data) * share)]).problems[0])


def test_damaged_files_never_crash_a_reader(shared):
    rng = random.Random(0)
    paths = [row[0] for row in SAMPLES] + [
        f"think-aloud/{n}" for n in ("P02.flk", "sessions.csv", "ds0000_tx_All_Data.txt")
    ]
    for path in paths:
        for _ in range(25):
            data = bytearray((shared / "formats" / path).read_bytes())
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 9, 10_000])] = rng.choice(
                [b"", b'"', b"\n", b"\t", b"-1", b"9" * 30, b"<"]
            )
            reading = read(path, bytes(data))
            assert reading.problems or reading.utterances or reading.events or reading.sessions


def test_whisperx_and_whisper_cpp():
    segments = [{"start": 0.1 + 0.2, "end": 2, "text": " Hi", "speaker": "S0"}, {"start": 2, "end": 3, "text": " 12"}]
    assert said("a.json", json.dumps({"segments": segments, "word_segments": []})) == [
        ("S0", 0.3, 2, "Hi"),
        ("", 2, 3, "12"),
    ]
    native = {"transcription": [{"offsets": {"from": 500, "to": 1500}, "text": " Hi"}]}
    assert said("a.json", json.dumps(native)) == [("", 0.5, 1.5, "Hi")]


def test_captions_without_header_keep_numbers_and_comparisons():
    text = (
        "0\n00:01.000 --> 00:02.000\n42\n\nNOTE x\n\n1\n00:02.000 --> 00:03.500 align:start\n<i>x</i> < 3 &amp; y > 2\n"
    )
    assert said("a.vtt", text) == [("", 1, 2, "42"), ("", 2, 3.5, "x < 3 & y > 2")]


def test_a_colon_in_speech_makes_no_speaker():
    lines = ["Okay: first the unit", "then the number", "so I think: divide"]
    text = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n\n" for n, line in enumerate(lines))
    assert [(row[0], row[3]) for row in said("a.srt", text)] == [("", line) for line in lines]


@pytest.mark.parametrize("rest", ["2", "2\n00:00:0", "2\n00:00:03,000 --> 00:0", "2\n00:00:03,000 --> 00:00:04,000\n"])
def test_captions_cut_inside_a_cue_are_refused(rest):
    reading = read("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\nHi\n\n{rest}".encode())
    assert "cut off" in str(reading.problems[0])


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee  0:05  \nFirst this.\n\nBob  1:02:03  \nThen that.\n\nTranscribed by https://otter.ai\n",
        "Study 2\n\nAnn Lee:   00:05   First\nthis.\nBob   01:02:03   Then that.\n",
        "[00:00:05] Ann Lee: First this.\n[01:02:03] Bob: Then that.\n",
        "Ann Lee 0:05 First this.\nBob 1:02:03 Then that.\n",
        "0:05\tAnn Lee\tFirst this.\n1:02:03\tBob\tThen that.\n",
        "Ann Lee (0:05): First this.\nBob (1:02:03): Then that.\n",
        "Transcription for a.mp3\n\nAnn Lee\n[00:00:05] - First this.\n\nBob\n[01:02:03] - Then that.\n",
        "#00:00:05-0# Ann Lee: First this.\n#01:02:03-0# Bob: Then that.\n",
    ],
)
def test_timed_text_in_its_usual_layouts(text):
    assert said("a.txt", text) == [("Ann Lee", 5, None, "First this."), ("Bob", 3723, None, "Then that.")]


def test_an_f4_stamp_ends_its_paragraph_in_word_too():
    body = (
        "<w:p><w:r><w:t>I.: Wie </w:t></w:r><w:ins><w:r><w:t>geht das? #00:00:03-5#</w:t></w:r></w:ins></w:p>"
        "<w:p><w:r><w:t>B: So. #00:00:05-0# Oder so. #00:00:09-1#</w:t></w:r></w:p>"
    )
    assert said("a.docx", docx(body)) == [
        ("I.", 0, 3.5, "Wie geht das?"),
        ("B", 3.5, 5, "So."),
        ("B", 5, 9.1, "Oder so."),
    ]


def test_a_bracketed_time_after_the_words_is_their_end():
    assert said("a.txt", "I: Wie? (00:05)\nB: So. [00:09]\n") == [("I", 0, 5, "Wie?"), ("B", 5, 9, "So.")]


def test_untimed_text_keeps_a_time_that_is_spoken():
    assert said("a.txt", "A: We stopped.\nAround 10:30 I think.\nB: Yes.\n") == [
        ("A", None, None, "We stopped. Around 10:30 I think."),
        ("B", None, None, "Yes."),
    ]


def test_noscribe_drops_labels_stamps_and_pauses():
    page = '<html><p><a name="ts_1200_3400_S01">S01: <span>[00:00:01]</span> Hi</a><a name="ts_3400_5000_"> (.)</a></p>'
    assert said("a.html", page) == [("S01", 1.2, 3.4, "Hi")]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<segment>ja </segment><segment>gut</segment>", "ja gut"),
        ('<unparsed>um<time timepoint-reference="a"/>rechnen</unparsed>', "umrechnen"),
        (
            '<w>ja</w><pause duration="0.4"/><breathe type="in" length="2"/><uncertain><w>so</w></uncertain>',
            "ja (0.4) °hh (so)",
        ),
        ('<w>gibt</w><w transition="assimilated">s</w><non-phonological description="lacht"/>', "gibt_s ((lacht))"),
    ],
)
def test_folker_at_each_parse_level(content, text):
    assert said("a.flk", folker(content)) == [("P", 1, 2, text)]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.flk", b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "entities"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "no transcript"),
        ("a.docx", docx("<w:p/>")[:60], "cut off"),
        ("a.txt", b"%PDF-1.7", "PDF"),
        ("a.vtt", b"just some words", "not that of a .vtt"),
        ("a.csv", b"", "empty"),
        ("a.csv", b"<!DOCTYPE html><html>Sign in", "web page"),
    ],
    ids=range(7),
)
def test_a_file_of_the_wrong_kind_names_the_cause(name, data, cause):
    assert cause in str(read(name, data).problems[0])


def test_datashop_orders_by_the_finer_clock_and_keeps_its_text(shared):
    events = read("log.txt", (shared / "formats/think-aloud/ds0000_tx_All_Data.txt").read_bytes()).events
    assert [event.id for event in events] == ["a1", "a2", "a3", "a4", "a5", "a6", "a7", "b1", "b2", "b3"]
    assert (events[0].time, events[7].time) == (1678802420.25, 1678802435)  # 14:00:20.25 and 14:00:35 UTC
    assert [event.id for event in events if event.is_hint] == ["a4", "a5", "b2"]
    assert [event.id for event in events if event.by_tutor] == ["a2"]
    assert (events[2].input, events[5].feedback, events[9].input) == ("=1000*2", "NA", "null")
    assert events[4].feedback.endswith('Put the "wanted unit on top.')
