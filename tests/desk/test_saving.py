"""No answer is lost, doubled or sent under another name, whatever happens to server, sign-in or keyboard."""

import os
import signal
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from playwright.sync_api import expect

from annotator.codebooks.models import Kind
from annotator.coding import rounds
from annotator.coding.models import Answer
from tests import cast
from tests.desk.driving import address, at, counted, current, history, press, saved

pytestmark = pytest.mark.any_database


@pytest.fixture
def server(installation, transactional_db):
    """The production server, in a process that can be killed, on the tests' database."""
    name = connection.settings_dict["NAME"]
    database = urlsplit(os.environ.get("DATABASE_URL", ""))._replace(path=f"/{name}").geturl()
    installation.env["DATABASE_URL"] = f"sqlite:///{name}" if connection.vendor == "sqlite" else database
    installation.env["CODEALOUD_SECRET_KEY"] = settings.SECRET_KEY
    installation.start("--no-worker")
    return installation


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(cast.PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def cut_off(page):
    page.route("**/answers/", lambda route: route.abort())


def test_an_answer_given_while_the_server_is_dead_is_stored_once_and_everyone_resumes(
    server, new_page, round, codes, ann, bob
):
    anns, bobs = pages = [new_page(coder, server.url) for coder in (ann, bob)]
    for page in pages:
        page.goto(server.url + address(round))
        at(page, "says 0")
        press(page, "1", "Enter")
        saved(page)
    server.stop(signal.SIGKILL)
    press(anns, "2", "Enter")
    expect(anns.get_by_role("status")).to_have_text("Waiting to be sent: 1")
    with pytest.raises(Exception, match="ERR_CONNECTION_REFUSED"):
        anns.reload()
    server.start("--no-worker")
    for page, text in ((anns, "says 2"), (bobs, "says 1")):
        page.goto(server.url + address(round))
        at(page, text)
        saved(page)
    assert counted(round, ann) == {1: [codes[0].pk], 2: [codes[1].pk]}
    assert Answer.objects.count() == 3
    expect(anns.locator("#progress-text")).to_have_text("2 of 6")


def test_a_save_whose_reply_is_lost_is_stored_once(open_desk, round, codes, ann):
    page = open_desk(round, ann)
    page.route("**/answers/", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "1", "Enter")
    expect(page.get_by_role("status")).to_have_text("Waiting to be sent: 1")
    saved(page)
    assert history() == [([codes[0].pk], "")]


def test_an_expired_sign_in_opens_the_whole_page_and_the_answers_arrive_afterwards(open_desk, round, codes, ann):
    page = open_desk(round, ann)
    page.wait_for_load_state("networkidle")
    Session.objects.all().delete()
    press(page, "3")
    page.keyboard.press("Enter")
    page.wait_for_url("**/sign-in/?next=*")
    assert not history() and not current(page).count()
    sign_in(page, "ann")
    at(page, "says 1")
    saved(page)
    assert counted(round, ann) == {1: [codes[2].pk]}


def test_waiting_answers_are_never_sent_under_another_name(open_desk, live_server, round, codes, ann, bob):
    page = open_desk(round, ann)
    cut_off(page)
    press(page, "1", "n")
    page.keyboard.type("ann's own")
    press(page, "Enter")
    page.context.add_cookies([{"name": "sessionid", "value": cast.session_key(bob), "url": str(live_server)}])
    page.unroute("**/answers/")
    page.wait_for_url("**/sign-in/?next=*")
    sign_in(page, "bob")
    at(page, "says 0")
    saved(page)
    assert not history() and "ann's own" not in page.content()
    page.goto(f"{live_server}/sign-in/?next={address(round)}")
    sign_in(page, "ann")
    at(page, "says 1")
    saved(page)
    assert (counted(round, ann), counted(round, bob)) == ({1: [codes[0].pk]}, {})


def test_a_stale_save_from_a_second_tab_is_kept_and_shown_but_does_not_win(open_desk, round, codes, ann):
    first = open_desk(round, ann)
    second = first.context.new_page()
    second.goto(first.url)
    at(second, "says 0")
    press(first, "1", "Enter")
    saved(first)
    press(second, "2", "Enter")
    expect(second.locator("#troubles")).to_contain_text("does not count: you had saved another")
    expect(second.locator("#progress-text")).to_have_text("1 of 6")
    assert history() == [([codes[0].pk], ""), ([codes[1].pk], "stale")]
    press(second, "ArrowLeft")
    at(second, "says 0")
    expect(second.get_by_role("checkbox", name="process")).to_be_checked()
    press(second, "1", "2", "Enter")
    saved(second)
    assert counted(round, ann) == {1: [codes[1].pk]}
    second.reload()
    second.get_by_role("button", name="Dismiss").click()
    expect(first.locator("#troubles")).to_be_empty()


def test_of_a_single_choice_only_the_last_counts_and_the_history_shows_each(open_desk, study, segments, ann):
    a, b, c = cast.codes(study, "alpha", "beta", "gamma", kind=Kind.ONE)
    round = cast.open_round([ann], segments)
    page = open_desk(round, ann)
    for key in "123":
        press(page, key)
        at(page, "says 1")
        press(page, "ArrowLeft")
        at(page, "says 0")
    saved(page)
    assert history() == [([a.pk], ""), ([b.pk], ""), ([c.pk], "")]
    press(page, "End")
    page.get_by_label("key also saves").click()
    press(page, "1", "2", "3", "Enter")
    saved(page)
    assert counted(round, ann) == {1: [c.pk], 2: [c.pk]} and len(history()) == 4
    press(page, "ArrowLeft", "ArrowLeft")
    page.keyboard.press("Shift+H")
    expect(page.locator("details li")).to_contain_text(["alpha", "beta", "gamma"])
    expect(page.locator("details li").last).to_contain_text("This one counts")


@pytest.mark.parametrize(("kind", "ticked", "held"), [(Kind.ANY, ["1"], "Enter"), (Kind.ONE, [], "1")])
def test_a_held_key_answers_one_segment_once(open_desk, study, segments, ann, kind, ticked, held):
    code, _ = cast.codes(study, "alpha", "beta", kind=kind)
    page = open_desk(cast.open_round([ann], segments), ann)
    press(page, *ticked)
    for _ in range(15):
        page.keyboard.down(held)
        page.wait_for_timeout(20)
    page.keyboard.up(held)
    press(page, "Enter", "Enter")
    at(page, "says 1")
    saved(page)
    assert history() == [([code.pk], "")]


def test_keys_work_on_azerty_qwertz_and_arabic_and_rest_during_a_note(open_desk, round, codes, ann):
    page = open_desk(round, ann)
    keyboard = page.context.new_cdp_session(page)

    def hit(key, code, shift=False):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "modifiers": 8 * shift})

    hit("&", "Digit1")  # AZERTY's digits, plain and shifted
    hit("2", "Digit2", shift=True)
    hit("ب", "KeyF")
    for code in ("KeyM", "Minus"):  # the question mark on AZERTY and on QWERTZ
        hit("?", code, shift=True)
        expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
        press(page, "3", "Escape")
    press(page, "n")
    page.keyboard.type("4 fds 0? r")
    press(page, "Enter")
    saved(page)
    answer = Answer.objects.get()
    assert (answer.codes, answer.flagged, answer.note) == ([codes[0].pk, codes[1].pk], True, "4 fds 0? r")


