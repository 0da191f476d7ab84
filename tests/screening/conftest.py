import pytest

from annotator.studies.models import Study
from modeling import classifiers
from tests.detectors.conftest import words  # noqa: F401
from tests.screening import readers


@pytest.fixture
def quick(monkeypatch, words):  # noqa: F811
    """A stand-in for the encoder, and forests of two trees."""
    readers.stand_in(monkeypatch)
    monkeypatch.setattr(classifiers, "TREES", range(2, 3))
    forest = classifiers.CLASSIFIERS["random_forest"]
    monkeypatch.setitem(classifiers.CLASSIFIERS, "random_forest", forest._replace(settings=classifiers.TREES))
    monkeypatch.setattr(classifiers, "PENALTIES", [0.01, 1.0])
    svc = classifiers.CLASSIFIERS["svc"]
    monkeypatch.setitem(classifiers.CLASSIFIERS, "svc", svc._replace(settings=classifiers.PENALTIES))


@pytest.fixture
def screened(study, quick):
    study.kind = Study.Kind.SCREENING
    study.save()
    return study
