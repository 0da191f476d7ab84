"""The desk as a coder sees and works it."""

import io
import wave

import pytest
from playwright.sync_api import expect

from annotator.codebooks import editing
from annotator.codebooks.models import Kind
from annotator.coding import resolving, rounds
from annotator.coding.dealing import Work
from annotator.coding.models import Answer, Purpose
from annotator.corpus import recordings
from tests import cast
from tests.accessibility import assert_accessible
from tests.corpus import building
from tests.desk.driving import PROBLEM, at, counted, current, history, press, saved, think_aloud

pytestmark = pytest.mark.any_database
ARABIC = "H2O هو الماء ونحتاج إلى مولين من الهيدروجين"


def test_a_round_by_mouse_with_every_view_accessible(open_desk, study, codes, ann):
    editing.add_example(codes[1], "first I will convert it", "en", counter=False)
    round = cast.open_round([ann], think_aloud(study)[3:])
    page = open_desk(round, ann)
    click = lambda name: page.get_by_role("button", name=name).filter(visible=True).first.click()  # noqa: E731
    expect(current(page).locator("mark")).to_have_text(["kürze die einheiten in zähler und nenner"])
    expect(current(page).locator("[lang=de]")).to_have_count(3)
    page.get_by_role("checkbox", name="plan").click()
    click("Flag")
    click("Note")
    page.keyboard.type("unsure")
    assert_accessible(page)
    for name, text in (("Definitions", "first I will convert it"), ("Keys", "Write a note")):
        click(name)
        expect(page.get_by_role("dialog")).to_contain_text(text)
        assert_accessible(page)
        click("Close")
    click("Save and next")
    click("Skip")
    assert_accessible(page)
    page.get_by_label("Another reason").fill("too quiet")
    press(page, "Enter")
    at(page, "aber er sagt grün")
    page.get_by_role("checkbox", name="No code applies").click()
    press(page, "Enter")
    expect(page.locator("#end-summary")).to_have_text("Coded: 2. Skipped: 1. Flagged for discussion: 1.")
    assert_accessible(page)
    assert list(Answer.objects.order_by("id").values_list("state", "codes", "note", "flagged", "skip_reason")) == [
        ("coded", [codes[1].pk], "unsure", True, ""),
        ("skipped", [], "", False, "too quiet"),
        ("coded", [], "", False, ""),
    ]
    page.get_by_role("link", name="Review your answers").click()
    assert_accessible(page)
    page.get_by_role("link", name="Skipped").click()
    page.get_by_role("link", name="Revise").click()
    at(page, "so und jetzt")
    click("Withdraw")
    saved(page)
    expect(page.locator("#progress-text")).to_contain_text("2 of 3")
    press(page, "ArrowRight")
    at(page, "aber er sagt")
    press(page, "Enter")
    at(page, "so und jetzt")


def test_fifteen_codes_a_long_segment_and_a_busy_log_fit_on_one_screen(open_desk, study, ann):
    cast.codes(study, *(f"Elaborating on idea {n}" for n in range(15)))
    speech = [(20 + n, "P", "so then I multiply this by the factor and cancel the units again") for n in range(20)]
    said = [(0, "P", "the neighbour before"), *speech, (70, "P", "the neighbour after")]
    log = [(time / 2, f"e{time}", {"action": "click", "problem": PROBLEM}) for time in (*range(5, 35), *range(90, 120))]
    page = open_desk(cast.open_round([ann], building.live(building.session(study, said, log))[1:2]), ann)
    texts = [page.get_by_text(text) for text in ("neighbour before", "neighbour after", PROBLEM)]
    for part in (*texts, *page.locator(".choice").all(), current(page).locator(".said").last, page.locator("#save")):
        expect(part).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="28 more log events").first.click()
    expect(page.locator(".logged")).to_have_count(32)


def test_more_context_loads_on_scrolling_with_no_line_twice(open_desk, study, codes, ann):
    page = open_desk(cast.open_round([ann], cast.segments(study, 130)[60:61]), ann)
    page.mouse.move(400, 150)
    for delta, edge in ((-3000, "S1 says 0"), (3000, "S1 says 129")):
        for _ in range(40):
            if not page.get_by_text(edge, exact=True).count():
                page.mouse.wheel(0, delta)
                page.wait_for_timeout(100)
    assert page.locator(".said").all_text_contents() == [f"S1 says {n}" for n in range(130)]


def test_markup_stays_text_and_arabic_runs_from_the_right(open_desk, study, ann):
    markup = "</script><img src=x>{count}"
    cast.codes(study, markup)
    log = [(1, "e", {"action": markup, "outcome": "constructor", "problem": markup})]
    session = building.session(study, [(2, markup, ARABIC), (4, markup, markup)], log, name=markup, language="ar")
    page = open_desk(cast.open_round([ann], building.live(session)), ann)
    assert page.locator(".said").evaluate_all("all => all.map(line => line.dir + line.lang)") == ["rtlar", "ltrar"]
    press(page, "1", "n")
    page.keyboard.insert_text(ARABIC)
    expect(page.locator("#note")).to_have_attribute("dir", "rtl")
    assert not page.locator("img").count() and page.locator("#desk").inner_text().count(markup) >= 7
    press(page, "Enter")
    saved(page)
    page.keyboard.press("Shift+L")
    expect(page.get_by_text(ARABIC, exact=True)).to_have_attribute("dir", "rtl")
    assert not page.locator("img").count()


