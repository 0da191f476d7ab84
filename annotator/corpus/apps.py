"""Connects the app's signals."""

from django.apps import AppConfig


class CorpusConfig(AppConfig):
    name = "annotator.corpus"

    def ready(self) -> None:
        from annotator.corpus import recordings  # noqa: F401  (a deleted recording takes its file with it)
