"""Time the analyses at the papers' sizes, or check the coverage of their intervals by simulation.

python benchmarks/analyses.py transfer brighter.csv    # 1,500 texts, 4 codes, dealt to 26 students on 3 platforms
python benchmarks/analyses.py inputs justhink/         # 400 segments with their log, and 7 codes made by rules
python benchmarks/analyses.py coverage

Studies are imported into CODEALOUD_HOME, which should be a scratch folder. Set OMP_NUM_THREADS=1 to match a worker on
two cores. Each analysis is timed as a whole job, with its texts already embedded.
"""

import argparse
import csv
import os
import random
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import django
import numpy as np
from django.core.management import call_command
from scipy.special import ndtr

from modeling.evaluation import fold_auc
from modeling.resampling import GroupBootstrap, group_interval

# They give the networks something to learn, and say nothing about collaboration.
RULES = {
    "question": r"\?|\b(what|why|how|where)\b",
    "place": r"\b(mount|zurich|bern|basel|davos|luzern|zermatt|interlaken|gallen|montreux|neuchatel)\b",
    "cost": r"\b(francs?|costs?|two|three|four|five|expensive|cheap\w*)\b",
    "refusal": r"\b(no|not|don't|can't|wait)\b",
    "assent": r"\b(yes|yeah|okay|ok)\b",
}


def dealt_study(table: Path, name: str) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    codes, rows = list(source[0])[4:8], []
    for language, size, students, platforms in (("en", 930, 15, "ABC"), ("de", 570, 11, "AB")):
        for number, row in enumerate([row for row in source if row["language"] == language][:size]):
            student, platform = f"{language}{number % students}", platforms[number * len(platforms) // size]
            rows.append([f"{student}{platform}", student, language, platform, row["text"], *map(row.get, codes)])
    with tempfile.TemporaryDirectory() as folder:
        with (sheet := Path(folder, "sheet.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["session", "group", "language", "platform", "text", *codes], *rows])
        call_command("import", name, str(sheet), "--codes", ",".join(codes))
    from annotator.corpus.models import Session

    for platform in "ABC":
        Session.objects.filter(study__name=name, name__endswith=platform).update(attributes={"platform": platform})


def logged_study(folder: Path, name: str) -> None:
    from annotator.codebooks import editing
    from annotator.codebooks.models import Dimension, Kind
    from annotator.coding import imported
    from annotator.corpus.models import Batch, Segment
    from annotator.studies.team import imported_coder, study_named

    call_command("import", name, *map(str, sorted(folder.glob("*/*.csv"))), "--language", "en")
    study = study_named(name)
    dimension = editing.save_dimension(Dimension(study=study), {"en": "Made by rules"}, Kind.ANY, ())
    codes = {code: editing.add_code(dimension, code).pk for code in (*RULES, "added", "robot")}
    segments = list(Segment.objects.live(study).in_order().select_related("event_before", "event_after"))
    rng, coder, answers = random.Random(0), imported_coder(study, "Rules").pk, []
    for segment in rng.sample(segments, 400):
        holds = [bool(re.search(pattern, segment.text.lower())) for pattern in RULES.values()]
        holds.append(getattr(segment.event_before, "action", "") == "adds")
        holds.append(getattr(segment.event_after, "actor", "") == "R")
        chosen = [id for id, true in zip(codes.values(), holds, strict=True) if true != (rng.random() < 0.05)]
        answers.append(imported.Given(coder, segment.pk, chosen, list(codes.values())))
    imported.declare_random(imported.stage_answers(Batch.objects.create(study=study, published=True), answers))


def timed(name: str, kind: str, **choices: Any) -> None:
    from annotator.analyses import saved, trials
    from annotator.analyses.options import Options
    from annotator.analyses.scope import Scope
    from annotator.detectors import material
    from annotator.detectors.learners import Learners
    from annotator.jobs import running
    from annotator.jobs.progress import silent
    from annotator.studies.team import imported_coder, study_named

    analysis = saved.start(imported_coder(study_named(name), "Benchmark"), kind, Options(**choices))
    scope = Scope(analysis)
    for method in trials.methods(scope):
        Learners(scope.material, scope.rows, 0).prepare(method, silent)
    material._latest.clear()  # only the embeddings count as given
    wall, cpu = time.perf_counter(), time.process_time()
    running.run(analysis.job_id or 0)
    print(f"{kind} {choices}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} CPU s", flush=True)
    analysis.refresh_from_db()
    means = [cell["mean"]["value"] for cell in (analysis.result or {})["cells"] if cell["mean"] and not cell["part"]]
    print("  mean AUC:", " ".join(f"{mean:.3f}" for mean in means), flush=True)


def coverage(samples: int = 400) -> None:
    """Groups of 30 segments, a quarter of them cases. How far cases stand out varies between groups by `spread`."""
    rng = np.random.default_rng(0)
    for count, folds, spread in [(c, f, s) for s in (0.0, 0.6) for c, f in ((6, 1), (12, 1), (12, 5), (26, 5))]:
        groups, hits = np.repeat(np.arange(count), 30), np.zeros(2)
        true, bootstrap = ndtr(1 / np.sqrt(2 + spread**2)), GroupBootstrap(groups, 0)
        for _ in range(samples):
            truth = rng.random(len(groups)) < 0.25
            scores = truth * rng.normal(1, spread, count)[groups] + rng.normal(size=len(groups))
            held_out = truth, scores, groups % folds, np.ones(len(groups))
            auc, grouped = fold_auc(*held_out)[0], group_interval(bootstrap.aucs(*held_out, groups), count)
            hits += [auc.low < true < auc.high, grouped[0] < true < grouped[1]]
        print(f"{count} groups, {folds} folds, spread {spread}: DeLong, groups {(hits / samples).round(3)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["transfer", "inputs", "coverage"])
    parser.add_argument("data", type=Path, nargs="?")
    options = parser.parse_args()
    if options.what == "coverage":
        return coverage()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    name = f"{options.what} {time.time():.0f}"
    if options.what == "transfer":
        dealt_study(options.data, name)
        timed(name, "transfer", by=["language"], split="platform")
        timed(name, "transfer", by=["language", "platform"])
        timed(name, "transfer", by=["language"], split="platform", model="think-aloud")
    else:
        logged_study(options.data, name)
        timed(name, "inputs")


if __name__ == "__main__":
    main()
