"""`codealoud train`: fit the detectors and score every segment."""

from typing import Any

from django.core.management import CommandParser

from annotator.detectors.advice import advise
from annotator.detectors.training import train
from annotator.detectors.vectors import choose_encoder
from annotator.errors import Refusal
from annotator.management import base
from annotator.studies.team import study_named


class Command(base.Command):
    help = "Fit a study's detectors and score every segment."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--encoder", help="from now on, use this sentence-transformers model or folder")
        parser.add_argument("--force", action="store_true", help="train even if nothing has changed")

    def handle(self, *, study: str, encoder: str | None, force: bool, **options: Any) -> None:
        found = study_named(study)
        if encoder:
            choose_encoder(found, encoder)
        with self.progress() as progress:
            run = train(found, progress, force)
        if run is None:
            raise Refusal("There is nothing to train: the study needs segments and a codebook.")
        self.stdout.write(f"Run {run.number}: {run.coded} of {run.segments} segments are coded.")
        for code, figures in zip(run.codes, run.figures, strict=True):
            advice = advise(figures, [], None, found.kappa_target)
            result = advice.text if figures["reason"] else f"AUC {figures['auc']['value']:.3f}, n {figures['n']}"
            self.stdout.write(f"{code['name']}: {result}")
