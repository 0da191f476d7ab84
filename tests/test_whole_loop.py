"""From an empty installation to the export: in Chromium, with the production server, Celery and the real encoder."""

import csv
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from annotator.workflows.demo import FILES
from tests import cast

CODES = ["processing", "planning", "enacting", "errors"]
SAMPLE = 60
A_WHILE = 240_000  # the worker may have to download the encoder


def make_account(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill(cast.PASSWORD)
    page.get_by_role("button", name="Continue").click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).first.click()


def scripted_answers():
    """By session and the clock's reading at a segment's start."""
    with FILES.with_name("model-answers.csv").open() as file:
        return {(row["session"], int(float(row["start"]))): row for row in csv.DictReader(file)}


def code_round(page, model):
    """Code by keyboard as the demo's `model` did. Returns what was answered."""
    script, given = scripted_answers(), {}
    follow(page, "Start coding")
    current, end = page.locator("[aria-current=true]"), page.get_by_role("button", name="Finish the round")
    while True:
        expect(current.or_(end).locator("visible=true")).to_be_visible()
        if not current.is_visible():
            break
        shown = current.inner_text()
        minutes, seconds = re.search(r"(\d+):(\d\d)", shown).groups()
        key = re.search(r"P\d\d", shown)[0], 60 * int(minutes) + int(seconds)
        given[key] = script[key][model].split()
        page.evaluate("new Promise(requestAnimationFrame)")
        for digit in [str(CODES.index(code) + 1) for code in given[key]] or ["0"]:
            page.keyboard.press(digit)
        page.keyboard.press("Enter")
        page.wait_for_function("shown => document.querySelector('[aria-current=true]')?.innerText !== shown", arg=shown)
    expect(page.get_by_role("status")).to_contain_text("Saved")
    end.click()
    return given


def test_the_whole_loop(installation, new_page):
    lead = new_page()
    make_account(lead, installation.start(), "lead")
    lead.get_by_label("Name of the new study").fill("Stoichiometry")
    follow(lead, "Create study")
    follow(lead, "Open the codebook")
    follow(lead, "Use this codebook")

    follow(lead, "Overview")
    follow(lead, "Import files")
    lead.locator("[type=file]").set_input_files(list(FILES.iterdir()))
    follow(lead, "Import")
    expect(lead.get_by_text("198 segments").first).to_be_visible(timeout=A_WHILE)
    expect(lead.get_by_role("button", name="Import", exact=True)).to_have_count(0, timeout=A_WHILE)
    expect(lead.locator(".job")).to_have_count(0, timeout=A_WHILE)

    follow(lead, "Overview")
    follow(lead, "Open the team")
    coders = {"Model A": new_page(), "Model B": new_page()}
    for name, page in coders.items():
        lead.get_by_label("Name", exact=True).fill(name)
        lead.get_by_label("English").check()
        lead.get_by_label("German").check()
        follow(lead, "Make the invitation link")
        make_account(page, lead.get_by_label(f"Send this link to {name}").input_value(), name.replace(" ", ""))

    follow(lead, "Overview")
    follow(lead, "Open a reliability round")
    lead.get_by_label("Segments").fill(str(SAMPLE))
    follow(lead, "Open the round")
    expect(lead.get_by_role("heading", name="Round 1")).to_be_visible()
    for page in coders.values():
        page.goto(installation.url)
    first, second = (code_round(page, name) for name, page in coders.items())
    assert len(first) == SAMPLE
    assert first.keys() == second.keys()

    expect(coders["Model B"].get_by_text("You have finished round 1")).to_be_visible()
    follow(lead, "Agreement")
    for row, code in zip(lead.locator("tbody").first.locator("tr").all(), CODES, strict=True):
        kappa = cohen_kappa_score(*([code in given[key] for key in first] for given in (first, second)))
        assert float(row.locator("td b").first.inner_text()) == pytest.approx(kappa, abs=0.00501)
    disputed = {key for key in first if set(first[key]) != set(second[key])}
    follow(lead, "Review disagreements")
    for left in range(len(disputed), 0, -1):
        expect(lead.get_by_text(f"· {left} still open")).to_be_visible()
        lead.wait_for_load_state()
        lead.keyboard.press("Enter")  # rules for what both chose
    expect(lead.get_by_text("Everything is resolved")).to_be_visible()

    follow(lead, "Detectors")
    expect(lead.locator(".job")).to_have_count(0, timeout=A_WHILE)
    expect(lead.locator("tbody").first.locator("tr").first).to_contain_text(re.compile(r"[01]\.\d\d"), timeout=A_WHILE)
    follow(lead, "Open an active round")
    expect(lead.get_by_role("heading", name="Round 2 · Active")).to_be_visible()
    coders["Model A"].goto(installation.url)
    third = code_round(coders["Model A"], "Model A")
    assert third
    assert not third.keys() & first.keys()

    follow(lead, "Export")
    with lead.expect_download() as download:
        follow(lead, "CSV")
    table = pd.read_csv(download.value.path())
    table.index = list(zip(table["session"], table["start"].astype(int), strict=True))
    assert len(table) == 198
    for code in CODES:
        expected = {key: code in first[key] and code in second[key] for key in first}
        assert table[code].dropna().to_dict() == expected | {key: code in codes for key, codes in third.items()}
        assert set(table.index[table[f"{code}_status"] == "resolved"]) == disputed
        assert table[f"{code}_score"].between(0, 1).all()


@pytest.mark.any_database
def test_the_demo_opens_with_work_waiting_and_every_stage_filled(installation, new_page):
    page = new_page()
    page.goto(link := installation.start("--demo"))
    follow(page, "Start coding")
    expect(page.locator("[aria-current=true]")).to_be_visible()
    follow(page, "Demo: stoichiometry")
    for tab, shown in [("Agreement", "Planning misses the target"), ("Detectors", "AUC"), ("Data", "P10")]:
        follow(page, tab)
        expect(page.locator("main")).to_contain_text(shown)
        expect(page.locator(".ribbon")).to_contain_text("invented")
    assert new_page().goto(link).status == 410
