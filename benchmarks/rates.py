"""Replay the corrected rate on a fully coded study.

python benchmarks/rates.py STUDY [--draws 1000] [--labels 300]

Each draw keeps the labels of a simple random sample, trains the detectors on them with the function that the worker
calls, and estimates each code's rate with the function that the Findings page calls. The truth is the rate in all
labels. "Narrower" compares the mean width of the corrected interval with that of the sample's own. A draw with too
few cases to correct counts with the sample's own interval, which is what the page then shows.
"""

import argparse
import os

import django
import numpy as np

from modeling.rates import Rate, corpus_rate
from modeling.training import train


def estimates(labels: np.ndarray, drawn: np.ndarray, scores: np.ndarray) -> tuple[Rate, Rate]:
    chances = np.full(len(drawn), drawn.mean())
    alone, corrected = corpus_rate(labels, drawn, chances), corpus_rate(labels, drawn, chances, scores)
    return alone, alone if corrected.value is None else corrected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--labels", type=int, default=300)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    from annotator.detectors.material import Material
    from annotator.detectors.vectors import Embedder
    from annotator.jobs.progress import silent
    from annotator.studies.team import study_named

    material = Material(study_named(options.study))
    features = material.features(Embedder.of(material.study), silent)[0]
    found = []
    for seed in range(options.draws):
        drawn = np.random.default_rng(seed).permutation(len(material.ids)) < options.labels
        labels = np.where(drawn[:, None], material.labels, np.nan)
        scores = train(features, labels, material.groups, material.scales)[1].scores
        found.append([[rate[:3] for rate in estimates(y, drawn, f)] for y, f in zip(labels.T, scores.T, strict=True)])
    value, low, high = np.array(found).transpose(3, 2, 0, 1)  # each (estimator, draw, code)
    truth = np.nanmean(material.labels, 0)
    covered, width = ((low <= truth) & (truth <= high)).mean(1), (high - low).mean(1)
    columns = np.array([truth, *covered, *width, 1 - width[1] / width[0], value[1].mean(0) - truth])
    titles = ["rate", "covers", "corrected", "width", "corrected", "narrower", "bias"]
    print(f"{'code':14}", *(f"{title:>10}" for title in titles))
    names = [code.name for code in material.book.codes]
    for name, row in [*zip(names, columns.T, strict=True), ("mean", columns.mean(1))]:
        print(f"{name:14}", *(f"{number:10.4f}" for number in row))


if __name__ == "__main__":
    main()
