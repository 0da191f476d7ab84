import pytest
from django.urls import reverse

from annotator.coding.models import Answer
from annotator.corpus.models import Segment, Segmenting, Session
from annotator.jobs import running
from annotator.jobs.models import Job
from annotator.web.moments import MomentField, written
from annotator.web.tokens import token
from tests import cast
from tests.corpus import building

SAID = [
    (1, "Ann", "<b>one</b> more"),
    (4, "Anm", "two"),
    (11, "Exp", "go on"),
    (14, "Ann", "three"),
    (31, "Ann", "four"),
]
DONE = [(1010, "e1", {"action": "add", "extra": {"step": "s"}}), (1030, "e2", {"action": "run", "context": "if"})]
CUT = ["<b>one</b> more / two", "go on / three", "four"]


@pytest.fixture
def session(study):
    return building.session(study, SAID, DONE, "P01_de_tutor", [("e1", 10)], log_clock="calendar")


@pytest.fixture
def send(study, lead, client_of):
    client = client_of(lead)

    def request(name, /, *arguments, get=None, **data):
        address = reverse(name, args=[study.pk, *arguments])
        return client.post(address, data, HTTP_REFERER=address) if data else client.get(address, get)

    return request


@pytest.fixture
def coded(study, session, ann):
    [plan], first = cast.codes(study, "plan"), building.live(session)[0]
    cast.answer(cast.open_round([ann], [first]), ann, first, plan)
    return first


def run_recut():
    Job.objects.filter(queue="training").delete()
    job = Job.objects.get(state="queued")
    running.run(job.pk)
    job.refresh_from_db()
    assert job.state == "done", job.error


def edit(said, **changes):
    values = {"seen": said.corrections.count(), "text": said.text, "speaker": said.speaker.name}
    return values | {"start": written(said.start), "end": written(said.end)} | changes


def test_markup_stays_text_on_every_page(send, session):
    said, event = session.utterances.first(), session.events.first()
    pages = [send("session", session.pk), send("sync", session.pk), send("utterance", said.pk)]
    for page in [*pages, send("sync-preview", session.pk, get={"event": event.pk, "moment": "3"})]:
        assert "&lt;b&gt;one" in page.text and "<b>one" not in page.text


def test_the_data_page_names_problems_in_a_fixed_number_of_queries(study, send, django_assert_max_num_queries):
    assert "No sessions yet" in send("data").text
    for n in range(20):
        building.session(study, SAID, DONE, f"S{n}", log_clock="minutes" if n == 7 else "calendar")
    with django_assert_max_num_queries(14):
        page = send("data").text
    assert page.count("needs an anchor") == 19 and page.count("lost their seconds") == 1


def test_sessions_are_described_from_their_names_all_or_none(study, send, session):
    other = building.session(study, SAID, name="P02_en")
    both = [session.pk, other.pk]
    send("data", session=both, what="language", value="{2}")
    send("data", all="on", what="group", value="team {1}")
    assert "has no part 3" in send("data", session=both, what="attributes", attribute="tool", value="{3}").text
    assert "no known language" in send("data", session=both, what="language", value="{1}").text
    assert "at least one" in send("data", what="group", value="everyone").text
    found = Session.objects.order_by("id").values_list("language", "group", "attributes")
    assert list(found) == [("de", "team P01", {}), ("en", "team P02", {})]


def test_attributes_are_hidden_until_shown(study, send, session):
    send("data", session=session.pk, what="attributes", attribute="tool", value="{3}")
    assert all(f"<bdi>{name}</bdi>" in send("shown").text for name in ("tool", "step"))
    send("shown", name=[token("step"), token("invented")])
    study.refresh_from_db()
    assert study.shown_attributes == ["step"]


def speakers_form(*rows):
    form = {"form-TOTAL_FORMS": len(rows), "form-INITIAL_FORMS": len(rows)}
    for n, (known, name, role, aside) in enumerate(rows):
        form |= {f"form-{n}-known": f'"{known}"', f"form-{n}-name": name, f"form-{n}-role": role}
        form |= {f"form-{n}-context_only": "on"} if aside else {}
    return form


def test_speakers_are_merged_and_set_aside(study, send, session, coded):
    other = building.session(study, [(1, "Exq", "ready?"), (2, "Anm", "yes")], name="P02")
    rows = [
        ("Anm", "Ann", "", False),
        ("Ann", "Ann", "student", False),
        ("Exp", "Exp", "", True),
        ("Exq", "Exp", "", False),
    ]
    send("speakers", **speakers_form(*rows))
    run_recut()
    assert building.texts(session) == [CUT[0], "three", "four"] and building.texts(other) == ["yes"]
    assert building.live(session)[0] == coded and session.speakers.count() == 2
    assert {(one.speaker, *one.roles) for one in Segment.objects.live(study)} == {("Ann", "student")}


