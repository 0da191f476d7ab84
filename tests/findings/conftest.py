import pytest

from annotator.studies.models import Role
from tests import cast
from tests.detectors.conftest import codes, words  # noqa: F401


@pytest.fixture
def viewer(study):
    return cast.member(study, "vera", Role.VIEWER)
