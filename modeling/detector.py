"""The default detector: one calibrated ridge for all codes, and a second for languages without labels.

Labels are (segments, codes) arrays of 1, 0, and NaN for unknown.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import expit

from modeling import ridge
from modeling.calibration import best_threshold, fit_sigmoid
from modeling.features import Features
from modeling.folds import grouped_folds
from modeling.scales import Scale, as_used, decide, to_scores, to_targets

INNER_FOLDS = 4
CALIBRATION_ROWS = 800  # enough held-out rows for two parameters and a threshold
CALIBRATION_CASES = 30  # unless a rare code has fewer cases than this among them
LEAST_LABELS_PER_LANGUAGE = 20
# Spelling does not carry over to another language, and phrasing only in part.
TRANSFER_FACTORS = {"characters": 0.0, "words": 0.0, "phrasing": 0.2}
TRANSFER_SHRINKAGE = 2.0


@dataclass(frozen=True)
class Head:
    coefficients: dict[str, np.ndarray]
    calibration: np.ndarray  # rows: slope, intercept and threshold of each code

    def scores(self, features: Features, scales: Sequence[Scale]) -> np.ndarray:
        outputs = ridge.predict(features.blocks, self.coefficients, (len(features), self.calibration.shape[1]))
        return to_scores(expit(outputs * self.calibration[0] + self.calibration[1]), scales)


@dataclass(frozen=True)
class Detector:
    heads: dict[str, Head]  # "own", and "transfer" for languages outside `languages`
    languages: list[str]
    scales: list[Scale]
    weights: dict[str, float]

    def predict(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Scores and predicted codes, each (segments, codes)."""
        scores = self.heads["own"].scores(features, self.scales)
        thresholds = np.tile(self.heads["own"].calibration[2], (len(features), 1))
        foreign = ~np.isin(features.languages, self.languages)
        if foreign.any() and (head := self.heads.get("transfer")):
            scores[foreign], thresholds[foreign] = head.scores(features, self.scales)[foreign], head.calibration[2]
        return scores.astype(np.float32), decide(scores, thresholds, self.scales)

    @property
    def thresholds(self) -> np.ndarray:
        return self.heads["own"].calibration[2]

    def to_arrays(self) -> dict[str, np.ndarray]:
        about = {"languages": self.languages, "scales": [asdict(s) for s in self.scales], "weights": self.weights}
        arrays = {"about": np.array(json.dumps(about))}
        for name, head in self.heads.items():
            arrays |= {name: head.calibration} | {f"{name}.{block}": v for block, v in head.coefficients.items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Detector":
        about = json.loads(str(arrays["about"]))
        heads = {
            name: Head({key.split(".")[1]: arrays[key] for key in arrays if key.startswith(f"{name}.")}, arrays[name])
            for name in ("own", "transfer")
            if name in arrays
        }
        scales = [Scale(**scale | {"columns": tuple(scale["columns"])}) for scale in about["scales"]]
        return cls(heads, about["languages"], scales, about["weights"])


def fit_detector(
    features: Features,
    labels: np.ndarray,
    groups: np.ndarray,
    scales: Sequence[Scale] = (),
    seed: int = 0,
    for_languages: np.ndarray | None = None,
) -> Detector:
    """Fit weights, coefficients, calibration and thresholds on these rows alone.

    `for_languages` names the languages it will score, to save the second ridge where none of them needs it.
    """
    scales = as_used(scales, labels)
    targets = to_targets(labels, scales)
    weights = ridge.learn_weights(features.blocks, targets, seed)
    counts = Counter(features.languages.tolist())
    least = min(LEAST_LABELS_PER_LANGUAGE, max(counts.values()))
    languages = sorted(language for language, count in counts.items() if count >= least)
    weightings = {"own": weights}
    if for_languages is None or not np.isin(for_languages, languages).all():
        scaled = {name: w * TRANSFER_FACTORS.get(name, 1) / TRANSFER_SHRINKAGE for name, w in weights.items()}
        weightings["transfer"] = {name: weight for name, weight in scaled.items() if weight}
    held_out = _inner_folds(labels, groups, seed)
    heads = {name: _fit_head(features, labels, scales, weighting, held_out) for name, weighting in weightings.items()}
    return Detector(heads, languages, scales, weights)


def _inner_folds(labels: np.ndarray, groups: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of held-out rows and the codes that still need them. A large study needs only the first fold."""
    folds = grouped_folds(groups, INNER_FOLDS, seed)
    wanted = []
    for fold in range(folds.max() + 1):
        seen = labels[folds < fold]
        present, absent = (seen == 1).sum(0), (seen == 0).sum(0)
        short = (present + absent < CALIBRATION_ROWS) | (np.minimum(present, absent) < CALIBRATION_CASES)
        wanted.append((folds == fold, np.flatnonzero(short)))
    return wanted


def _fit_head(
    features: Features,
    labels: np.ndarray,
    scales: Sequence[Scale],
    weights: Mapping[str, float],
    held_out: list[tuple[np.ndarray, np.ndarray]],
) -> Head:
    targets = to_targets(labels, scales)
    width = targets.shape[1]
    held_out = [(rows, _with_their_scales(codes, scales)) for rows, codes in held_out]
    problems = np.hstack([targets, *(np.where(rows[:, None], np.nan, targets[:, codes]) for rows, codes in held_out)])
    coefficients = ridge.solve(features.blocks, weights, problems)
    outputs = ridge.predict(features.blocks, coefficients, problems.shape)
    known = ~np.isnan(problems)
    # Each inner model is read around its own training mean, which the final intercept then takes in.
    means = (outputs * known).sum(0) / np.maximum(known.sum(0), 1)
    unseen, column = np.full(targets.shape, np.nan), width
    for rows, codes in held_out:
        unseen[np.ix_(rows, codes)] = (outputs - means)[rows, column : column + len(codes)]
        column += len(codes)
    calibration = _calibrate(unseen, labels, scales)
    calibration[1] -= calibration[0] * means[:width]
    return Head({name: values[:, :width].copy() for name, values in coefficients.items()}, calibration)


def _with_their_scales(codes: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    """The codes of a scale are scored together, so one that needs a fold brings the others."""
    mates = [column for scale in scales if np.isin(scale.columns, codes).any() for column in scale.columns]
    return np.union1d(codes, mates).astype(int)


def _calibrate(outputs: np.ndarray, labels: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    slopes, intercepts = np.array([fit_sigmoid(*pair) for pair in _known(outputs, to_targets(labels, scales))]).T
    scores = to_scores(expit(outputs * slopes + intercepts), scales)
    return np.array([slopes, intercepts, [best_threshold(*pair) for pair in _known(scores, labels)]])


def _known(values: np.ndarray, truth: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Per code, the values and labels of the rows that have both."""
    usable = ~np.isnan(values + truth)
    return [(values[rows, code], truth[rows, code]) for code, rows in enumerate(usable.T)]
