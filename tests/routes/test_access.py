"""Who may use which route, for every route there is."""

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client

from annotator.coding import rounds
from annotator.studies import team
from tests import cast
from tests.routes.conftest import SUBJECTS, body
from tests.routes.walk import IN_A_STUDY, ROUTES

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
# Written out apart from the decorators, so that opening a route to more people takes two edits.
PUBLIC = {"sign-in", "sign-out", "link", "language", "health"}
FOR_EVERY_MEMBER = {"overview", "codebook", "codebook-versions", "codebook-download", "rounds", "api-codebook"}
FOR_CODERS = ("desk", "discussion", "comment", "recording", "api-answers", "api-finish")
FOR_VIEWERS = ("agreement", "detectors", "detector", "job-status", "api-agreement")
FOR_CODERS += tuple(name for subject in SUBJECTS for name in subject.FOR_CODERS)
FOR_VIEWERS += tuple(name for subject in SUBJECTS for name in subject.FOR_VIEWERS)


def status(client, method, address):
    with transaction.atomic():
        response = client.generic(method, address)
        body(response)
        transaction.set_rollback(True)
    return response


def test_every_route_states_its_rule():
    rules = {route.name: getattr(route.view, "access", None) for route in ROUTES}
    assert [name for name, rule in rules.items() if not rule] == []
    assert {name for name, rule in rules.items() if rule == "public"} == PUBLIC
    assert all(isinstance(route.view.access, frozenset) for route in IN_A_STUDY)
    for role, families in (("coder", FOR_CODERS), ("viewer", FOR_VIEWERS)):
        opened = {route.name for route in IN_A_STUDY if role in route.view.access} - FOR_EVERY_MEMBER
        assert [name for name in opened if name not in families and name.split("-")[0] not in families] == []


def test_an_anonymous_visitor_is_sent_to_sign_in(world):
    for route in ROUTES:
        for method in METHODS * (route.name not in PUBLIC):
            response = status(Client(), method, route.address(world))
            assert response.status_code in (302, 401), (route.name, method)
            assert response.get("Location", "/sign-in/").startswith("/sign-in/"), (route.name, method)


def test_a_member_of_another_study_finds_nothing(world, client_of):
    outsider = team.create_study("Other", cast.user("outsider")).members.get()
    client = client_of(outsider)
    for route in IN_A_STUDY:
        for method in METHODS:
            assert status(client, method, route.address(world)).status_code == 404, (route.name, method)


def test_objects_cannot_be_reached_through_the_address_of_ones_own_study(world, client_of):
    outsider = team.create_study("Other", cast.user("outsider")).members.get()
    client, world.keys["study"] = client_of(outsider), outsider.study_id
    for route in IN_A_STUDY:
        for method in ["GET", "POST"] * (len(route.parameters) > 1):
            assert status(client, method, route.address(world)).status_code in (404, 405), (route.name, method)


@pytest.mark.parametrize("role", ["coder", "viewer", "lead"])
def test_a_member_gets_what_the_rule_says_and_never_a_crash(world, lead, ann, client_of, role):
    client = client_of({"coder": ann, "viewer": world.viewer, "lead": lead}[role])
    for route in IN_A_STUDY:
        for method in METHODS:
            code = status(client, method, route.address(world)).status_code
            assert code < 500 if role in route.view.access else code == 403, (route.name, method)


@pytest.mark.parametrize("language", dict(settings.LANGUAGES))
def test_markup_shows_as_text_on_every_page_under_a_strict_policy(world, lead, client_of, language):
    client, escaped = client_of(lead), 0
    for number in (3, 2):  # first while coding, then with every round closed
        world.keys["round"] = number
        for route in ROUTES:
            response = client.get(route.address(world), headers={"accept-language": language})
            if response.get("Content-Type", "").startswith("text/html"):
                page = body(response)
                assert "<i id=injected>" not in page, route.name
                assert response["Content-Security-Policy"].startswith("default-src 'self'")
                escaped += "&lt;i id=injected&gt;" in page
        rounds.close(world.open)
    assert escaped > 40


def test_a_filter_takes_listed_fields_only(world, lead, client_of):
    address = f"/studies/{lead.study_id}/segments/"
    unfiltered = client_of(lead).get(address).context["page"].paginator.count
    assert (
        client_of(lead).get(address, {"assignments__answer__note__contains": "x"}).context["page"].paginator.count
        == unfiltered
    )
    assert client_of(lead).get(address, {"state": "assignments__reason"}).status_code == 409