def test_setting_a_coded_speaker_aside_asks_first(send, session, coded):
    form = speakers_form(("Anm", "Anm", "", True))
    assert "Coded segments: 1" in send("speakers", **form).text
    assert not session.speakers.filter(context_only=True).exists()
    send("speakers", **form, accepted=1)
    run_recut()
    assert building.texts(session)[0] == "<b>one</b> more"


def test_corrected_words_keep_their_segment_and_leave_a_history(send, session, coded):
    said = session.utterances.get(text="two")
    stale = edit(said, text="tree")
    send("utterance", said.pk, **edit(said, text="too"))
    coded.refresh_from_db()
    assert (coded.text, coded.text_revision, coded.retired) == ("<b>one</b> more / too", 2, False)
    assert [(one.before[0]["text"], one.after[0]["text"]) for one in said.corrections.all()] == [("two", "too")]
    assert "changed after you opened it" in send("utterance", said.pk, **stale).text
    assert "cannot end before" in send("utterance", said.pk, **edit(said, start="9")).text


def test_a_new_time_moves_an_utterance_once_the_lead_agrees(send, session, coded):
    said = session.utterances.get(text="two")
    form = edit(said, start="0:20", end="21,5")
    assert "Coded segments: 1" in send("utterance", said.pk, **form).text
    assert building.texts(session) == CUT and not said.corrections.exists()
    send("utterance", said.pk, **form, accepted=1)
    assert building.texts(session) == ["<b>one</b> more", "go on / three / two", "four"]
    send("utterance", said.pk, **edit(said))
    assert building.texts(session) == CUT and building.live(session)[0] == coded
    assert sorted(session.utterances.values_list("position", flat=True)) == [0, 1, 2, 3, 4]


def test_a_split_retires_the_segment_which_stays_readable(send, session, coded):
    said = session.utterances.get(position=0)
    send("utterance", said.pk, seen=0, at=11, speaker="Bob", moment="2.5", accepted=1)
    parts = session.utterances.order_by("position").values_list("position", "text", "speaker__name", "start", "end")
    assert list(parts[:3]) == [(0, "<b>one</b>", "Ann", 1, 2.5), (1, "more", "Bob", 2.5, 3), (2, "two", "Anm", 4, 6)]
    coded.refresh_from_db()
    assert coded.retired and coded.text == CUT[0] and Answer.objects.count() == 1
    assert "more / two" in send("segment", coded.pk).text


def test_an_anchor_aligns_a_log_and_a_second_bridges_a_pause(study, send):
    session = building.session(study, SAID, DONE, log_clock="calendar")
    first, second = session.events.order_by("time")
    assert len(building.texts(session)) == 5
    assert send("sync-preview", session.pk, get={"event": first.pk, "moment": "10"}).context["impact"].total == 3
    assert not session.anchors.exists()
    send("sync", session.pk, event=first.pk, moment="00:10")
    assert building.texts(session) == CUT
    send("sync", session.pk, event=second.pk, moment="5")
    assert "contradicts" in send("sync", session.pk).text
    send("sync", session.pk, event=second.pk, moment="13")
    assert building.texts(session) == [CUT[0], "go on", "three / four"]
    assert "+17.0 s" in send("sync", session.pk).text
    send("remove-anchor", session.pk, anchor=session.anchors.get(event=second).pk)
    assert building.texts(session) == CUT
    assert list(session.events.order_by("time").values_list("time", flat=True)) == [1010, 1030]


def test_the_segmenting_page_stores_its_mappings(study, send, session):
    form = {"rule": "between-events", "action": [token("add"), token("run")], "cutting-action": token("add")}
    form |= {f"category-{token('run')}": "execute", f"context-{token('if')}": "Conditions"}
    assert send("segmenting-preview", **form).context["impact"].words == [3, 4]
    send("segmenting", **form)
    run_recut()
    stored = Segmenting.of(study)
    assert (stored.passive_actions, stored.categories, stored.contexts) == (
        ["run"],
        {"run": "execute"},
        {"if": "Conditions"},
    )
    assert building.texts(session) == [CUT[0], "go on / three / four"]
    assert "execute" in send("session", session.pk).text


@pytest.mark.parametrize("seconds", [0, 0.001, 59.999, 62.5, 3723.04, -4.5, -75.25])
def test_a_written_moment_reads_back(seconds):
    assert MomentField().clean(written(seconds)) == seconds
