from django.urls import reverse
from playwright.sync_api import expect

from tests.accessibility import assert_accessible
from tests.corpus import building
from tests.corpus.test_anchoring import invented


def test_a_lead_tries_nudges_and_confirms_a_proposed_anchor(study, lead, live_server, new_page):
    speech, log = invented(0, shift=5000)
    done = [
        (time, f"e{n}", {"action": "hint", "outcome": "hint", "feedback": text}) for n, (time, text) in enumerate(log)
    ]
    session = building.session(study, [(start, "A", text) for start, _, text in speech], done, log_clock="calendar")
    page = new_page(lead, live_server)
    page.goto(live_server.url + reverse("data", args=[study.pk]))
    assert_accessible(page)
    page.get_by_role("link", name="needs an anchor").click()
    page.get_by_role("button", name="Try this anchor").click()
    with page.expect_response("**/preview/**"):
        expect(page.get_by_text("With this anchor")).to_be_visible()
        page.get_by_role("button", name="+1.0 s").click()
    assert_accessible(page)
    assert not session.anchors.exists()
    page.get_by_role("button", name="Save the anchor").click()
    expect(page.get_by_text("The anchor is saved")).to_be_visible()
    anchor = session.anchors.get()
    assert 0.4 < anchor.moment - (anchor.event.time - 5000) < 1.6


def test_the_preview_follows_the_segmenting_form(study, lead, live_server, new_page):
    done = [(3, "a", {"action": "add", "problem": "p"}), (7, "b", {"action": "run", "problem": "p"})]
    building.session(study, [(1, "A", "one"), (5, "A", "two"), (9, "A", "three")], done)
    page = new_page(lead, live_server)
    page.goto(live_server.url + reverse("segmenting", args=[study.pk]))
    total = page.locator(".figures dd").first
    expect(total).to_have_text("3")
    page.get_by_role("checkbox", name="Cuts run").uncheck()
    expect(total).to_have_text("2")
    page.get_by_role("radio", name="Task context").check()
    expect(page.get_by_text("No aligned log has a task context")).to_be_visible()
    page.get_by_label("Column of the log").select_option("problem")
    expect(total).to_have_text("1")
    assert_accessible(page)
