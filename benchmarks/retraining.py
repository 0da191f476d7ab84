"""Time a warm retrain, from reading the labels to the published scores, beside the recipe's training alone.

python benchmarks/retraining.py TABLE.csv [--segments 10000] [--labels 2000] [--no-recipe]

The fully coded table is repeated, under new sessions and groups, up to the wanted size. It is imported into
CODEALOUD_HOME, which should be a scratch folder. Set OMP_NUM_THREADS=1 to match a worker on two cores.
"""

import argparse
import csv
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path

import django
import numpy as np

from modeling.recipes import think_aloud
from modeling.training import coded_rows

ROLES = {"id", "session", "group", "speaker", "language", "start", "end", "text"}


def import_study(table: Path, name: str, segments: int, labels: int) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    codes = [column for column in source[0] if column not in ROLES]
    coded = set(random.Random(0).sample(range(segments), labels))
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.csv")
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(source[0]))
            writer.writeheader()
            for number, (copy, row) in enumerate(islice(((c, row) for c in count() for row in source), segments)):
                renamed = {key: f"{row[key]}-{copy}" for key in ("id", "session", "group") if key in row}
                writer.writerow(row | renamed | ({} if number in coded else dict.fromkeys(codes, "")))
        command = [sys.executable, "-m", "annotator.management.cli", "import", name, str(sheet)]
        subprocess.run([*command, "--codes", ",".join(codes)], check=True, stdout=subprocess.DEVNULL)


def timed(what: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{what}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} CPU s, peak {peak:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--segments", type=int, default=10_000)
    parser.add_argument("--labels", type=int, default=2000)
    parser.add_argument("--no-recipe", action="store_true")
    options = parser.parse_args()
    name = f"{options.table.stem} {options.segments} {time.time():.0f}"
    import_study(options.table, name, options.segments, options.labels)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    from annotator.detectors.material import Material
    from annotator.detectors.training import train
    from annotator.detectors.vectors import Embedder
    from annotator.studies.team import study_named

    study = study_named(name)
    timed("first run", lambda: train(study))
    for _ in range(3):
        timed("warm retrain", lambda: train(study, force=True))
    timed("nothing changed", lambda: train(study))
    if not options.no_recipe:
        material = Material(study)
        rows = coded_rows(material.labels)
        vectors = Embedder.of(study).sentences([material.corpus.items[row].text for row in rows])
        timed("recipe", lambda: think_aloud(vectors, material.labels[rows])(np.arange(len(rows)), np.arange(1)))


if __name__ == "__main__":
    main()