def test_a_refused_answer_stays_in_view_and_holds_up_no_other(open_desk, round, codes, ann):
    page = open_desk(round, ann)
    damaged = lambda route: route.continue_(post_data=route.request.post_data_json | {"codes": "?"})  # noqa: E731
    page.route("**/answers/", damaged, times=1)
    press(page, "1", "n")
    page.keyboard.type("a long thought")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_have_text("Not stored: 1")
    press(page, "2", "Enter")
    at(page, "says 2")
    page.reload()
    at(page, "says 0")
    expect(page.locator("#troubles")).to_contain_text("process · a long thought")
    assert counted(round, ann) == {2: [codes[1].pk]}


def test_an_answer_on_which_the_server_fails_holds_up_no_other(open_desk, round, segments, codes, ann):
    page = open_desk(round, ann)
    broken = segments[0].pk
    page.route(
        "**/answers/",
        lambda r: r.fulfill(status=500) if r.request.post_data_json["segment"] == broken else r.fallback(),
    )
    press(page, "1", "Enter", "2", "Enter")
    expect(page.get_by_role("status")).to_have_text("Waiting to be sent: 1")
    page.wait_for_timeout(300)
    assert counted(round, ann) == {2: [codes[1].pk]}
    page.unroute("**/answers/")
    saved(page)
    assert len(counted(round, ann)) == 2


@pytest.mark.parametrize("ending", ["closed", "deactivated"])
def test_a_late_answer_is_kept_and_its_coder_is_told_on_any_page(open_desk, live_server, round, codes, ann, ending):
    page = open_desk(round, ann)
    cut_off(page)
    press(page, "1", "Enter")
    if ending == "closed":
        rounds.close(round)
    else:
        type(ann).objects.filter(pk=ann.pk).update(active=False)
    page.goto(f"{live_server}/account/")
    expect(page.locator("#unsent")).to_contain_text("have not reached the server: 1")
    page.unroute("**/answers/")
    expect(page.locator("#troubles")).to_contain_text("after your part in the round had ended")
    assert history() == [([codes[0].pk], "late")] and not counted(round, ann)


def test_a_round_can_be_coded_to_its_end_offline_and_finished_only_afterwards(open_desk, round, ann):
    page = open_desk(round, ann)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    for _ in range(6):
        press(page, "0", "Enter")
    expect(page.get_by_text("as soon as your last answers")).to_be_visible()
    expect(page.get_by_role("button", name="Finish the round")).to_be_hidden()
    page.context.set_offline(False)
    page.get_by_role("button", name="Finish the round").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("You have finished round 1")
    assert len(counted(round, ann)) == 6 and round.seats.get(member=ann).finished


def test_a_draft_survives_a_reload_and_is_not_called_saved(open_desk, round, ann):
    page = open_desk(round, ann)
    press(page, "2", "n")
    page.keyboard.type("half a thought")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Draft")
    expect(page.get_by_role("checkbox", name="plan")).to_be_checked()
    expect(page.get_by_role("textbox", name="Note")).to_have_value("half a thought")
    assert not history()
