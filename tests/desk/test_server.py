"""What the desk's addresses give away, and what they accept."""

import json
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.codebooks import editing
from annotator.codebooks.models import Kind
from annotator.coding import rounds
from annotator.coding.dealing import Work
from annotator.coding.desk.echoes import Echoes
from annotator.coding.models import Answer, Purpose
from annotator.corpus.models import Event, Segment, Utterance
from tests import cast
from tests.desk.driving import HINT, address, counted, delivery, history, think_aloud


@pytest.fixture
def deliver(client_of):
    return lambda coder, body: client_of(coder).post(reverse("desk-save"), body, content_type="application/json")


def everything(client, round, segment):
    """Every reply that the desk can get, the page first."""
    addresses = [
        address(round),
        address(round, "desk-items") + "?count=20",
        address(round, "desk-progress"),
        address(round, "desk-answers"),
        address(round, "desk-strip", segment.pk),
        *(address(round, "desk-context", segment.pk) + f"?{side}=0" for side in ("earlier", "later")),
    ]
    replies = [client.get(url) for url in addresses]
    assert {reply.status_code for reply in replies} == {200}
    return [json.dumps(replies[0].context["boot"], default=str), *(reply.text for reply in replies)]


def test_nothing_changes_for_a_coder_when_another_shares_and_answers_their_segments(client_of, study, codes, ann, bob):
    segments = think_aloud(study)
    round = rounds.open_round(study, Purpose.ACTIVE, [Work(ann.pk, segment.pk, "MARKER") for segment in segments])
    client = client_of(ann)
    alone = everything(client, round, segments[2])
    round.seats.create(member=bob)
    round.assignments.create(member=bob, segment=segments[2], position=1)
    cast.answer(round, bob, segments[2], codes[0], note="MARKER", flagged=True)
    shared = everything(client, round, segments[2])
    assert [text for text in shared if "<html" not in text] == [text for text in alone if "<html" not in text]
    assert "MARKER" not in "".join(shared)


def test_hidden_outcomes_and_attributes_are_in_no_payload(client_of, study, codes, ann):
    segments = think_aloud(study, attributes={"condition": "treated"})
    Utterance.objects.update(extra={"earlier": "labelled-before"})
    Event.objects.update(extra={"verdict": "logged-verdict"})
    round, secrets = cast.open_round([ann], segments), ["treated", "labelled-before", "logged-verdict", "Verkehrt"]
    study.shown_attributes = ["condition", "earlier", "verdict"]
    study.save()
    shown = "".join(everything(client_of(ann), round, segments[2]))
    assert all(secret in shown for secret in secrets)
    study.hide_outcomes, study.shown_attributes = True, []
    study.save()
    replies = everything(client_of(ann), round, segments[2])
    assert not any(secret in "".join(replies) for secret in secrets)
    assert not any("correct" in text for text in replies if "<html" not in text)
    assert HINT in replies[2]


def test_a_coder_reaches_only_their_own_segments(client_of, deliver, study, codes, segments, ann, bob):
    round = rounds.open_round(study, Purpose.CODING, [Work(ann.pk, segments[0].pk), Work(bob.pk, segments[1].pk)])
    theirs = cast.answer(round, bob, segments[1], codes[0])
    for name in ("desk-context", "desk-strip"):
        assert client_of(ann).get(address(round, name, segments[1].pk)).status_code == 404
    withdrawal = delivery(round, ann, segments[1], state="withdrawn", replaces=str(theirs.client_id))
    assert deliver(ann, withdrawal).json()["kept"] is False
    assert deliver(ann, delivery(round, bob, segments[0])).status_code == 403
    assert deliver(ann, delivery(round, ann, segments[0], client_id=str(theirs.client_id))).json()["kept"] is False
    assert history() == [([codes[0].pk], "")]


@pytest.mark.parametrize(
    "fault",
    [
        {"codes": [10**6]},
        {"version": 99},
        {"state": "skipped"},
        {"state": "guessed"},
        {"segment": 10**30},
        {"seconds": -1},
        {"note": "x" * 10_001},
        {"note": "\ud800"},
        {"client_id": "7"},
    ],
)
def test_an_invalid_answer_gets_a_final_reply(deliver, round, segments, ann, fault):
    reply = deliver(ann, delivery(round, ann, segments[0]) | fault)
    assert reply.status_code == 400 or reply.json()["trouble"].startswith("The server has not stored")
    assert not history()


def test_an_exclusive_dimension_takes_exactly_one_code(deliver, study, segments, ann):
    codes = cast.codes(study, "a", "b", kind=Kind.ONE)
    round = cast.open_round([ann], segments)
    kept = [deliver(ann, delivery(round, ann, segments[0], *codes[:n])).json()["kept"] for n in (0, 2, 1)]
    assert kept == [False, False, True]


