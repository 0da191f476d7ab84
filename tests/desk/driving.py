"""Working the desk as a coder does, and a session with a log to work on."""

from uuid import uuid4

from django.urls import reverse
from playwright.sync_api import expect

from annotator.codebooks.book import book_in_use
from annotator.coding.models import Answer
from annotator.templatetags.desk import outbox_owner
from tests.corpus import building

HINT = "Kürze die Einheiten in Zähler und Nenner."
PROBLEM = "Wie viele Gramm sind 10,6 mg?"


def address(round, name="desk", *more):
    return reverse(name, args=[round.study_id, round.number, *more])


def current(page):
    return page.locator("[aria-current=true]")


def at(page, text):
    """Wait until the segment with this text has been painted."""
    expect(current(page)).to_contain_text(text)
    page.evaluate("new Promise(requestAnimationFrame)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.evaluate("new Promise(requestAnimationFrame)")


def saved(page):
    expect(page.get_by_role("status")).to_have_text("Saved", timeout=10_000)


def counted(round, coder):
    """The codes of each answer that counts, by position in the queue."""
    rows = round.assignments.filter(member=coder, answer__isnull=False)
    return dict(rows.values_list("position", "answer__codes"))


def history():
    return list(Answer.objects.order_by("id").values_list("codes", "conflict"))


def delivery(round, coder, segment, *codes, **changes):
    """What the outbox posts."""
    book = book_in_use(round.study)
    return {
        "owner": outbox_owner(coder.user),
        "round": round.pk,
        "segment": segment.pk,
        "version": book.number,
        "asked": [dimension.id for dimension in book.dimensions],
        "client_id": uuid4().hex,
        "replaces": None,
        "state": "coded",
        "codes": [code.pk for code in codes],
        "text_revision": 1,
    } | changes


def think_aloud(study, **fields):
    """Its fourth segment begins by reading the hint aloud."""
    said = [
        (242, "P07", "wir haben zehn komma sechs milligramm"),
        (252, "P07", "dann kommt hier oben tausend hin"),
        (260, "P07", "nee das stimmt nicht"),
        (264, "Experimenter", "bitte weitersprechen"),
        (269, "P07", "kürze die einheiten in zähler und nenner"),
        (274, "P07", "okay (.) dann muss milligramm nach unten"),
        (278, "P07", "das mache ich zuerst und dann den faktor"),
        (286, "P07", "so und jetzt die eins nach oben"),
        (293, "P07", "aber er sagt grün"),
    ]
    log = [
        (249, {"outcome": "correct", "action": "given value", "input": "10,6"}),
        (258, {"outcome": "incorrect", "action": "numerator", "input": "1000", "feedback": "Verkehrt herum."}),
        (267, {"outcome": "hint", "hint_level": 1, "feedback": HINT}),
        (284, {"outcome": "correct", "action": "denominator unit", "input": "mg"}),
        (291, {"outcome": "correct", "action": "numerator", "input": "1"}),
    ]
    done = [(time, f"e{time}", row | {"problem": PROBLEM}) for time, row in log]
    return building.live(building.session(study, said, done, "P07", (), ["Experimenter"], language="de", **fields))
