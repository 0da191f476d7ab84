"""Whatever another coder answers in an open round, and why a segment was chosen, no reply to a coder differs."""

import re

import pytest
from django.db import transaction

from annotator.coding import rounds
from annotator.coding.browsing import State
from annotator.detectors import training
from annotator.workflows.exporting.files import TABLES
from tests import cast
from tests.routes.conftest import body
from tests.routes.walk import ROUTES

pytestmark = pytest.mark.any_database
MARKER = "zebra-marker"
CSRF_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


def everything(client, world):
    """Each route, and with each filter where it has filters."""
    bob, code = world.keys["person"], world.keys["code"]
    filters = [{"round": 3}, {"code": code}, {"coder": bob}, {"words": MARKER}, *({"state": state} for state in State)]
    filters += [{"table": table} for table in TABLES]
    replies = {}
    for number in (2, 3):
        world.keys["round"] = number
        for route in ROUTES:
            filtered = any(word in route.name for word in ("segments", "export", "agreement", "discussion"))
            for query in [{}, *filters * filtered]:
                if (key := (route.address(world), str(query))) not in replies:
                    with transaction.atomic():  # so that an export leaves no entry in the audit trail
                        response = client.get(key[0], query)
                        replies[key] = response.status_code, CSRF_TOKEN.sub("", body(response))
                        transaction.set_rollback(True)
    return replies


def bob_answers(world, bob, *codes, **draft):
    for segment in world.segments[2:]:
        cast.answer(world.open, bob, segment, *codes, **draft)
    training.train(bob.study)


@pytest.mark.parametrize("role", ["coder", "lead"])
def test_no_reply_depends_on_anothers_answers(world, lead, ann, bob, client_of, role):
    client = client_of(lead if role == "lead" else ann)
    bob_answers(world, bob, world.scale[0])
    before = everything(client, world)
    world.open.assignments.update(reason=MARKER)
    bob_answers(world, bob, *world.codes, world.scale[1], note=f"{MARKER} in a note", flagged=True)
    after = everything(client, world)
    assert [key for key in before if before[key] != after[key]] == []
    assert [key for key, reply in after.items() if f"{MARKER} in a note" in reply[1]] == []


def test_the_walk_does_find_a_note_once_the_lead_has_finished(world, lead, bob, client_of):
    bob_answers(world, bob, world.scale[0], note=f"{MARKER} in a note")
    for segment in world.segments[2:]:
        cast.answer(world.open, lead, segment, world.scale[0])
    rounds.finish(world.open, lead)
    assert any(f"{MARKER} in a note" in reply[1] for reply in everything(client_of(lead), world).values())
    assert cast.answer(world.open, lead, world.segments[2], world.scale[1]).conflict == "late"
