"""`codealoud agreement`: Cohen's kappa per round, code and pair."""

import json
from typing import Any

from django.core.management import CommandParser

from annotator.coding.models import Round
from annotator.management import base
from annotator.reliability.figures import figures_of
from annotator.reliability.tables import pair_rows
from annotator.studies.team import study_named


class Command(base.Command):
    help = "Print Cohen's kappa for each closed round, code and pair of coders."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--json", action="store_true", dest="as_json", help="a JSON object per line")

    def handle(self, *, study: str, as_json: bool, **options: Any) -> None:
        rounds = Round.objects.live(study_named(study)).filter(state=Round.State.CLOSED)
        rows = [row for round in rounds for row in pair_rows([round], figures_of([round]))]
        for row in rows:
            self.stdout.write(json.dumps(row, ensure_ascii=False) if as_json else _line(row))
        if not rows:
            self.stderr.write("No closed round has a segment that two coders answered.")


def _line(row: dict[str, Any]) -> str:
    figure = "undefined: {undefined_because}" if row["kappa"] is None else "{kappa:.3f} [{low:.3f}, {high:.3f}]"
    return f"round {{round}} ({{purpose}})  {{code}}  {{coder_a}} / {{coder_b}}  n={{n}}  kappa {figure}".format(**row)
