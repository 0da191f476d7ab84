"""Replay active rounds against random ones on a fully coded study.

python benchmarks/replay.py STUDY [--seeds 4] [--labels 900]

Each seed holds out another quarter of the groups, and both arms start from the same 100 random labels. A round
trains, evaluates and chooses with the functions that the worker and the pages call, random share included.
The figure is macro average precision on the held-out groups.
"""

import argparse
import os

import django
import numpy as np
from sklearn.metrics import average_precision_score

from modeling import selection
from modeling.evaluation import assess
from modeling.features import Features
from modeling.folds import grouped_folds
from modeling.training import train, trainable

START, ROUND = 100, 50


def replay(
    features: Features, truth: np.ndarray, groups: np.ndarray, seed: int, most: int, active: bool
) -> list[float]:
    test = grouped_folds(groups, 4, seed // 4) == seed % 4
    judged = np.ix_(test, trainable(truth[test]))
    order = np.random.default_rng(seed).permutation(np.flatnonzero(~test))
    sketches = selection.sketch(features.blocks["meaning"])
    coded, drawn, results = np.isin(np.arange(len(truth)), order[:START]), np.zeros(len(truth), bool), []
    drawn |= coded
    while coded.sum() <= most:
        labels = np.where(coded[:, None], truth, np.nan)
        outcome = train(features, labels, groups)[1]
        results.append(average_precision_score(truth[judged], np.nan_to_num(outcome.scores)[judged]))
        weights = np.broadcast_to(drawn[:, None], labels.shape).astype(float)
        at_random = round(ROUND * selection.RANDOM_SHARE) if active else ROUND
        reached = order[: np.flatnonzero(~coded[order])[at_random - 1] + 1]
        coded[reached] = drawn[reached] = True
        if active:
            aucs = np.array([found.auc.value for found in assess(outcome, labels, weights)], float)
            askable = np.broadcast_to((~coded & ~test)[:, None], labels.shape)
            no_codebook = np.zeros(labels.shape)
            pool = selection.Pool(outcome.scores, no_codebook, askable, sketches, groups, features.languages)
            picks = selection.choose(pool, (labels == 1).sum(0), aucs, ROUND - at_random, seed)
            coded[[pick.row for pick in picks]] = True
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--labels", type=int, default=900)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    from annotator.detectors.material import Material
    from annotator.detectors.vectors import Embedder
    from annotator.jobs.progress import silent
    from annotator.studies.team import study_named

    material = Material(study_named(options.study))
    features = material.features(Embedder.of(material.study), silent)[0]
    chosen, random = (
        np.array(
            [
                replay(features, material.labels, material.groups, seed, options.labels, active)
                for seed in range(options.seeds)
            ]
        )
        for active in (True, False)
    )
    print("labels  active  random  seeds in which active leads")
    for step, (ours, theirs) in enumerate(zip(chosen.T, random.T, strict=True)):
        print(f"{START + step * ROUND:6}  {ours.mean():6.3f}  {theirs.mean():6.3f}  {(ours > theirs).sum()}")


if __name__ == "__main__":
    main()
