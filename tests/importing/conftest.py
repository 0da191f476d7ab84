from pathlib import Path

import pytest

from annotator.formats.records import Options
from annotator.workflows.importing.paths import import_paths
from annotator.workflows.importing.plan import Choices


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"


@pytest.fixture
def case():
    folder = Path(__file__).parent / "case"
    names = {"sheet": "sessions.csv", "P01": "P01.vtt", "P02": "P02.flk", "log": "ds0000_tx_All_Data.txt"}
    return {key: folder / name for key, name in (names | {"expected": "expected-segments.csv"}).items()}


@pytest.fixture
def write(tmp_path):
    def to_file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return to_file


@pytest.fixture
def bring(study):
    """Import files, and return the counts that are not zero."""

    def run(*paths, choices=None, **options):
        counts, _ = import_paths(study, paths, Options(**options), Choices(**choices or {}))
        return {name: count for name, count in counts.items() if count}

    return run
