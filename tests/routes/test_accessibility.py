import pytest

from annotator.coding import rounds
from tests.accessibility import assert_accessible
from tests.routes.walk import ROUTES


@pytest.mark.any_database
def test_axe_finds_no_violation_on_any_page(world, lead, client_of, new_page, live_server):
    page, client, checked, failures = new_page(lead, live_server), client_of(lead), 0, []
    for number in (3, 2):  # first what needs an open round, then the rest with every round closed
        world.keys["round"] = number
        for route in ROUTES:
            address = route.address(world)
            wanted = route.name.startswith("desk") == (number == 3)
            if wanted and client.get(address).getvalue().lstrip().startswith(b"<!doctype html>"):
                page.goto(f"{live_server}{address}", wait_until="networkidle" if route.name == "api-docs" else "load")
                checked += 1
                try:
                    assert_accessible(page)
                except AssertionError as failure:
                    failures.append(str(failure))
        rounds.close(world.open)
    assert checked > 30
    assert not failures, "\n".join(failures)
