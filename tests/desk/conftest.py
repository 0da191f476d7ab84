import pytest

from tests import cast
from tests.desk.driving import address


@pytest.fixture
def codes(study):
    return cast.codes(study, "process", "plan", "enact", "error")


@pytest.fixture
def segments(study):
    return cast.segments(study, 6)


@pytest.fixture
def round(codes, segments, ann, bob):
    return cast.open_round([ann, bob], segments)


@pytest.fixture
def open_desk(new_page, live_server):
    def opened(round, coder, query="", **options):
        page = new_page(coder, live_server, **options)
        page.goto(f"{live_server}{address(round)}{query}")
        page.wait_for_selector("[aria-current=true]")
        page.evaluate("new Promise(requestAnimationFrame)")
        return page

    return opened
