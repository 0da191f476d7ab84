import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.errors import Refusal
from annotator.studies import links, team
from annotator.studies.models import Link, Role, User
from tests import cast


def account(name):
    return {"username": name, "password1": cast.PASSWORD, "password2": cast.PASSWORD}


def sign_in(name, password, **more):
    return Client().post(reverse("sign-in"), {"username": name, "password": password, **more})


def test_the_first_account_owns_the_installation_and_leads_what_commands_made(db, client):
    study, link = team.study_named("made by a command", create=True), links.issue(Link.Kind.FIRST_ACCOUNT)
    client.post(link, account("first"))
    assert study.members.get().user == User.objects.get(is_owner=True, username="first")
    assert team.study_named("made later", create=True).members.get().is_lead
    assert Client().post(link, account("second")).status_code == 410


def test_an_invitation_works_once_and_a_new_one_replaces_it(study, client):
    invited = team.add_member(study, "Coder", Role.CODER, ["de"])
    old, new = links.invite(invited), links.invite(invited)
    assert client.get(old).status_code == 410
    assert "too short" in client.post(new, account("coder") | {"password1": "a", "password2": "a"}).text
    assert client.post(new, account("coder")).url == reverse("overview", args=[study.pk])
    assert Client().get(new).status_code == 410


def test_a_link_expires(study, client):
    link = links.invite(team.add_member(study, "Coder", Role.CODER, []))
    Link.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert client.get(link).status_code == 410


def test_a_lead_who_opens_an_invitation_does_not_use_it_up(study, lead, client_of):
    link = links.invite(team.add_member(study, "Coder", Role.CODER, []))
    assert "a member of this study already" in client_of(lead).post(link, follow=True).text
    assert Client().get(link).status_code == 200


def test_a_lead_gets_no_link_into_a_members_account(ann):
    with pytest.raises(Refusal):
        links.invite(ann)


def test_the_last_lead_cannot_step_down(lead):
    with pytest.raises(Refusal, match="at least one lead"):
        team.change_member(lead, "lead", Role.CODER, [], active=True)
    lead.refresh_from_db()
    assert lead.is_lead


def test_an_inactive_member_is_an_outsider(ann, client_of):
    team.change_member(ann, ann.name, ann.role, [], active=False)
    assert client_of(ann).get(reverse("overview", args=[ann.study_id])).status_code == 404


@pytest.mark.parametrize(("wanted", "reached"), [("/account/", "/account/"), ("https://example.org/", "/")])
def test_sign_in_returns_only_to_local_pages(ann, wanted, reached):
    assert sign_in("ann", cast.PASSWORD, next=wanted).url == reached


def test_links_use_the_configured_address_whatever_the_request_says(lead, client_of, settings):
    settings.SITE_URL = "https://lab.example"
    page = client_of(lead).post(reverse("team", args=[lead.study_id]), {"name": "Coder", "role": "coder"})
    assert page.context["link"].startswith("https://lab.example/link/")
    assert "this computer only" not in page.text


def test_guessing_locks_an_account_and_the_command_lets_its_holder_back_in(ann, client):
    for _ in range(10):
        sign_in("ann", "wrong")
    assert sign_in("ann", cast.PASSWORD).status_code == 429
    call_command("password", "ann", stdout=(out := io.StringIO()))
    client.post(out.getvalue().split()[-1], {"new_password1": "a new passphrase", "new_password2": "a new passphrase"})
    assert sign_in("ann", "a new passphrase").status_code == 302