def test_dimensions_work_together_and_follow_the_speakers_role(open_desk, study, codes, ann):
    praise, _ = cast.codes(study, "praise", "prompt", kind=Kind.ONE, roles=["Teacher"])
    segments = [*cast.segments(study, 1, "T", roles=["teacher"]), *cast.segments(study, 1, "S", roles=["student"])]
    page = open_desk(cast.open_round([ann], segments), ann)
    press(page, "1", "Enter")
    expect(page.locator("#message")).to_have_text("Choose one code of “About praise”.")
    press(page, "5", "0", "Enter")
    expect(page.get_by_text("Not asked of this speaker").last).to_be_visible()
    press(page, "5", "2", "Enter")
    saved(page)
    answers = Answer.objects.order_by("id")
    assert [(answer.codes, len(answer.covers)) for answer in answers] == [([praise.pk], 6), ([codes[1].pk], 4)]


def test_a_change_is_saved_or_dropped_and_an_unchanged_answer_is_not_saved_again(open_desk, round, codes, ann):
    page = open_desk(round, ann)
    press(page, "1", "Enter", "ArrowLeft", "2", "ArrowRight")
    expect(page.locator("#message")).to_contain_text("Save your change")
    press(page, "Escape", "Enter")
    at(page, "says 1")
    saved(page)
    assert history() == [([codes[0].pk], "")]


def test_a_new_codebook_is_announced_and_earlier_answers_keep_theirs(open_desk, study, codes, ann):
    page = open_desk(cast.open_round([ann], cast.segments(study, 3)), ann)
    page.wait_for_load_state("networkidle")
    added = editing.add_code(codes[0].dimension, "monitor")
    press(page, "1", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("have changed")
    press(page, "2", "Enter")  # typed on before the coder has looked up
    page.get_by_role("link", name="Load the new version").click(timeout=3000)
    at(page, "says 1")
    press(page, "ArrowLeft")
    expect(page.locator("#standing")).to_contain_text("codebook has changed")
    press(page, "5", "Enter")
    saved(page)
    answers = Answer.objects.order_by("id")
    assert [(a.version.number, added.pk in a.covers, len(a.codes)) for a in answers] == [(1, False, 1), (2, True, 2)]


def test_work_that_moves_leaves_one_desk_and_reaches_another(open_desk, study, codes, segments, ann, bob):
    round = rounds.open_round(study, Purpose.CODING, [Work(ann.pk, segments[0].pk), Work(bob.pk, segments[1].pk)])
    anns, bobs = open_desk(round, ann), open_desk(round, bob)
    rounds.reassign(round, ann, bob)
    press(anns, "1", "Enter")
    expect(anns.locator("#troubles")).to_contain_text("given to another coder")
    press(bobs, "2", "Enter")
    at(bobs, "says 0")
    assert not counted(round, ann)


def test_practice_shows_the_ruling_after_the_answer(open_desk, round, codes, segments, lead, ann, bob, study):
    given = [cast.answer(round, coder, segments[0], code) for coder, code in ((ann, codes[0]), (bob, codes[1]))]
    rounds.close(round)
    resolving.resolve(lead, segments[0], [codes[1].pk], "She names a goal.", [answer.pk for answer in given])
    cat = cast.member(study, "cat")
    page = open_desk(cast.open_round([cat], segments[:2], Purpose.PRACTICE), cat)
    assert "She names a goal" not in page.content()
    press(page, "3", "Enter")
    expect(page.locator("#feedback div")).to_have_text(
        ["The team’s label: plan", "You left out: plan", "You added: enact", "Why: She names a goal."]
    )
    assert_accessible(page)
    press(page, "Enter", "0", "Enter")
    expect(page.locator("#feedback")).to_contain_text("no settled label")


def test_the_recording_plays_just_the_segment_late_in_a_two_hour_file(open_desk, study, codes, ann):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * 7200)
    session = building.session(study, [(7100, "P", "late words"), (7103, "P", "the next ones")])
    recordings.attach(session, sound, "long.wav")
    page = open_desk(cast.open_round([ann], building.live(session)), ann)
    media, button = page.locator("#media"), page.locator("#play")
    press(page, "Shift+R", "Shift+R", "Shift+R")
    for key in ("Space", "r"):
        press(page, key)
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(button).to_have_attribute("aria-pressed", "false", timeout=10_000)
        played = media.evaluate("m => [m.played.start(0), m.played.end(m.played.length - 1), m.playbackRate]")
        assert played == pytest.approx([7099.75, 7102.25, 2], abs=0.4)
    assert_accessible(page)