def test_an_answer_records_what_was_on_screen(deliver, study, codes, segments, ann):
    cast.codes(study, "praise", roles=["teacher"])
    round = cast.open_round([ann], segments)
    sent = delivery(round, ann, segments[0], codes[2], codes[0], asked=[codes[0].dimension_id], seconds=2.5, note="a\0")
    Segment.objects.update(roles=["teacher"], text_revision=2)
    editing.set_retired(codes[0], True)
    assert deliver(ann, sent).json() == deliver(ann, sent).json() == {"kept": True}
    answer = Answer.objects.get()
    assert (answer.codes, answer.covers) == ([codes[0].pk, codes[2].pk], [code.pk for code in codes])
    assert (answer.version.number, answer.text_revision, answer.seconds, answer.note) == (1, 1, 2.5, "a")


def test_a_former_member_gets_no_segments_back(deliver, round, segments, ann):
    body = delivery(round, ann, segments[0], wanted={"after": 0, "count": 5})
    assert len(deliver(ann, body).json()["loaded"]["items"]) == 5
    ann.active = False
    ann.save()
    assert deliver(ann, body).json() == {"kept": True}
    assert "loaded" not in deliver(ann, body | {"client_id": uuid4().hex}).json()


def test_a_retired_segment_leaves_the_queue_and_keeps_its_answer(client_of, deliver, round, segments, codes, ann):
    Segment.objects.filter(pk__in=[segment.pk for segment in segments[:2]]).update(retired=True)
    assert "cut anew" in deliver(ann, delivery(round, ann, segments[0], codes[0])).json()["trouble"]
    boot = client_of(ann).get(address(round)).context["boot"]
    assert (boot["items"][0]["position"], boot["progress"]["total"], boot["progress"]["done"]) == (3, 4, 0)
    assert counted(round, ann) == {1: [codes[0].pk]}


def test_finishing_needs_every_answer_and_then_locks_them(client_of, deliver, round, segments, codes, ann):
    client = client_of(ann)
    given = [cast.answer(round, ann, segment) for segment in segments[1:]]
    client.post(address(round, "desk-finish"))
    assert not round.seats.get(member=ann).finished
    cast.answer(round, ann, segments[0])
    assert "You answered 6 of 6" in client.post(address(round, "desk-finish"), follow=True).text
    late = delivery(round, ann, segments[1], codes[0], replaces=str(given[0].client_id))
    assert "does not count" in deliver(ann, late).json()["trouble"]
    assert counted(round, ann)[2] == [] and "Revise" not in client.get(address(round, "desk-answers")).text


def test_practice_feedback_is_withheld_while_the_segment_is_in_an_open_round(deliver, round, segments, codes, ann, bob):
    cast.answer(round, bob, segments[0], codes[1])
    practice = cast.open_round([ann], segments, Purpose.PRACTICE)
    first = delivery(practice, ann, segments[0])
    assert deliver(ann, first).json()["feedback"] is None
    rounds.close(round)
    second = first | {"client_id": uuid4().hex, "replaces": first["client_id"]}
    assert deliver(ann, second).json()["feedback"]["codes"] == [codes[1].pk]


def test_an_example_does_not_give_away_a_segment_of_the_round(client_of, study, codes, segments, ann):
    editing.add_example(codes[0], "taken from the round", "en", False, segments[0])
    editing.add_example(codes[0], "taken from elsewhere", "en", False, segments[1])
    page = client_of(ann).get(address(cast.open_round([ann], segments[:1]))).text
    assert "taken from elsewhere" in page and "taken from the round" not in page


def test_definitions_are_in_the_coders_language(client_of, study, codes, segments, ann):
    editing.change_code(codes[0], wording={"en": {"definition": "Reads."}, "de": {"definition": "Liest."}})
    ann.user.language = "de"
    ann.user.save()
    page = client_of(ann).get(address(cast.open_round([ann], segments))).text
    assert 'lang="de">Liest.' in page and "Reads." not in page


def test_queries_for_save_and_next_do_not_grow_with_the_round(client_of, study, codes, ann):
    counts, client = [], client_of(ann)
    for size in (30, 1500):
        segments = cast.segments(study, size, f"S{size}")
        round = cast.open_round([ann], segments)
        body = delivery(round, ann, segments[20], codes[0], wanted={"after": 21, "count": 1})
        with CaptureQueriesContext(connection) as queries:
            reply = client.post(reverse("desk-save"), body, content_type="application/json").json()
        assert [item["position"] for item in reply["loaded"]["items"]] == [22]
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 15


@pytest.mark.parametrize(
    ("source", "said", "echoed"),
    [
        ("Cancel the units first.", ["okay, CANCEL the units, hm"], ["CANCEL the units"]),
        ("Cancel the units first.", ["so cancel the", "units first then"], ["cancel the", "units first"]),
        ("Cancel the units first.", ["the units are grams"], []),
        ("Try again!", ["it says try again"], ["try again"]),
        ("Wie groß ist die Maße?", ["wie gross ist das"], ["wie gross ist"]),
        ("先约分单位", ["好的先约分吧"], ["先约分"]),
    ],
)
def test_echoes_are_runs_of_the_sources_words(source, said, echoed):
    assert [part for parts in Echoes([source]).split(said) for part in parts[1::2]] == echoed


@settings(derandomize=True, deadline=None)
@given(st.text("ab 水,é"), st.lists(st.text("ab 水,é")))
def test_marking_echoes_never_changes_the_text(source, said):
    assert ["".join(parts) for parts in Echoes([source]).split(said)] == said
