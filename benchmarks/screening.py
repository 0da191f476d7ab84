"""Time the screening analysis of a table, and check that it finds nothing once the outcomes are shuffled.

python benchmarks/screening.py FILE [--shuffles 20] [--classifiers lda knn] [--test-shuffles 2000]

The texts are embedded first, outside the timing. Each of the `--shuffles` repeats the whole nested cross-validation.
Each of the `--test-shuffles` repeats the overall t-test, on participants' means and on all responses pooled.
"""

import argparse
import os
import time
from collections import Counter
from pathlib import Path

import django
import numpy as np

from modeling import comparison, screening
from modeling.classifiers import CLASSIFIERS
from modeling.encoder import DEFAULT_ENCODER


def shuffled_classifiers(similarities: screening.Similarities, truth: np.ndarray, count: int, tried: list[str]) -> None:
    rng, found, slowest = np.random.default_rng(1), [], 0.0
    kinds = [(embedding, name) for embedding in similarities for name in tried]
    for _ in range(count):
        started = time.process_time()
        trial = screening.cross_validate(similarities, rng.permutation(truth), 0, classifiers=tried)
        slowest = max(slowest, time.process_time() - started)
        headline = trial.figures(trial.tuned(trial.usable()))
        paper = trial.figures(np.full(screening.FOLDS, trial.best(trial.usable())))
        rows = [trial.figures(trial.tuned(among)) for kind in kinds if len(among := trial.usable(*kind))]
        aucs = [headline["auc"]["value"], np.mean([row["auc"]["value"] for row in rows]), paper["auc"]["value"]]
        found.append([*aucs, headline["f1"]["mean"], paper["f1"]["mean"], (headline["f1"]["p"] or 1) < 0.05])
    names = ("headline AUC", "all classifiers' AUC", "paper's way AUC", "headline F1", "paper's way F1", "p < .05")
    print(f"{count} shuffles, the slowest in {slowest:.1f} CPU s; mean and standard error:")
    for name, values in zip(names, np.array(found).T, strict=True):
        print(f"  {name}: {values.mean():.3f} ± {values.std(ddof=1) / count**0.5:.3f}")


def shuffled_tests(similarities: screening.Similarities, truth: np.ndarray, count: int) -> None:
    for embedding, values in similarities.items():
        rng, means, given, found = np.random.default_rng(2), np.nanmean(values, axis=1), ~np.isnan(values), []
        for _ in range(count):
            cases = rng.permutation(truth)
            pooled = comparison.welch(values[cases][given[cases]], values[~cases][given[~cases]])
            found.append([comparison.welch(means[cases], means[~cases])["p"], pooled["p"]])
        by_mean, by_response = (np.array(found) < 0.05).mean(0)
        print(f"{embedding}, {count} shuffles rejected: participants' means {by_mean:.1%}, pooled {by_response:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--classifiers", nargs="+", choices=list(CLASSIFIERS), default=list(CLASSIFIERS))
    parser.add_argument("--test-shuffles", type=int, default=2000)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
    django.setup()
    from annotator.detectors.vectors import Embedder
    from annotator.formats import responses, table
    from annotator.management.base import migrate_if_needed
    from annotator.screening import analysis, data

    migrate_if_needed()
    given = responses.read(table.read_table(options.file.read_bytes(), responses.is_known)).responses
    given = responses.without(given, set(filter(responses.is_usual_placeholder, responses.placeholders(given))))
    target = data.default_target(Counter(given.outcomes.values()))
    embedder = Embedder.named(DEFAULT_ENCODER)
    names, similarities, _ = analysis.measure(given, embedder)
    wall, cpu = time.perf_counter(), time.process_time()
    figures = analysis.analyse(given, target, embedder).figures
    print(f"Whole analysis, once embedded: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} CPU s")
    print(f"F1 {figures['headline']['f1']['mean']:.3f}, baseline {figures['baseline_f1']:.3f}", flush=True)
    outcomes = np.array([given.outcomes.get(name, "") for name in names])
    known = {embedding: values[outcomes != ""] for embedding, values in similarities.items()}
    if options.test_shuffles:
        shuffled_tests(known, outcomes[outcomes != ""] == target, options.test_shuffles)
    if options.shuffles > 1:
        shuffled_classifiers(known, outcomes[outcomes != ""] == target, options.shuffles, options.classifiers)


if __name__ == "__main__":
    main()
