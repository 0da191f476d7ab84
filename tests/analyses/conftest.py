import csv
import io

import pytest
from django.urls import reverse

from annotator.analyses import saved
from annotator.analyses.options import Options
from annotator.detectors.vectors import Embedder
from annotator.jobs import running
from modeling import recipes
from tests.detectors import talk
from tests.detectors.conftest import codes, words  # noqa: F401


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(Embedder, "sentences", lambda self, texts, progress=None: talk.embed(texts)[:, 1])
    monkeypatch.setattr(recipes, "CANDIDATES", 1)


@pytest.fixture
def two_languages(study, codes):  # noqa: F811
    """Six English and six German students, half of each on either platform. All is coded."""
    segments = [
        segment
        for language in ("en", "de")
        for platform in ("orcca", "stoich")
        for segment in talk.sessions(study, 3, 16, language, f"{language}-{platform}", platform=platform)
    ]
    talk.import_labels(study, segments, codes, choose=noisy)
    return segments


def noisy(segment, book):
    """Some labels contradict the words, so that no model is perfect."""
    true = talk.true_codes(segment, book)
    return [code for code in book if code not in true] if segment.position % 7 == 3 else true


@pytest.fixture
def analyse(lead):
    def run(kind, **options):
        analysis = saved.start(lead, kind, Options(**options))
        running.run(analysis.job_id)
        analysis.refresh_from_db()
        assert analysis.result, analysis.job.error
        return analysis

    return run


@pytest.fixture
def fetch(lead, client_of):
    """A download's rows, or a page's text."""

    def get(name, *keys, member=lead, **query):
        response = client_of(member).get(reverse(name, args=[lead.study_id, *keys]), query)
        assert response.status_code == 200
        text = response.getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text))) if "csv" in response["Content-Type"] else text

    return get
