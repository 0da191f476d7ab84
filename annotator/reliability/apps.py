from django.apps import AppConfig


class ReliabilityConfig(AppConfig):
    name = "annotator.reliability"

    def ready(self) -> None:
        from annotator.coding.rounds import closed
        from annotator.reliability.figures import freeze_on_close

        closed.connect(freeze_on_close)
