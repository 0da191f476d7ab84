import pytest

from annotator.detectors import material
from modeling import encoder
from tests import cast
from tests.detectors import talk


@pytest.fixture
def words(monkeypatch, settings, tmp_path):
    """Replaces the encoder, and records what it is asked to read."""
    stand_in = talk.WordEncoder()
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(encoder, "revision", lambda name: "stand-in")
    monkeypatch.setattr(encoder, "load_encoder", lambda name, weights: stand_in)
    monkeypatch.setattr(material, "_latest", {})
    return stand_in


@pytest.fixture
def codes(study, words):
    return cast.codes(study, "plan", "error")


@pytest.fixture
def segments(study):
    return talk.sessions(study)


@pytest.fixture
def half_coded(study, codes, segments):
    talk.import_labels(study, segments[::2], codes)
    return segments
