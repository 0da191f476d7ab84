"""`codealoud evaluate`: how well each code is detected in unseen groups."""

import json
from argparse import ArgumentTypeError
from typing import Any

from django.core.management import CommandParser

from annotator.detectors.advice import REASONS
from annotator.detectors.evaluation import Conditions, Figures, evaluate
from annotator.detectors.learners import COLLABORATION, DEFAULT, RECIPES, Method
from annotator.errors import Refusal
from annotator.management import base
from annotator.studies.team import study_named
from modeling.inputs import INPUTS


class Command(base.Command):
    help = "Give each code's AUC on unseen groups: cross-validated, or from one slice of the sessions to another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        for side in ("train", "test"):
            text = f"{side} on the sessions with this language, group, session or attribute; can be repeated"
            parser.add_argument(f"--{side}", action="append", type=_condition, metavar="KEY=VALUE", help=text)
        parser.add_argument(
            "--recipe", choices=RECIPES, help="a published model, or a baseline, in place of the default"
        )
        parser.add_argument("--inputs", choices=INPUTS, help="what the collaboration recipe reads; by default, text")
        parser.add_argument("--encoder", default="", metavar="NAME", help="for this run only")
        parser.add_argument("--json", action="store_true")

    def handle(
        self, *, study: str, train: Conditions | None, test: Conditions | None, recipe: str | None, **options: Any
    ) -> None:
        if bool(train) != bool(test):
            raise Refusal("Give --train and --test together.")
        if options["inputs"] and recipe != COLLABORATION:
            raise Refusal("--inputs goes with --recipe collaboration.")
        method = Method(recipe or DEFAULT, options["inputs"] or "text", options["encoder"])
        with self.progress() as progress:
            results = evaluate(study_named(study), progress, train or (), test or (), method)
        for code, figures in results.items():
            self.stdout.write(json.dumps(_record(code, figures)) if options["json"] else _sentence(code, figures))


def _condition(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"“{text}” is not KEY=VALUE, such as language=de")
    return key.strip(), value.strip()


def _record(code: str, figures: Figures) -> dict[str, Any]:
    record = {"code": code, "n": figures["n"]}
    for name, key, prefix in (
        ("auc", "auc", ""),
        ("average_precision", "precision", "average_precision_"),
        ("kappa", "kappa", "kappa_"),
    ):
        record |= {name: figures[key]["value"]} | {prefix + end: figures[key][end] for end in ("low", "high")}
    details = {key: figures[key] for key in ("auc_sd", "cases", "folds", "sampling", "disputed")}
    return record | details | {"grouped_by": "group", "reason": str(REASONS.get(figures["reason"], "")) or None}


def _sentence(code: str, figures: Figures) -> str:
    auc = figures["auc"]
    if figures["reason"]:
        return f"{code}: AUC undefined, n {figures['n']}. {REASONS[figures['reason']]}"
    interval = "" if auc["low"] is None else f" ({auc['low']:.3f} to {auc['high']:.3f})"
    interval += "" if figures["auc_sd"] is None else f", SD {figures['auc_sd']:.3f} over {figures['folds']} folds"
    sample = "random sample" if figures["sampling"] == "random" else "unknown sampling"
    counts = f"n {figures['n']} with {figures['cases']} cases, {figures['disputed']} disputed left out"
    return f"{code}: AUC {auc['value']:.3f}{interval}, {counts}; unseen groups, {sample}"
