"""`codealoud screen`: the screening analysis of one table, which needs no study."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.detectors.vectors import Embedder
from annotator.errors import Refusal
from annotator.formats import responses, spreadsheet
from annotator.formats.table import read_table
from annotator.management import base
from annotator.screening import data, tables
from annotator.screening.importing import check_size
from annotator.screening.tables import Figures
from modeling.encoder import DEFAULT_ENCODER


class Command(base.Command):
    help = "Test how well the similarity of responses to their stimuli tells two groups of participants apart."

    def add_arguments(self, parser: CommandParser) -> None:
        add, roles = parser.add_argument, ", ".join(responses.ROLES)
        add("file", type=Path)
        add("--positive", metavar="OUTCOME", help="the outcome to detect; by default the rarer of two")
        add("--column", action="append", default=[], metavar="ROLE=HEADER", help=f"roles: {roles}")
        add("--missing", metavar="A,B", help="cells that count as empty; by default NA, “No response” and the like")
        add("--encoder", default=DEFAULT_ENCODER, help="a sentence-transformers model's name or folder")
        add("--seed", type=int, default=0, help="of the folds and the forests")
        add("--scores", type=Path, metavar="FILE", help="write each participant's score and profile as CSV or XLSX")
        add("--json", action="store_true")

    def handle(self, *, file: Path, positive: str | None, scores: Path | None, seed: int, **options: Any) -> None:
        if not 0 <= seed < 2**32:
            raise Refusal("The seed is a whole number from 0 to 4294967295.")
        if scores and (scores.suffix.lower() not in (".csv", ".xlsx") or scores.resolve() == file.resolve()):
            raise Refusal("--scores needs a file of its own that ends in .csv or .xlsx.")
        given = self.read(file, options["column"], options["missing"])
        target = _target(given, positive)
        from annotator.screening.analysis import analyse

        with self.progress() as progress:
            figures, people = analyse(given, target, Embedder.named(options["encoder"], progress), progress, seed)
        if reason := tables.why_untested(figures):
            raise Refusal(reason)
        if figures["terms"] == "korean-words":
            self.stderr.write(str(tables.TERMS["korean-words"]))
        if scores:
            listed = [{"name": n, "outcome": given.outcomes.get(n, ""), **people.get(n, {})} for n in given.said]
            _write(scores, list(tables.participant_records(figures, listed)))
        if options["json"]:
            shared = {"positive": target, "headline_f1": figures["headline"]["f1"]["mean"]}
            shared["repeated"] = figures["repeated"]
            lines = [json.dumps(record | shared) for record in tables.classifier_records(figures)]
        else:
            lines = _sentences(figures, target)
        self.stdout.write("\n".join(lines))

    def read(self, file: Path, columns: list[str], missing: str | None) -> responses.Responses:
        chosen = {role.strip().lower(): name.strip() for role, _, name in (pair.partition("=") for pair in columns)}
        if set(chosen) - set(responses.ROLES) or not all("=" in pair for pair in columns):
            raise Refusal(f"Write --column ROLE=HEADER. The roles are: {', '.join(responses.ROLES)}.")
        check_size(file.stat().st_size)
        table = read_table(file.read_bytes(), responses.is_known)
        if missing is None:
            said = responses.placeholders(responses.read(table, chosen).responses)
            markers = [*responses.MISSING, *filter(responses.is_usual_placeholder, said)]
        else:
            markers = [marker.strip() for marker in missing.split(",") if marker.strip()]
        understood = responses.read(table, chosen, markers)
        if understood.layout == "wide" and understood.unused:
            self.stderr.write(f"Columns not read as items: {', '.join(understood.unused)}")
        if recurring := responses.placeholders(understood.responses):
            told = ", ".join(f"{text} ({n})" for text, n in recurring.most_common(10))
            self.stderr.write(f"Counted as responses, unless --missing lists them: {told}")
        if understood.marked:
            self.stderr.write(f"Cells read as missing because they hold {', '.join(markers)}: {understood.marked}")
        return understood.responses


def _target(given: responses.Responses, positive: str | None) -> str:
    counts = Counter(given.outcomes.values())
    if len(counts) < 2:
        raise Refusal(f"Screening needs two outcomes, and the table has {len(counts)}. (--column outcome=HEADER)")
    if target := data.checked_target(positive, counts) if positive else data.default_target(counts):
        return target
    raise Refusal(f"The outcomes are: {', '.join(sorted(counts))}. Say which to detect. (--positive OUTCOME)")


def _write(path: Path, records: list[Figures]) -> None:
    write = spreadsheet.write_xlsx if path.suffix.lower() == ".xlsx" else spreadsheet.write_csv
    with base.replacing(path) as target:
        write(target, list(records[0]), (list(record.values()) for record in records))


def _sentences(figures: Figures, target: str) -> list[str]:
    lines = [
        f"Detecting “{target}”: {figures['cases']} of {figures['cases'] + figures['others']} participants. "
        f"Flagging everyone gives F1 {figures['baseline_f1']:.2f}. This is a research screen, not a diagnosis."
    ]
    lines += filter(None, [tables.repeated(figures)])
    for row in tables.classifier_records(figures, with_headline=True):
        name = "chosen inside the folds" if row["embedding"] == "any" else f"{row['embedding']} {row['classifier']}"
        if row["reason"]:
            lines.append(f"{name}: F1 undefined. {row['reason']}")
            continue
        shown = {key: "undefined" if row[key] is None else f"{row[key]:.2f}" for key in ("precision", "auc")}
        test = "" if row["p"] is None else f" ({row['f1_low']:.2f} to {row['f1_high']:.2f}, p {row['p']:.2g})"
        lines.append(
            f"{name}: F1 {row['f1']:.2f}{test}, recall {row['recall']:.2f}, precision {shown['precision']}, "
            f"AUC {shown['auc']}; the paper's way F1 {row['paper_f1']:.2f}"
        )
    return lines
